//! Bounds on a node's log likelihood in every slot, in time K x degree rather than K^2.
//!
//! The factor of a node without links does not depend on the node, so `bound_table` caches it, summed
//! over all of a slot's blocks. Only the columns in which the node has cells need more.
//!
//! The node is not taken out of the counts, so one that stays changes nothing. The blocks of its
//! own cluster, which would look different without it, come from the counts instead.
//!
//! The letters A, B, m and r are those of `envelope`.

use std::ops::Range;

use super::envelope::{factor, loose_no_links, loose_ratio, loose_ratios, Rising, CHORD_GAP};
use super::table::{BoundLine, BoundTable};
use crate::irm::partition::Partition;
use crate::irm::terms::counts::blocks::Blocks;
use crate::irm::terms::counts::prior::BlockPrior;
use crate::irm::terms::counts::profile::Profile;
use crate::numeric::lines::{add_scaled, line_by_line, Line, Singles, SINGLE_LANES};
use crate::{memory, Result};

/// No link's ratio has a log beyond this, within the limits on counts and hyperparameters.
const LARGEST_LOG: f64 = 70.0;

/// A node in one relation.
pub struct NodeCells<'a> {
    pub blocks: &'a Blocks<'a>,
    pub partitions: &'a [Partition],
    /// One for each side of the relation.
    pub profiles: &'a [Profile],
    /// The sides on which the node stands.
    pub sides: Range<usize>,
}

/// Scratch space for [`add_upper_bounds`].
#[derive(Default)]
pub struct Scratch {
    /// One for each slot, and all zero between visits.
    sums: Vec<Singles>,
    touched: Shortlist,
}

impl Scratch {
    pub fn new(width: usize) -> Result<Self> {
        let sums = memory::filled(width.div_ceil(SINGLE_LANES), Singles::ZERO)?;
        Ok(Self { sums, touched: Shortlist::default() })
    }
}

vectorized! {
    /// Adds to each slot's score at least the gain of having the node there, except at `home`.
    /// Returns at most the gain at home.
    pub fn add_upper_bounds(
        node: &NodeCells,
        bounds: &[BoundTable],
        home: usize,
        scratch: &mut Scratch,
        scores: &mut [Line],
    ) -> f64 {
        let (blocks, Scratch { sums, touched }) = (node.blocks, scratch);
        let (sums, prior) = (&mut sums[..scores.len() / 2], blocks.between.prior);
        let one_mode = blocks.relation.is_one_mode();
        let (mut staying, mut terms, mut links) = (0.0, 4, 0.0);
        if one_mode {
            for (group, loops) in node.profiles[0].loops.iter().enumerate() {
                staying += touched.push(prior.binary, node.within(group, home, 1.0));
                node.add_diagonal(group, bounds[node.sides.end].column(group, 0), sums);
                (terms, links) = (terms + 2, links + loops[0]);
            }
        }
        for side in node.sides.clone() {
            let [own, other] = blocks.relation.ends(side, node.partitions);
            let (table, size) = (&blocks.sides[side], own.sizes[home] - 1.0);
            for (group, slot, new_links, new_missing) in node.profiles[side].entries() {
                (terms, links) = (terms + 2, links + new_links);
                if one_mode && slot == home {
                    continue;
                }
                let members = other.sizes[slot] * blocks.group_sizes[group];
                let (all_links, all_missing) = table.count(group, slot, home);
                let pairs = members * size - (all_missing - new_missing);
                let [a, b] = prior.updated(all_links - new_links, pairs);
                staying += touched.push(prior.binary, [a, b, members - new_missing, new_links]);
                let column = bounds[side].column(group, slot);
                add_cells(&prior, column, [new_links, new_missing], members, sums);
            }
        }
        let mut elsewhere = Line::ZERO;
        for side in node.sides.clone() {
            for group in 0..blocks.group_sizes.len() {
                elsewhere += node.add_home_row(side, group, home, bounds, sums);
                terms += 4;
            }
        }
        staying += touched.total(prior.binary) + elsewhere.sum();

        // What the sums may have lost to rounding.
        let rounding = f64::from(terms) * f64::from(f32::EPSILON);
        let margin = links * (CHORD_GAP + 2.0 * rounding * LARGEST_LOG);
        for bound_table in &bounds[node.sides.start..node.sides.end + usize::from(one_mode)] {
            add_scaled(scores, &bound_table.join_total.lines, 1.0 - rounding);
        }
        for (scores, sum) in scores.chunks_exact_mut(2).zip(sums) {
            line_by_line();
            let sum = std::mem::replace(sum, Singles::ZERO).widen();
            (scores[0], scores[1]) = (scores[0] + sum[0] + margin, scores[1] + sum[1] + margin);
        }
        staying
    }
}

