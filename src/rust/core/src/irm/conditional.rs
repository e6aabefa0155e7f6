//! A node's log likelihood in every slot, in time K x degree rather than K^2.
//!
//! Let a block hold n links and q non-links, and let the node have r links among the m pairs that
//! it would add. Under the Bernoulli model its factor is
//!
//! ```text
//! B(a+n+r, b+q+m-r)   B(a+n, b+q+m)               a+n+t
//! ----------------- = ------------- prod(t < r) -----------
//!    B(a+n, b+q)       B(a+n, b+q)              b+q+m-1-t
//! ```
//!
//! The first ratio does not depend on the node and is cached as `join`. The product is needed only
//! where the node has links. With counts, its denominator is `b + pairs + m`.
//!
//! The node is never taken out of the counts, so one that stays changes nothing. The blocks of its
//! own cluster, which would look different without it, are computed directly.

use super::blocks::Blocks;
use super::likelihood::Batch;
use super::partition::Partition;
use super::profile::Profile;
use super::special::{ln, sum, LANES};
use crate::{memory, Result};

/// Up to this many links into one column are cheaper as a product than as a marginal.
const LONGEST_PRODUCT: f64 = 16.0;

/// One term of the product, for all slots at once.
#[derive(Clone, Copy, Default)]
struct Factor {
    start: usize,
    /// The slot that meets this column on the diagonal, where the factor does not apply.
    except: f64,
    pairs: f64,
    earlier_links: f64,
}

#[derive(Default)]
pub struct Scratch {
    pub batch: Batch,
    factors: Vec<Factor>,
    ratios: Vec<f64>,
    /// 0, 1, 2, ...
    slots: Vec<f64>,
}

impl Scratch {
    pub fn new(width: usize, columns: usize) -> Result<Self> {
        Ok(Self {
            batch: Batch::new(width)?,
            factors: memory::filled((columns + 1) * LONGEST_PRODUCT as usize, Factor::default())?,
            ratios: memory::filled(width, 0.0)?,
            slots: memory::collect((0..width).map(|slot| slot as f64))?,
        })
    }
}

/// A node in one relation.
#[derive(Clone, Copy)]
pub struct Visit<'a> {
    pub blocks: &'a Blocks<'a>,
    pub partitions: &'a [Partition],
    /// One for each side of the relation.
    pub profiles: &'a [Profile],
    /// The slot that the node is in.
    pub home: usize,
}

vectorized! {
    /// Adds what the blocks between clusters on one side say about each slot.
    pub fn add_side_scores(visit: Visit, side: usize, scratch: &mut Scratch, scores: &mut [f64]) {
        let at_home = scores[visit.home];
        for (score, join) in scores.iter_mut().zip(&visit.blocks.sides[side].join_total) {
            *score += join;
        }
        let factor_count = visit.list_factors(side, scratch, scores);
        visit.add_products(side, factor_count, scratch, scores);
        let staying = visit.add_home_blocks(side, &mut scratch.batch, scores);
        scores[visit.home] = at_home + staying;
    }
}

vectorized! {
    /// Adds what the blocks within clusters say. A node meets them as sender, receiver and loop.
    pub fn add_diagonal_scores(visit: Visit, batch: &mut Batch, scores: &mut [f64]) {
        let (blocks, width) = (visit.blocks, scores.len());
        let sizes = &blocks.ends(0, visit.partitions)[0].sizes[..width];
        let pairs_within = blocks.relation.pairs_within();
        let sign = |k: usize| if k == visit.home { -1.0 } else { 1.0 };
        let directed = (blocks.sides.len() - 1) as f64;
        for (group, &layers) in blocks.group_sizes.iter().enumerate() {
            let (links, missing) = blocks.diagonal.counts(group, 0, width);
            let (sent, unsent) = visit.profiles[0].counts(group, width);
            let (got, ungot) = visit.profiles[blocks.sides.len() - 1].counts(group, width);
            let [loops, missing_loops] = visit.profiles[0].loops[group];
            let [changed] = batch.evaluate(&blocks.within, width, |k| {
                let missing = missing[k] + sign(k) * (unsent[k] + directed * ungot[k] + missing_loops);
                let links = links[k] + sign(k) * (sent[k] + directed * got[k] + loops);
                [(links, pairs_within(sizes[k] + sign(k)) * layers - missing)]
            });
            let marginal = &blocks.diagonal.marginal[blocks.diagonal.span(group, 0)][..width];
            for k in 0..width {
                scores[k] += sign(k) * (changed[k] - marginal[k]);
            }
        }
    }
}

