//! The mean field: every node's memberships, the counts that follow, and their update.

use ndarray::{aview1, Array2};

use super::counts::{Counts, NodeCounts};
use super::priors::{best_alpha, block_prior, fit_prior, log_stick_prior, stick_weights};
use super::soft::{add_scaled, zeros, Soft};
use crate::control::Control;
use crate::irm::model::{Model, Parameters, Relation, Shape, BETWEEN, WITHIN};
use crate::irm::state::State;
use crate::irm::terms::counts::prior::BlockPrior;
use crate::labels::ranked;
use crate::numeric::lines::{max, sum};
use crate::numeric::special::exp;
use crate::Result;

/// A cluster that is this much less likely than a node's best gets none of the node.
const NEGLIGIBLE: f64 = 1e-5;

pub struct Field<'a> {
    model: &'a Model,
    relation: &'a Relation,
    control: &'a Control,
    /// One for each type.
    pub memberships: Vec<Soft>,
    pub parameters: Parameters,
    counts: Counts,
}

impl<'a> Field<'a> {
    /// Every node is sure of its cluster in `state`.
    pub fn new(state: &State<'a>) -> Result<Self> {
        let (model, relation) = (state.model, &state.model.relations[0]);
        let memberships =
            state.partitions.iter().map(|partition| Soft::from_labels(&ranked(&partition.labels)?));
        let mut field = Self {
            model,
            relation,
            control: state.control,
            memberships: memberships.collect::<Result<_>>()?,
            parameters: state.parameters().clone(),
            counts: Counts::new(relation.shape, [0, 0])?,
        };
        field.recount()?;
        Ok(field)
    }

    /// At least 1, so that it can divide.
    pub fn node_count(&self) -> f64 {
        self.model.types.iter().map(|nodes| nodes.size).sum::<usize>().max(1) as f64
    }

    /// The priors of blocks between clusters and within them.
    fn priors(&self) -> [BlockPrior; 2] {
        [BETWEEN, WITHIN]
            .map(|place| block_prior(&self.model.priors[0].at(place, &self.parameters)))
    }

    /// Counts afresh, which also ends any drift in the running totals.
    pub fn recount(&mut self) -> Result<()> {
        let relation = self.relation;
        let [rows, columns] = relation.types.map(|node_type| &self.memberships[node_type]);
        self.counts = Counts::new(relation.shape, [rows.width(), columns.width()])?;
        let (sizes, mut others) = (columns.sizes(), Vec::new());
        let mut added = NodeCounts::default();
        for node in 0..relation.sizes[0] {
            self.control.check()?;
            others.clone_from(&sizes);
            if relation.is_one_mode() {
                add_scaled(&mut others, rows.of(node), -1.0);
            }
            added.measure(relation, 0..1, node, columns, &others);
            if relation.shape == Shape::Undirected {
                added.halve_shared();
            }
            self.counts.add(&added, rows.of(node), 1.0);
        }
        Ok(())
    }

    /// Merges clusters, drops those that have died and sorts the rest.
    pub fn tidy(&mut self) -> Result<()> {
        for node_type in 0..self.memberships.len() {
            self.merge_twins(node_type)?;
        }
        for soft in &mut self.memberships {
            *soft = soft.tidied()?;
        }
        self.recount()
    }

    /// The updates let a small cluster grow into a copy of another, with which it then shares its
    /// nodes. So each cluster joins the one that it overlaps most, if that raises the bound.
    fn merge_twins(&mut self, node_type: usize) -> Result<()> {
        let (priors, alpha) = (self.priors(), self.parameters[node_type]);
        let log_joint = |counts: &Counts, sizes: &[f64]| -> Result<f64> {
            let mut sizes = Vec::from_iter(sizes.iter().copied().filter(|&size| size > 0.0));
            sizes.sort_by(|a, b| b.total_cmp(a));
            Ok(counts.log_marginal(&priors)? + log_stick_prior(&sizes, alpha))
        };
        let soft = &mut self.memberships[node_type];
        let (mut sizes, given) = (soft.sizes(), &self.model.types[node_type].given);
        for from in (0..soft.width()).rev() {
            self.control.check()?;
            let pinned =
                given.iter().zip(soft.shares.column(from)).any(|(g, &s)| g.is_some() && s > 0.0);
            let Some((into, entropy)) = soft.closest(from).filter(|_| !pinned) else { continue };
            let counts = self.counts.merged(self.relation.sides_of(node_type), from, into)?;
            let mut merged = sizes.clone();
            merged[into] += std::mem::take(&mut merged[from]);
            if log_joint(&counts, &merged)? - entropy > log_joint(&self.counts, &sizes)? {
                soft.merge(from, into);
                (self.counts, sizes) = (counts, merged);
            }
        }
        Ok(())
    }

