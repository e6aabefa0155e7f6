//! Markov clustering (Van Dongen 2008).
//!
//! Column `j` of the flow matrix says where a walker from node `j` is. Each iteration *expands*
//! the matrix (takes a power of it), *prunes* each column and *inflates* it (takes a power of each
//! entry), until the flow has gathered on a few attractors.
//!
//! The three steps are fused column by column, so the unpruned product never exists. Each
//! connected component has a matrix of its own and stops by itself, so its clusters do not depend
//! on the rest of the graph, nor on the number of threads.

mod block;
mod candidates;
mod column;
mod component;
mod hashed;
mod inflate;
mod interpret;
mod lanes;
mod order;
mod panel;
mod places;
mod plain;
mod product;
mod prune;
mod sampling;
mod shared_sources;
mod strips;
#[cfg(test)]
mod tests;
mod tiles;
mod tolerance;
mod workspace;

use rayon::prelude::*;

use crate::components::{component_labels, Groups};
use crate::control::Control;
use crate::graph::Graph;
use crate::{memory, Error, Result};
use component::Component;
pub use interpret::Clustering;
use product::Multiplier;
pub use product::Report;
pub use prune::Pruning;

/// A component has converged when no column's chaos reaches this.
const CONVERGED_CHAOS: f64 = 1e-4;
/// Inflation creeps up after this many iterations, to push the flow off unstable fixed points.
const STEADY_ITERATIONS: usize = 40;
const INFLATION_CREEP: f64 = 1.001;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Loops {
    /// Each node's loop weighs as much as its heaviest other arc.
    Max,
    Weight(f64),
    /// The graph's own loops stay, and none are added.
    Given,
}

/// What becomes of a node whose flow ends in several clusters.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Overlap {
    /// It joins the one with most attractors, and then with the lowest attractor.
    Cut,
    /// It leaves them, to join the nodes that share two of its clusters.
    Split,
}

/// Which matrices to return beside the clusters.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Keep {
    Clusters,
    Limit,
    Steps,
}

#[derive(Debug, Clone, Copy)]
pub struct Settings {
    pub inflation: f64,
    pub expansion: u32,
    pub loops: Loops,
    /// `None` is exact: no entry is pruned and no product skipped.
    pub pruning: Option<Pruning>,
    pub overlap: Overlap,
    pub max_iter: usize,
    pub keep: Keep,
}

#[derive(Debug, PartialEq)]
pub struct Fit {
    pub clustering: Clustering,
    pub converged: bool,
    /// One report for each iteration.
    pub history: Vec<Report>,
    /// As [`Keep`] asks: none, the last matrix, or the one after each iteration.
    pub matrices: Vec<FlowMatrix>,
}

/// Entries as `(to, from, flow)`.
pub type FlowMatrix = Vec<(u32, u32, f32)>;

/// Takes the graph, so as to free it before the matrix grows.
pub fn mcl(graph: Graph, settings: &Settings, control: &Control) -> Result<Fit> {
    let nodes = graph.source_count();
    if nodes != graph.target_count() || settings.expansion < 2 {
        return Err(Error::Invalid("MCL needs a square matrix and an expansion from 2.".into()));
    }
    let mut groups = Groups::new(&component_labels(&graph)?)?;
    let mut components = Component::all(&graph, &mut groups, settings, control)?;
    drop(graph);

    let mut multiplier = Multiplier::new(settings, control);
    let (mut history, mut matrices) = (Vec::new(), Vec::new());
    while history.len() < settings.max_iter && !components.iter().all(Component::has_converged) {
        multiplier.iteration = history.len() + 1;
        if history.len() >= STEADY_ITERATIONS {
            multiplier.settings.inflation *= INFLATION_CREEP;
        }
        let columns: usize = components.iter().map(Component::columns_per_iteration).sum();
        control.begin(history.len() as u64 + 1, columns as u64 * multiplier.products_per_power());
        let report = components
            .par_iter_mut()
            .map(|component| component.iterate(&multiplier))
            .try_reduce(Report::default, |a, b| Ok(a.merge(b)))?;
        memory::push(&mut history, report)?;
        if settings.keep == Keep::Steps {
            memory::push(&mut matrices, flow_matrix(&components)?)?;
        }
    }
    if settings.keep == Keep::Limit {
        matrices.push(flow_matrix(&components)?);
    }
    Ok(Fit {
        clustering: interpret::clustering(nodes, &components, settings.overlap, control)?,
        converged: components.iter().all(Component::has_converged),
        history,
        matrices,
    })
}

fn flow_matrix(components: &[Component]) -> Result<FlowMatrix> {
    let columns = || components.iter().flat_map(Component::columns);
    let mut entries = memory::with_capacity(columns().map(|(_, column, _)| column.len()).sum())?;
    for (from, column, nodes) in columns() {
        column.for_each(|row, flow| entries.push((nodes[row as usize], from, flow)));
    }
    Ok(entries)
}
