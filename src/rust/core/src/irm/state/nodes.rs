//! The clusters of a type whose nodes are the rows or columns of relations.

use rand::seq::{IndexedRandom, IteratorRandom};

use super::clusters::Clusters;
use super::contrast::contrast;
use super::counted::State;
use super::work::Prices;
use crate::irm::model::NodeType;
use crate::irm::partition::Partition;
use crate::irm::terms::{Node, Precision};
use crate::irm::Generator;
use crate::numeric::lines::Reals;
use crate::{memory, Result};

/// Notes which slots change, and refreshes the terms' caches when they are next needed.
pub struct Nodes<'s, 'a> {
    state: &'s mut State<'a>,
    node: Node,
    stale: Slots,
    stale_bounds: Slots,
    prices: Prices,
}

/// A set of slots, in the order in which they came.
struct Slots {
    listed: Vec<usize>,
    is_listed: Vec<bool>,
}

impl Slots {
    fn new(width: usize, all: bool) -> Result<Self> {
        let mut listed = memory::with_capacity(width)?;
        listed.extend(0..if all { width } else { 0 });
        Ok(Self { listed, is_listed: memory::filled(width, all)? })
    }

    fn insert(&mut self, slot: usize) {
        if !std::mem::replace(&mut self.is_listed[slot], true) {
            self.listed.push(slot);
        }
    }

    fn drain(&mut self) -> impl Iterator<Item = usize> + '_ {
        self.listed.drain(..).inspect(|&slot| self.is_listed[slot] = false)
    }
}

impl<'s, 'a> Nodes<'s, 'a> {
    /// Only for [`super::Fresh`].
    pub(super) fn new(state: &'s mut State<'a>, node_type: usize) -> Result<Self> {
        let width = state.partitions[node_type].width();
        let (stale, stale_bounds) = (Slots::new(width, false)?, Slots::new(width, true)?);
        let prices = Prices::new(state, node_type);
        state.work += prices.overhead;
        Ok(Self { state, node: Node { node_type, index: 0 }, stale, stale_bounds, prices })
    }

    pub(super) fn refresh(&mut self) {
        let State { partitions, terms, .. } = &mut *self.state;
        for slot in self.stale.drain() {
            terms.iter_mut().for_each(|term| term.refresh(partitions, self.node.node_type, slot));
        }
    }
}

impl Clusters for Nodes<'_, '_> {
    fn node_type(&self) -> &NodeType {
        &self.state.model.types[self.node.node_type]
    }

    fn partition(&self) -> &Partition {
        &self.state.partitions[self.node.node_type]
    }

    fn make_room(&mut self) -> Result<()> {
        let partition = &mut self.state.partitions[self.node.node_type];
        if partition.is_crowded() {
            partition.widen(1 + partition.width() / 16);
            let width = partition.width();
            (self.stale, self.stale_bounds) = (Slots::new(width, false)?, Slots::new(width, true)?);
            self.state.recount()?;
            self.state.refresh()?;
            self.prices = Prices::new(self.state, self.node.node_type);
            self.state.work += self.prices.overhead;
        }
        self.state.control.check()
    }

    fn select(&mut self, node: usize) -> Result<()> {
        self.node.index = node;
        self.state.work += self.prices.select;
        self.state.select(self.node);
        self.state.control.check()
    }

    fn add_bounds(&mut self, scores: &mut Reals) -> Result<f64> {
        let stale = self.stale_bounds.listed.len() as f64;
        self.state.work += self.prices.bounds + stale * self.prices.refresh;
        let (State { partitions, terms, control, .. }, node) = (&mut *self.state, self.node);
        if !self.stale_bounds.listed.is_empty() {
            for slot in self.stale_bounds.drain() {
                control.check()?;
                terms
                    .iter_mut()
                    .try_for_each(|term| term.refresh_bounds(partitions, node.node_type, slot))?;
            }
        }
        Ok(terms.iter_mut().map(|term| term.add_bounds(partitions, node, &mut scores.lines)).sum())
    }

    fn lift(&mut self) {
        self.state.count(self.node, self.partition().slot_of(self.node.index), -1.0);
    }

    fn join_gain(&mut self, slot: usize, precision: Precision) -> f64 {
        self.state.work += self.prices.join;
        let State { partitions, terms, .. } = &mut *self.state;
        terms.iter_mut().map(|term| term.join_gain(partitions, self.node, slot, precision)).sum()
    }

    fn place(&mut self, slot: usize) {
        let left = self.partition().slot_of(self.node.index);
        self.state.count(self.node, slot, 1.0);
        if left != slot {
            for changed in [left, slot] {
                self.stale.insert(changed);
                self.stale_bounds.insert(changed);
            }
        }
    }

    fn merge_gain(&mut self, slots: [usize; 2]) -> f64 {
        self.state.work += self.prices.merge * (1 + self.stale.listed.len()) as f64;
        self.refresh();
        let State { partitions, terms, .. } = &mut *self.state;
        terms.iter_mut().map(|term| term.merge_gain(partitions, self.node.node_type, slots)).sum()
    }

    /// A neighbour's neighbour.
    fn alike(&self, node: usize, rng: &mut Generator) -> Option<usize> {
        let relations = self.state.model.relations.iter();
        let sides = relations.flat_map(|r| r.sides_of(self.node.node_type).map(move |at| (r, at)));
        let linked = sides.filter(|(r, side)| !r.listed().of(*side, node).is_empty());
        let (relation, side) = linked.choose(rng)?;
        let between = relation.listed().of(side, node).choose(rng)?.node as usize;
        Some(relation.listed().of(relation.mirror(side), between).choose(rng)?.node as usize)
    }

    fn contrast(&self, nodes: &[u32], rng: &mut Generator) -> Result<Vec<f64>> {
        contrast(self.state.model, self.node.node_type, nodes, self.state.control, rng)
    }
}
