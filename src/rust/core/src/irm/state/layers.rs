//! The clusters of a relation's layers, as in Kemp's three-way models.
//!
//! While the nodes stand still, a layer is a list of blocks, and a cluster of layers is their sum.

use super::clusters::Clusters;
use super::counted::State;
use crate::control::Control;
use crate::irm::family::{BlockList, Family};
use crate::irm::model::{NodeType, BETWEEN, WITHIN};
use crate::irm::partition::Partition;
use crate::irm::terms::Precision;
use crate::numeric::lines::Reals;
use crate::Result;

/// A layer, or a cluster of them, is a list of blocks for each of the `priors`.
pub struct Layers<'s> {
    node_type: &'s NodeType,
    control: &'s Control,
    partition: &'s mut Partition,
    priors: Vec<(&'s dyn Family, Vec<f64>)>,
    of_layer: Vec<Vec<BlockList>>,
    of_slot: Vec<Vec<BlockList>>,
    layer: usize,
}

impl<'s> Layers<'s> {
    /// The state must be recounted afterwards.
    pub(super) fn new(state: &'s mut State, node_type: usize) -> Result<Self> {
        let (parameters, mut priors) = (state.parameters().clone(), Vec::new());
        let mut of_layer = vec![Vec::new(); state.model.types[node_type].size];
        for term in state.terms.iter_mut() {
            let layers = term.blocks_by_layer(&state.partitions, node_type)?;
            if !layers.is_empty() {
                let prior = |place| (term.family(), term.priors().at(place, &parameters));
                priors.extend([BETWEEN, WITHIN].map(prior));
            }
            of_layer.iter_mut().zip(layers).for_each(|(lists, own)| lists.extend(own));
        }
        let mut layers = Self {
            node_type: &state.model.types[node_type],
            control: state.control,
            partition: &mut state.partitions[node_type],
            priors,
            of_layer,
            of_slot: Vec::new(),
            layer: 0,
        };
        layers.make_room()?;
        for (lists, &slot) in layers.of_layer.iter().zip(&layers.partition.labels) {
            add(&mut layers.of_slot[slot as usize], lists, 1.0);
        }
        Ok(layers)
    }

    fn log_marginal(&self, lists: &[BlockList]) -> f64 {
        lists
            .iter()
            .zip(&self.priors)
            .map(|(list, (family, prior))| list.log_marginal(*family, prior))
            .sum()
    }

    fn gain(&self, lists: &[BlockList], added: &[BlockList]) -> f64 {
        let mut total = lists.to_vec();
        add(&mut total, added, 1.0);
        self.log_marginal(&total) - self.log_marginal(lists)
    }

    fn count(&mut self, slot: usize, sign: f64) {
        self.partition.count(self.layer, slot, sign);
        add(&mut self.of_slot[slot], &self.of_layer[self.layer], sign);
    }
}

fn add(lists: &mut [BlockList], other: &[BlockList], times: f64) {
    lists.iter_mut().zip(other).for_each(|(list, other)| list.add(other, times));
}

impl Clusters for Layers<'_> {
    fn node_type(&self) -> &NodeType {
        self.node_type
    }

    fn partition(&self) -> &Partition {
        self.partition
    }

    fn make_room(&mut self) -> Result<()> {
        if self.partition.is_crowded() {
            self.partition.widen(1);
        }
        while self.of_slot.len() < self.partition.width() {
            self.of_slot
                .push(self.of_layer[0].iter().map(BlockList::emptied).collect::<Result<_>>()?);
        }
        self.control.check()
    }

    fn select(&mut self, layer: usize) -> Result<()> {
        self.layer = layer;
        self.control.check()
    }

    /// The bounds are exact.
    fn add_bounds(&mut self, scores: &mut Reals) -> Result<f64> {
        let home = self.partition.slot_of(self.layer);
        self.lift();
        for (slot, score) in scores.iter_mut().enumerate() {
            if score.is_finite() && slot != home {
                *score += self.join_gain(slot, Precision::Exact);
            }
        }
        let staying = self.join_gain(home, Precision::Exact);
        self.place(home);
        Ok(staying)
    }

    fn lift(&mut self) {
        self.count(self.partition.slot_of(self.layer), -1.0);
    }

    fn join_gain(&mut self, slot: usize, _: Precision) -> f64 {
        self.gain(&self.of_slot[slot], &self.of_layer[self.layer])
    }

    fn place(&mut self, slot: usize) {
        self.count(slot, 1.0);
    }

    fn merge_gain(&mut self, slots: [usize; 2]) -> f64 {
        let [first, second] = slots.map(|slot| &self.of_slot[slot]);
        self.gain(first, second) - self.log_marginal(second)
    }
}
