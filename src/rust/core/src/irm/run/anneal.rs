//! Melts a chain's partition and cools it slowly. On real networks that reaches optima which a
//! run of the same length at the posterior does not.

use super::chain::{Chain, SWEEPS_PER_TUNING};
use crate::Result;

/// This share of the allowance lets the hyperparameters settle, before they are held.
const SETTLING_SHARE: f64 = 0.06;
/// If that buys fewer sweeps than this, what melts would have no time to cool.
const FEWEST_SETTLING_SWEEPS: usize = 20;

/// The power of the posterior falls in steps, until a sweep moves this share of the nodes.
const MELTED_SHARE: f64 = 0.6;
const MELTING_STEP: f64 = 0.05;
const LOWEST_POWER: f64 = 0.25;

/// What annealing counts as in the progress report.
pub const REPORTED_SWEEPS: u64 = 400;

/// Annealing ends when either is spent.
#[derive(Debug, Clone, Copy)]
pub struct Allowance {
    pub work: f64,
    pub sweeps: f64,
}

struct Annealer<'c, 'a> {
    chain: &'c mut Chain<'a>,
    allowance: Allowance,
    proposals: Option<f64>,
    first_work: f64,
    sweeps: usize,
    /// The share of the allowance.
    spent: f64,
}

pub fn anneal(chain: &mut Chain, allowance: Allowance, proposals: Option<f64>) -> Result<()> {
    let first_work = chain.state.work;
    let nodes = chain.state.model.types.iter().map(|nodes| nodes.size as f64).sum::<f64>();
    let mut run = Annealer { chain, allowance, proposals, first_work, sweeps: 0, spent: 0.0 };
    run.until(SETTLING_SHARE, |_| 1.0)?;
    if run.sweeps < FEWEST_SETTLING_SWEEPS {
        return run.until(1.0, |_| 1.0);
    }
    let earlier = run.chain.state.remember()?;
    let mut power = 1.0 - MELTING_STEP;
    while (run.step(power)? as f64) < MELTED_SHARE * nodes && power > LOWEST_POWER + 1e-9 {
        power -= MELTING_STEP;
    }
    let (melted, cooled) = (run.spent, 1.0 - SETTLING_SHARE / 2.0);
    run.until(cooled, |spent| power + (1.0 - power) * (spent - melted) / (cooled - melted))?;
    run.until(1.0, |_| 1.0)?;
    run.chain.state.keep_better(earlier)
}

impl Annealer<'_, '_> {
    fn until(&mut self, spent: f64, power_at: impl Fn(f64) -> f64) -> Result<()> {
        while self.spent < spent {
            self.step(power_at(self.spent))?;
        }
        Ok(())
    }

    fn step(&mut self, power: f64) -> Result<usize> {
        if self.sweeps % SWEEPS_PER_TUNING == 0 {
            self.chain.tune(self.proposals, 0.0)?;
        }
        let moved = self.chain.step(power)?;
        self.sweeps += 1;
        let (state, before) = (&self.chain.state, self.spent);
        let work = (state.work - self.first_work) / self.allowance.work;
        self.spent = work.max(self.sweeps as f64 / self.allowance.sweeps).min(1.0);
        let reported = |spent: f64| (spent * REPORTED_SWEEPS as f64) as u64;
        state.control.advance(reported(self.spent) - reported(before));
        Ok(moved)
    }
}