    /// Moves the hyperparameters that are not fixed to their mode.
    pub fn learn(&mut self) -> Result<()> {
        let (fixed, parameters) = (&self.model.fixed, &mut self.parameters.0);
        for (at, soft) in self.memberships.iter().enumerate().filter(|&(at, _)| fixed[at].is_none())
        {
            parameters[at] = best_alpha(&soft.sizes(), parameters[at]);
        }
        let (priors, lists) = (&self.model.priors[0], self.counts.lists()?);
        for places in priors.groups() {
            fit_prior(priors, places, &lists, fixed, parameters);
        }
        Ok(())
    }

    /// Updates each node in turn, and returns the mean total variation by which they moved.
    /// Unless the sweep is `full`, a node stays out of the clusters that it has no share in.
    pub fn sweep(&mut self, full: bool) -> Result<f64> {
        let moved = (0..self.memberships.len()).map(|node_type| sweep_type(self, node_type, full));
        Ok(moved.sum::<Result<f64>>()? / self.node_count())
    }

    /// The posterior mean of each block's link probability.
    pub fn rates(&self) -> Result<Array2<f64>> {
        let priors = self.priors();
        let mut rates = zeros(self.counts.widths[0], self.counts.widths[1])?;
        for ((row, column), rate) in rates.indexed_iter_mut() {
            let (links, pairs) = self.counts.block(row, column);
            *rate = priors[usize::from(self.counts.is_within(row, column))].mean(links, pairs);
        }
        Ok(rates)
    }

    /// The log joint at the expected counts, plus the entropy. The log joint is convex in the
    /// counts, so by Jensen's inequality this is below the collapsed bound on the evidence.
    pub fn bound(&self) -> Result<f64> {
        let types = self.memberships.iter().zip(self.parameters.iter());
        let labels =
            types.map(|(soft, &alpha)| log_stick_prior(&soft.sizes(), alpha) + soft.entropy());
        Ok(self.counts.log_marginal(&self.priors())? + labels.sum::<f64>())
    }
}

vectorized! {
    fn sweep_type(field: &mut Field, node_type: usize, full: bool) -> Result<f64> {
        let (relation, priors) = (field.relation, field.priors());
        let sides = relation.sides_of(node_type);
        let other_type = relation.types[1 - sides.start];
        let alpha = field.parameters[node_type];
        let mut sizes = Vec::from_iter(field.memberships.iter().map(Soft::sizes));
        let (mut added, mut shares, mut moved) = (NodeCounts::default(), Vec::new(), 0.0);
        for (node, given) in field.model.types[node_type].given.iter().enumerate() {
            field.control.check()?;
            if given.is_some() {
                continue;
            }
            let old = field.memberships[node_type].of(node);
            add_scaled(&mut sizes[node_type], old, -1.0);
            let ends = &field.memberships[other_type];
            added.measure(relation, sides.clone(), node, ends, &sizes[other_type]);
            field.counts.add(&added, old, -1.0);

            stick_weights(&sizes[node_type], alpha, &mut shares);
            for (k, share) in shares.iter_mut().enumerate() {
                *share = if full || old[k] > 0.0 {
                    share.ln() + field.counts.gain(&added, k, &priors)
                } else {
                    f64::NEG_INFINITY
                };
            }
            normalise(&mut shares);

            field.counts.add(&added, &shares, 1.0);
            add_scaled(&mut sizes[node_type], &shares, 1.0);
            moved += old.iter().zip(&shares).map(|(old, new)| (new - old).abs()).sum::<f64>();
            field.memberships[node_type].shares.row_mut(node).assign(&aview1(&shares));
        }
        Ok(moved / 2.0)
    }
}

/// Turns log weights into shares.
#[inline(always)]
fn normalise(weights: &mut [f64]) {
    let top = max(weights);
    for weight in weights.iter_mut() {
        let odds = exp(*weight - top);
        *weight = if odds > NEGLIGIBLE { odds } else { 0.0 };
    }
    let total = sum(weights);
    weights.iter_mut().for_each(|weight| *weight /= total);
}
