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
//! where the node has links. With counts, its denominator is `b + pairs + m`. A column with
//! many links, or with missing pairs, is scored from the blocks' two terms instead.
//!
//! The node is never taken out of the counts, so one that stays changes nothing. The blocks of its
//! own cluster, which would look different without it, are computed directly.

use super::batch::{add_link_rises, Batch};
use super::blocks::Blocks;

use super::lanes::{sum, Reals};
use super::likelihood::BlockPrior;
use super::partition::Partition;
use super::profile::Profile;
use super::special::{ln, whole};
use crate::Result;

/// Up to this many links into one column are cheaper as a product than by their terms.
const LONGEST_PRODUCT: f64 = 6.0;

/// The same for the link term alone.
const LONGEST_RISE: f64 = 8.0;

#[derive(Default)]
pub struct Scratch {
    pub batch: Batch,
    product: Product,
}

impl Scratch {
    pub fn new(width: usize) -> Result<Self> {
        let (mut above, mut below) = (Reals::zeros(width)?, Reals::zeros(width)?);
        above.fill(1.0);
        below.fill(1.0);
        Ok(Self { batch: Batch::new(width)?, product: Product { above, below, factors: 0 } })
    }
}

/// A fraction for each slot. It is 1 between visits.
#[derive(Default)]
struct Product {
    above: Reals,
    below: Reals,
    factors: usize,
}

impl Product {
    /// Makes room for the terms of this many links, and counts from 0 up to them.
    #[inline(always)]
    fn terms(
        &mut self,
        links: f64,
        longest_run: usize,
        scores: &mut [f64],
    ) -> impl Iterator<Item = f64> {
        let count = whole(links) as usize;
        if self.factors + count > longest_run {
            self.flush(scores);
        }
        self.factors += count;
        (0..count as i32).map(f64::from)
    }

    /// Adds the logs to the scores, and starts again.
    #[inline(always)]
    fn flush(&mut self, scores: &mut [f64]) {
        if std::mem::take(&mut self.factors) > 0 {
            add_logs(scores, &mut self.above, &mut self.below);
        }
    }
}

#[inline(always)]
fn add_logs(scores: &mut [f64], above: &mut [f64], below: &mut [f64]) {
    for ((score, above), below) in scores.iter_mut().zip(above).zip(below) {
        *score += ln(*above / *below);
        (*above, *below) = (1.0, 1.0);
    }
}

/// One column of a table, as a node that would add `pairs` to any of its blocks sees it.
#[derive(Clone, Copy)]
struct Column<'a> {
    links: &'a [f64],
    missing: &'a [f64],
    sizes: &'a [f64],
    pairs: f64,
    /// The slot that meets this column on the diagonal, and so not in this table.
    except: usize,
}

impl Column<'_> {
    /// The block's observed pairs once the node has joined slot `k`.
    #[inline(always)]
    fn pairs_after(self, k: usize) -> f64 {
        (self.sizes[k] + 1.0) * self.pairs - self.missing[k]
    }

    /// Multiplies in the term of the product for one link after `earlier` ones.
    #[inline(always)]
    fn multiply(self, prior: BlockPrior, earlier: f64, above: &mut [f64], below: &mut [f64]) {
        let width = self.links.len();
        let (above, below) = (&mut above[..width], &mut below[..width]);
        if prior.binary {
            let (a, added) = (prior.a + earlier, self.pairs - earlier - 1.0);
            for k in 0..width {
                let non_links =
                    self.sizes[k] * self.pairs + added - (self.missing[k] + self.links[k]);
                above[k] *= if k == self.except { 1.0 } else { a + self.links[k] };
                below[k] *= if k == self.except { 1.0 } else { prior.b + non_links };
            }
        } else {
            let (a, b) = (prior.a + earlier, prior.b + self.pairs);
            for k in 0..width {
                above[k] *= if k == self.except { 1.0 } else { a + self.links[k] };
                below[k] *= if k == self.except {
                    1.0
                } else {
                    self.sizes[k] * self.pairs - self.missing[k] + b
                };
            }
        }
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
        for (score, join) in scores.iter_mut().zip(visit.blocks.sides[side].join_total.iter()) {
            *score += join;
        }
        let staying = visit.add_cells(side, scratch, scores)
            + visit.add_home_blocks(side, scratch, scores);
        scratch.product.flush(scores);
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
            batch.set(width, #[inline(always)] |k| {
                let own_missing = unsent[k] + directed * ungot[k] + missing_loops;
                let missing = missing[k] + sign(k) * own_missing;
                let links = links[k] + sign(k) * (sent[k] + directed * got[k] + loops);
                (links, pairs_within(sizes[k] + sign(k)) * layers - missing)
            });
            let [changed, ..] = batch.evaluate(blocks.within(), 1, width);
            let terms = &blocks.diagonal.term[blocks.diagonal.span(group, 0)][..width];
            for k in 0..width {
                scores[k] += sign(k) * (changed[k] - terms[k]);
            }
            if loops > 0.0 {
                (0..width).for_each(|k| scores[k] += visit.diagonal_rise(group, k));
            }
        }
        // Without a loop, only the clusters that the node has links with need this, once each.
        for (side, profile) in visit.profiles.iter().enumerate() {
            for (group, k, links, _) in profile.entries() {
                let sender = &visit.profiles[0];
                let counted = side > 0 && sender.counts(group, width).0[k] > 0.0;
                if links > 0.0 && !counted && sender.loops[group][0] == 0.0 {
                    scores[k] += visit.diagonal_rise(group, k);
                }
            }
        }
    }
}

