//! The exact gains when a node joins a cluster, and when two clusters merge.

use super::batch::Batch;
use super::blocks::Blocks;
use super::bounds::conditional::NodeCells;
use super::profile::Profile;
use crate::irm::partition::Partition;
use crate::numeric::lines::sum;

vectorized! {
    pub fn side_join_gain(
        blocks: &Blocks,
        partitions: &[Partition],
        side: usize,
        profile: &Profile,
        slot: usize,
        batch: &mut Batch,
    ) -> f64 {
        let [own, other] = blocks.relation.ends(side, partitions);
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

pub fn diagonal_join_gain(node: &NodeCells, slot: usize) -> f64 {
    let NodeCells { blocks, partitions, .. } = node;
    let size = blocks.relation.ends(0, partitions)[0].sizes[slot];
    let gains = (0..blocks.group_sizes.len()).map(|group| {
        let (prior, (links, pairs)) = blocks.block(partitions, group, [slot, slot]);
        let (new_links, new_pairs) = node.cells_within(group, slot, size);
        prior.pair_term(links + new_links, pairs + new_pairs) - prior.pair_term(links, pairs)
            + blocks.within().link_rise(links, new_links)
    });
    gains.sum()
}

vectorized! {
    /// Leaves out the blocks between the two clusters themselves.
    pub fn side_merge_gain(
        blocks: &Blocks,
        partitions: &[Partition],
        side: usize,
        slots: [usize; 2],
        batch: &mut Batch,
    ) -> f64 {
        let [own, other] = blocks.relation.ends(side, partitions);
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
pub fn diagonal_merge_gain(blocks: &Blocks, partitions: &[Partition], [k, l]: [usize; 2]) -> f64 {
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