vectorized! {
    /// An upper bound, if `up`, or else a lower one on the gain if a lifted node joined a slot.
    /// Needs nothing cached.
    pub fn bound_join(node: &NodeCells, slot: usize, up: bool) -> f64 {
        let mut gain = Line::ZERO;
        for side in node.sides.clone() {
            for group in 0..node.blocks.group_sizes.len() {
                gain += node.bound_row(side, group, slot, up);
            }
        }
        gain.sum()
    }
}

/// A, B, m and r of some blocks, side by side.
struct Shortlist {
    blocks: [Singles; 4],
    len: usize,
}

impl Default for Shortlist {
    /// Unused places hold blocks to which nothing is added.
    #[inline(always)]
    fn default() -> Self {
        Self {
            blocks: [Singles::from(1.0), Singles::from(1.0), Singles::ZERO, Singles::ZERO],
            len: 0,
        }
    }
}

impl Shortlist {
    /// Returns the [`Self::total`] if that fills the list, and otherwise 0.
    #[inline(always)]
    fn push(&mut self, binary: bool, block: [f64; 4]) -> f64 {
        for (values, value) in self.blocks.iter_mut().zip(block) {
            values[self.len % SINGLE_LANES] = value as f32;
        }
        self.len += 1;
        if self.len == SINGLE_LANES {
            self.total(binary)
        } else {
            0.0
        }
    }

    /// At most the sum of the log factors. Empties the list.
    #[inline(always)]
    fn total(&mut self, binary: bool) -> f64 {
        let mut factors = Singles::ZERO;
        lower_factors(binary, &self.blocks, &mut factors);
        *self = Self::default();
        factors.folded(0, 2).sum()
    }
}

vectorized! {
    fn lower_factors(binary: bool, blocks: &[Singles; 4], out: &mut Singles) {
        *out = factor::<false>(binary, [blocks[0], blocks[1]], blocks[2], blocks[3]);
    }
}

/// The least denominator of a bound's ratios, for a node with these links and missing pairs.
#[inline(always)]
fn least_below(prior: &BlockPrior, bound: &BoundLine, links: Singles, missing: Singles) -> Singles {
    let displaced = links * f32::from(u8::from(prior.binary));
    (bound.below - (displaced + missing)).at_least(prior.b as f32)
}

/// Adds what a node's links and missing pairs among the `members` of a column change.
#[inline(always)]
fn add_cells(
    prior: &BlockPrior,
    column: &[BoundLine],
    cells: [f64; 2],
    members: f64,
    sums: &mut [Singles],
) {
    let [links, missing] = [Singles::from(cells[0] as f32), Singles::from(cells[1] as f32)];
    if cells[0] == 1.0 {
        for (sum, bound) in sums.iter_mut().zip(column) {
            line_by_line();
            *sum += loose_ratio(bound.above, least_below(prior, bound, links, missing), links);
        }
    } else if cells[0] > 1.0 {
        for (sum, bound) in sums.iter_mut().zip(column) {
            line_by_line();
            let below = least_below(prior, bound, links, missing);
            *sum += loose_ratios(bound.above, below, Rising::of_links(prior.binary), links);
        }
    }
    if cells[1] > 0.0 {
        // `join` is convex in the pairs, and 0 without any.
        let share = -(cells[1] / members) as f32;
        for (sum, bound) in sums.iter_mut().zip(column) {
            line_by_line();
            *sum += bound.join * share;
        }
    }
}