impl Visit<'_> {
    /// What the node's links add to the link term of the block within a slot.
    #[inline(always)]
    fn diagonal_rise(self, group: usize, slot: usize) -> f64 {
        let links = self.profiles.iter().map(|profile| profile.counts(group, slot + 1).0[slot]);
        let new_links = links.sum::<f64>() + self.profiles[0].loops[group][0];
        let present = self.blocks.diagonal.counts(group, 0, slot + 1).0[slot];
        let earlier = present - if slot == self.home { new_links } else { 0.0 };
        self.blocks.within().link_rise(earlier, new_links)
    }

    /// Corrects the cached `join` of each column in which the node has links or missing pairs.
    /// Returns what its links there add to the link terms at home.
    #[inline(always)]
    fn add_cells(self, side: usize, scratch: &mut Scratch, scores: &mut [f64]) -> f64 {
        let (blocks, width, Scratch { batch, product }) = (self.blocks, scores.len(), scratch);
        let (table, one_mode) = (&blocks.sides[side], blocks.relation.is_one_mode());
        let [own, other] = blocks.ends(side, self.partitions);
        let mut staying = 0.0;
        for (group, slot, new_links, new_missing) in self.profiles[side].entries() {
            if one_mode && slot == self.home {
                continue;
            }
            let (links, missing) = table.counts(group, slot, width);
            staying += blocks.between.link_rise(links[self.home] - new_links, new_links);
            let pairs = other.sizes[slot] * blocks.group_sizes[group];
            let except = if one_mode { slot } else { usize::MAX };
            let column = Column { links, missing, sizes: &own.sizes[..width], pairs, except };
            if new_missing == 0.0 && new_links <= LONGEST_PRODUCT {
                for earlier in product.terms(new_links, blocks.longest_run, scores) {
                    column.multiply(
                        blocks.between.prior,
                        earlier,
                        &mut product.above,
                        &mut product.below,
                    );
                }
                continue;
            }
            batch.set(width, |k| (links[k] + new_links, column.pairs_after(k) - new_missing));
            let [joined, ..] = batch.evaluate(&blocks.between, 1, width);
            let start = table.start(group, slot);
            let (terms, join) = (&table.term[start..][..width], &table.join[start..][..width]);
            if new_links > 0.0 {
                add_link_rises(&blocks.between, links, new_links, joined);
            }
            for k in 0..width {
                scores[k] += if k == except { 0.0 } else { joined[k] - terms[k] - join[k] };
            }
        }
        staying
    }

    /// Returns the score of staying. In a one-mode relation, the node that leaves for slot k also
    /// meets the block between home and k from its other end, which replaces a cached `join`.
    #[inline(always)]
    fn add_home_blocks(self, side: usize, scratch: &mut Scratch, scores: &mut [f64]) -> f64 {
        let Scratch { batch, product } = scratch;
        let (blocks, home, mirror) = (self.blocks, self.home, self.blocks.relation.mirror(side));
        let [own, other] = blocks.ends(side, self.partitions);
        let (table, width) = (&blocks.sides[mirror], other.width());
        let sizes = &other.sizes[..width];
        let diagonal = if blocks.relation.is_one_mode() { home } else { usize::MAX };
        let mut staying = 0.0;
        for (group, &layers) in blocks.group_sizes.iter().enumerate() {
            let remaining = (own.sizes[home] - 1.0) * layers;
            let (links, missing) = table.counts(group, home, width);
            let (own_links, own_missing) = self.profiles[side].counts(group, width);
            // The home lane stands for a diagonal block, which is not part of this table.
            batch.set(
                width,
                #[inline(always)]
                |k| {
                    let block = (
                        links[k] - own_links[k],
                        remaining * sizes[k] - (missing[k] - own_missing[k]),
                    );
                    if k == diagonal {
                        (0.0, 0.0)
                    } else {
                        block
                    }
                },
            );
            let terms = &table.term[table.span(group, home)][..width];
            if !blocks.relation.is_one_mode() {
                let [left, ..] = batch.evaluate(&blocks.between, 1, width);
                staying += sum(terms) - sum(left);
                continue;
            }
            let (back_links, back_missing) = self.profiles[mirror].counts(group, width);
            let (new_links, new_pairs) = (back_links[home], remaining - back_missing[home]);
            if new_links > LONGEST_RISE {
                add_link_rises(&blocks.between, batch.links(width), new_links, scores);
            } else {
                for earlier in product.terms(new_links, blocks.longest_run, scores) {
                    let links = batch.links(width);
                    product.above.iter_mut().zip(links).for_each(|(above, links)| {
                        *above *= blocks.between.prior.a + (links + earlier)
                    });
                }
            }
            batch.set_changed(1, width, |_| (new_links, new_pairs));
            let [left, rejoined, _] = batch.evaluate(&blocks.between, 2, width);
            let (join, scores) =
                (&table.join[table.span(group, home)][..width], &mut scores[..width]);
            for k in 0..width {
                scores[k] += rejoined[k] - left[k] - join[k];
                left[k] = terms[k] - left[k];
            }
            staying += sum(left);
        }
        staying
    }
}
