//! Learning the hyperparameters, by slice sampling on the log scale (Neal 2003).
//!
//! alpha is Exponential(1). The logs of a, gamma and b are normal around 0, with standard
//! deviations 2, 2 and 4: b must be free to reach the inverse density of a sparse graph.

use rand::Rng;

use super::blocks::Blocks;
use super::likelihood::{BlockList, BlockPrior, Likelihood};
use super::model::HYPER_RANGE;
use super::partition::Partition;
use super::state::State;
use super::Generator;
use crate::Result;

const LOG_SD_A: f64 = 2.0;
const LOG_SD_B: f64 = 4.0;
const LOG_SD_GAMMA: f64 = 2.0;

impl State<'_> {
    /// Updates the hyperparameters that are not fixed. Cached terms are then stale.
    pub fn learn(&mut self, rng: &mut Generator) -> Result<()> {
        for (partition, node_type) in self.partitions.iter_mut().zip(&self.model.types) {
            if node_type.alpha.is_none() {
                let density =
                    |[alpha]: [f64; 1]| partition.log_prior_of_count(alpha) - alpha + alpha.ln();
                [partition.alpha] = rescale([partition.alpha], [true], 1.0, density, rng);
            }
        }
        for blocks in &mut self.blocks {
            self.control.check()?;
            learn_relation(blocks, &self.partitions, rng)?;
        }
        Ok(())
    }
}

fn learn_relation(
    blocks: &mut Blocks,
    partitions: &[Partition],
    rng: &mut Generator,
) -> Result<()> {
    let (relation, mut hyper) = (blocks.relation, blocks.hyper);
    let fixed = relation.fixed;
    if fixed.between.contains(&None) || (relation.separate_within && fixed.within.contains(&None)) {
        let lists = blocks.list(partitions, 0..blocks.group_sizes.len())?;
        let (between, within) = lists.split_at(if relation.separate_within { 1 } else { 2 });
        hyper.between =
            learn_prior(relation.likelihood, hyper.between, fixed.between, between, rng);
        if relation.separate_within {
            hyper.within =
                learn_prior(relation.likelihood, hyper.within, fixed.within, within, rng);
        }
    }
    if relation.is_degree_corrected() && fixed.gamma.is_none() {
        let sides = blocks.degrees.iter().enumerate();
        let sides = Vec::from_iter(
            sides.map(|(side, degrees)| degrees.log_marginal(blocks.ends(side, partitions)[0])),
        );
        let density = |[gamma]: [f64; 1]| {
            sides.iter().map(|side| side(gamma)).sum::<f64>() + log_normal(gamma, LOG_SD_GAMMA)
        };
        [hyper.gamma] = rescale([hyper.gamma], [true], 1.0, density, rng);
    }
    blocks.set_hyper(hyper);
    Ok(())
}

/// Moves b, which sets the mean, and then a and b together, which keeps it.
fn learn_prior(
    likelihood: Likelihood,
    mut values: [f64; 2],
    fixed: [Option<f64>; 2],
    lists: &[BlockList],
    rng: &mut Generator,
) -> [f64; 2] {
    let density = |values| log_posterior(likelihood, values, lists);
    let informative =
        lists.iter().flat_map(|list| &list.links).filter(|&&links| links > 0.0).count() as f64;
    let [learn_a, learn_b] = fixed.map(|value| value.is_none());
    if learn_b {
        values = rescale(values, [false, true], informative, density, rng);
    }
    if learn_a {
        values = rescale(values, [true, learn_b], informative, density, rng);
    }
    values
}

/// The log density of `ln a` and `ln b` given these blocks, up to a constant.
pub fn log_posterior(likelihood: Likelihood, [a, b]: [f64; 2], lists: &[BlockList]) -> f64 {
    let prior = BlockPrior::new(likelihood, [a, b]);
    let blocks: f64 = lists.iter().map(|list| list.log_marginal(&prior)).sum();
    blocks + log_normal(a, LOG_SD_A) + log_normal(b, LOG_SD_B)
}

/// The log density of `ln(value)`, up to a constant.
fn log_normal(value: f64, sd: f64) -> f64 {
    -0.5 * (value.ln() / sd).powi(2)
}

/// Multiplies the `moving` values by one factor. `log_density` is that of their logs.
///
/// The slice is sought by shrinking a wide interval, which needs no stepping out. The more
/// `observations` inform the values, the narrower it starts.
fn rescale<const N: usize>(
    values: [f64; N],
    moving: [bool; N],
    observations: f64,
    log_density: impl Fn([f64; N]) -> f64,
    rng: &mut Generator,
) -> [f64; N] {
    let width = (16.0 / observations.sqrt()).min(6.0);
    let level = log_density(values) + rng.random::<f64>().ln();
    let mut low = -width * rng.random::<f64>();
    let mut high = low + width;
    while high - low > 1e-12 {
        let step = low + (high - low) * rng.random::<f64>();
        let tried =
            std::array::from_fn(|at| values[at] * if moving[at] { step.exp() } else { 1.0 });
        if tried.iter().all(|value| HYPER_RANGE.contains(value)) && log_density(tried) > level {
            return tried;
        }
        *(if step < 0.0 { &mut low } else { &mut high }) = step;
    }
    values
}
