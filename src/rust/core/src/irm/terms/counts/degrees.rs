//! Degree correction (Herlau, Schmidt and Morup 2014).
//!
//! In a cluster of n nodes, node i has the weight `n phi_i`, where phi is Dirichlet(gamma). The
//! weights add up to n, so a block's total rate is that of the Poisson model. With degrees `d_i`
//! that add up to d, integrating phi out leaves the factor
//!
//! ```text
//! n^d Gamma(n gamma) / Gamma(n gamma + d) * prod_i Gamma(gamma + d_i) / Gamma(gamma).
//! ```
//!
//! Each side of a relation has weights of its own, which its layers share.

use std::hint::black_box;

use statrs::function::gamma::ln_gamma;

use crate::irm::partition::Partition;
use crate::irm::terms::counts::bounds::envelope::{ln_ratios, Rising};
use crate::numeric::lines::{add_scaled, Line, Reals, Singles};
use crate::numeric::special::ln_gamma_over;
use crate::{memory, Result};

pub struct Degrees {
    /// An undirected loop counts twice.
    pub of_node: Vec<f64>,
    pub of_slot: Reals,
    /// Cached: each slot's [`cluster_term`].
    terms: Reals,
    /// Cached: how much each slot's term rises if a node without links joins.
    joins: Reals,
    /// Cached: how much it falls if such a node leaves.
    leaves: Reals,
}

/// `ln(Gamma(x) / size^x)` at `x = size gamma + degree`. An empty cluster counts as one node.
#[inline(always)]
fn normaliser(size: f64, degree: f64, gamma: f64) -> f64 {
    let size = if size > 1.0 { size } else { 1.0 };
    ln_gamma_over(size * gamma + degree, size)
}

/// The log of the part of a cluster's factor that depends on the partition; 0 if it is empty.
#[inline(always)]
fn cluster_term(size: f64, degree: f64, gamma: f64) -> f64 {
    normaliser(size, 0.0, gamma) - normaliser(size, degree, gamma)
}

impl Degrees {
    pub fn new(partition: &Partition) -> Result<Self> {
        let zeros = || Reals::zeros(partition.width());
        let of_node = memory::filled(partition.labels.len(), 0.0)?;
        Ok(Self { of_node, of_slot: zeros()?, terms: zeros()?, leaves: zeros()?, joins: zeros()? })
    }

    #[inline]
    pub fn add_links(&mut self, node: usize, slot: usize, links: f64) {
        self.of_node[node] += links;
        self.of_slot[slot] += links;
    }

    pub fn refresh(&mut self, partition: &Partition, slot: usize, gamma: f64) {
        let [shrunk, term, grown] =
            terms_around(partition.sizes[slot], self.of_slot[slot], 0.0, gamma);
        (self.leaves[slot], self.terms[slot], self.joins[slot]) =
            (term - shrunk, term, grown - term);
    }

    /// The gain when a node that is in no cluster joins a slot. Needs no cached term.
    pub fn join_gain(&self, partition: &Partition, node: usize, slot: usize, gamma: f64) -> f64 {
        let (size, degree) = (partition.sizes[slot], self.of_slot[slot]);
        let [_, term, joined] = terms_around(size, degree, self.of_node[node], gamma);
        joined - term
    }

    pub fn merge_gain(&self, partition: &Partition, [k, l]: [usize; 2], gamma: f64) -> f64 {
        let total = |values: &[f64]| values[k] + values[l];
        cluster_term(total(&partition.sizes), total(&self.of_slot), gamma) - total(&self.terms)
    }

    /// The log of all clusters' factors, as a function of gamma that is cheap to call.
    pub fn log_marginal<'a>(&'a self, partition: &'a Partition) -> impl Fn(f64) -> f64 + 'a {
        let mut nodes_of_degree = rustc_hash::FxHashMap::<u64, f64>::default();
        for &degree in &self.of_node {
            *nodes_of_degree.entry(degree as u64).or_default() += 1.0;
        }
        let mut histogram = Vec::from_iter(nodes_of_degree);
        histogram.sort_unstable_by_key(|bin| bin.0);
        move |gamma| {
            let base = ln_gamma(gamma);
            let nodes = histogram
                .iter()
                .map(|&(degree, nodes)| nodes * (ln_gamma_over(gamma + degree as f64, 1.0) - base));
            let clusters = partition
                .clusters()
                .map(|k| cluster_term(partition.sizes[k], self.of_slot[k], gamma));
            nodes.chain(clusters).sum()
        }
    }
}

vectorized! {
    /// The [`cluster_term`] with one node fewer, as it is, and with one more of degree `more`.
    /// One vector takes less time than two single values.
    fn terms_around(size: f64, degree: f64, more: f64, gamma: f64) -> [f64; 3] {
        let sizes = Line::from_fn(|lane| (lane / 2) as f64 - 1.0) + size;
        let degrees = Line::from_fn(|lane| (lane % 2) as f64) * degree
            + Line::from_fn(|lane| f64::from(lane == 5)) * more;
        let values = black_box(Line::from_fn(#[inline(always)] |lane| {
            normaliser(sizes[lane], degrees[lane], gamma)
        }));
        [0, 2, 4].map(|empty| values[empty] - values[empty + 1])
    }
}

vectorized! {
    /// Adds to each slot's score at least the gain of having `node` there, except at its home.
    /// Returns at most the gain at home. Link t multiplies in `size / (size gamma + total + t)`.
    pub fn add_degree_bounds(
        degrees: &Degrees,
        partition: &Partition,
        node: usize,
        gamma: f64,
        scores: &mut [Line],
    ) -> f64 {
        let (home, degree) = (partition.slot_of(node), degrees.of_node[node]);
        add_scaled(scores, &degrees.joins.lines, 1.0);
        if degree == 0.0 {
            return degrees.leaves[home];
        }
        let (sizes, count) = (&partition.sizes.lines[..], Singles::from(degree as f32));
        let totals = degrees.of_slot.row(0, sizes.len());
        for (at, scores) in scores.chunks_exact_mut(2).enumerate() {
            let [above, below] = Singles::narrow(at, sizes.len(), #[inline(always)] |at| {
                [sizes[at] + 1.0, (sizes[at] + 1.0) * gamma + totals[at]]
            });
            let gains = ln_ratios::<true>(above, below, Rising::Below, count).widen();
            (scores[0], scores[1]) = (scores[0] + gains[0], scores[1] + gains[1]);
        }
        let size = (partition.sizes[home] - 1.0).max(1.0);
        let below = size * gamma + (degrees.of_slot[home] - degree);
        let [above, below] = [size, below].map(|value| Singles::from(value as f32));
        let gain = ln_ratios::<false>(above, below, Rising::Below, count);
        degrees.leaves[home] + f64::from(gain[0])
    }
}
