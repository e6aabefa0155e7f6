//! Columns of blocks with any statistics, laid out for their family.

use crate::irm::family::statistics_of;
use crate::numeric::lines::{Line, LANES};
use crate::{memory, Error, Result};

/// Each column has one block for every slot of some type, and a block has `width` numbers.
#[derive(Default)]
pub struct Table {
    lines: Vec<Line>,
    width: usize,
    per_column: usize,
}

impl Table {
    /// All zero. `slots` is a multiple of [`LANES`].
    pub fn new(columns: usize, slots: usize, width: usize) -> Result<Self> {
        let per_column = slots / LANES * width;
        let len = per_column.checked_mul(columns).ok_or(Error::OutOfMemory)?;
        Ok(Self { lines: memory::filled(len, Line::ZERO)?, width, per_column })
    }

    #[inline(always)]
    pub fn column(&self, column: usize) -> &[Line] {
        &self.lines[column * self.per_column..][..self.per_column]
    }

    #[inline(always)]
    pub fn column_mut(&mut self, column: usize) -> &mut [Line] {
        &mut self.lines[column * self.per_column..][..self.per_column]
    }

    #[inline(always)]
    pub fn block(&self, column: usize, slot: usize) -> impl Iterator<Item = f64> + '_ {
        statistics_of(self.column(column), self.width, slot)
    }

    #[inline(always)]
    pub fn block_mut(&mut self, column: usize, slot: usize) -> impl Iterator<Item = &mut f64> {
        let first = column * self.per_column + slot / LANES * self.width;
        self.lines[first..][..self.width].iter_mut().map(move |line| &mut line[slot % LANES])
    }

    #[inline(always)]
    pub fn add(
        &mut self,
        column: usize,
        slot: usize,
        numbers: impl IntoIterator<Item = f64>,
        times: f64,
    ) {
        self.block_mut(column, slot).zip(numbers).for_each(|(own, number)| *own += times * number);
    }

    /// A block's first number.
    #[inline(always)]
    pub fn get(&self, column: usize, slot: usize) -> f64 {
        self.column(column)[slot / LANES * self.width][slot % LANES]
    }

    #[inline(always)]
    pub fn set(&mut self, column: usize, slot: usize, number: f64) {
        self.lines[column * self.per_column + slot / LANES * self.width][slot % LANES] = number;
    }
}
