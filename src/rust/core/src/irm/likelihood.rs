//! What a block of cells says about a partition, once its rate is integrated out.

use super::special::{ln_beta, ln_gamma_over};
use crate::{memory, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Likelihood {
    /// A cell is 0 or 1, and its block's probability is Beta(a, b).
    Bernoulli,
    /// A cell is a count, and its block's rate is Gamma(a, b).
    Poisson,
    /// Poisson blocks, with the rate multiplied by a weight for each end. See `degrees`.
    DegreeCorrected,
}

/// The conjugate prior of a block's rate.
#[derive(Debug, Clone, Copy)]
pub struct BlockPrior {
    pub binary: bool,
    pub a: f64,
    pub b: f64,
    log_normaliser: f64,
}

impl BlockPrior {
    pub fn new(likelihood: Likelihood, [a, b]: [f64; 2]) -> Self {
        let binary = likelihood == Likelihood::Bernoulli;
        let unscaled = Self { binary, a, b, log_normaliser: 0.0 };
        Self { log_normaliser: unscaled.log_marginal(0.0, 0.0), ..unscaled }
    }

    /// The parameters of the posterior, which is of the prior's family.
    #[inline(always)]
    pub fn updated(&self, links: f64, pairs: f64) -> [f64; 2] {
        [self.a + links, self.b + if self.binary { pairs - links } else { pairs }]
    }

    /// The log probability of a block's cells, but for the factorials of counts.
    #[inline(always)]
    pub fn log_marginal(&self, links: f64, pairs: f64) -> f64 {
        let [a, b] = self.updated(links, pairs);
        (if self.binary { ln_beta(a, b) } else { ln_gamma_over(a, b) }) - self.log_normaliser
    }

    pub fn mean(&self, links: f64, pairs: f64) -> f64 {
        let [a, b] = self.updated(links, pairs);
        a / if self.binary { a + b } else { b }
    }
}

vectorized! {
    /// The log marginal of each block. Most of a sweep is spent here.
    pub fn log_marginals(prior: &BlockPrior, links: &[f64], pairs: &[f64], out: &mut [f64]) {
        let blocks = out.iter_mut().zip(links).zip(pairs);
        // Each loop sees a constant family.
        if prior.binary {
            let prior = BlockPrior { binary: true, ..*prior };
            for ((out, &links), &pairs) in blocks {
                *out = prior.log_marginal(links, pairs);
            }
        } else {
            let prior = BlockPrior { binary: false, ..*prior };
            for ((out, &links), &pairs) in blocks {
                *out = prior.log_marginal(links, pairs);
            }
        }
    }
}

/// Room for up to three rows of blocks, whose marginals are then computed in one go.
#[derive(Default)]
pub struct Batch {
    links: Vec<f64>,
    pairs: Vec<f64>,
    marginals: Vec<f64>,
}

impl Batch {
    pub fn new(width: usize) -> Result<Self> {
        let rows = || memory::filled(3 * width, 0.0);
        Ok(Self { links: rows()?, pairs: rows()?, marginals: rows()? })
    }

    /// The log marginals of `ROWS` rows, where `blocks(k)` gives each row's links and pairs at `k`.
    #[inline(always)]
    pub fn evaluate<const ROWS: usize>(
        &mut self,
        prior: &BlockPrior,
        width: usize,
        blocks: impl Fn(usize) -> [(f64, f64); ROWS],
    ) -> [&mut [f64]; ROWS] {
        let len = ROWS * width;
        for row in 0..ROWS {
            let span = row * width..(row + 1) * width;
            fill(&mut self.links[span.clone()], &mut self.pairs[span], width, |k| blocks(k)[row]);
        }
        log_marginals(prior, &self.links[..len], &self.pairs[..len], &mut self.marginals[..len]);
        let mut rest = &mut self.marginals[..];
        std::array::from_fn(|_| {
            let row;
            (row, rest) = std::mem::take(&mut rest).split_at_mut(width);
            row
        })
    }
}

#[inline(always)]
fn fill(links: &mut [f64], pairs: &mut [f64], width: usize, block: impl Fn(usize) -> (f64, f64)) {
    for k in 0..width {
        (links[k], pairs[k]) = block(k);
    }
}

/// The links and observed pairs of any number of blocks.
#[derive(Default, Clone)]
pub struct BlockList {
    pub links: Vec<f64>,
    pub pairs: Vec<f64>,
}

impl BlockList {
    pub fn push(&mut self, (links, pairs): (f64, f64)) -> Result<()> {
        memory::push(&mut self.links, links)?;
        memory::push(&mut self.pairs, pairs)
    }

    /// Adds `times` the blocks of a list of the same length.
    pub fn add(&mut self, other: &Self, times: f64) {
        for (own, other) in [(&mut self.links, &other.links), (&mut self.pairs, &other.pairs)] {
            own.iter_mut().zip(other).for_each(|(own, other)| *own += times * other);
        }
    }

    pub fn log_marginal(&self, prior: &BlockPrior) -> f64 {
        const CHUNK: usize = 256;
        let mut marginals = [0.0; CHUNK];
        let chunks = self.links.chunks(CHUNK).zip(self.pairs.chunks(CHUNK));
        let totals = chunks.map(|(links, pairs)| {
            log_marginals(prior, links, pairs, &mut marginals);
            super::special::sum(&marginals[..links.len()])
        });
        totals.sum()
    }
}
