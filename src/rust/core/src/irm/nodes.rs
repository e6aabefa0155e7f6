//! The clusters of a type whose nodes are the rows or columns of relations.

use super::batch::Batch;
use super::blocks::Blocks;
use super::cells::Cell;
use super::conditional::{add_upper_bounds, bound_join, Visit};
use super::contrast::contrast;
use super::degrees::add_degree_bounds;
use super::gibbs::{Clusters, Precision};
use super::lanes::{sum, Reals};
use super::model::NodeType;
use super::partition::Partition;
use super::profile::Profile;
use super::sketch::{self, Sketch};
use super::state::State;
use super::Generator;
use crate::simd::prefetch;
use crate::Result;

/// With more nodes than this, a sweep would wait for its neighbours' labels to come from memory.
const CACHED_LABELS: usize = 1 << 15;
/// How many nodes ahead the cells that name those neighbours are fetched.
const CELLS_AHEAD: usize = 4;
const CELLS_PER_LINE: usize = 64 / size_of::<Cell>();

pub struct Nodes<'s, 'a> {
    state: &'s mut State<'a>,
    node_type: usize,
    node: usize,
}

impl<'s, 'a> Nodes<'s, 'a> {
    pub fn new(state: &'s mut State<'a>, node_type: usize) -> Self {
        Self { state, node_type, node: 0 }
    }

    fn count(&mut self, slot: usize, sign: f64) {
        let State { partitions, blocks, profiles, .. } = &mut *self.state;
        partitions[self.node_type].count(self.node, slot, sign);
        for (blocks, profiles) in blocks.iter_mut().zip(profiles) {
            for side in blocks.relation.sides_of(self.node_type) {
                profiles[side].count(blocks, side, slot, sign);
                if let Some(degrees) = blocks.degrees.get_mut(side) {
                    degrees.of_slot[slot] += sign * degrees.of_node[self.node];
                }
            }
        }
    }
}

/// Whether the relation has blocks within this type's clusters.
fn has_diagonal(blocks: &Blocks, node_type: usize) -> bool {
    blocks.relation.types == [node_type; 2]
}

impl Clusters for Nodes<'_, '_> {
    fn node_type(&self) -> &NodeType {
        &self.state.model.types[self.node_type]
    }

    fn partition(&self) -> &Partition {
        &self.state.partitions[self.node_type]
    }

    fn make_room(&mut self) -> Result<()> {
        let partition = &mut self.state.partitions[self.node_type];
        if partition.is_crowded() {
            partition.widen(1 + partition.width() / 16);
            self.state.recount()?;
            self.state.refresh()?;
        }
        self.state.control.check()
    }

    fn look_ahead(&self, node: usize) {
        if node + CELLS_AHEAD >= self.node_type().size {
            return;
        }
        for blocks in &self.state.blocks {
            for side in blocks.relation.sides_of(self.node_type) {
                let labels = &blocks.ends(side, &self.state.partitions)[1].labels;
                if labels.len() > CACHED_LABELS {
                    let cells = |ahead| blocks.relation.links.of(side, node + ahead);
                    cells(CELLS_AHEAD)
                        .iter()
                        .step_by(CELLS_PER_LINE)
                        .for_each(|cell| prefetch(cell));
                    for cell in cells(1) {
                        prefetch(labels.as_ptr().wrapping_add(cell.node as usize));
                    }
                }
            }
        }
    }

    fn select(&mut self, node: usize) -> Result<()> {
        self.node = node;
        let State { partitions, blocks, profiles, .. } = &mut *self.state;
        for (blocks, profiles) in blocks.iter().zip(profiles) {
            for side in blocks.relation.sides_of(self.node_type) {
                profiles[side].tally(blocks, side, node, blocks.ends(side, partitions)[1]);
            }
        }
        self.state.control.check()
    }

    fn begin_bounds(&mut self) -> Result<()> {
        let State { blocks, sketches, .. } = &mut *self.state;
        for blocks in &blocks[sketches.len()..] {
            let tables = blocks.sides.iter().chain([&blocks.diagonal]);
            let each = tables.map(|table| Sketch::new(table, blocks.group_sizes.len()));
            sketches.push(each.collect::<Result<_>>()?);
        }
        (0..self.partition().width()).try_for_each(|slot| {
            self.refresh_bounds(slot);
            self.state.control.check()
        })
    }

