//! The quality of a partition, as `clm info` measures it (Van Dongen 2000).

use crate::graph::Graph;
use crate::modularity::check_labels;
use crate::{memory, Result};

/// Each is NaN where it would divide by zero.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Scores {
    pub modularity: f64,
    pub efficiency: f64,
    pub mass_fraction: f64,
    pub area_fraction: f64,
}

#[derive(Clone, Copy, Default)]
struct Cluster {
    size: f64,
    leaving: f64,
}

/// The graph's own loops are ignored. Takes time linear in the arcs.
pub fn scores(graph: &Graph, labels: &[u32]) -> Result<Scores> {
    let n = labels.len();
    check_labels([graph.source_count(), graph.target_count()], labels)?;
    let mut clusters = memory::filled(n, Cluster::default())?;
    labels.iter().for_each(|&label| clusters[label as usize].size += 1.0);
    let others = |node: usize| graph.leaving(node).filter(move |arc| arc.0 != node);
    let heaviest = |node: usize| others(node).fold(0.0, |heaviest, arc| arc.1.max(heaviest));
    let scale = (0..n).map(heaviest).fold(0.0, f64::max);

    let (mut efficiency, mut mass, mut within) = (0.0, 0.0, 0.0);
    for (node, &label) in labels.iter().enumerate() {
        // Weights are relative to the node's heaviest, which is also its loop. No sum can overflow.
        let unit = heaviest(node);
        let (mut total, mut inside, mut squares, mut strangers) = (0.0, 0.0, 1.0, 0.0);
        for (target, weight) in others(node) {
            let weight = weight / unit;
            total += weight;
            squares += weight * weight;
            if labels[target] == label {
                inside += weight;
            } else {
                strangers += 1.0;
            }
        }
        let cluster = &mut clusters[label as usize];
        let captured = (1.0 + inside) / (1.0 + total);
        let concentration = squares / ((1.0 + total) * (1.0 + total));
        let waste = cluster.size - (2.0 * captured - 1.0) / concentration;
        efficiency += 1.0 - waste / (cluster.size + strangers);
        mass += captured;
        cluster.leaving += total * (unit / scale);
        within += inside * (unit / scale);
    }
    let sum = |term: fn(&Cluster) -> f64| clusters.iter().map(term).sum::<f64>();
    let (n, total) = (n as f64, sum(|cluster| cluster.leaving));
    Ok(Scores {
        modularity: within / total - sum(|cluster| cluster.leaving.powi(2)) / (total * total),
        efficiency: efficiency / n,
        mass_fraction: mass / n,
        area_fraction: sum(|cluster| cluster.size * (cluster.size - 1.0)) / (n * (n - 1.0)),
    })
}
