//! What moves may ask of one type's clusters.

use rand::Rng;

use crate::irm::model::NodeType;
use crate::irm::partition::Partition;
use crate::irm::terms::Precision;
use crate::irm::Generator;
use crate::numeric::lines::Reals;
use crate::{memory, Result};

/// One type's partition, with the likelihood as a function of it. Gains are in log likelihood.
pub trait Clusters {
    fn node_type(&self) -> &NodeType;
    fn partition(&self) -> &Partition;

    /// Makes sure of two empty slots, and fails if the run was interrupted.
    fn make_room(&mut self) -> Result<()>;

    /// Chooses the node that the next four methods concern.
    fn select(&mut self, node: usize) -> Result<()>;
    /// Adds to each other slot's score at least the gain of having the node there, and returns at
    /// most that gain where it is. The scores must be padded to an even number of lines.
    fn add_bounds(&mut self, scores: &mut Reals) -> Result<f64>;
    /// Takes the node out of its cluster.
    fn lift(&mut self);
    /// The gain if the lifted node joined a slot.
    fn join_gain(&mut self, slot: usize, precision: Precision) -> f64;
    /// Puts the lifted node into a slot.
    fn place(&mut self, slot: usize);

    /// The gain if two clusters merged.
    fn merge_gain(&mut self, slots: [usize; 2]) -> f64;

    /// A random node that is likely to resemble this one. It must not depend on the labels.
    fn alike(&self, _node: usize, _rng: &mut Generator) -> Option<usize> {
        None
    }

    /// For each of a cluster's nodes, a number whose sign suggests its side in a split. It must
    /// not depend on the labels.
    fn contrast(&self, nodes: &[u32], rng: &mut Generator) -> Result<Vec<f64>> {
        memory::collect(nodes.iter().map(|_| rng.random::<f64>() - 0.5))
    }
}
