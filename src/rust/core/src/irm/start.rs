//! Where a chain begins. Nothing here needs to keep the posterior.

use std::collections::VecDeque;

use rand::seq::{IndexedRandom, SliceRandom};
use rand::Rng;

use super::gibbs::{sweep, Clusters};
use super::likelihood::Likelihood;
use super::model::{damaged, Hyper, Model, NodeType, Parameters, HYPER_RANGE};
use super::partition::Partition;
use super::split_merge::Regrouper;
use super::state::State;
use super::Generator;
use crate::control::Control;
use crate::{memory, Result};

/// What a search counts as in the progress report.
pub const START_SWEEPS: usize = 100;

pub enum Start {
    /// Many small clusters at random, which are then merged and split greedily.
    Search,
    /// Each type's labels, and perhaps the hyperparameters to go on from.
    At(Vec<Vec<u32>>, Option<Parameters>),
}

pub fn knob(name: &str, default: f64) -> f64 {
    std::env::var(name).map_or(default, |v| v.parse().unwrap())
}

impl Start {
    /// A state with fresh terms that obeys the model's given labels, caps and fixed values.
    pub(super) fn state<'a>(
        &self,
        model: &'a Model,
        control: &'a Control,
        rng: &mut Generator,
    ) -> Result<State<'a>> {
        let (labels, earlier) = match self {
            Self::Search => (&scatter(model, rng)?, None),
            Self::At(labels, parameters) => (labels, parameters.as_ref()),
        };
        let labels =
            labels.iter().zip(&model.types).map(|(labels, nodes)| obey_given(labels, nodes));
        let guess = guess_parameters(model);
        let mut state = State::new(model, &labels.collect::<Result<Vec<_>>>()?, &guess, control)?;
        if matches!(self, Self::Search) {
            state.refresh()?;
            for _ in 0..knob("PRE", 3.0) as usize {
                state.update_types(|_, clusters| sweep(clusters, knob("SHARP", 1.0), rng))?;
            }
        }
        state.set_parameters(&with_fixed(model, earlier.unwrap_or(&guess)));
        state.refresh()?;
        if matches!(self, Self::Search) {
            search(&mut state, rng)?;
        }
        state.update_types(|_, clusters| {
            while excess(clusters) > 0 {
                merge_best(clusters)?;
            }
            Ok(())
        })?;
        // Imputed cells are not saved with a fit.
        for _ in 0..10 {
            state.impute(rng)?;
        }
        state.refresh()?;
        Ok(state)
    }
}

fn search(state: &mut State, rng: &mut Generator) -> Result<()> {
    let mut calm = 0;
    for round in 0..knob("ROUNDS", 40.0) as usize {
        let mut changes = 0;
        for _ in 0..knob("SW", 2.0) as usize {
            state.update_types(|_, clusters| sweep(clusters, knob("SHARP", 1.0), rng))?;
            state.update_rest(rng)?;
        }
        state.update_types(|_, clusters| {
            let merged = merge_best(clusters)?;
            changes += merged;
            if merged * 10 <= clusters.partition().cluster_count {
                changes += split_each(clusters, rng)?;
            }
            Ok(())
        })?;
        if knob("TRACE", 0.0) > 0.0 {
            eprintln!(
                "{round} {} {changes} {}",
                state.partitions[0].cluster_count,
                state.log_joint()
            );
        }
        calm = if changes == 0 { calm + 1 } else { 0 };
        if calm == 3 {
            break;
        }
    }
    state.control.advance(START_SWEEPS as u64);
    Ok(())
}

/// Clusters beyond the cap.
fn excess(clusters: &dyn Clusters) -> usize {
    clusters.partition().cluster_count.saturating_sub(clusters.node_type().max_clusters)
}

/// Merges up to a fifth of the clusters away, best pairs first, while the log joint rises or there
/// are too many. Returns the number of merges.
fn merge_best(clusters: &mut dyn Clusters) -> Result<usize> {
    let slots = Vec::from_iter(clusters.partition().clusters());
    let mut regrouper = Regrouper::new(clusters)?;
    let pinned = Vec::from_iter(slots.iter().map(|&slot| regrouper.holds_given(slot)));
    let mut best = vec![(f64::NEG_INFINITY, [0, 0]); slots.len()];
    for first in 0..slots.len() {
        regrouper.make_room()?;
        for second in (0..first).filter(|&second| !(pinned[first] && pinned[second])) {
            let gain = regrouper.merge_gain([slots[first], slots[second]]);
            for end in [first, second] {
                if gain > best[end].0 {
                    best[end] = (gain, [first, second]);
                }
            }
        }
    }
    best.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (mut used, mut merges) = (vec![false; slots.len()], 0);
    for &(gain, pair) in &best[..(slots.len() * 2).div_ceil(5)] {
        let wanted = gain > 0.0 || (gain.is_finite() && excess(regrouper.clusters) > 0);
        if wanted && !used[pair[0]] && !used[pair[1]] {
            (used[pair[0]], used[pair[1]]) = (true, true);
            regrouper.merge(pair.map(|end| slots[end]))?;
            merges += 1;
        }
    }
    Ok(merges)
}

