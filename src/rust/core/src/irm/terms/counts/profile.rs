//! One node's cells on one side of a relation, summed by the cluster at their other end.

use super::blocks::Blocks;
use crate::irm::model::Cell;
use crate::irm::partition::Partition;
use crate::numeric::lines::{Line, Reals};
use crate::{memory, Result};

pub struct Profile {
    width: usize,
    /// By group, and then by the other end's slot.
    links: Reals,
    missing: Reals,
    /// The group and slot of the first `touched_count` entries that are not zero.
    touched: Vec<[u32; 2]>,
    touched_count: usize,
    /// The links and missing pairs of the node with itself, by group.
    pub loops: Vec<[f64; 2]>,
}

impl Profile {
    pub fn new(blocks: &Blocks, side: usize) -> Result<Self> {
        let (groups, width) = (blocks.group_sizes.len(), blocks.sides[side].columns_per_group);
        Ok(Self {
            width,
            links: Reals::zeros(groups * width)?,
            missing: Reals::zeros(groups * width)?,
            touched: memory::filled(groups * width + 1, [0; 2])?,
            touched_count: 0,
            loops: memory::filled(groups, [0.0; 2])?,
        })
    }

    /// Takes time proportional to the node's cells.
    pub fn tally(&mut self, blocks: &Blocks, side: usize, node: usize, other: &Partition) {
        for &[group, slot] in &self.touched[..self.touched_count] {
            let at = group as usize * self.width + slot as usize;
            (self.links[at], self.missing[at]) = (0.0, 0.0);
        }
        self.touched_count = 0;
        self.loops.fill([0.0; 2]);

        let relation = blocks.relation;
        let itself = if relation.is_one_mode() { node as u32 } else { u32::MAX };
        self.add::<false>(relation.links.of(side, node), itself, &blocks.groups, other);
        if relation.is_degree_corrected() {
            self.add::<false>(blocks.imputed.of(side, node), itself, &blocks.groups, other);
        } else {
            self.add::<true>(relation.missing.of(side, node), itself, &blocks.groups, other);
        }
    }

    /// Links must be added before missing pairs.
    #[inline(always)]
    fn add<const MISSING: bool>(
        &mut self,
        cells: &[Cell],
        itself: u32,
        groups: &[u32],
        other: &Partition,
    ) {
        let (links, missing) = (&mut self.links[..], &mut self.missing[..]);
        let (touched, mut count) = (&mut self.touched[..], self.touched_count);
        for cell in cells {
            let (group, slot) = (groups[cell.layer as usize], other.labels[cell.node as usize]);
            if cell.node == itself {
                self.loops[group as usize][usize::from(MISSING)] += cell.value;
                continue;
            }
            let at = group as usize * self.width + slot as usize;
            // Always writing, and keeping the entry only if it is new, saves a branch.
            touched[count] = [group, slot];
            count += usize::from(links[at] == 0.0 && (!MISSING || missing[at] == 0.0));
            *(if MISSING { &mut missing[at] } else { &mut links[at] }) += cell.value;
        }
        self.touched_count = count;
    }

    /// A group's links and missing pairs, cut to `width` so that loops need no bounds checks.
    #[inline(always)]
    pub fn counts(&self, group: usize, width: usize) -> (&[f64], &[f64]) {
        let start = group * self.width;
        (&self.links[start..][..width], &self.missing[start..][..width])
    }

    /// The same as `len` lines.
    #[inline(always)]
    pub fn lines(&self, group: usize, len: usize) -> (&[Line], &[Line]) {
        (self.links.row(group * self.width, len), self.missing.row(group * self.width, len))
    }

    /// The links and missing pairs with one slot.
    #[inline(always)]
    pub fn entry(&self, group: usize, slot: usize) -> (f64, f64) {
        (self.links[group * self.width + slot], self.missing[group * self.width + slot])
    }

    /// The group, slot, links and missing pairs of every entry that is not zero.
    #[inline(always)]
    pub fn entries(&self) -> impl Iterator<Item = (usize, usize, f64, f64)> + '_ {
        self.touched[..self.touched_count].iter().map(|&[group, slot]| {
            let (links, missing) = self.entry(group as usize, slot as usize);
            (group as usize, slot as usize, links, missing)
        })
    }

    /// Counts the node's cells into a slot's blocks (`sign` 1) or out of them (-1).
    pub fn count(&self, blocks: &mut Blocks, side: usize, slot: usize, sign: f64) {
        for (group, other, links, missing) in self.entries() {
            blocks.add(side, group, [slot, other], sign * links, sign * missing);
        }
        for (group, &[links, missing]) in self.loops.iter().enumerate() {
            if links + missing > 0.0 {
                blocks.diagonal.add(group, 0, slot, sign * links, sign * missing);
            }
        }
    }
}
