//! The flow matrix of one connected component, from its start to its limit.

use rayon::prelude::*;

use super::column::{Column, Entry, SHORT};
use super::inflate::TINY;
use super::order::order_by_similarity;
use super::product::{Multiplier, Report, SMALL_COMPONENT};
use super::prune::{finish, Pruner, Pruning, Rule, Summary};
use super::tolerance::Tolerance;
use super::{Loops, Settings, CONVERGED_CHAOS};
use crate::components::Groups;
use crate::control::Control;
use crate::graph::Graph;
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
    pub fn all(
        graph: &Graph,
        groups: &'a mut Groups,
        settings: &Settings,
        control: &Control,
    ) -> Result<Vec<Self>> {
        // Each node's row, and the size of its component.
        let mut places = memory::filled(graph.source_count(), (0, 0))?;
        for nodes in groups.iter() {
            for (row, &node) in (0..).zip(nodes) {
                places[node as usize] = (row, nodes.len() as u32);
            }
        }
        let mut columns = memory::filled(graph.source_count(), Column::default())?;
        columns.par_iter_mut().enumerate().try_for_each_init(
            || (Pruner::default(), Vec::new()),
            |(pruner, entries), (node, column)| -> Result<()> {
                control.check()?;
                first_entries(graph, node, settings.loops, |node| places[node].0, entries)?;
                let (row, node_count) = (places[node].0, places[node].1 as usize);
                let tolerance =
                    Tolerance { negligible_mass: 0.0, ..Tolerance::new(settings, node_count, 0) };
                let rule = Rule { pruning: Pruning::NONE, inflation: 1.0, tolerance, node_count };
                let whole =
                    Summary { largest: 1.0, count_above: entries.len(), ..Summary::default() };
                *column = finish(pruner, row, entries, whole, &rule)?.column;
                Ok(())
            },
        )?;
        let mut components = memory::with_capacity(groups.count())?;
        for nodes in groups.iter_mut() {
            let own = nodes.iter().map(|&node| std::mem::take(&mut columns[node as usize]));
            let (matrix, settled) = (memory::collect(own)?, memory::filled(nodes.len(), false)?);
            components.push(Self { nodes, matrix, settled, ..Self::default() });
        }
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
        if multiplier.iteration >= self.next_ordering && self.is_crowded() {
            self.reorder(&order_by_similarity(&self.matrix, multiplier.control)?)?;
            // The flow changes less and less.
            self.next_ordering = (3 * multiplier.iteration).div_ceil(2);
        }
        let mut wanted = memory::with_capacity(self.matrix.len())?;
        let changing =
            |&row: &u32| multiplier.settings.expansion > 2 || self.can_change(row as usize);
        wanted.extend((0..self.matrix.len() as u32).filter(changing));
        let mut results = multiplier.expand_and_inflate(&mut self.matrix, &mut wanted)?;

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
        self.converged = report.chaos < CONVERGED_CHAOS;
        Ok(report)
    }

    /// Whether long columns hold enough entries for the order of the nodes to matter.
    fn is_crowded(&self) -> bool {
        let long = self.matrix.iter().map(Column::len).filter(|&len| len > SHORT);
        self.matrix.len() > SMALL_COMPONENT && long.sum::<usize>() > 2 * self.matrix.len()
    }

    fn reorder(&mut self, order: &[u32]) -> Result<()> {
        let mut new_rows = memory::filled(order.len(), 0)?;
        (0..).zip(order).for_each(|(new, &old)| new_rows[old as usize] = new);
        let columns = self.matrix.par_iter_mut().with_min_len(GRAIN);
        columns.for_each(|column| column.renumber_rows(&new_rows));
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

/// A node's arcs and loop, relative to the heaviest, so that the scale of weights never matters.
fn first_entries(
    graph: &Graph,
    node: usize,
    loops: Loops,
    row_of: impl Fn(usize) -> u32,
    entries: &mut Vec<Entry>,
) -> Result<()> {
    let arcs = graph.leaving(node).filter(|&(target, _)| target != node || loops == Loops::Given);
    let heaviest = arcs.clone().fold(0.0, |heaviest, (_, weight)| weight.max(heaviest));
    let loop_weight = match loops {
        // Flow that has nowhere to go stays where it is.
        _ if heaviest == 0.0 => 1.0,
        Loops::Max => heaviest,
        Loops::Weight(weight) => weight,
        Loops::Given => 0.0,
    };
    let scale = heaviest.max(loop_weight);
    entries.clear();
    memory::reserve(entries, graph.targets(node).len() + 1)?;
    let all = [(node, loop_weight)].into_iter().chain(arcs);
    let relative =
        all.map(|(target, weight)| Entry { row: row_of(target), value: (weight / scale) as f32 });
    entries.extend(relative.filter(|entry| entry.value >= TINY));
    Ok(())
}
