//! What one node's cells on one side of a relation add to the blocks of its cluster.

use super::blocks::Blocks;
use crate::irm::partition::Partition;
use crate::irm::terms::table::Table;
use crate::{memory, Result};

pub struct Profile {
    /// The statistics by group, as a column over the slots at the other end.
    pub added: Table,
    /// The same again, block by block, for the `touched` ones. One more slot in each group is for
    /// the node's cell with itself.
    sums: Vec<f64>,
    missing: Vec<f64>,
    /// The groups and slots in which not all of the node's cells are background.
    touched: Vec<[u32; 2]>,
    touched_count: usize,
    slots: usize,
    width: usize,
}

impl Profile {
    pub fn new(blocks: &Blocks, side: usize) -> Result<Self> {
        let (groups, slots) = (blocks.group_sizes.len(), blocks.sides[side].columns_per_group);
        let (entries, width) = (groups * (slots + 1), blocks.zeros.len());
        Ok(Self {
            added: Table::new(groups, slots, width)?,
            sums: memory::filled(entries * width, 0.0)?,
            missing: memory::filled(entries, 0.0)?,
            touched: memory::filled(entries + 1, [0; 2])?,
            touched_count: 0,
            slots,
            width,
        })
    }

    #[inline(always)]
    fn place(&self, group: usize, slot: usize) -> usize {
        group * (self.slots + 1) + slot
    }

    /// Lists an entry if it is new, and returns its place. An entry's first statistic counts cells,
    /// so that one whose values add up to 0 is still known.
    #[inline(always)]
    fn touch(&mut self, group: usize, slot: usize) -> usize {
        let at = self.place(group, slot);
        // Always writing, and keeping the entry only if it is new, saves a branch.
        self.touched[self.touched_count] = [group as u32, slot as u32];
        self.touched_count += usize::from(self.sums[at * self.width] + self.missing[at] == 0.0);
        at
    }

    /// The node must be in its cluster.
    #[inline(always)]
    fn tally(&mut self, blocks: &Blocks, side: usize, node: usize, other: &Partition) {
        let (relation, values, width, own) =
            (blocks.relation, blocks.values, self.width, self.slots);
        for index in 0..std::mem::take(&mut self.touched_count) {
            let [group, slot] = self.touched[index];
            let at = self.place(group as usize, slot as usize);
            self.sums[at * width..][..width].fill(0.0);
            self.missing[at] = 0.0;
        }
        let itself = relation.diagonal(node);
        let slot_of =
            |end: u32| if end as usize == itself { own } else { other.slot_of(end as usize) };
        for cell in values.cells.of(side, node) {
            let at = self.touch(blocks.groups[cell.layer as usize] as usize, slot_of(cell.node));
            values.family.add(cell.value, &mut self.sums[at * width..][..width]);
        }

        let background = values.background.as_ref().unwrap_or(&blocks.zeros);
        for (group, &layers) in blocks.group_sizes.iter().enumerate() {
            let lines = self.added.column_mut(group).chunks_exact_mut(width);
            for (lines, &sizes) in lines.zip(&other.sizes.lines) {
                lines
                    .iter_mut()
                    .zip(background)
                    .for_each(|(line, one)| *line = sizes * (layers * one));
            }
        }
        if values.background.is_some() {
            for cell in relation.missing.of(side, node) {
                let at =
                    self.touch(blocks.groups[cell.layer as usize] as usize, slot_of(cell.node));
                self.missing[at] += 1.0;
            }
            // The node is no member of its own cluster, but may have a cell with itself.
            for (group, &layers) in blocks.group_sizes.iter().enumerate().filter(|_| itself == node)
            {
                let at = self.touch(group, other.slot_of(node));
                self.missing[at] += layers;
                if side == 0 && relation.loops {
                    self.touch(group, own);
                }
            }
        }
        for index in 0..self.touched_count {
            let [group, slot] = self.touched[index].map(|value| value as usize);
            let at = self.place(group, slot);
            let sums = &mut self.sums[at * width..][..width];
            let members = other.sizes.get(slot).unwrap_or(&1.0) * blocks.group_sizes[group];
            let unlisted = members - sums[0] - self.missing[at];
            sums.iter_mut().zip(background).for_each(|(sum, one)| *sum += unlisted * one);
            if slot != own {
                self.added.block_mut(group, slot).zip(sums).for_each(|(added, sum)| *added = *sum);
            }
        }
    }

    /// The statistics of a touched entry, and otherwise zeros.
    #[inline(always)]
    pub fn entry(&self, group: usize, slot: usize) -> &[f64] {
        &self.sums[self.place(group, slot) * self.width..][..self.width]
    }

    /// Those of the node with itself.
    #[inline(always)]
    pub fn loops(&self, group: usize) -> &[f64] {
        self.entry(group, self.slots)
    }

    /// The group and slot of each touched entry.
    #[inline(always)]
    pub fn touched(&self) -> impl Iterator<Item = (usize, usize)> + '_ {
        let entries = self.touched[..self.touched_count]
            .iter()
            .map(|&[group, slot]| (group as usize, slot as usize));
        entries.filter(|&(_, slot)| slot != self.slots)
    }

    /// Counts the node's cells into a slot's blocks (`sign` 1) or out of them (-1).
    pub fn count(&self, blocks: &mut Blocks, side: usize, slot: usize, sign: f64) {
        let (mirror, diagonal) = (blocks.relation.mirror(side), blocks.relation.diagonal(slot));
        let (groups, is_dense) = (0..blocks.group_sizes.len(), blocks.values.background.is_some());
        let mut count = |(group, other): (usize, usize)| {
            let added = || self.added.block(group, other);
            if other == diagonal {
                return blocks.diagonal.statistics.add(group, slot, added(), sign);
            }
            for (side, own, other) in [(side, slot, other), (mirror, other, slot)] {
                let side = &mut blocks.sides[side];
                side.statistics.add(side.column(group, other), own, added(), sign);
            }
        };
        if is_dense {
            groups
                .clone()
                .for_each(|group| (0..self.slots).for_each(|other| count((group, other))));
        } else {
            self.touched().for_each(count);
        }
        for group in groups.filter(|_| diagonal == slot) {
            blocks.diagonal.statistics.add(group, slot, self.loops(group).iter().copied(), sign);
        }
    }
}

vectorized! {
    pub fn tally(profile: &mut Profile, blocks: &Blocks, side: usize, node: usize, other: &Partition) {
        profile.tally(blocks, side, node, other);
    }
}
