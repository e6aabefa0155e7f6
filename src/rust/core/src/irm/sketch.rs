//! What the bounds on a node's conditional need of each block, cached for the length of a sweep.

use super::blocks::{Blocks, Table};
use super::envelope::no_links;
use super::lanes::{Line, Reals, Rough, ROUGH_LANES};
use super::partition::Partition;
use crate::{memory, Result};

/// A run of slots' blocks in one column, as seen by a node that would add m pairs to each.
/// The letters are those of `envelope`.
#[derive(Clone, Copy)]
pub struct Patch {
    /// A, rounded up so that counts can be taken from it.
    pub above: Rough,
    /// B + m, rounded down likewise.
    pub below: Rough,
    /// At least the log factor of a node without links.
    pub join: Rough,
}

impl Patch {
    #[inline(always)]
    fn new(binary: bool, [a, b]: [Rough; 2], m: Rough) -> Self {
        let below = (b + m) * (1.0 - 4.0 * f32::EPSILON);
        Self {
            above: a * (1.0 + 4.0 * f32::EPSILON),
            below,
            join: no_links::<true>(binary, [a, b], m),
        }
    }

    /// Makes one slot's block so large and even that no node's cells say anything there.
    #[inline(always)]
    fn except(self, at: usize, slot: usize) -> Self {
        Self {
            above: self.above.except(at, slot, 1e18),
            below: self.below.except(at, slot, 1e18),
            join: self.join.except(at, slot, 0.0),
        }
    }
}

/// The patches of a [`Table`], in the same order.
#[derive(Default)]
pub struct Sketch {
    patches: Vec<Patch>,
    columns_per_group: usize,
    per_column: usize,
    /// Each slot's `join`, summed over all columns.
    pub join_total: Reals,
}

impl Sketch {
    pub fn new(table: &Table, groups: usize) -> Result<Self> {
        let (columns_per_group, per_column) =
            (table.columns_per_group, table.width.div_ceil(ROUGH_LANES));
        let empty = Patch { above: Rough::ZERO, below: Rough::ZERO, join: Rough::ZERO };
        Ok(Self {
            patches: memory::filled(groups * columns_per_group * per_column, empty)?,
            columns_per_group,
            per_column,
            join_total: Reals::zeros(per_column * ROUGH_LANES)?,
        })
    }

    #[inline(always)]
    fn start(&self, group: usize, column: usize) -> usize {
        (group * self.columns_per_group + column) * self.per_column
    }

    #[inline(always)]
    pub fn column(&self, group: usize, column: usize) -> &[Patch] {
        &self.patches[self.start(group, column)..][..self.per_column]
    }

    #[inline(always)]
    fn set(&mut self, group: usize, column: usize, at: usize, patch: Patch) {
        let place = self.start(group, column) + at;
        let (new, old) = (patch.join.widen(), self.patches[place].join.widen());
        let totals = &mut self.join_total.lines[2 * at..][..2];
        (totals[0], totals[1]) = (totals[0] + (new[0] - old[0]), totals[1] + (new[1] - old[1]));
        self.patches[place] = patch;
    }

    /// Sets one slot's block in each column of a run, and leaves its total to the caller.
    #[inline(always)]
    fn set_across(&mut self, group: usize, at: usize, slot: usize, new: &Patch) {
        let (first, lane) = (at * ROUGH_LANES, slot % ROUGH_LANES);
        let mut place = self.start(group, first) + slot / ROUGH_LANES;
        for column in 0..ROUGH_LANES.min(self.columns_per_group - first) {
            let patch = &mut self.patches[place];
            patch.above[lane] = new.above[column];
            patch.below[lane] = new.below[column];
            patch.join[lane] = new.join[column];
            place += self.per_column;
        }
    }
}

vectorized! {
    /// Recomputes one slot's patches on a side, and its column in the mirror.
    pub fn refresh_side(
        blocks: &Blocks,
        partitions: &[Partition],
        side: usize,
        slot: usize,
        sketches: &mut [Sketch],
    ) {
        let [own, other] = blocks.ends(side, partitions);
        let (prior, mirror) = (blocks.between.prior, blocks.relation.mirror(side));
        let (sizes, diagonal) = (&other.sizes.lines[..], blocks.relation.diagonal(slot));
        let mut total = Line::ZERO;
        for (group, &layers) in blocks.group_sizes.iter().enumerate() {
            let size = own.sizes[slot] * layers;
            let (links, missing) = blocks.sides[mirror].lines(group, slot, sizes.len());
            for at in 0..sizes.len().div_ceil(2) {
                let [a, b, m] = Rough::narrow(at, sizes.len(), #[inline(always)] |at| {
                    let [a, b] = prior.updated_lines(links[at], sizes[at] * size - missing[at]);
                    [a, b, sizes[at] * layers]
                });
                let patch = Patch::new(prior.binary, [a, b], Rough::from(size as f32));
                sketches[mirror].set(group, slot, at, patch.except(at, diagonal));
                let patch = Patch::new(prior.binary, [a, b], m).except(at, diagonal);
                sketches[side].set_across(group, at, slot, std::hint::black_box(&patch));
                total += patch.join.folded(at, sizes.len());
            }
        }
        sketches[side].join_total[slot] = total.sum();
    }
}

vectorized! {
    /// Recomputes the patches of the blocks within the clusters around a slot.
    pub fn refresh_diagonal(
        blocks: &Blocks,
        partition: &Partition,
        slot: usize,
        sketch: &mut Sketch,
    ) {
        let (prior, sizes) = (blocks.within().prior, &partition.sizes.lines[..]);
        let (pairs_within, at) = (blocks.relation.pairs_within(), slot / ROUGH_LANES);
        for (group, &layers) in blocks.group_sizes.iter().enumerate() {
            let (links, missing) = blocks.diagonal.lines(group, 0, sizes.len());
            let [a, b, m] = Rough::narrow(at, sizes.len(), #[inline(always)] |at| {
                let pairs = sizes[at].map(pairs_within) * layers;
                let [a, b] = prior.updated_lines(links[at], pairs - missing[at]);
                [a, b, (sizes[at] + 1.0).map(pairs_within) * layers - pairs]
            });
            sketch.set(group, 0, at, Patch::new(prior.binary, [a, b], m));
        }
    }
}