    fn refresh_bounds(&mut self, slot: usize) {
        let State { partitions, blocks, sketches, .. } = &mut *self.state;
        let partition = &partitions[self.node_type];
        for (blocks, sketches) in blocks.iter_mut().zip(sketches) {
            for side in blocks.relation.sides_of(self.node_type) {
                sketch::refresh_side(blocks, partitions, side, slot, sketches);
                if let Some(degrees) = blocks.degrees.get_mut(side) {
                    degrees.refresh(partition, slot, blocks.hyper.gamma);
                }
            }
            if has_diagonal(blocks, self.node_type) {
                sketch::refresh_diagonal(
                    blocks,
                    partition,
                    slot,
                    &mut sketches[blocks.sides.len()],
                );
            }
        }
    }

    fn add_bounds(&mut self, scores: &mut Reals) -> f64 {
        let State { partitions, blocks, profiles, sketches, scratch, .. } = &mut *self.state;
        let partition = &partitions[self.node_type];
        let (home, scores, mut staying) = (partition.slot_of(self.node), &mut scores.lines, 0.0);
        for ((blocks, profiles), sketches) in blocks.iter().zip(profiles).zip(sketches) {
            let sides = blocks.relation.sides_of(self.node_type);
            for degrees in sides.clone().filter_map(|side| blocks.degrees.get(side)) {
                staying +=
                    add_degree_bounds(degrees, partition, self.node, blocks.hyper.gamma, scores);
            }
            if !sides.is_empty() {
                let visit = Visit { blocks, partitions, profiles, sides };
                staying += add_upper_bounds(&visit, sketches, home, scratch, scores);
            }
        }
        staying
    }

    fn lift(&mut self) {
        self.count(self.partition().slot_of(self.node), -1.0);
    }

    fn join_gain(&mut self, slot: usize, precision: Precision) -> f64 {
        let State { partitions, blocks, profiles, batch, .. } = &mut *self.state;
        let partition = &partitions[self.node_type];
        let mut gain = 0.0;
        for (blocks, profiles) in blocks.iter().zip(profiles) {
            let sides = blocks.relation.sides_of(self.node_type);
            for degrees in sides.clone().filter_map(|side| blocks.degrees.get(side)) {
                gain += degrees.join_gain(partition, self.node, slot, blocks.hyper.gamma);
            }
            let visit = Visit { blocks, partitions, profiles, sides: sides.clone() };
            if precision != Precision::Exact {
                gain += bound_join(&visit, slot, precision == Precision::Upper);
                continue;
            }
            for side in sides {
                gain += side_join_gain(blocks, partitions, side, &profiles[side], slot, batch);
            }
            if has_diagonal(blocks, self.node_type) {
                gain += diagonal_join_gain(&visit, slot);
            }
        }
        gain
    }

    fn place(&mut self, slot: usize) {
        self.count(slot, 1.0);
    }

    fn refresh(&mut self, slot: usize) {
        let State { partitions, blocks, batch, .. } = &mut *self.state;
        for blocks in blocks {
            blocks.refresh(partitions, self.node_type, slot, batch);
        }
    }

    fn merge_gain(&mut self, slots: [usize; 2]) -> f64 {
        let State { partitions, blocks, batch, .. } = &mut *self.state;
        let mut gain = 0.0;
        for blocks in blocks.iter() {
            for side in blocks.relation.sides_of(self.node_type) {
                gain += side_merge_gain(blocks, partitions, side, slots, batch);
                if let Some(degrees) = blocks.degrees.get(side) {
                    gain +=
                        degrees.merge_gain(&partitions[self.node_type], slots, blocks.hyper.gamma);
                }
            }
            if has_diagonal(blocks, self.node_type) {
                gain += diagonal_merge_gain(blocks, partitions, slots);
            }
        }
        gain
    }

    fn contrast(&self, nodes: &[u32], rng: &mut Generator) -> Result<Vec<f64>> {
        contrast(self.state.model, self.node_type, nodes, self.state.control, rng)
    }
}

