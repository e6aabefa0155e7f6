//! Squares a large matrix in a few waves, so that old columns can go as soon as no new one needs
//! them. In a graph of dense families, most columns are needed by one wave only.

use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use rayon::prelude::*;

use super::column::Column;
use crate::control::Control;
use crate::{memory, Result, GRAIN};

const WAVES: usize = 4;
/// A matrix with fewer entries than this goes in one wave.
const LARGE_MATRIX: usize = 1 << 22;

pub struct Waves {
    /// The columns in each wave.
    pub size: usize,
    /// For each column, the last wave that needs it, counted from 0.
    last_use: Vec<AtomicU8>,
}

impl Waves {
    /// `nodes` are the columns to be replaced. A wave takes a multiple of `unit` of them.
    pub fn new(matrix: &[Column], nodes: &[u32], unit: usize, control: &Control) -> Result<Self> {
        let is_large = matrix.iter().map(Column::len).sum::<usize>() >= LARGE_MATRIX;
        let size = nodes.len().div_ceil(if is_large { WAVES } else { 1 }).next_multiple_of(unit);
        let last_use = memory::collect(matrix.iter().map(|_| AtomicU8::new(0)))?;
        for (wave, nodes) in (0..).zip(nodes.chunks(size)).skip(1) {
            nodes.par_iter().with_min_len(GRAIN / 8).try_for_each(|&node| {
                // Reading first keeps the threads from fighting over cache lines.
                let mark = |node: u32| {
                    if last_use[node as usize].load(Relaxed) != wave {
                        last_use[node as usize].store(wave, Relaxed);
                    }
                };
                mark(node);
                matrix[node as usize].for_each(|row, _| mark(row));
                control.check()
            })?;
        }
        Ok(Self { size, last_use })
    }

    /// Empties those of `nodes` that no wave after `wave` needs.
    pub fn free(&self, matrix: &mut [Column], nodes: &[u32], wave: u8) {
        for &node in nodes {
            if self.last_use[node as usize].load(Relaxed) == wave {
                matrix[node as usize] = Column::default();
            }
        }
    }
}
