//! The plain kernel: one column at a time, every product, added up in `f64`.
//!
//! Its sums do not depend on the order of the nodes, so a node that is tied between two clusters
//! stays tied. It serves the columns that are cheap, and is the oracle for the panel kernel.

use super::column::{Column, Entry};
use super::prune::{Pruning, Summary};
use crate::{memory, Result};

#[derive(Default)]
pub struct Plain {
    /// One sum for each row; all zero between calls.
    sums: Vec<f64>,
    entries: Vec<Entry>,
}

impl Plain {
    /// The entries of `matrix * column` that pruning could keep.
    #[inline(always)]
    pub fn expand(
        &mut self,
        matrix: &[Column],
        column: &Column,
        pruning: &Pruning,
    ) -> Result<(&[Entry], Summary)> {
        memory::grow(&mut self.sums, matrix.len(), 0.0)?;
        memory::grow(&mut self.entries, matrix.len() + 1, Entry::default())?;
        let (sums, entries) = (&mut self.sums[..], &mut self.entries[..]);
        let mut touched = 0;
        column.for_each(
            #[inline(always)]
            |source, weight| {
                matrix[source as usize].for_each(
                    #[inline(always)]
                    |row, value| {
                        let sum = &mut sums[row as usize];
                        entries[touched].row = row;
                        touched += usize::from(sum.to_bits() == 0);
                        *sum += f64::from(weight) * f64::from(value);
                    },
                );
            },
        );

        let entries = &mut entries[..touched];
        let (mut largest, mut mass, mut squares) = (0, 0.0, 0.0);
        let (mut count_above, mut mass_above) = (0, 0.0);
        for entry in entries.iter_mut() {
            let sum = std::mem::take(&mut sums[entry.row as usize]);
            entry.value = sum as f32;
            largest = entry.value.to_bits().max(largest);
            mass += sum;
            squares += sum * sum;
            let above = entry.value >= pruning.threshold;
            count_above += usize::from(above);
            mass_above += sum * f64::from(u8::from(above));
        }
        let largest = f32::from_bits(largest);
        let unevenness = (f64::from(largest) / mass - squares / (mass * mass)) as f32;
        let whole = Summary { largest, unevenness, count_above, mass_above: mass_above as f32 };

        if count_above < touched && !pruning.recovers(count_above, whole.mass_above) {
            touched = 0;
            for index in 0..entries.len() {
                let entry = entries[index];
                entries[touched] = entry;
                touched += usize::from(entry.value >= pruning.threshold);
            }
        }
        Ok((&entries[..touched], whole))
    }
}
