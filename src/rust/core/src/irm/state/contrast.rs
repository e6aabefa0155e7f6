//! A first guess at how a cluster divides, for splits to start from.
//!
//! In a sparse graph a few nodes say nothing about their blocks, so a split that grows from two
//! anchors follows noise. But nodes of one block share neighbours, wherever their links go. So each
//! node repeatedly takes the mean sign of the nodes that it shares neighbours with, which is a
//! clipped power iteration towards the main contrast in the cluster. Where cells have values, some
//! guesses go by those instead: nodes are alike if they deviate alike at the neighbours they share.

use rand::Rng;

use crate::control::Control;
use crate::irm::model::{Cell, Cells, Model, Relation};
use crate::irm::Generator;
use crate::{memory, Result};

const ITERATIONS: usize = 10;

/// The share of guesses that go by values, in a model that has any.
const BY_VALUE_SHARE: f64 = 0.6;
/// Scores are cut off at this many times their mean size.
const LARGEST_SCORE: f64 = 2.0;

/// The cells of the cluster's nodes, with their other ends numbered from 0.
struct Neighbours {
    starts: Vec<usize>,
    /// Each cell's other end, and its score.
    ends: Vec<(u32, f64)>,
    count: usize,
}

impl Neighbours {
    /// `cells_of` picks a relation's cells, whose values are the first scores.
    fn new<'m>(
        model: &'m Model,
        node_type: usize,
        nodes: &[u32],
        cells_of: impl Fn(&'m Relation) -> Option<&'m Cells>,
    ) -> Result<Self> {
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
                let cells =
                    cells_of(relation).map_or(&[][..], |cells| cells.of(side, node as usize));
                for &Cell { node, layer, value } in cells {
                    let number = &mut numbers
                        [offset + node as usize * relation.layer_count + layer as usize];
                    if *number == u32::MAX {
                        *number = found.count as u32;
                        found.count += 1;
                    }
                    memory::push(&mut found.ends, (*number, value))?;
                }
                offset += others((relation, side));
            }
            found.starts.push(found.ends.len());
        }
        Ok(found)
    }

    /// Scores each cell by how far it lies from its neighbour's mean.
    fn centre_scores(&mut self) -> Result<()> {
        let mut sums = memory::filled(self.count, [0.0; 2])?;
        for &(end, value) in &self.ends {
            let [cells, total] = &mut sums[end as usize];
            (*cells, *total) = (*cells + 1.0, *total + value);
        }
        self.ends
            .iter_mut()
            .for_each(|(end, value)| *value -= sums[*end as usize][1] / sums[*end as usize][0]);
        let usual = self.ends.iter().map(|end| end.1.abs()).sum::<f64>() / self.ends.len() as f64;
        for (_, score) in &mut self.ends {
            *score = (*score / usual.max(1e-9)).clamp(-LARGEST_SCORE, LARGEST_SCORE);
        }
        Ok(())
    }

    /// Replaces each node's value by the sum of the others', once for each neighbour they share,
    /// and times both cells' scores if those count.
    fn spread(&self, is_scored: bool, values: &mut [f64], totals: &mut [f64]) {
        let lists = || self.starts.windows(2).map(|span| &self.ends[span[0]..span[1]]);
        let read = |&(end, score): &(u32, f64)| (end as usize, if is_scored { score } else { 1.0 });
        totals.fill(0.0);
        for (ends, value) in lists().zip(&*values) {
            ends.iter().map(read).for_each(|(end, score)| totals[end] += score * value);
        }
        for (ends, value) in lists().zip(values) {
            *value = ends
                .iter()
                .map(read)
                .map(|(end, score)| score * (totals[end] - score * *value))
                .sum();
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
    let by_value = model.has_values() && rng.random::<f64>() < BY_VALUE_SHARE;
    let mut neighbours = Neighbours::new(model, node_type, nodes, |relation| {
        if by_value {
            relation.values.as_ref().map(|values| &values.cells)
        } else {
            Some(relation.listed())
        }
    })?;
    if by_value {
        neighbours.centre_scores()?;
    }
    let mut totals = memory::filled(neighbours.count, 0.0)?;
    let mut weights = memory::filled(nodes.len(), 1.0)?;
    neighbours.spread(false, &mut weights, &mut totals);
    let total_weight = weights.iter().sum::<f64>().max(1.0);

    let mut values = memory::collect(nodes.iter().map(|_| rng.random::<f64>() - 0.5))?;
    for _ in 0..ITERATIONS {
        control.check()?;
        neighbours.spread(by_value, &mut values, &mut totals);
        let centre = values.iter().sum::<f64>() / total_weight;
        values.iter_mut().zip(&weights).for_each(|(value, weight)| *value -= centre * weight);
        let spread = values.iter().map(|value| value.abs()).sum::<f64>() / total_weight;
        for (value, weight) in values.iter_mut().zip(&weights) {
            *value = (*value / (spread * weight).max(1e-9)).clamp(-1.0, 1.0);
        }
    }
    Ok(values)
}