/// Tries to split each cluster once, and returns how often that raised the log joint.
fn split_each(clusters: &mut dyn Clusters, rng: &mut Generator) -> Result<usize> {
    let slots = Vec::from_iter(clusters.partition().clusters());
    let mut regrouper = Regrouper::new(clusters)?;
    let mut splits = 0;
    for slot in slots {
        regrouper.make_room()?;
        let anchors = Vec::from_iter(regrouper.members(slot).choose_multiple(rng, 2).copied());
        if let [first, second] = anchors[..] {
            if regrouper.may_grow() && regrouper.is_free(second) {
                let anchors = [first as usize, second as usize];
                splits += usize::from(regrouper.split_if(anchors, 3, rng, |gain, _| gain > 0.0)?);
            }
        }
    }
    Ok(splits)
}

/// Random clusters that grow outwards from seed nodes, through all relations at once.
///
/// A seed's nodes at even and odd distances get different labels, so that the clusters are fairly
/// pure whether links run within blocks or between them.
fn scatter(model: &Model, rng: &mut Generator) -> Result<Vec<Vec<u32>>> {
    const UNREACHED: u32 = u32::MAX;
    let layers: usize = model.relations.iter().map(|relation| relation.layer_count).sum();
    let most = (knob("MOST", 400.0) / (layers as f64).cbrt()).max(8.0);
    let count = |size: usize| (knob("K0", 3.0) * (size as f64).sqrt()).min(most).ceil() as usize;
    let mut labels = Vec::new();
    let mut queue = VecDeque::new();
    for (index, nodes) in model.types.iter().enumerate() {
        labels.push(memory::filled(nodes.size, UNREACHED)?);
        queue.try_reserve(nodes.size)?;
        let seeds = rand::seq::index::sample(
            rng,
            nodes.size,
            count(nodes.size).div_ceil(2).min(nodes.size),
        );
        queue.extend(seeds.into_iter().map(|node| (index, node)));
    }
    queue.make_contiguous().shuffle(rng);
    queue.iter().zip(0..).for_each(|(&(index, node), seed)| labels[index][node] = 2 * seed);
    let label_count = 2 * queue.len() as u32;
    while let Some((index, node)) = queue.pop_front() {
        for relation in &model.relations {
            for side in relation.sides_of(index) {
                let other = relation.types[1 - side];
                for cell in relation.links.of(side, node) {
                    if labels[other][cell.node as usize] == UNREACHED {
                        labels[other][cell.node as usize] = labels[index][node] ^ 1;
                        queue.push_back((other, cell.node as usize));
                    }
                }
            }
        }
    }
    for labels in &mut labels {
        for label in labels.iter_mut().filter(|label| **label == UNREACHED) {
            *label = rng.random_range(0..label_count);
        }
        *labels = Partition::packed(labels, 1.0)?.labels;
    }
    Ok(labels)
}

/// Nodes with given labels take those. The rest of a cluster follows its first such node.
fn obey_given(labels: &[u32], nodes: &NodeType) -> Result<Vec<u32>> {
    let n = nodes.size as u32;
    if labels.len() != nodes.size || labels.iter().any(|&label| label >= n) {
        return Err(damaged());
    }
    let mut renamed = memory::collect(n..2 * n)?;
    for (&label, given) in labels.iter().zip(&nodes.given).rev() {
        renamed[label as usize] = given.unwrap_or(renamed[label as usize]);
    }
    let pairs = labels.iter().zip(&nodes.given);
    let labels =
        memory::collect(pairs.map(|(&label, given)| given.unwrap_or(renamed[label as usize])))?;
    Ok(Partition::packed(&labels, 1.0)?.labels)
}

/// Wide priors around each relation's density.
fn guess_parameters(model: &Model) -> Parameters {
    let relations = model.relations.iter().map(|relation| {
        let density = relation.density();
        let a = knob("A0", 0.5);
        let prior = match relation.likelihood {
            Likelihood::Bernoulli if density > 0.5 => [a * density / (1.0 - density).max(1e-3), a],
            Likelihood::Bernoulli => [a, a * (1.0 - density) / density],
            _ => [a, a / density],
        };
        let prior = prior.map(|value| value.clamp(*HYPER_RANGE.start(), *HYPER_RANGE.end()));
        Hyper { between: prior, within: prior, gamma: 1.0 }
    });
    Parameters { alphas: vec![1.0; model.types.len()], relations: relations.collect() }
}

fn with_fixed(model: &Model, values: &Parameters) -> Parameters {
    let alphas = model.types.iter().zip(&values.alphas);
    let relations = model.relations.iter().zip(&values.relations).map(|(relation, hyper)| {
        let (fixed, values) = (relation.fixed.to_array(), hyper.to_array());
        Hyper::from_array(std::array::from_fn(|at| fixed[at].unwrap_or(values[at])))
    });
    Parameters {
        alphas: alphas.map(|(nodes, &alpha)| nodes.alpha.unwrap_or(alpha)).collect(),
        relations: relations.collect(),
    }
}
