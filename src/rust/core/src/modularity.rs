//! Newman's modularity.

use crate::graph::Graph;
use crate::{memory, Error, Result};

/// The sum over clusters of `inside / total - leaving * entering / total^2`; NaN without edges.
///
/// As in igraph, an undirected loop counts at both of its ends.
pub fn modularity(graph: &Graph, labels: &[u32], directed: bool) -> Result<f64> {
    let n = labels.len();
    if [graph.source_count(), graph.target_count()] != [n, n]
        || labels.iter().any(|&label| label as usize >= n)
    {
        return Err(Error::Invalid("The membership does not fit the graph.".into()));
    }
    // Relative weights cannot overflow.
    let largest = graph.arcs().fold(0.0, |largest, arc| arc.2.max(largest));
    let loop_ends = if directed { 1.0 } else { 2.0 };
    let mut flows = memory::filled(n, (0.0, 0.0))?;
    let (mut inside, mut total) = (0.0, 0.0);
    graph.arcs().for_each(|(from, to, weight)| {
        let weight = weight / largest * if from == to { loop_ends } else { 1.0 };
        flows[labels[from] as usize].0 += weight;
        flows[labels[to] as usize].1 += weight;
        inside += if labels[from] == labels[to] { weight } else { 0.0 };
        total += weight;
    });
    let expected: f64 = flows.iter().map(|(leaving, entering)| leaving * entering).sum();
    Ok(inside / total - expected / (total * total))
}
