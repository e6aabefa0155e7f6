//! The expected links and observed pairs of every block, and one node's part in them.

use super::soft::{add_scaled, Soft};
use crate::irm::model::{Relation, Shape};
use crate::irm::terms::counts::prior::{log_marginals, BlockPrior, CountList};
use crate::numeric::lines::sum;
use crate::{memory, Result};

/// What a node adds to the blocks of the cluster that it joins.
#[derive(Default)]
pub struct NodeCounts {
    /// For each side that the node is on, its links and pairs with each cluster at the other end.
    sides: Vec<(usize, CountList)>,
    /// The links and pairs of its own cell on the diagonal.
    own: (f64, f64),
}

impl NodeCounts {
    /// `ends` is the type at the other end, and `sizes` its clusters' sizes without this node.
    #[inline(always)]
    pub fn measure(
        &mut self,
        relation: &Relation,
        sides: std::ops::Range<usize>,
        node: usize,
        ends: &Soft,
        sizes: &[f64],
    ) {
        let one_mode = relation.is_one_mode();
        self.own = (0.0, f64::from(one_mode && relation.loops));
        self.sides.resize_with(sides.len(), Default::default);
        for (side, (place, list)) in sides.zip(&mut self.sides) {
            *place = side;
            list.links.clear();
            list.links.resize(sizes.len(), 0.0);
            sizes.clone_into(&mut list.pairs);
            for (cells, totals, own, sign) in [
                (&relation.links, &mut list.links, &mut self.own.0, 1.0),
                (&relation.missing, &mut list.pairs, &mut self.own.1, -1.0),
            ] {
                for other in cells.of(side, node).iter().map(|cell| cell.node as usize) {
                    if one_mode && other == node {
                        *own += sign;
                    } else {
                        add_scaled(totals, ends.of(other), sign);
                    }
                }
            }
        }
    }

    /// Halves the cells that another node also reaches.
    pub fn halve_shared(&mut self) {
        for (_, list) in &mut self.sides {
            list.links.iter_mut().chain(&mut list.pairs).for_each(|count| *count /= 2.0);
        }
    }
}

/// Blocks by row cluster and column cluster. An undirected graph uses the upper triangle.
pub struct Counts {
    shape: Shape,
    pub widths: [usize; 2],
    blocks: Vec<(f64, f64)>,
    /// Room for a cluster's blocks without a node and with it, and for their log marginals.
    batch: CountList,
    marginals: Vec<f64>,
}

impl Counts {
    pub fn new(shape: Shape, widths: [usize; 2]) -> Result<Self> {
        let room = vec![0.0; 2 * (widths[0] + widths[1])];
        let batch = CountList { links: room.clone(), pairs: room.clone() };
        let blocks = memory::filled(widths[0] * widths[1], (0.0, 0.0))?;
        Ok(Self { shape, widths, blocks, batch, marginals: room })
    }

    /// Where cluster `k` on this side meets cluster `l` at the other end.
    #[inline(always)]
    fn place(&self, side: usize, k: usize, l: usize) -> usize {
        let swap = if self.shape == Shape::Undirected { l < k } else { side == 1 };
        let (row, column) = if swap { (l, k) } else { (k, l) };
        row * self.widths[1] + column
    }

    #[inline(always)]
    pub fn block(&self, row: usize, column: usize) -> (f64, f64) {
        possible(self.blocks[self.place(0, row, column)])
    }

    pub fn is_within(&self, row: usize, column: usize) -> bool {
        self.shape != Shape::TwoMode && row == column
    }

    /// The blocks between clusters, and those within them.
    pub fn lists(&self) -> Result<[CountList; 2]> {
        let mut lists = [CountList::default(), CountList::default()];
        for row in 0..self.widths[0] {
            let first = if self.shape == Shape::Undirected { row } else { 0 };
            for column in first..self.widths[1] {
                lists[usize::from(self.is_within(row, column))].push(self.block(row, column))?;
            }
        }
        Ok(lists)
    }

