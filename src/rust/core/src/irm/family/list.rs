//! The statistics of any number of blocks.

use super::Family;
use crate::numeric::lines::{add_scaled, Line, Reals, LANES};
use crate::{memory, Result};

/// One block's statistics, among blocks that are laid out for [`Family::log_normalisers`].
#[inline(always)]
pub fn statistics_of(
    blocks: &[Line],
    width: usize,
    block: usize,
) -> impl Iterator<Item = f64> + '_ {
    blocks[block / LANES * width..][..width].iter().map(move |line| line[block % LANES])
}

/// Laid out for [`Family::log_normalisers`]. The last line is padded with empty blocks.
#[derive(Clone)]
pub struct BlockList {
    lines: Vec<Line>,
    len: usize,
    zeros: Vec<f64>,
}

impl BlockList {
    pub fn new(width: usize) -> Self {
        Self { lines: Vec::new(), len: 0, zeros: vec![0.0; width] }
    }

    /// As many blocks, all empty.
    pub fn emptied(&self) -> Result<Self> {
        let lines = memory::filled(self.lines.len(), Line::ZERO)?;
        Ok(Self { lines, len: self.len, zeros: self.zeros.clone() })
    }

    #[inline]
    pub fn push(&mut self, statistics: impl IntoIterator<Item = f64>) -> Result<()> {
        let first = self.len / LANES * self.zeros.len();
        memory::grow(&mut self.lines, first + self.zeros.len(), Line::ZERO)?;
        for (line, statistic) in self.lines[first..].iter_mut().zip(statistics) {
            line[self.len % LANES] = statistic;
        }
        self.len += 1;
        Ok(())
    }

    /// Each block's `ln Z`.
    pub fn log_normalisers(&self, family: &dyn Family, prior: &[f64]) -> Result<Reals> {
        let mut out = Reals::zeros(self.len)?;
        family.log_normalisers(prior, &self.lines, &self.zeros, &mut out.lines);
        Ok(out)
    }

    /// Adds `times` the blocks of a list of the same length.
    pub fn add(&mut self, other: &Self, times: f64) {
        add_scaled(&mut self.lines, &other.lines, times);
    }

    /// The blocks that hold more than zeros.
    pub fn informative_count(&self) -> usize {
        let each = self.lines.chunks_exact(self.zeros.len()).map(|lines| {
            (0..LANES).filter(|&lane| lines[1..].iter().any(|line| line[lane] != 0.0)).count()
        });
        each.sum()
    }

    /// The log probability of the blocks' cells, but for the cells' own factors.
    pub fn log_marginal(&self, family: &dyn Family, prior: &[f64]) -> f64 {
        const CHUNK: usize = 32;
        let (width, mut out) = (self.zeros.len(), [Line::ZERO; CHUNK]);
        family.log_normalisers(prior, &vec![Line::ZERO; width], &self.zeros, &mut out);
        let (empty, mut total) = (out[0], Line::ZERO);
        for chunk in self.lines.chunks(CHUNK * width) {
            family.log_normalisers(prior, chunk, &self.zeros, &mut out);
            out[..chunk.len() / width].iter().for_each(|&line| total += line - empty);
        }
        total.sum()
    }
}
