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

use statrs::function::gamma::ln_gamma;

use super::lanes::{Reals, LANES};
use super::partition::Partition;
use super::special::{ln, ln_gamma_over};
use crate::{memory, Result};

pub struct Degrees {
    /// An undirected loop counts twice.
    pub of_node: Vec<f64>,
    pub of_slot: Reals,
    /// Cached: each slot's [`cluster_term`].
    terms: Reals,
    /// Cached: the [`normaliser`] of each slot with one more node, at degree 0.
    grown: Reals,
    /// Cached: how much each slot's term rises if a node without links joins.
    joins: Reals,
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
        Ok(Self { of_node, of_slot: zeros()?, terms: zeros()?, grown: zeros()?, joins: zeros()? })
    }

    #[inline]
    pub fn add_links(&mut self, node: usize, slot: usize, links: f64) {
        self.of_node[node] += links;
        self.of_slot[slot] += links;
    }

    pub fn refresh(&mut self, partition: &Partition, slot: usize, gamma: f64) {
        let (size, degree) = (partition.sizes[slot], self.of_slot[slot]);
        let (mut sizes, mut degrees, mut values) = ([size; LANES], [0.0; LANES], [0.0; LANES]);
        sizes[2..].fill(size + 1.0);
        (degrees[1], degrees[3]) = (degree, degree);
        normalisers(&sizes, &degrees, gamma, &mut values);
        let [empty, full, grown, grown_full, ..] = values;
        self.terms[slot] = empty - full;
        self.grown[slot] = grown;
        self.joins[slot] = grown - grown_full - self.terms[slot];
    }

    /// The gain when a node that is in no cluster joins a slot. Needs no cached term.
    pub fn join_gain(&self, partition: &Partition, node: usize, slot: usize, gamma: f64) -> f64 {
        let (size, degree) = (partition.sizes[slot], self.of_slot[slot]);
        cluster_term(size + 1.0, degree + self.of_node[node], gamma)
            - cluster_term(size, degree, gamma)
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
    /// One vector takes less time than a few single values.
    fn normalisers(sizes: &[f64], degrees: &[f64], gamma: f64, values: &mut [f64]) {
        for ((value, &size), &degree) in values.iter_mut().zip(sizes).zip(degrees) {
            *value = normaliser(size, degree, gamma);
        }
    }
}

/// Up to this degree, a product is cheaper than a log-gamma.
const LOW_DEGREE: usize = 6;

vectorized! {
    /// Adds to each slot's score the gain of having `node` in it rather than in no cluster.
    pub fn add_degree_scores(
        degrees: &Degrees,
        partition: &Partition,
        node: usize,
        gamma: f64,
        scores: &mut [f64],
    ) {
        let (home, degree, width) = (partition.slot_of(node), degrees.of_node[node], scores.len());
        let (sizes, totals) = (&partition.sizes[..width], &degrees.of_slot[..width]);
        let (grown, terms) = (&degrees.grown[..width], &degrees.terms[..width]);
        let without_node = cluster_term(sizes[home] - 1.0, totals[home] - degree, gamma);
        let staying = scores[home] + terms[home] - without_node;
        if degree > LOW_DEGREE as f64 {
            for k in 0..width {
                let joined = grown[k] - normaliser(sizes[k] + 1.0, totals[k] + degree, gamma);
                scores[k] += joined - terms[k];
            }
        } else if degree > 0.0 {
            // Link t multiplies in `size / (size gamma + total + t)`.
            let joins = &degrees.joins[..width];
            for k in 0..width {
                let share = 1.0 / (sizes[k] + 1.0);
                let mut product = 1.0;
                for t in 0..LOW_DEGREE {
                    let factor = gamma + (totals[k] + t as f64) * share;
                    product *= if (t as f64) < degree { factor } else { 1.0 };
                }
                scores[k] += joins[k] - ln(product);
            }
        } else {
            scores.iter_mut().zip(degrees.joins.iter()).for_each(|(score, join)| *score += join);
        }
        scores[home] = staying;
    }
}
