//! Transforms of a graph before clustering. Each gives a symmetric matrix.

use std::iter::Peekable;

use crate::control::Control;
use crate::graph::Graph;
use crate::sparse::SparseMatrix;
use crate::{memory, Error, Result};

/// How the two arcs of a pair combine. A missing arc weighs 0.
#[derive(Debug, Clone, Copy)]
pub enum Mirror {
    Max,
    Min,
    Sum,
}

pub fn mirror(graph: &Graph, by: Mirror, control: &Control) -> Result<SparseMatrix> {
    let reversed = graph.transposed(control)?;
    let entries = (0..graph.source_count()).flat_map(|node| {
        let mut leaving = graph.leaving(node).peekable();
        let mut entering = reversed.leaving(node).peekable();
        std::iter::from_fn(move || {
            let other =
                [leaving.peek(), entering.peek()].into_iter().flatten().map(|arc| arc.0).min()?;
            let (there, back) =
                (take_weight(&mut leaving, other), take_weight(&mut entering, other));
            let weight = match by {
                Mirror::Max => there.max(back),
                Mirror::Min => there.min(back),
                Mirror::Sum => there + back,
            };
            Some((node, other, weight))
        })
    });
    let matrix = SparseMatrix::new(graph.source_count(), entries)?;
    if matrix.values.contains(&f64::INFINITY) {
        return Err(Error::Invalid("Two weights add up to more than the largest number.".into()));
    }
    Ok(matrix)
}

fn take_weight(arcs: &mut Peekable<impl Iterator<Item = (usize, f64)>>, target: usize) -> f64 {
    arcs.next_if(|arc| arc.0 == target).map_or(0.0, |arc| arc.1)
}

/// Keeps the edges of a symmetric graph that both ends choose, or else either end.
///
/// A node chooses an edge if fewer than `k` of its edges are heavier, so tied edges stay together
/// and the order of nodes does not matter. Loops stay, and do not count.
pub fn keep_strongest(graph: &Graph, k: usize, mutual: bool) -> Result<SparseMatrix> {
    let mut lightest = memory::filled(graph.source_count(), 0.0)?;
    let mut weights = Vec::new();
    for (node, lightest) in lightest.iter_mut().enumerate() {
        weights.clear();
        memory::reserve(&mut weights, graph.weights(node).len())?;
        weights.extend(graph.leaving(node).filter(|arc| arc.0 != node).map(|arc| arc.1));
        if (1..weights.len()).contains(&k) {
            *lightest = *weights.select_nth_unstable_by(k - 1, |a, b| b.total_cmp(a)).1;
        }
    }
    let stricter = if mutual { f64::max } else { f64::min };
    let kept = graph.arcs().filter(|&(from, to, weight)| {
        from == to || weight >= stricter(lightest[from], lightest[to])
    });
    SparseMatrix::new(graph.source_count(), kept)
}
