//! What the bounds on a node's conditional need of each block, cached for the length of a sweep.

use super::envelope::no_links;
use crate::irm::partition::Partition;
use crate::irm::terms::counts::blocks::{Blocks, Table};
use crate::numeric::lines::{Line, Reals, Singles, SINGLE_LANES};
use crate::{memory, Result};

/// A run of slots' blocks in one column, as seen by a node that would add m pairs to each.
/// The letters are those of `envelope`.
#[derive(Clone, Copy)]
pub struct BoundLine {
    /// A, rounded up so that counts can be taken from it.
    pub above: Singles,
    /// B + m, rounded down likewise.
    pub below: Singles,
    /// At least the log factor of a node without links.
    pub join: Singles,
}

impl BoundLine {
    #[inline(always)]
    fn new(binary: bool, [a, b]: [Singles; 2], m: Singles) -> Self {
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

/// The bound_lines of a [`Table`], in the same order.
#[derive(Default)]
pub struct BoundTable {
    bound_lines: Vec<BoundLine>,
    columns_per_group: usize,
    per_column: usize,
    /// Each slot's `join`, summed over all columns.
    pub join_total: Reals,
}

impl BoundTable {
    pub fn new(table: &Table, groups: usize) -> Result<Self> {
        let (columns_per_group, per_column) =
            (table.columns_per_group, table.width.div_ceil(SINGLE_LANES));
        let empty = BoundLine { above: Singles::ZERO, below: Singles::ZERO, join: Singles::ZERO };
        Ok(Self {
            bound_lines: memory::filled(groups * columns_per_group * per_column, empty)?,
            columns_per_group,
            per_column,
            join_total: Reals::zeros(per_column * SINGLE_LANES)?,
        })
    }

    #[inline(always)]
    fn start(&self, group: usize, column: usize) -> usize {
        (group * self.columns_per_group + column) * self.per_column
    }

    #[inline(always)]
    pub fn column(&self, group: usize, column: usize) -> &[BoundLine] {
        &self.bound_lines[self.start(group, column)..][..self.per_column]
    }

    #[inline(always)]
    fn set(&mut self, group: usize, column: usize, at: usize, bound: BoundLine) {
        let place = self.start(group, column) + at;
        let (new, old) = (bound.join.widen(), self.bound_lines[place].join.widen());
        let totals = &mut self.join_total.lines[2 * at..][..2];
        (totals[0], totals[1]) = (totals[0] + (new[0] - old[0]), totals[1] + (new[1] - old[1]));
        self.bound_lines[place] = bound;
    }

    /// Sets one slot's block in each column of a run, and leaves its total to the caller.
    #[inline(always)]
    fn set_across(&mut self, group: usize, at: usize, slot: usize, new: &BoundLine) {
        let (first, lane) = (at * SINGLE_LANES, slot % SINGLE_LANES);
        let mut place = self.start(group, first) + slot / SINGLE_LANES;
        for column in 0..SINGLE_LANES.min(self.columns_per_group - first) {
            let bound = &mut self.bound_lines[place];
            bound.above[lane] = new.above[column];
            bound.below[lane] = new.below[column];
            bound.join[lane] = new.join[column];
            place += self.per_column;
        }
    }
}

vectorized! {
    /// Recomputes one slot's bound_lines on a side, and its column in the mirror.
    pub fn refresh_side(
        blocks: &Blocks,
        partitions: &[Partition],
        side: usize,
        slot: usize,
        bounds: &mut [BoundTable],
    ) {
        let [own, other] = blocks.relation.ends(side, partitions);
        let (prior, mirror) = (blocks.between.prior, blocks.relation.mirror(side));
        let (sizes, diagonal) = (&other.sizes.lines[..], blocks.relation.diagonal(slot));
        let mut total = Line::ZERO;
        for (group, &layers) in blocks.group_sizes.iter().enumerate() {
            let size = own.sizes[slot] * layers;
            let (links, missing) = blocks.sides[mirror].lines(group, slot, sizes.len());
            for at in 0..sizes.len().div_ceil(2) {
                let [a, b, m] = Singles::narrow(at, sizes.len(), #[inline(always)] |at| {
                    let [a, b] = prior.updated_lines(links[at], sizes[at] * size - missing[at]);
                    [a, b, sizes[at] * layers]
                });
                let bound = BoundLine::new(prior.binary, [a, b], Singles::from(size as f32));
                bounds[mirror].set(group, slot, at, bound.except(at, diagonal));
                let bound = BoundLine::new(prior.binary, [a, b], m).except(at, diagonal);
                bounds[side].set_across(group, at, slot, std::hint::black_box(&bound));
                total += bound.join.folded(at, sizes.len());
            }
        }
        bounds[side].join_total[slot] = total.sum();
    }
}

vectorized! {
    /// Recomputes the bound_lines of the blocks within the clusters around a slot.
    pub fn refresh_diagonal(
        blocks: &Blocks,
        partition: &Partition,
        slot: usize,
        bound_table: &mut BoundTable,
    ) {
        let (prior, sizes) = (blocks.within().prior, &partition.sizes.lines[..]);
        let (pairs_within, at) = (blocks.relation.pairs_within(), slot / SINGLE_LANES);
        for (group, &layers) in blocks.group_sizes.iter().enumerate() {
            let (links, missing) = blocks.diagonal.lines(group, 0, sizes.len());
            let [a, b, m] = Singles::narrow(at, sizes.len(), #[inline(always)] |at| {
                let pairs = sizes[at].map(pairs_within) * layers;
                let [a, b] = prior.updated_lines(links[at], pairs - missing[at]);
                [a, b, (sizes[at] + 1.0).map(pairs_within) * layers - pairs]
            });
            bound_table.set(group, 0, at, BoundLine::new(prior.binary, [a, b], m));
        }
    }
}
