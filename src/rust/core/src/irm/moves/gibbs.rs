//! The single-node Gibbs sweep.

use rand::distr::Open01;
use rand::Rng;

use crate::irm::state::Clusters;
use crate::irm::terms::Precision;
use crate::irm::Generator;
use crate::numeric::lines::{Line, Reals, LANES, SINGLE_LANES};
use crate::numeric::special::{exp_bound, ln};
use crate::Result;

/// Each rejection weighs all slots again. After this many, exact gains for all are cheaper.
const MOST_REJECTIONS: usize = 64;

/// Draws each free node's label in turn from its conditional, raised to the power `sharpness`.
/// Only a sharpness of 1 keeps the posterior. Returns the number of nodes that moved.
pub fn sweep(clusters: &mut dyn Clusters, sharpness: f64, rng: &mut Generator) -> Result<usize> {
    let (mut moved, mut width) = (0, 0);
    let mut sampler =
        LabelSampler { scores: Reals::default(), weights: Reals::default(), sharpness };
    for node in 0..clusters.node_type().size {
        if clusters.node_type().given[node].is_some() {
            continue;
        }
        if width == 0 || clusters.partition().is_crowded() {
            clusters.make_room()?;
            width = clusters.partition().width().next_multiple_of(SINGLE_LANES);
            sampler.scores.resize(width, 0.0);
            sampler.weights.resize(width, 0.0);
        }
        clusters.select(node)?;
        let home = clusters.partition().slot_of(node);
        moved += usize::from(sampler.relabel(clusters, home, rng)? != home);
    }
    Ok(moved)
}

/// Room to draw one node's label.
struct LabelSampler {
    /// At least the log weight of each slot other than the node's own.
    scores: Reals,
    weights: Reals,
    sharpness: f64,
}

impl LabelSampler {
    /// Moves the selected node to a slot drawn from its exact conditional, and returns that.
    ///
    /// This is rejection sampling. The node stays with the odds of its weight at home against
    /// the other slots' upper bounds. Or else one of those is drawn, and accepted with the share
    /// of its bound that its weight fills. Both tests only ask whether a gain passes a level, which
    /// bounds nearly always settle. A rejection tightens the slot's bound for the next round.
    fn relabel(
        &mut self,
        clusters: &mut dyn Clusters,
        home: usize,
        rng: &mut Generator,
    ) -> Result<usize> {
        let home_prior = self.set_log_priors(clusters, home);
        let staying = clusters.add_bounds(&mut self.scores)?;
        self.scores[home] = f64::NEG_INFINITY;
        let (mut lifted, mut rejections) = (false, 0);
        let chosen = loop {
            let (top, totals) = weigh(&self.scores.lines, self.sharpness, &mut self.weights.lines);
            let level_of = |weight: f64| top + ln(weight) / self.sharpness;
            let (total, uniform): (f64, f64) = (totals.sum(), rng.sample(Open01));
            let level = level_of(total * uniform / (1.0 - uniform)) - home_prior;
            if staying >= level {
                break home;
            }
            if !std::mem::replace(&mut lifted, true) {
                clusters.lift();
            }
            if gain_if_at_least(clusters, home, level) >= level {
                break home;
            }

            let slot = pick(&self.weights.lines, totals, total * rng.random::<f64>());
            if self.scores[slot] == f64::NEG_INFINITY {
                continue;
            }
            let prior = clusters.partition().log_weight(slot, 0.0);
            let level = level_of(self.weights[slot] * rng.sample::<f64, _>(Open01)) - prior;
            if clusters.join_gain(slot, Precision::Lower) >= level {
                break slot;
            }
            let gain = gain_if_at_least(clusters, slot, level);
            if gain >= level {
                break slot;
            }
            self.scores[slot] = prior + gain;
            rejections += 1;
            if rejections == MOST_REJECTIONS {
                self.make_exact(clusters);
            }
        };
        if lifted {
            clusters.place(chosen);
        }
        Ok(chosen)
    }

    /// Replaces every bound by the lifted node's exact log weight.
    fn make_exact(&mut self, clusters: &mut dyn Clusters) {
        for slot in 0..clusters.partition().width() {
            if self.scores[slot] != f64::NEG_INFINITY {
                let prior = clusters.partition().log_weight(slot, 0.0);
                self.scores[slot] = prior + clusters.join_gain(slot, Precision::Exact);
            }
        }
    }

    /// Sets the scores to the restaurant's log weights, and returns that of staying at `home`.
    /// One slot is the new cluster.
    fn set_log_priors(&mut self, clusters: &dyn Clusters, home: usize) -> f64 {
        let partition = clusters.partition();
        let (used, padding) = self.scores.lines.split_at_mut(partition.log_sizes.lines.len());
        used.copy_from_slice(&partition.log_sizes.lines);
        padding.fill(f64::NEG_INFINITY.into());
        if partition.sizes[home] > 1.0
            && partition.cluster_count < clusters.node_type().max_clusters
        {
            let empty = partition.empty_slots().next().expect("room was made");
            self.scores[empty] = partition.log_weight(empty, 0.0);
        }
        partition.log_weight(home, 1.0)
    }
}

/// The lifted node's gain in a slot, or else an upper bound on it that is under `level`.
fn gain_if_at_least(clusters: &mut dyn Clusters, slot: usize, level: f64) -> f64 {
    let most = clusters.join_gain(slot, Precision::Upper);
    if most < level {
        most
    } else {
        clusters.join_gain(slot, Precision::Exact)
    }
}

vectorized! {
    /// Sets weights of at least `exp(sharpness (score - top))`. Returns the top score, and the
    /// weights' total in each lane.
    fn weigh(scores: &[Line], sharpness: f64, weights: &mut [Line]) -> (f64, Line) {
        let (mut top, mut totals) = (Line::from(f64::NEG_INFINITY), Line::ZERO);
        for &score in scores {
            top = top.at_least(score);
        }
        let top = top.max();
        for (weight, &score) in weights.iter_mut().zip(scores) {
            *weight = ((score - top) * sharpness).map(exp_bound);
            totals += *weight;
        }
        (top, totals)
    }
}

/// The slot in which the running sum of the weights passes `left`, going lane by lane.
fn pick(weights: &[Line], totals: Line, mut left: f64) -> usize {
    let mut passes = |weight: f64| {
        let passed = left < weight;
        left -= if passed { 0.0 } else { weight };
        passed
    };
    let lane = totals.iter().position(|&total| passes(total)).unwrap_or(0);
    weights.iter().position(|line| passes(line[lane])).unwrap_or(0) * LANES + lane
}
