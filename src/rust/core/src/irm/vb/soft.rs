//! One type's soft memberships.

use ndarray::{Array2, ArrayView2};

use crate::{memory, Error, Result};

const MAX_SHARES: usize = 200_000_000;

pub struct Soft {
    /// Nodes by clusters, in row-major order. Rows sum to 1.
    pub shares: Array2<f64>,
}

impl Soft {
    fn zeros(nodes: usize, width: usize) -> Result<Self> {
        if nodes.saturating_mul(width) > MAX_SHARES {
            return Err(Error::Invalid(format!(
                "{nodes} nodes in {width} clusters make more than 200 million soft memberships. \
                 Set `max_clusters`, or use `irm_gibbs()`."
            )));
        }
        Ok(Self { shares: zeros(nodes, width)? })
    }

    /// Labels count from 0. Even no nodes have one cluster.
    pub fn from_labels(labels: &[u32]) -> Result<Self> {
        let width = labels.iter().max().map_or(1, |&last| last as usize + 1);
        let mut soft = Self::zeros(labels.len(), width)?;
        labels.iter().enumerate().for_each(|(node, &k)| soft.shares[[node, k as usize]] = 1.0);
        Ok(soft)
    }

    pub fn from_view(shares: ArrayView2<f64>) -> Result<Self> {
        let mut soft = Self::zeros(shares.nrows(), shares.ncols())?;
        soft.shares.assign(&shares);
        Ok(soft)
    }

    pub fn copy(&self) -> Result<Self> {
        Self::from_view(self.shares.view())
    }

    #[inline(always)]
    pub fn width(&self) -> usize {
        self.shares.ncols()
    }

    #[inline(always)]
    pub fn of(&self, node: usize) -> &[f64] {
        self.shares.row(node).to_slice().expect("row-major order")
    }

    /// The expected number of nodes in each cluster.
    pub fn sizes(&self) -> Vec<f64> {
        let mut sizes = vec![0.0; self.width()];
        (0..self.shares.nrows()).for_each(|node| add_scaled(&mut sizes, self.of(node), 1.0));
        sizes
    }

    pub fn entropy(&self) -> f64 {
        self.shares.iter().copied().map(surprise).sum()
    }

    /// Goes a part of the way to `target`. Returns the nodes' summed total variation.
    pub fn move_towards(&mut self, target: &Self, part: f64) -> f64 {
        let mut moved = 0.0;
        self.shares.zip_mut_with(&target.shares, |share, &target| {
            let step = part * (target - *share);
            *share += step;
            moved += step.abs();
        });
        moved / 2.0
    }

    /// The other cluster that shares the most with cluster `k`, if any does, and the entropy that
    /// is lost if the two merge.
    pub fn closest(&self, k: usize) -> Option<(usize, f64)> {
        let members = || (0..self.shares.nrows()).map(|node| self.of(node)).filter(|s| s[k] > 0.0);
        let mut overlaps = vec![0.0; self.width()];
        members().for_each(|shares| add_scaled(&mut overlaps, shares, shares[k]));
        let others = (0..self.width()).filter(|&l| l != k && overlaps[l] > 0.0);
        let l = others.max_by(|&l, &m| overlaps[l].total_cmp(&overlaps[m]))?;
        let lost = members().map(|s| surprise(s[k]) + surprise(s[l]) - surprise(s[k] + s[l]));
        Some((l, lost.sum()))
    }

    /// Leaves cluster `from` empty.
    pub fn merge(&mut self, from: usize, into: usize) {
        for mut shares in self.shares.rows_mut() {
            shares[into] += std::mem::take(&mut shares[from]);
        }
    }

    /// The clusters that are some node's likeliest, by falling size as the stick-breaking prior
    /// expects.
    pub fn tidied(&self) -> Result<Self> {
        let mut unused = vec![true; self.width()];
        for shares in self.shares.rows() {
            let likeliest = (0..shares.len()).max_by(|&k, &l| shares[k].total_cmp(&shares[l]));
            unused[likeliest.expect("a cluster")] = false;
        }
        let sizes = self.sizes();
        let mut order = Vec::from_iter((0..self.width()).filter(|&k| !unused[k]));
        order.sort_by(|&k, &l| sizes[l].total_cmp(&sizes[k]));
        let mut tidy = Self::zeros(self.shares.nrows(), order.len().max(1))?;
        for (mut kept, shares) in tidy.shares.rows_mut().into_iter().zip(self.shares.rows()) {
            kept.iter_mut().zip(&order).for_each(|(kept, &k)| *kept = shares[k]);
            kept /= kept.sum();
        }
        Ok(tidy)
    }
}

/// A share's term in the entropy.
fn surprise(share: f64) -> f64 {
    if share > 0.0 {
        -share * share.ln()
    } else {
        0.0
    }
}

pub fn zeros(rows: usize, columns: usize) -> Result<Array2<f64>> {
    let zeros = memory::filled(rows * columns, 0.0)?;
    Ok(Array2::from_shape_vec((rows, columns), zeros).expect("that many zeros"))
}

#[inline(always)]
pub fn add_scaled(totals: &mut [f64], values: &[f64], times: f64) {
    totals.iter_mut().zip(values).for_each(|(total, value)| *total += times * value);
}
