//! The gains of a node in one slot and in all, and of a merge.
//!
//! The gain of a node whose cells are all background does not depend on the node, so [`Joins`]
//! caches it. Only the columns that the node touches need more, which costs K x degree.

use std::ops::Range;

use super::blocks::Blocks;
use super::profile::Profile;
use crate::irm::model::{BETWEEN, WITHIN};
use crate::irm::partition::Partition;
use crate::irm::terms::table::Table;
use crate::numeric::lines::{add_scaled, line_by_line, Line, Reals};
use crate::Result;

/// Room for one column of blocks, for the statistics of one, and for two rows of `ln Z`.
#[derive(Default)]
pub struct Scratch {
    blocks: Table,
    added: Vec<f64>,
    pub rows: [Reals; 2],
}

impl Scratch {
    pub fn new(slots: usize, width: usize) -> Result<Self> {
        let rows = [Reals::zeros(slots)?, Reals::zeros(slots)?];
        Ok(Self { blocks: Table::new(1, slots, width)?, added: vec![0.0; width], rows })
    }
}

/// Sets the scratch column to `first + times second`, and returns the part in use.
#[inline(always)]
fn combine<'s>(scratch: &'s mut Table, first: &[Line], second: &[Line], times: f64) -> &'s [Line] {
    let lines = &mut scratch.column_mut(0)[..first.len()];
    for ((line, &first), &second) in lines.iter_mut().zip(first).zip(second) {
        line_by_line();
        *line = first + second * times;
    }
    lines
}

/// The sum of `after - before` over a row, but for the slots that are `left_out`.
#[inline(always)]
fn total_rise(after: &mut Reals, before: &[Line], left_out: &[usize]) -> f64 {
    add_scaled(&mut after.lines, before, -1.0);
    clear(after, left_out);
    after.lines[..before.len()].iter().fold(Line::ZERO, |total, &line| total + line).sum()
}

#[inline(always)]
fn clear(row: &mut [f64], slots: &[usize]) {
    for &slot in slots {
        if let Some(value) = row.get_mut(slot) {
            *value = 0.0;
        }
    }
}

/// What a node of background cells adds to each block of one side.
pub struct Joins {
    by_block: Table,
    /// For each slot, over all columns.
    totals: Reals,
}

impl Joins {
    pub fn new(blocks: &Blocks, side: usize, slots: usize) -> Result<Self> {
        let columns = blocks.group_sizes.len() * blocks.sides[side].columns_per_group;
        Ok(Self { by_block: Table::new(columns, slots, 1)?, totals: Reals::zeros(slots)? })
    }
}

vectorized! {
    /// Recomputes the joins of a slot's row, and in a one-mode relation those of its column. Needs
    /// the slot's normalisers.
    pub fn refresh_joins(
        blocks: &Blocks,
        partitions: &[Partition],
        side: usize,
        slot: usize,
        joins: &mut Joins,
        scratch: &mut Scratch,
    ) {
        let Some(background) = &blocks.values.background else { return };
        let (own, mirror) = (&blocks.sides[side], &blocks.sides[blocks.relation.mirror(side)]);
        let sizes = &blocks.relation.ends(side, partitions)[1].sizes;
        let (diagonal, row) = (blocks.relation.diagonal(slot), &mut scratch.rows[0]);
        let mut total = 0.0;
        for (group, &layers) in blocks.group_sizes.iter().enumerate() {
            if diagonal == slot {
                let column = own.column(group, slot);
                for (added, one) in scratch.added.iter_mut().zip(background) {
                    *added = one * layers * sizes[slot];
                }
                blocks.evaluate_with(own.statistics.column(column), &scratch.added, &mut row.lines);
                add_scaled(&mut row.lines, own.normalisers.column(column), -1.0);
                row[slot] = 0.0;
                add_scaled(&mut joins.totals.lines, joins.by_block.column(column), -1.0);
                add_scaled(&mut joins.totals.lines, &row.lines, 1.0);
                joins.by_block.column_mut(column).copy_from_slice(&row.lines);
            }
            let column = mirror.column(group, slot);
            let before = mirror.statistics.column(column);
            let after = &mut scratch.blocks.column_mut(0)[..before.len()];
            for (at, (after, &before)) in after.iter_mut().zip(before).enumerate() {
                let (line, statistic) = (at / background.len(), at % background.len());
                *after = before + sizes.lines[line] * (layers * background[statistic]);
            }
            blocks.evaluate(BETWEEN, after, &mut row.lines);
            total += total_rise(row, mirror.normalisers.column(column), &[diagonal]);
            for other in 0..own.columns_per_group {
                joins.by_block.set(own.column(group, other), slot, row[other]);
            }
        }
        joins.totals[slot] = total;
    }
}