    /// The counts after cluster `from` has joined `into`, on these sides.
    pub fn merged(&self, sides: std::ops::Range<usize>, from: usize, into: usize) -> Result<Self> {
        let mut merged = Self::new(self.shape, self.widths)?;
        let moves = |side, k| k == from && (self.shape != Shape::TwoMode || sides.contains(&side));
        for (place, (links, pairs)) in self.blocks.iter().enumerate() {
            let ends = [place / self.widths[1], place % self.widths[1]];
            let [k, l] = [0, 1].map(|side| if moves(side, ends[side]) { into } else { ends[side] });
            let block = &mut merged.blocks[self.place(0, k, l)];
            *block = (block.0 + links, block.1 + pairs);
        }
        Ok(merged)
    }

    /// The log marginal of all blocks, under the priors between and within clusters.
    pub fn log_marginal(&self, priors: &[BlockPrior; 2]) -> Result<f64> {
        Ok(self.lists()?.iter().zip(priors).map(|(list, prior)| list.log_marginal(prior)).sum())
    }

    /// Counts a node in (`sign` 1) or out (-1).
    #[inline(always)]
    pub fn add(&mut self, added: &NodeCounts, shares: &[f64], sign: f64) {
        for (k, &share) in shares.iter().enumerate().filter(|(_, &share)| share > 0.0) {
            let mut add = |side, l, (links, pairs): (f64, f64)| {
                let place = self.place(side, k, l);
                let block = &mut self.blocks[place];
                *block = (block.0 + sign * share * links, block.1 + sign * share * pairs);
            };
            for (side, list) in &added.sides {
                for (l, (&links, &pairs)) in list.links.iter().zip(&list.pairs).enumerate() {
                    add(*side, l, (links, pairs));
                }
            }
            if added.own.1 > 0.0 {
                add(0, k, added.own);
            }
        }
    }

    /// How much the log marginal rises if a node that is counted out joins cluster `k`.
    #[inline(always)]
    pub fn gain(
        &mut self,
        added: &NodeCounts,
        k: usize,
        [between, within]: &[BlockPrior; 2],
    ) -> f64 {
        let len: usize = added.sides.iter().map(|(_, list)| list.links.len()).sum();
        let one_mode = self.shape != Shape::TwoMode;
        // In a one-mode graph, the node meets its own cluster on both sides and on the diagonal.
        let mut inside = added.own;
        let mut at = 0;
        for (side, list) in &added.sides {
            for (l, (&links, &pairs)) in list.links.iter().zip(&list.pairs).enumerate() {
                let before = self.blocks[self.place(*side, k, l)];
                let mut after = (before.0 + links, before.1 + pairs);
                if one_mode && l == k {
                    inside = (inside.0 + links, inside.1 + pairs);
                    after = before;
                }
                (self.batch.links[at], self.batch.pairs[at]) = possible(before);
                (self.batch.links[len + at], self.batch.pairs[len + at]) = possible(after);
                at += 1;
            }
        }
        let CountList { links, pairs } = &self.batch;
        log_marginals(between, &links[..2 * len], &pairs[..2 * len], &mut self.marginals);
        let (before, after) = self.marginals[..2 * len].split_at_mut(len);
        add_scaled(after, before, -1.0);
        let mut gain = sum(after);
        if one_mode {
            let before = self.block(k, k);
            let after = possible((before.0 + inside.0, before.1 + inside.1));
            gain += within.log_marginal(after.0, after.1) - within.log_marginal(before.0, before.1);
        }
        gain
    }
}

/// Rounding can leave a block with fewer than no links, or with fewer pairs than links.
#[inline(always)]
fn possible((links, pairs): (f64, f64)) -> (f64, f64) {
    let links = if links > 0.0 { links } else { 0.0 };
    (links, if pairs > links { pairs } else { links })
}