impl NodeCells<'_> {
    /// Returns at most the log factors of the home's blocks in which the node has no cells.
    ///
    /// In a one-mode relation, a node that left for slot k would meet the block between home and k
    /// from its other end, but without its own cells. What that changes is added to the sums.
    #[inline(always)]
    fn add_home_row(
        &self,
        side: usize,
        group: usize,
        home: usize,
        bounds: &[BoundTable],
        sums: &mut [Singles],
    ) -> Line {
        let (blocks, prior) = (self.blocks, self.blocks.between.prior);
        let (mirror, diagonal) = (blocks.relation.mirror(side), blocks.relation.diagonal(home));
        let [own, other] = blocks.relation.ends(side, self.partitions);
        let (sizes, layers) = (&other.sizes.lines[..], blocks.group_sizes[group]);
        let members = own.sizes[home] * layers;
        let (own_links, own_missing) = self.profiles[side].lines(group, sizes.len());
        let (new_links, new_missing) =
            if diagonal == home { self.profiles[mirror].entry(group, home) } else { (0.0, 0.0) };
        let share = ((members - layers - new_missing) / members) as f32;
        let (rising, displaced) =
            (Rising::of_links(prior.binary), f32::from(u8::from(prior.binary)));

        let mut gain = Line::ZERO;
        for (at, bound) in bounds[mirror].column(group, home).iter().enumerate() {
            let [m, r, lost] = Singles::narrow(
                at,
                sizes.len(),
                #[inline(always)]
                |at| [sizes[at], own_links[at], own_missing[at]],
            );
            let m = m * layers as f32;
            let b = (bound.below - (m + members as f32) + r * displaced).at_least(prior.b as f32);
            let untouched = m
                .zip(r + lost, |m, cells| if cells > 0.0 { 0.0 } else { m })
                .except(at, diagonal, 0.0);
            gain +=
                loose_no_links(prior.binary, [bound.above, b], untouched).folded(at, sizes.len());
            if diagonal == home {
                // `join` is convex in A and in the pairs, and can only fall as B does.
                let a = bound.above - r;
                let mut change =
                    bound.join * (a.zip(bound.above, |less, all| less / all) * share - 1.0);
                if new_links > 0.0 {
                    let below = b
                        + (members - layers - new_missing - new_links * f64::from(displaced))
                            as f32;
                    change += loose_ratios(a, below, rising, Singles::from(new_links as f32));
                }
                sums[at] += change;
            }
        }
        gain
    }

    /// Bounds the log factors of a slot's blocks in one group. Side 0 has the one on the diagonal.
    #[inline(always)]
    fn bound_row(&self, side: usize, group: usize, slot: usize, up: bool) -> Line {
        let (blocks, prior) = (self.blocks, self.blocks.between.prior);
        let (mirror, diagonal) = (blocks.relation.mirror(side), blocks.relation.diagonal(slot));
        let [own, other] = blocks.relation.ends(side, self.partitions);
        let (sizes, layers) = (&other.sizes.lines[..], blocks.group_sizes[group]);
        let size = own.sizes[slot];
        let (links, missing) = blocks.sides[mirror].lines(group, slot, sizes.len());
        let (own_links, own_missing) = self.profiles[side].lines(group, sizes.len());
        let within = if side == 0 && diagonal == slot {
            self.within(group, slot, 0.0)
        } else {
            [1.0, 1.0, 0.0, 0.0]
        };

        let mut gain = Line::ZERO;
        for at in 0..sizes.len().div_ceil(2) {
            let mut row = Singles::narrow(
                at,
                sizes.len(),
                #[inline(always)]
                |at| {
                    let members = sizes[at] * layers;
                    let [a, b] = prior.updated_lines(links[at], members * size - missing[at]);
                    [a, b, members - own_missing[at], own_links[at]]
                },
            );
            for (values, value) in row.iter_mut().zip(within) {
                *values = values.except(at, diagonal, value as f32);
            }
            let mut factors = Singles::ZERO;
            if up {
                factors = factor::<true>(prior.binary, [row[0], row[1]], row[2], row[3]);
            } else {
                lower_factors(prior.binary, &row, &mut factors);
            }
            gain += factors.folded(at, sizes.len());
        }
        gain
    }

    /// A, B, m and r for the block within a slot, in which the node is `counted` 0 or 1 times.
    #[inline(always)]
    fn within(&self, group: usize, slot: usize, counted: f64) -> [f64; 4] {
        let (prior, (links, pairs)) = self.blocks.block(self.partitions, group, [slot, slot]);
        let size = self.blocks.relation.ends(0, self.partitions)[0].sizes[slot] - counted;
        let (r, m) = self.cells_within(group, slot, size);
        let [a, b] = prior.updated(links - counted * r, pairs - counted * m);
        [a, b, m, r]
    }

    /// The links and observed pairs that the node adds within a slot of `size` other nodes.
    #[inline(always)]
    pub fn cells_within(&self, group: usize, slot: usize, size: f64) -> (f64, f64) {
        let [mut links, mut missing] = self.profiles[0].loops[group];
        for profile in self.profiles {
            let cells = profile.entry(group, slot);
            (links, missing) = (links + cells.0, missing + cells.1);
        }
        let pairs_within = self.blocks.relation.pairs_within();
        let pairs =
            (pairs_within(size + 1.0) - pairs_within(size)) * self.blocks.group_sizes[group];
        (links, pairs - missing)
    }

    /// The same as [`add_cells`] for the blocks within clusters, which a node meets as sender,
    /// receiver and loop.
    #[inline(always)]
    fn add_diagonal(&self, group: usize, bound_lines: &[BoundLine], sums: &mut [Singles]) {
        let (blocks, prior) = (self.blocks, &self.blocks.within().prior);
        let sizes = &blocks.relation.ends(0, self.partitions)[0].sizes.lines[..];
        let directed = (blocks.sides.len() - 1) as f64;
        let (sent, unsent) = self.profiles[0].lines(group, sizes.len());
        let (got, ungot) = self.profiles[blocks.sides.len() - 1].lines(group, sizes.len());
        let [loops, missing_loops] = self.profiles[0].loops[group];
        let pairs_within = blocks.relation.pairs_within();
        for (at, (sum, bound)) in sums.iter_mut().zip(bound_lines).enumerate() {
            let [links] = Singles::narrow(
                at,
                sizes.len(),
                #[inline(always)]
                |at| [sent[at] + got[at] * directed + loops],
            );
            let mut missing = Singles::ZERO;
            if blocks.diagonal.has_missing() {
                let [lost, pairs] = Singles::narrow(
                    at,
                    sizes.len(),
                    #[inline(always)]
                    |at| {
                        let pairs =
                            (sizes[at] + 1.0).map(pairs_within) - sizes[at].map(pairs_within);
                        [
                            unsent[at] + ungot[at] * directed + missing_loops,
                            pairs * blocks.group_sizes[group],
                        ]
                    },
                );
                *sum += bound.join * lost.zip(pairs.at_least(0.5), |lost, pairs| -lost / pairs);
                missing = lost;
            }
            let below = least_below(prior, bound, links, missing);
            *sum += loose_ratios(bound.above, below, Rising::of_links(prior.binary), links);
        }
    }
}
