//! The truncated stick-breaking prior, and point estimates of the hyperparameters.
//!
//! Cluster `k` takes a Beta(1, alpha) part of what earlier clusters left, and the last one takes
//! the rest. The hyperparameters have the sampler's priors, and go to the mode of their logs.

use crate::irm::hyper::log_posterior;
use crate::irm::likelihood::{BlockList, Likelihood};
use crate::irm::model::HYPER_RANGE;
use crate::irm::special::ln_beta;

const MAX_ROUNDS: usize = 20;

/// For each cluster but the last, the parameters of the posterior Beta of its part.
#[inline(always)]
fn breaks(sizes: &[f64], alpha: f64) -> impl Iterator<Item = (f64, f64)> + '_ {
    let mut later: f64 = sizes.iter().sum();
    sizes[..sizes.len() - 1].iter().map(move |&size| {
        later -= size;
        (1.0 + size.max(0.0), alpha + later.max(0.0))
    })
}

/// The probability that one more node joins each cluster.
#[inline(always)]
pub fn stick_weights(sizes: &[f64], alpha: f64, weights: &mut Vec<f64>) {
    let mut left = 1.0;
    weights.clear();
    for (taken, passed) in breaks(sizes, alpha) {
        weights.push(left * taken / (taken + passed));
        left *= passed / (taken + passed);
    }
    weights.push(left);
}

/// The log probability of labels with these counts.
pub fn log_stick_prior(sizes: &[f64], alpha: f64) -> f64 {
    breaks(sizes, alpha).map(|(taken, passed)| ln_beta(taken, passed) + alpha.ln()).sum()
}

pub fn best_alpha(sizes: &[f64], alpha: f64) -> f64 {
    climb([alpha], [true], |[alpha]| log_stick_prior(sizes, alpha) - alpha + alpha.ln())[0]
}

/// Moves b, which sets the mean, and then a and b together, which keeps it, in rounds.
pub fn best_prior(mut values: [f64; 2], fixed: [Option<f64>; 2], lists: &[BlockList]) -> [f64; 2] {
    let density = |values| log_posterior(Likelihood::Bernoulli, values, lists);
    let [learn_a, learn_b] = fixed.map(|value| value.is_none());
    for _ in 0..MAX_ROUNDS {
        let before = values;
        values = climb(climb(values, [false, learn_b], density), [learn_a, learn_b], density);
        if values == before {
            break;
        }
    }
    values
}

/// Multiplies the `moving` values by ever finer factors, while that raises `density`.
fn climb<const N: usize>(
    mut values: [f64; N],
    moving: [bool; N],
    density: impl Fn([f64; N]) -> f64,
) -> [f64; N] {
    let mut height = density(values);
    let mut step = 0.5f64;
    while step > 1e-3 {
        let tried = [step, -step].map(|step| -> [f64; N] {
            std::array::from_fn(|at| values[at] * if moving[at] { step.exp() } else { 1.0 })
        });
        let allowed = tried.into_iter().filter(|v| v.iter().all(|v| HYPER_RANGE.contains(v)));
        match allowed.map(|tried| (tried, density(tried))).find(|found| found.1 > height) {
            Some(found) => (values, height) = found,
            None => step /= 2.0,
        }
    }
    values
}
