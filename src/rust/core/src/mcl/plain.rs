//! The plain kernel: one column at a time, added up in `f64`.
//!
//! Without sampling, its sums do not depend on the order of the nodes, so a node that is tied
//! between two clusters stays tied. It serves the columns that are cheap or unlike any other, and
//! is the oracle for the panel kernel.

use super::column::{prefetch, Column, Entry, LOOKAHEAD, SHORT};
use super::prune::{Rule, Summary};
use super::sampling::{Draw, Sampler};
use crate::{memory, Result};

#[derive(Default)]
pub struct Plain {
    /// One sum for each row; all zero between calls.
    sums: Vec<f64>,
    entries: Vec<Entry>,
    /// Each source, with its weight.
    plan: Vec<(Entry, Draw)>,
}

vectorized! {
    /// The entries of `matrix * column` that pruning could keep.
    pub fn expand_column<'a>(
        plain: &'a mut Plain,
        matrix: &[Column],
        column: &Column,
        rule: &Rule,
        sampler: Sampler,
    ) -> Result<(&'a [Entry], Summary)> {
        memory::grow(&mut plain.sums, matrix.len(), 0.0)?;
        memory::grow(&mut plain.entries, matrix.len() + 1, Entry::default())?;
        plain.plan(matrix, column, sampler)?;
        let touched = plain.accumulate(matrix);
        let entries = &mut plain.entries[..touched];
        let whole = collect(&mut plain.sums, entries, rule.pruning.threshold);

        let recovers = rule.pruning.recovers(whole.count_above, whole.mass_above);
        let mut floor = if recovers { 0.0 } else { rule.pruning.threshold };
        if touched > SHORT {
            floor = floor.max(rule.negligible_share() * whole.largest);
        }
        let mut kept = 0;
        for index in 0..touched {
            let entry = entries[index];
            entries[kept] = entry;
            kept += usize::from(entry.value >= floor);
        }
        Ok((&entries[..kept], whole))
    }
}

impl Plain {
    /// A pass of its own, so that the cache misses on the sources overlap.
    #[inline(always)]
    fn plan(&mut self, matrix: &[Column], column: &Column, mut sampler: Sampler) -> Result<()> {
        self.plan.clear();
        memory::reserve(&mut self.plan, column.len())?;
        column.for_each(|row, _| prefetch(&matrix[row as usize]));
        for index in 0..column.len() {
            let source = column.get(index);
            self.plan.push((source, sampler.draw(&matrix[source.row as usize], source.value)));
        }
        Ok(())
    }

    /// Adds the products into `sums`, lists their rows in `entries`, and returns their number.
    #[inline(always)]
    fn accumulate(&mut self, matrix: &[Column]) -> usize {
        let (sums, entries) = (&mut self.sums[..], &mut self.entries[..]);
        let mut touched = 0;
        for (index, &(source, draw)) in self.plan.iter().enumerate() {
            if let Some(&(ahead, draw)) = self.plan.get(index + LOOKAHEAD) {
                matrix[ahead.row as usize].prefetch(draw);
            }
            matrix[source.row as usize].sample(
                draw,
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
