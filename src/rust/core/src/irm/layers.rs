//! The clusters of a relation's layers, as in Kemp's three-way models.
//!
//! While the nodes stand still, a layer is a list of blocks, and a cluster of layers is their sum.

use super::gibbs::{Clusters, Precision};
use super::lanes::Reals;
use super::likelihood::{BlockList, BlockPrior};
use super::model::NodeType;
use super::partition::Partition;
use super::state::State;
use crate::control::Control;
use crate::{memory, Result};

/// The blocks between clusters, and those within.
type Sheet = [BlockList; 2];

pub struct Layers<'s> {
    node_type: &'s NodeType,
    control: &'s Control,
    partition: &'s mut Partition,
    priors: [BlockPrior; 2],
    of_layer: Vec<Sheet>,
    of_slot: Vec<Sheet>,
    layer: usize,
}

impl<'s> Layers<'s> {
    /// The state must be recounted afterwards.
    pub fn new(state: &'s mut State, node_type: usize, relation: usize) -> Result<Self> {
        let blocks = &mut state.blocks[relation];
        blocks.recount_in_groups(&state.partitions, None)?;
        let sheets = (0..blocks.groups.len()).map(|at| blocks.list(&state.partitions, at..at + 1));
        let mut layers = Self {
            of_layer: sheets.collect::<Result<_>>()?,
            node_type: &state.model.types[node_type],
            control: state.control,
            partition: &mut state.partitions[node_type],
            priors: [blocks.between.prior, blocks.within().prior],
            of_slot: Vec::new(),
            layer: 0,
        };
        layers.make_room()?;
        for (sheet, &slot) in layers.of_layer.iter().zip(&layers.partition.labels) {
            add(&mut layers.of_slot[slot as usize], sheet, 1.0);
        }
        Ok(layers)
    }

    fn log_marginal(&self, sheet: &Sheet) -> f64 {
        sheet.iter().zip(&self.priors).map(|(list, prior)| list.log_marginal(prior)).sum()
    }

    fn gain(&self, sheet: &Sheet, added: &Sheet) -> f64 {
        let mut total = sheet.clone();
        add(&mut total, added, 1.0);
        self.log_marginal(&total) - self.log_marginal(sheet)
    }

    fn count(&mut self, slot: usize, sign: f64) {
        self.partition.count(self.layer, slot, sign);
        add(&mut self.of_slot[slot], &self.of_layer[self.layer], sign);
    }
}

fn add(sheet: &mut Sheet, other: &Sheet, times: f64) {
    sheet.iter_mut().zip(other).for_each(|(list, other)| list.add(other, times));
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
            let mut empty = Sheet::default();
            for (list, model) in empty.iter_mut().zip(&self.of_layer[0]) {
                list.links = memory::filled(model.links.len(), 0.0)?;
                list.pairs = memory::filled(model.links.len(), 0.0)?;
            }
            self.of_slot.push(empty);
        }
        self.control.check()
    }

    fn select(&mut self, layer: usize) -> Result<()> {
        self.layer = layer;
        self.control.check()
    }

    /// The bounds are exact.
    fn add_bounds(&mut self, scores: &mut Reals) -> f64 {
        let home = self.partition.slot_of(self.layer);
        self.lift();
        for (slot, score) in scores.iter_mut().enumerate() {
            if score.is_finite() && slot != home {
                *score += self.join_gain(slot, Precision::Exact);
            }
        }
        let staying = self.join_gain(home, Precision::Exact);
        self.place(home);
        staying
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

    /// Nothing is cached.
    fn refresh(&mut self, _slot: usize) {}

    fn merge_gain(&mut self, slots: [usize; 2]) -> f64 {
        let [first, second] = slots.map(|slot| &self.of_slot[slot]);
        self.gain(first, second) - self.log_marginal(second)
    }
}