impl Visit<'_> {
    /// Lists the terms of the product, and scores directly the columns that it does not suit.
    #[inline(always)]
    fn list_factors(self, side: usize, scratch: &mut Scratch, scores: &mut [f64]) -> usize {
        let (blocks, width) = (self.blocks, scores.len());
        let (table, one_mode) = (&blocks.sides[side], blocks.relation.is_one_mode());
        let [own, other] = blocks.ends(side, self.partitions);
        let mut count = 0;
        for (group, column, new_links, new_missing) in self.profiles[side].entries() {
            if one_mode && column == self.home {
                continue;
            }
            let except = if one_mode { column } else { usize::MAX };
            let pairs = other.sizes[column] * blocks.group_sizes[group];
            let start = table.start(group, column);
            if new_missing == 0.0 && new_links <= LONGEST_PRODUCT {
                let mut factor = Factor { start, except: except as f64, pairs, earlier_links: 0.0 };
                while factor.earlier_links < new_links {
                    scratch.factors[count] = factor;
                    factor.earlier_links += 1.0;
                    count += 1;
                }
                continue;
            }
            let ((links, missing), sizes) =
                (table.counts(group, column, width), &own.sizes[..width]);
            let [joined] = scratch.batch.evaluate(&blocks.between, width, |k| {
                [(links[k] + new_links, (sizes[k] + 1.0) * pairs - missing[k] - new_missing)]
            });
            let (marginal, join) =
                (&table.marginal[start..][..width], &table.join[start..][..width]);
            for k in 0..width {
                scores[k] += if k == except { 0.0 } else { joined[k] - marginal[k] - join[k] };
            }
        }
        count
    }

    #[inline(always)]
    fn add_products(self, side: usize, count: usize, scratch: &mut Scratch, scores: &mut [f64]) {
        let (blocks, prior) = (self.blocks, &self.blocks.between);
        let (table, sizes) = (&blocks.sides[side], &blocks.ends(side, self.partitions)[0].sizes);
        let binary = f64::from(u8::from(prior.binary));
        let lanes = |values: &[f64], at: usize| -> [f64; LANES] {
            values[at..at + LANES].try_into().expect("a slice of that length")
        };
        for run in scratch.factors[..count].chunks(blocks.longest_run) {
            for first in (0..scores.len()).step_by(LANES) {
                let (sizes, slots) = (lanes(sizes, first), lanes(&scratch.slots, first));
                let (mut above, mut below) = ([1.0; LANES], [1.0; LANES]);
                for factor in run {
                    let links = lanes(&table.links, factor.start + first);
                    let missing = lanes(&table.missing, factor.start + first);
                    for k in 0..LANES {
                        let links = links[k] + factor.earlier_links;
                        let pairs = (sizes[k] + 1.0) * factor.pairs - missing[k];
                        let applies = slots[k] != factor.except;
                        let rest = pairs - binary * (links + 1.0);
                        above[k] *= if applies { prior.a + links } else { 1.0 };
                        below[k] *= if applies { prior.b + rest } else { 1.0 };
                    }
                }
                let ratios: [f64; LANES] = std::array::from_fn(|k| above[k] / below[k]);
                scratch.ratios[first..first + LANES].copy_from_slice(&ratios);
            }
            for (score, &ratio) in scores.iter_mut().zip(&scratch.ratios) {
                *score += ln(ratio);
            }
        }
    }

    /// Returns the score of staying. In a one-mode relation, the node that leaves for slot k also
    /// meets the block between home and k from its other end, which replaces a cached `join`.
    #[inline(always)]
    fn add_home_blocks(self, side: usize, batch: &mut Batch, scores: &mut [f64]) -> f64 {
        let (blocks, home, mirror) = (self.blocks, self.home, self.blocks.relation.mirror(side));
        let [own, other] = blocks.ends(side, self.partitions);
        let (table, width) = (&blocks.sides[mirror], other.width());
        let sizes = &other.sizes[..width];
        let mut staying = 0.0;
        for (group, &layers) in blocks.group_sizes.iter().enumerate() {
            let remaining = (own.sizes[home] - 1.0) * layers;
            let (links, missing) = table.counts(group, home, width);
            let (own_links, own_missing) = self.profiles[side].counts(group, width);
            let without_node = |k: usize| {
                (links[k] - own_links[k], remaining * sizes[k] - (missing[k] - own_missing[k]))
            };
            let marginal = &table.marginal[table.span(group, home)][..width];
            if !blocks.relation.is_one_mode() {
                let [left] = batch.evaluate(&blocks.between, width, |k| [without_node(k)]);
                staying += sum(marginal) - sum(left);
                continue;
            }
            let (back_links, back_missing) = self.profiles[mirror].counts(group, width);
            let (new_links, new_pairs) = (back_links[home], remaining - back_missing[home]);
            let [left, rejoined] = batch.evaluate(&blocks.between, width, |k| {
                let (links, pairs) = if k == home { (0.0, 0.0) } else { without_node(k) };
                [(links, pairs), (links + new_links, pairs + new_pairs)]
            });
            let (join, scores) =
                (&table.join[table.span(group, home)][..width], &mut scores[..width]);
            for k in 0..width {
                scores[k] += rejoined[k] - left[k] - join[k];
                left[k] = marginal[k] - left[k];
            }
            staying += sum(left);
        }
        staying
    }
}
