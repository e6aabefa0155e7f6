//! The first flow matrix of a component: the graph's arcs and loops, as shares of each column.

use rayon::prelude::*;

use super::column::{Column, Entry};
use super::finish::inflate::TINY;
use super::finish::prune::{finish, Pruner, Rule, Summary};
use super::settings::{Loops, Pruning, Settings};
use super::tolerance::Tolerance;
use crate::control::Control;
use crate::graph::Graph;
use crate::{memory, Result, GRAIN};

pub struct FirstMatrix<'a> {
    pub graph: &'a Graph,
    /// Each node's row within its component.
    pub rows: &'a [u32],
    pub settings: &'a Settings,
    pub control: &'a Control,
}

#[derive(Default)]
pub struct Scratch {
    pruner: Pruner,
    entries: Vec<Entry>,
}

impl FirstMatrix<'_> {
    pub fn matrix(&self, nodes: &[u32], scratch: &mut Scratch) -> Result<Vec<Column>> {
        let node_count = nodes.len();
        let tolerance =
            Tolerance { negligible_mass: 0.0, ..Tolerance::new(self.settings, node_count, 0) };
        let rule = Rule { pruning: Pruning::NONE, inflation: 1.0, tolerance, node_count };
        let fill = |scratch: &mut Scratch, (columns, nodes): (&mut [Column], &[u32])| {
            for (column, &node) in columns.iter_mut().zip(nodes) {
                self.control.check()?;
                self.list_entries(node as usize, &mut scratch.entries)?;
                let Scratch { pruner, entries } = scratch;
                let whole =
                    Summary { largest: 1.0, count_above: entries.len(), ..Summary::default() };
                *column = finish(pruner, self.rows[node as usize], entries, whole, &rule)?.column;
            }
            Result::Ok(())
        };
        let mut matrix = memory::filled(node_count, Column::default())?;
        if node_count <= GRAIN {
            fill(scratch, (&mut matrix, nodes))?;
        } else {
            let chunks = matrix.par_chunks_mut(GRAIN).zip(nodes.par_chunks(GRAIN));
            chunks.try_for_each_init(Scratch::default, fill)?;
        }
        Ok(matrix)
    }

    /// A node's arcs and loop, relative to the heaviest, so that the scale of weights never matters.
    fn list_entries(&self, node: usize, entries: &mut Vec<Entry>) -> Result<()> {
        let (graph, loops) = (self.graph, self.settings.loops);
        let arcs =
            graph.leaving(node).filter(|&(target, _)| target != node || loops == Loops::Given);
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
        let relative = all.map(|(target, weight)| Entry {
            row: self.rows[target],
            value: (weight / scale) as f32,
        });
        entries.extend(relative.filter(|entry| entry.value >= TINY));
        Ok(())
    }
}
