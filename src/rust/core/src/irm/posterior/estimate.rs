//! The partition with the least posterior expected variation of information (Wade and Ghahramani
//! 2018), sought greedily from the best of some draws.
//!
//! With `f(x) = x ln x`, the loss of a partition is, up to constants, the sum of f over its
//! cluster sizes, less twice the mean over draws of the sum of f over its overlaps with the draw.
//! So a table of overlaps for each draw is enough, and no matrix of node pairs is needed.

use rayon::prelude::*;

use super::draws::{variation_of_information, Draws};
use crate::control::Control;
use crate::irm::model::{damaged, NodeType};
use crate::labels::{cluster_sizes, ranked};
use crate::{memory, Result};

/// Roughly the steps that one pass over the nodes may take. It limits the draws that are used.
const WORK: usize = 100_000_000;
const FEWEST_DRAWS: usize = 50;
const MOST_PASSES: usize = 20;

/// Labels from 0, by falling cluster size, that obey the type's given labels.
///
/// There are no more clusters than in some draw. Otherwise each node that is torn between several
/// clusters would get one of its own.
pub fn point_estimate(draws: &Draws, nodes: &NodeType, control: &Control) -> Result<Vec<u32>> {
    if draws.node_count() != nodes.size || nodes.given.len() != nodes.size {
        return Err(damaged());
    }
    let clusters = draws.most_clusters();
    let affordable = WORK / ((nodes.size + 100) * (clusters + 20));
    let sample = draws.spaced(0..draws.count(), affordable.max(FEWEST_DRAWS))?;

    let candidates = draws.spaced(0..draws.count(), 16)?;
    let losses = candidates.par_iter().map(|candidate| expected_loss(candidate, &sample, control));
    let mut ranking =
        Vec::from_iter(losses.collect::<Result<Vec<_>>>()?.into_iter().zip(candidates));
    ranking.sort_by(|a, b| a.0.total_cmp(&b.0));
    ranking.dedup_by(|a, b| a.1 == b.1);
    ranking.truncate(if affordable >= FEWEST_DRAWS { 4 } else { 1 });

    let improved = ranking.into_par_iter().map(|(_, mut labels)| {
        Overlaps::new(&labels, &sample, clusters)?.descend(&mut labels, nodes, control)?;
        Ok((expected_loss(&labels, &sample, control)?, labels))
    });
    let improved = improved.collect::<Result<Vec<_>>>()?;
    ranked(&improved.iter().min_by(|a, b| a.0.total_cmp(&b.0)).expect("a draw").1)
}

fn expected_loss(labels: &[u32], sample: &[Vec<u32>], control: &Control) -> Result<f64> {
    sample.iter().map(|draw| control.check().and(variation_of_information(labels, draw))).sum()
}

struct Overlaps<'a> {
    sample: &'a [Vec<u32>],
    sizes: Vec<u32>,
    /// For each draw and each of its clusters, the estimated clusters that it meets, with the
    /// number of nodes that they share.
    shared: Vec<Vec<Vec<(u32, u32)>>>,
    /// `f(x + 1) - f(x)`.
    steps: Vec<f64>,
}

impl<'a> Overlaps<'a> {
    fn new(labels: &[u32], sample: &'a [Vec<u32>], clusters: usize) -> Result<Self> {
        let f = |x: usize| x as f64 * (x.max(1) as f64).ln();
        let tables =
            sample.iter().map(|draw| memory::filled(cluster_sizes(draw)?.len(), Vec::new()));
        let mut overlaps = Self {
            sample,
            sizes: memory::filled(clusters, 0)?,
            shared: tables.collect::<Result<_>>()?,
            steps: memory::collect((0..labels.len() + 1).map(|x| f(x + 1) - f(x)))?,
        };
        labels.iter().enumerate().for_each(|(node, &label)| overlaps.count(node, label, 1));
        Ok(overlaps)
    }

    fn count(&mut self, node: usize, label: u32, change: i32) {
        self.sizes[label as usize] = self.sizes[label as usize].wrapping_add_signed(change);
        for (table, draw) in self.shared.iter_mut().zip(self.sample) {
            let row = &mut table[draw[node] as usize];
            match row.iter_mut().find(|entry| entry.0 == label) {
                Some(entry) => entry.1 = entry.1.wrapping_add_signed(change),
                None => row.push((label, 1)),
            }
        }
    }

    /// Moves one node at a time to its best cluster, until none gains.
    fn descend(mut self, labels: &mut [u32], nodes: &NodeType, control: &Control) -> Result<()> {
        let mut costs = memory::filled(self.sizes.len(), 0.0)?;
        for _ in 0..MOST_PASSES {
            let mut moved = false;
            for node in (0..nodes.size).filter(|&node| nodes.given[node].is_none()) {
                control.check()?;
                let home = labels[node];
                self.set_costs(node, home, &mut costs);
                let best = (0..costs.len()).min_by(|&k, &l| costs[k].total_cmp(&costs[l]));
                if let Some(best) = best.filter(|&best| costs[best] < costs[home as usize] - 1e-9) {
                    labels[node] = best as u32;
                    self.count(node, home, -1);
                    self.count(node, labels[node], 1);
                    moved = true;
                }
            }
            if !moved {
                break;
            }
        }
        Ok(())
    }

    /// The loss with the node in each cluster, less the loss without the node.
    fn set_costs(&self, node: usize, home: u32, costs: &mut [f64]) {
        let step = |label: u32, nodes: u32| self.steps[(nodes - u32::from(label == home)) as usize];
        for ((cost, &size), label) in costs.iter_mut().zip(&self.sizes).zip(0..) {
            *cost = step(label, size);
        }
        let weight = 2.0 / self.sample.len() as f64;
        for (table, draw) in self.shared.iter().zip(self.sample) {
            for &(label, nodes) in &table[draw[node] as usize] {
                costs[label as usize] -= weight * step(label, nodes);
            }
        }
    }
}