/// The selected node in one relation.
pub struct NodeCells<'a> {
    pub blocks: &'a Blocks<'a>,
    /// One for each side of the relation.
    pub profiles: &'a [Profile],
    /// The sides on which the node stands.
    pub sides: Range<usize>,
}

impl NodeCells<'_> {
    /// Adds `times` what the node adds within a slot, which it meets as sender, receiver and loop.
    #[inline(always)]
    fn add_within(&self, group: usize, slot: usize, times: f64, to: &mut Table, lane: usize) {
        for profile in self.profiles {
            to.add(0, lane, profile.added.block(group, slot), times);
        }
        to.add(0, lane, self.profiles[0].loops(group).iter().copied(), times);
    }
}

vectorized! {
    /// Sets the gain of having the node in each slot, while it is still counted in its `home`.
    /// `joins` has one for each side, or none without a background.
    pub fn set_gains(
        node: &NodeCells,
        joins: &[Joins],
        home: usize,
        scratch: &mut Scratch,
        gains: &mut Reals,
    ) {
        let (blocks, Scratch { blocks: changed, rows: [after, without], .. }) = (node.blocks, scratch);
        let (relation, mut staying) = (blocks.relation, 0.0);
        let own_diagonal = relation.diagonal(home);
        gains.lines.fill(Line::ZERO);
        for side in node.sides.clone() {
            let (table, profile) = (&blocks.sides[side], &node.profiles[side]);
            if let Some(joins) = joins.get(side) {
                add_scaled(&mut gains.lines, &joins.totals.lines, 1.0);
            }
            let mut add_column = |group: usize, other: usize, before: &[Line], after: &mut Reals| {
                add_scaled(&mut after.lines, before, -1.0);
                if let Some(joins) = joins.get(side) {
                    add_scaled(&mut after.lines, joins.by_block.column(table.column(group, other)), -1.0);
                }
                clear(after, &[relation.diagonal(other)]);
                add_scaled(&mut gains.lines, &after.lines, 1.0);
            };
            for (group, other) in profile.touched().filter(|&(_, other)| other != own_diagonal) {
                let column = table.column(group, other);
                let added = profile.entry(group, other);
                blocks.evaluate_with(table.statistics.column(column), added, &mut after.lines);
                add_column(group, other, table.normalisers.column(column), after);
            }

            // The home's blocks, as they would be without the node. In a one-mode relation, a node
            // that left for slot k would meet the one between home and k from its other end.
            let mirror = relation.mirror(side);
            let (across, leaving) = if own_diagonal == home { (side, mirror) } else { (mirror, side) };
            for group in 0..blocks.group_sizes.len() {
                let (across, lost) = (&blocks.sides[across], &node.profiles[leaving].added);
                let (column, len) = (across.column(group, home), lost.column(group).len());
                combine(changed, across.statistics.column(column), lost.column(group), -1.0);
                if own_diagonal == home {
                    changed.block_mut(0, home).for_each(|statistic| *statistic = 0.0);
                }
                let emptied = &changed.column(0)[..len];
                blocks.evaluate(BETWEEN, emptied, &mut without.lines);
                let added = (own_diagonal == home).then(|| profile.entry(group, home));
                if let Some(added) = added.filter(|added| added[0] > 0.0 || !joins.is_empty()) {
                    blocks.evaluate_with(emptied, added, &mut after.lines);
                    add_column(group, home, &without.lines, after);
                }
                staying -= total_rise(without, across.normalisers.column(column), &[]);
            }
        }

        for group in (0..blocks.group_sizes.len()).filter(|_| own_diagonal == home) {
            let (diagonal, loops) = (&blocks.diagonal, node.profiles[0].loops(group));
            let sent = node.profiles[0].added.column(group);
            combine(changed, diagonal.statistics.column(group), sent, 1.0);
            if let Some(received) = node.profiles.get(1) {
                add_scaled(changed.column_mut(0), received.added.column(group), 1.0);
            }
            node.add_within(group, home, -2.0, changed, home);
            let (family, prior) = (&blocks.values.family, &blocks.priors[WITHIN]);
            family.log_normalisers(prior, changed.column(0), loops, &mut after.lines);
            add_scaled(&mut after.lines, diagonal.normalisers.column(group), -1.0);
            add_scaled(&mut gains.lines, &after.lines, 1.0);
            staying -= after[home];
        }
        gains[home] = staying;
    }
}