vectorized! {
    fn side_join_gain(
        blocks: &Blocks,
        partitions: &[Partition],
        side: usize,
        profile: &Profile,
        slot: usize,
        batch: &mut Batch,
    ) -> f64 {
        let [own, other] = blocks.ends(side, partitions);
        let (table, width) = (&blocks.sides[blocks.relation.mirror(side)], other.width());
        let (size, sizes) = (own.sizes[slot], &other.sizes[..width]);
        let mut gain = 0.0;
        for (group, &layers) in blocks.group_sizes.iter().enumerate() {
            let (links, missing) = table.counts(group, slot, width);
            let (new_links, new_missing) = profile.counts(group, width);
            batch.set(width, |k| (links[k], size * sizes[k] * layers - missing[k]));
            batch.set_changed(1, width, |k| (new_links[k], sizes[k] * layers - new_missing[k]));
            let [before, after] = batch.evaluate(&blocks.between, 2, width);
            if blocks.relation.is_one_mode() {
                after[slot] = before[slot];
            }
            gain += sum(after) - sum(before);
        }
        for (group, column, new_links, _) in profile.entries() {
            if column != slot || !blocks.relation.is_one_mode() {
                let links = table.links[table.start(group, slot) + column];
                gain += blocks.between.link_rise(links, new_links);
            }
        }
        gain
    }
}

fn diagonal_join_gain(visit: &Visit, slot: usize) -> f64 {
    let Visit { blocks, partitions, .. } = visit;
    let size = blocks.ends(0, partitions)[0].sizes[slot];
    let gains = (0..blocks.group_sizes.len()).map(|group| {
        let (prior, (links, pairs)) = blocks.block(partitions, group, [slot, slot]);
        let (new_links, new_pairs) = visit.cells_within(group, slot, size);
        prior.pair_term(links + new_links, pairs + new_pairs) - prior.pair_term(links, pairs)
            + blocks.within().link_rise(links, new_links)
    });
    gains.sum()
}

vectorized! {
    /// Leaves out the blocks between the two clusters themselves.
    fn side_merge_gain(
        blocks: &Blocks,
        partitions: &[Partition],
        side: usize,
        slots: [usize; 2],
        batch: &mut Batch,
    ) -> f64 {
        let [own, other] = blocks.ends(side, partitions);
        let (table, width) = (&blocks.sides[blocks.relation.mirror(side)], other.width());
        let (size, sizes) = (own.sizes[slots[0]] + own.sizes[slots[1]], &other.sizes[..width]);
        let mut gain = 0.0;
        for (group, &layers) in blocks.group_sizes.iter().enumerate() {
            let first = table.counts(group, slots[0], width);
            let second = table.counts(group, slots[1], width);
            batch.set(width, #[inline(always)] |k| {
                (first.0[k] + second.0[k], size * sizes[k] * layers - first.1[k] - second.1[k])
            });
            let [merged, ..] = batch.evaluate(&blocks.between, 1, width);
            for slot in slots {
                let terms = &table.term[table.span(group, slot)];
                merged.iter_mut().zip(terms).for_each(|(merged, term)| *merged -= term);
            }
            for ((merged, &first), &second) in merged.iter_mut().zip(first.0).zip(second.0) {
                let rise = |links| blocks.between.link_rise(links, second);
                *merged += rise(first) - rise(0.0);
            }
            if blocks.relation.is_one_mode() {
                (merged[slots[0]], merged[slots[1]]) = (0.0, 0.0);
            }
            gain += sum(merged);
        }
        gain
    }
}

/// The blocks within and between the two clusters become one.
fn diagonal_merge_gain(blocks: &Blocks, partitions: &[Partition], [k, l]: [usize; 2]) -> f64 {
    let parts = &[[k, k], [l, l], [k, l], [l, k]][..2 + blocks.sides.len()];
    let mut gain = 0.0;
    for group in 0..blocks.group_sizes.len() {
        let (mut all_links, mut all_pairs) = (0.0, 0.0);
        for &[row, column] in parts {
            let (links, pairs) = blocks.block(partitions, group, [row, column]).1;
            (all_links, all_pairs) = (all_links + links, all_pairs + pairs);
            let (prior, table, column) = if row == column {
                (blocks.within(), &blocks.diagonal, 0)
            } else {
                (&blocks.between, &blocks.sides[0], column)
            };
            gain -= table.term[table.start(group, column) + row] + prior.link_rise(0.0, links);
        }
        gain += blocks.within().prior.log_marginal(all_links, all_pairs);
    }
    gain
}
