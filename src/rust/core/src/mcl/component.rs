//! The flow matrix of one connected component, from its start to its limit.

use rayon::prelude::*;

use super::column::{Column, SHORT};
use super::first_matrix::{FirstMatrix, Scratch};
use super::plan::order::order_by_similarity;
use super::product::{Multiplier, Report, SMALL_COMPONENT};
use super::settings::CONVERGED_CHAOS;
use crate::control::Control;
use crate::{memory, Result, GRAIN};

#[derive(Default)]
pub struct Component<'a> {
    /// The graph's node for each row and column.
    nodes: &'a mut [u32],
    matrix: Vec<Column>,
    settled: Vec<bool>,
    converged: bool,
    /// The first iteration for which the nodes may be put in a new order.
    next_ordering: usize,
}

impl<'a> Component<'a> {
    /// One for each list of nodes.
    pub fn all(lists: &mut [&'a mut [u32]], start: &FirstMatrix) -> Result<Vec<Self>> {
        let empty = |nodes| Self { nodes: std::mem::take(nodes), ..Self::default() };
        let mut components = memory::collect(lists.iter_mut().map(empty))?;
        components.par_iter_mut().try_for_each_init(Scratch::default, |scratch, component| {
            component.matrix = start.matrix(component.nodes, scratch)?;
            memory::resize(&mut component.settled, component.nodes.len(), false)
        })?;
        Ok(components)
    }

    pub fn has_converged(&self) -> bool {
        self.converged
    }

    pub fn columns_per_iteration(&self) -> usize {
        if self.converged {
            0
        } else {
            self.matrix.len()
        }
    }

    /// Each node, its column, and the node of each row.
    pub fn columns(&self) -> impl Iterator<Item = (u32, &Column, &[u32])> {
        self.nodes.iter().zip(&self.matrix).map(|(&node, column)| (node, column, &*self.nodes))
    }

    pub fn iterate(&mut self, multiplier: &Multiplier) -> Result<Report> {
        if self.converged {
            return Ok(Report::default());
        }
        // A small component is one parallel task from start to end.
        let is_large = self.matrix.len() > GRAIN;
        let enter = |phase| is_large.then(|| multiplier.control.stopwatch.enter(phase));
        enter("ordering");
        if multiplier.iteration >= self.next_ordering && self.has_long_columns() {
            self.reorder(multiplier.control)?;
            // The flow changes less and less.
            self.next_ordering = (3 * multiplier.iteration).div_ceil(2);
        }
        enter("choosing columns");
        let mut wanted = memory::with_capacity(self.matrix.len())?;
        let changing =
            |&row: &u32| multiplier.settings.expansion > 2 || self.can_change(row as usize);
        wanted.extend((0..self.matrix.len() as u32).filter(changing));
        enter("products");
        let mut results = multiplier.expand_and_inflate(&mut self.matrix, &mut wanted)?;

        enter("storing columns");
        let mut report = Report::default();
        for (&row, result) in wanted.iter().zip(&mut results) {
            let column = &mut self.matrix[row as usize];
            report = report.merge(Report::of(result));
            self.settled[row as usize] = result.is_settled;
            std::mem::swap(column, &mut result.column);
        }
        if results.len() > GRAIN {
            results.into_par_iter().with_min_len(GRAIN).for_each(drop);
        }
        enter("products");
        self.converged = report.chaos < CONVERGED_CHAOS;
        Ok(report)
    }

    /// Whether long columns hold enough entries for the order of the nodes to matter.
    fn has_long_columns(&self) -> bool {
        let long = self.matrix.iter().map(Column::len).filter(|&len| len > SHORT);
        self.matrix.len() > SMALL_COMPONENT && long.sum::<usize>() > 2 * self.matrix.len()
    }

    fn reorder(&mut self, control: &Control) -> Result<()> {
        let order = &order_by_similarity(&self.matrix, control)?;
        let mut new_rows = memory::filled(order.len(), 0)?;
        (0..).zip(order).for_each(|(new, &old)| new_rows[old as usize] = new);
        let columns = self.matrix.par_iter_mut().with_min_len(GRAIN);
        columns.try_for_each(|column| {
            column.renumber_rows(&new_rows);
            control.check()
        })?;
        permute(self.nodes, order)?;
        permute(&mut self.matrix, order)?;
        permute(&mut self.settled, order)
    }

    /// Squaring leaves a column as it is if neither it nor any of its sources has changed.
    fn can_change(&self, row: usize) -> bool {
        let column = &self.matrix[row];
        !self.settled[row]
            || (0..column.len()).any(|index| !self.settled[column.get(index).row as usize])
    }
}

fn permute<T: Default>(items: &mut [T], order: &[u32]) -> Result<()> {
    let moved = order.iter().map(|&old| std::mem::take(&mut items[old as usize]));
    memory::collect(moved)?.swap_with_slice(items);
    Ok(())
}
