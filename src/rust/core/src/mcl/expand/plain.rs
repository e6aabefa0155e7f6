//! The plain kernel: one column at a time, every product, added up in `f64`.
//!
//! Its sums do not depend on the order of the nodes, so a node that is tied between two clusters
//! stays tied. It serves the columns that are cheap, and is the oracle for the other kernels.

use crate::mcl::column::{Column, Entry, SHORT};
use crate::mcl::finish::prune::{Rule, Summary};
use crate::numeric::simd::prefetch;
use crate::{memory, Result};

#[derive(Default)]
pub struct Plain {
    /// One sum for each row; all zero between calls.
    sums: Vec<f64>,
    entries: Vec<Entry>,
}

vectorized! {
    /// The entries of `matrix * column` that pruning could keep.
    pub fn expand_column<'a>(
        plain: &'a mut Plain,
        matrix: &[Column],
        column: &Column,
        rule: &Rule,
    ) -> Result<(&'a [Entry], Summary)> {
        memory::grow(&mut plain.sums, matrix.len(), 0.0)?;
        memory::grow(&mut plain.entries, matrix.len() + 1, Entry::default())?;
        prefetch_sources(matrix, column);
        let touched = plain.accumulate(matrix, column);
        let entries = &mut plain.entries[..touched];
        let whole = collect(&mut plain.sums, entries, rule.pruning.threshold);
        Ok((keep_candidates(entries, &whole, rule), whole))
    }
}

/// Short loops of their own let the cache misses on the sources overlap.
#[inline(always)]
pub fn prefetch_sources(matrix: &[Column], column: &Column) {
    column.for_each(|row, _| prefetch(&matrix[row as usize]));
    column.for_each(|row, _| matrix[row as usize].prefetch_start());
}

/// Moves to the front the entries that pruning could keep.
#[inline(always)]
pub fn keep_candidates<'a>(entries: &'a mut [Entry], whole: &Summary, rule: &Rule) -> &'a [Entry] {
    let recovers = rule.pruning.recovers(whole.count_above, whole.mass_above);
    let mut floor = if recovers { 0.0 } else { rule.pruning.threshold };
    if entries.len() > SHORT {
        floor = floor.max(rule.negligible_share() * whole.largest);
    }
    let mut kept = 0;
    for index in 0..entries.len() {
        let entry = entries[index];
        entries[kept] = entry;
        kept += usize::from(entry.value >= floor);
    }
    &entries[..kept]
}

impl Plain {
    /// Adds the products into `sums`, lists their rows in `entries`, and returns their number.
    #[inline(always)]
    fn accumulate(&mut self, matrix: &[Column], column: &Column) -> usize {
        let (sums, entries) = (&mut self.sums[..], &mut self.entries[..]);
        let mut touched = 0;
        for index in 0..column.len() {
            let source = column.get(index);
            matrix[source.row as usize].for_each(
                #[inline(always)]
                |row, value| {
                    let sum = &mut sums[row as usize];
                    entries[touched].row = row;
                    touched += usize::from(sum.to_bits() == 0);
                    *sum += f64::from(source.value) * f64::from(value);
                },
            );
        }
        touched
    }
}

/// Moves the sums into their entries.
#[inline(always)]
fn collect(sums: &mut [f64], entries: &mut [Entry], threshold: f32) -> Summary {
    let (mut largest, mut mass, mut squares) = (0, 0.0, 0.0);
    let (mut count_above, mut mass_above) = (0, 0.0);
    for entry in entries {
        let sum = std::mem::take(&mut sums[entry.row as usize]);
        entry.value = sum as f32;
        largest = entry.value.to_bits().max(largest);
        mass += sum;
        squares += sum * sum;
        let above = entry.value >= threshold;
        count_above += usize::from(above);
        mass_above += f64::from_bits(sum.to_bits() * u64::from(above));
    }
    Summary::new(f32::from_bits(largest), mass, squares, count_above, mass_above)
}
