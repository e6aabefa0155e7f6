//! A cell is a count with its block's mean m and the variance `m + m^2 / r`.
//!
//! The dispersion r is the same in every block, and `m / (m + r)` is Beta(a, 1 + r b). So m has the
//! mean a / b, and as r grows the family becomes [`Poisson`], whose statistics it has.

use statrs::function::gamma::ln_gamma;

use super::poisson::Poisson;
use super::{for_each_block, Family, Hyperparameter, Observed, Role, A, B};
use crate::numeric::lines::Line;
use crate::numeric::special::{ln_beta, ln_rising};
use crate::Result;

const DISPERSION: Hyperparameter =
    Hyperparameter { name: "dispersion", log_sd: 2.0, role: Role::Cells };
const COUNTS: Poisson = Poisson { degree_corrected: false };

struct NegativeBinomial;

pub fn family(_: Observed) -> Result<Box<dyn Family>> {
    Ok(Box::new(NegativeBinomial))
}

impl Family for NegativeBinomial {
    fn hyperparameters(&self) -> &'static [Hyperparameter] {
        &[A, B, DISPERSION]
    }

    fn first_prior(&self, mean: f64) -> Vec<f64> {
        [COUNTS.first_prior(mean), vec![1.0]].concat()
    }

    fn width(&self) -> usize {
        COUNTS.width()
    }

    fn encode(&self, value: f64) -> Result<f64> {
        COUNTS.encode(value)
    }

    fn add(&self, count: f64, statistics: &mut [f64]) {
        COUNTS.add(count, statistics);
    }

    fn log_normalisers(&self, prior: &[f64], blocks: &[Line], added: &[f64], out: &mut [Line]) {
        log_normalisers([prior[0], prior[1], prior[2]], blocks, added, out);
    }

    fn log_cell_factor(&self, prior: &[f64], count: f64) -> f64 {
        if count == 0.0 {
            return 0.0;
        }
        ln_rising(count + 1.0, prior[2]) - (count + prior[2]).ln() - ln_gamma(prior[2])
    }

    fn summaries(&self) -> Vec<String> {
        vec!["mean".into(), "links".into()]
    }

    fn summarise(&self, prior: &[f64], statistics: &[f64], summary: usize) -> f64 {
        [COUNTS.summarise(prior, statistics, 0), statistics[1]][summary]
    }
}

vectorized! {
    fn log_normalisers(prior: [f64; 3], blocks: &[Line], added: &[f64], out: &mut [Line]) {
        let [a, b, dispersion] = prior;
        for_each_block(blocks, added, out, #[inline(always)] |[cells, total]| {
            ln_beta(a + total, 1.0 + dispersion * (b + cells))
        });
    }
}
