//! A first guess at how a cluster divides, for splits to start from.
//!
//! In a sparse graph a few nodes say nothing about their blocks, so a split that grows from two
//! anchors follows noise. But nodes of one block share neighbours, wherever their links go. So each
//! node repeatedly takes the mean sign of the nodes that it shares neighbours with, which is a
//! clipped power iteration towards the main contrast in the cluster.

use rand::Rng;

use crate::control::Control;
use crate::irm::model::{Cell, Model, Relation};
use crate::irm::Generator;
use crate::{memory, Result};

const ITERATIONS: usize = 10;

/// The cells of the cluster's nodes, with their other ends numbered from 0.
struct Neighbours {
    starts: Vec<usize>,
    ends: Vec<u32>,
    count: usize,
}

impl Neighbours {
    fn new(model: &Model, node_type: usize, nodes: &[u32]) -> Result<Self> {
        let sides =
            model.relations.iter().flat_map(|r| r.sides_of(node_type).map(move |side| (r, side)));
        let others =
            |(relation, side): (&Relation, usize)| relation.sizes[1 - side] * relation.layer_count;
        let mut numbers = memory::filled(sides.clone().map(others).sum(), u32::MAX)?;
        let mut found =
            Self { starts: memory::with_capacity(nodes.len() + 1)?, ends: Vec::new(), count: 0 };
        found.starts.push(0);
        for &node in nodes {
            let mut offset = 0;
            for (relation, side) in sides.clone() {
                for &Cell { node, layer, .. } in relation.links.of(side, node as usize) {
                    let number = &mut numbers
                        [offset + node as usize * relation.layer_count + layer as usize];
                    if *number == u32::MAX {
                        *number = found.count as u32;
                        found.count += 1;
                    }
                    memory::push(&mut found.ends, *number)?;
                }
                offset += others((relation, side));
            }
            found.starts.push(found.ends.len());
        }
        Ok(found)
    }

    /// Replaces each node's value by the sum of the others', once for each neighbour they share.
    fn spread(&self, values: &mut [f64], totals: &mut [f64]) {
        let lists = || self.starts.windows(2).map(|span| &self.ends[span[0]..span[1]]);
        totals.fill(0.0);
        for (ends, value) in lists().zip(&*values) {
            ends.iter().for_each(|&end| totals[end as usize] += value);
        }
        for (ends, value) in lists().zip(values) {
            *value = ends.iter().map(|&end| totals[end as usize] - *value).sum();
        }
    }
}

/// A number for each of `nodes`, whose sign says which half it may belong to.
pub fn contrast(
    model: &Model,
    node_type: usize,
    nodes: &[u32],
    control: &Control,
    rng: &mut Generator,
) -> Result<Vec<f64>> {
    let neighbours = Neighbours::new(model, node_type, nodes)?;
    let mut totals = memory::filled(neighbours.count, 0.0)?;
    let mut weights = memory::filled(nodes.len(), 1.0)?;
    neighbours.spread(&mut weights, &mut totals);
    let total_weight = weights.iter().sum::<f64>().max(1.0);

    let mut values = memory::collect(nodes.iter().map(|_| rng.random::<f64>() - 0.5))?;
    for _ in 0..ITERATIONS {
        control.check()?;
        neighbours.spread(&mut values, &mut totals);
        let centre = values.iter().sum::<f64>() / total_weight;
        values.iter_mut().zip(&weights).for_each(|(value, weight)| *value -= centre * weight);
        let spread = values.iter().map(|value| value.abs()).sum::<f64>() / total_weight;
        for (value, weight) in values.iter_mut().zip(&weights) {
            *value = (*value / (spread * weight).max(1e-9)).clamp(-1.0, 1.0);
        }
    }
    Ok(values)
}
