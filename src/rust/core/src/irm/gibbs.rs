//! What moves may ask of one type's clusters, and the single-node Gibbs sweep.

use rand::Rng;

use super::lanes::{max, sum, Reals};
use super::layers::Layers;
use super::model::NodeType;
use super::nodes::Nodes;
use super::partition::Partition;
use super::special::{exp, ln};
use super::state::State;
use super::Generator;
use crate::{memory, Result};

/// One type's partition, with the likelihood as a function of it. Gains are in log likelihood.
pub trait Clusters {
    fn node_type(&self) -> &NodeType;
    fn partition(&self) -> &Partition;

    /// Makes sure of two empty slots, and fails if the run was interrupted. Needs fresh terms.
    fn make_room(&mut self) -> Result<()>;

    /// Chooses the node that the next four methods concern.
    fn select(&mut self, node: usize) -> Result<()>;
    /// Adds to each slot's score the gain of having the node there. Needs fresh terms.
    fn add_scores(&mut self, scores: &mut [f64]);
    /// Takes the node out of its cluster.
    fn lift(&mut self);
    /// The gain if the lifted node joined a slot.
    fn join_gain(&mut self, slot: usize) -> f64;
    /// Puts the lifted node into a slot.
    fn place(&mut self, slot: usize);

    /// Makes the cached terms fresh again, as far as they concern this slot.
    fn refresh(&mut self, slot: usize);
    /// The gain if two clusters merged. Needs fresh terms.
    fn merge_gain(&mut self, slots: [usize; 2]) -> f64;

    /// For each of a cluster's nodes, a number whose sign suggests its side in a split. It must
    /// not depend on the labels.
    fn contrast(&self, nodes: &[u32], rng: &mut Generator) -> Result<Vec<f64>> {
        memory::collect(nodes.iter().map(|_| rng.random::<f64>() - 0.5))
    }
}

impl State<'_> {
    /// Applies `update` to each type that has a free node. Needs, and leaves, fresh terms.
    pub fn update_types(
        &mut self,
        mut update: impl FnMut(usize, &mut dyn Clusters) -> Result<()>,
    ) -> Result<()> {
        for (index, node_type) in self.model.types.iter().enumerate() {
            if node_type.given.iter().all(Option::is_some) {
                continue;
            }
            if let Some(relation) = self.model.layered_by(index) {
                update(index, &mut Layers::new(self, index, relation)?)?;
                self.recount()?;
                self.refresh()?;
            } else {
                update(index, &mut Nodes::new(self, index))?;
            }
        }
        Ok(())
    }
}

/// Draws each free node's label in turn from its conditional, raised to the power `sharpness`.
/// Only a sharpness of 1 keeps the posterior. Returns the number of nodes that moved.
pub fn sweep(clusters: &mut dyn Clusters, sharpness: f64, rng: &mut Generator) -> Result<usize> {
    let mut moved = 0;
    let mut scores = Reals::default();
    clusters.make_room()?;
    for node in 0..clusters.node_type().size {
        if clusters.node_type().given[node].is_some() {
            continue;
        }
        let home = clusters.partition().slot_of(node);
        set_log_priors(clusters.partition(), home, clusters.node_type().max_clusters, &mut scores);
        clusters.select(node)?;
        clusters.add_scores(&mut scores);
        let chosen = choose(&mut scores, sharpness, home, rng.random());
        if chosen != home {
            clusters.lift();
            clusters.place(chosen);
            clusters.refresh(home);
            clusters.refresh(chosen);
            clusters.make_room()?;
            moved += 1;
        }
    }
    Ok(moved)
}

/// The restaurant's log weights for a node that is now at `home`. One slot is the new cluster.
fn set_log_priors(partition: &Partition, home: usize, most: usize, scores: &mut Reals) {
    scores.resize(partition.width(), 0.0);
    scores.copy_from_slice(&partition.log_sizes);
    let others = partition.sizes[home] - 1.0;
    scores[home] = ln(if others > 0.0 { others } else { partition.alpha });
    if others > 0.0 && partition.cluster_count < most {
        let empty = partition.empty_slots().next().expect("room was made");
        scores[empty] = ln(partition.alpha);
    }
}

vectorized! {
    /// Inverts the distribution with these log weights at `uniform`, trying `likely` first.
    fn choose(scores: &mut [f64], sharpness: f64, likely: usize, uniform: f64) -> usize {
        let top = max(scores);
        for score in scores.iter_mut() {
            *score = exp(sharpness * (*score - top));
        }
        let mut left = uniform * sum(scores) - std::mem::take(&mut scores[likely]);
        if left < 0.0 {
            return likely;
        }
        let found = scores.iter().position(|weight| {
            left -= weight;
            left < 0.0
        });
        found.unwrap_or(likely)
    }
}