vectorized! {
    /// The gain if the node, once counted out, joined a slot. Needs nothing cached.
    pub fn join_gain(node: &NodeCells, slot: usize, scratch: &mut Scratch) -> f64 {
        let (blocks, Scratch { blocks: changed, rows: [after, before], .. }) = (node.blocks, scratch);
        let (diagonal, width, mut gain) = (blocks.relation.diagonal(slot), blocks.zeros.len(), 0.0);
        for group in 0..blocks.group_sizes.len() {
            for side in node.sides.clone() {
                let mirror = &blocks.sides[blocks.relation.mirror(side)];
                let own = mirror.statistics.column(mirror.column(group, slot));
                let joined = combine(changed, own, node.profiles[side].added.column(group), 1.0);
                blocks.evaluate(BETWEEN, joined, &mut after.lines);
                blocks.evaluate(BETWEEN, own, &mut before.lines);
                gain += total_rise(after, &before.lines[..own.len() / width], &[diagonal]);
            }
            if diagonal == slot {
                changed.column_mut(0)[..width].fill(Line::ZERO);
                (0..2).for_each(|lane| changed.add(0, lane, blocks.block(group, [slot; 2]), 1.0));
                node.add_within(group, slot, 1.0, changed, 1);
                blocks.evaluate(WITHIN, &changed.column(0)[..width], &mut after.lines);
                gain += after[1] - after[0];
            }
        }
        gain
    }
}

vectorized! {
    /// Needs the normalisers.
    pub fn merge_gain(blocks: &Blocks, node_type: usize, slots: [usize; 2], scratch: &mut Scratch) -> f64 {
        let Scratch { blocks: changed, rows: [after, _], .. } = scratch;
        let (relation, width, [k, l], mut gain) = (blocks.relation, blocks.zeros.len(), slots, 0.0);
        for group in 0..blocks.group_sizes.len() {
            for side in relation.sides_of(node_type) {
                let mirror = &blocks.sides[relation.mirror(side)];
                let [first, second] = slots.map(|slot| mirror.column(group, slot));
                let (statistics, normalisers) = (&mirror.statistics, &mirror.normalisers);
                let merged = combine(changed, statistics.column(first), statistics.column(second), 1.0);
                blocks.evaluate(BETWEEN, merged, &mut after.lines);
                for (after, &second) in after.lines.iter_mut().zip(normalisers.column(second)) {
                    *after = *after - (second - blocks.empty[BETWEEN]);
                }
                let left_out = slots.map(|slot| relation.diagonal(slot));
                gain += total_rise(after, normalisers.column(first), &left_out);
            }
            if relation.has_diagonal(node_type) {
                // The blocks within and between the two clusters become one.
                changed.column_mut(0)[..width].fill(Line::ZERO);
                for &part in &[[k, k], [l, l], [k, l], [l, k]][..2 + blocks.sides.len()] {
                    changed.add(0, 0, blocks.block(group, part), 1.0);
                    gain -= blocks.log_marginal(group, part);
                }
                blocks.evaluate(WITHIN, &changed.column(0)[..width], &mut after.lines);
                gain += after[0] - blocks.empty[WITHIN];
            }
        }
        gain
    }
}
