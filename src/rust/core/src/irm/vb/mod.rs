//! Averaged collapsed variational Bayes for one Bernoulli graph (Ishiguro, Sato and Ueda 2017).
//!
//! Each node has a distribution over clusters. It is updated to the Gibbs conditional, with every
//! count replaced by its expectation under the other nodes' distributions (CVB0). Those updates
//! need not converge, so the answer is their running mean, whose step `s` moves a node by at most
//! `1 / s` in total variation.

mod counts;
mod field;
mod priors;
mod soft;

use ndarray::{Array2, ArrayView2};
use rand::SeedableRng;
use rayon::prelude::*;

use self::field::Field;
use self::soft::Soft;
use super::family::Kernel;
use super::model::{damaged, Model, Parameters};
use super::moves::hyper::update_rest;
use super::run::chain::SWEEPS_PER_SEARCH;
use super::run::start::Start;
use super::Generator;
use crate::control::Control;
use crate::{memory, Result};

/// Every so many iterations, a node tries all clusters and not just those that it may be in.
const FULL_EVERY: usize = 8;

/// Gibbs sweeps after a search. They open small clusters, which the variational updates cannot.
const OPENING_SWEEPS: usize = 40;
/// What an iteration counts as in the progress report.
const ITERATION_SWEEPS: usize = 4;

#[derive(Debug, Clone, Copy)]
pub struct Stopping {
    /// The most iterations before the averaging begins.
    pub warmup: usize,
    /// The most iterations after that.
    pub max_iter: usize,
    /// The mean total variation by which nodes may still move in an iteration.
    pub tolerance: f64,
}

/// Where one start ended.
pub struct Solution {
    /// For each type, nodes by clusters.
    pub memberships: Vec<Array2<f64>>,
    /// The link probability of each block.
    pub rates: Array2<f64>,
    pub parameters: Parameters,
    /// A lower bound on `ln p(cells | parameters)`.
    pub bound: f64,
    /// How far each iteration moved the memberships or, after the warm-up, their mean.
    pub changes: Vec<f64>,
    pub warmup: usize,
    pub converged: bool,
}

/// Solves from each start in parallel. A solution depends only on its start and that one's place.
pub fn solve(
    model: &Model,
    stopping: &Stopping,
    starts: &[Start],
    control: &Control,
) -> Result<Vec<Solution>> {
    match &model.relations[..] {
        [one]
            if one.kernel == Some(Kernel::Bernoulli)
                && one.layer_count == 1
                && model.priors.len() == 1 => {}
        _ => return Err(damaged()),
    }
    let searches = starts.iter().filter(|start| matches!(start, Start::Search)).count();
    let work = searches * (SWEEPS_PER_SEARCH as usize + OPENING_SWEEPS)
        + starts.len() * stopping.usual_length() * ITERATION_SWEEPS;
    control.begin(0, work as u64);
    let solutions = starts.par_iter().with_max_len(1).enumerate().map(|(place, start)| {
        let mut rng = Generator::seed_from_u64(place as u64);
        let (mut state, _) = start.state(model, f64::INFINITY, control, &mut rng)?;
        for _ in 0..if matches!(start, Start::Search) { OPENING_SWEEPS } else { 0 } {
            state.sweep_all(1, &mut rng)?;
            update_rest(&mut state, &mut rng)?;
            control.advance(1);
        }
        solve_from(Field::new(&state)?, stopping, control)
    });
    solutions.collect()
}

impl Stopping {
    /// The iterations that the progress report expects.
    fn usual_length(&self) -> usize {
        self.warmup + self.max_iter.min(2 * FULL_EVERY)
    }
}

fn solve_from(mut field: Field, stopping: &Stopping, control: &Control) -> Result<Solution> {
    let advance = |iterations: usize| control.advance((iterations * ITERATION_SWEEPS) as u64);
    let mut changes = Vec::new();
    // Records an iteration, and says whether it ends its phase.
    let mut record = |change: f64, full: bool| {
        advance(usize::from(changes.len() < stopping.usual_length()));
        memory::push(&mut changes, change).map(|()| full && change < stopping.tolerance)
    };

    let (mut warmup, mut settled) = (0, false);
    while warmup < stopping.warmup && !settled {
        let full = warmup % FULL_EVERY == 0;
        field.learn()?;
        settled = record(field.sweep(full)?, full)?;
        warmup += 1;
        if settled || warmup % FULL_EVERY == 0 || warmup == stopping.warmup {
            field.tidy()?;
        }
    }

    let mut means = field.memberships.iter().map(Soft::copy).collect::<Result<Vec<_>>>()?;
    let (mut steps, mut converged) = (0, false);
    while steps < stopping.max_iter && !converged {
        let full = steps % FULL_EVERY == 0;
        field.sweep(full)?;
        steps += 1;
        let pairs = means.iter_mut().zip(&field.memberships);
        let moved: f64 = pairs.map(|(mean, now)| mean.move_towards(now, 1.0 / steps as f64)).sum();
        converged = record(moved / field.node_count(), full)?;
    }
    advance(stopping.usual_length().saturating_sub(changes.len()));

    field.memberships = means;
    field.recount()?;
    Ok(Solution {
        rates: field.rates()?,
        bound: field.bound()?,
        parameters: field.parameters,
        memberships: field.memberships.into_iter().map(|soft| soft.shares).collect(),
        changes,
        warmup,
        converged,
    })
}

/// The link probability of each pair of a row and a column, under one solution.
///
/// The ends are independent, unless they are one node of a one-mode graph.
pub fn predict_pairs(
    [rows, columns]: [ArrayView2<f64>; 2],
    rates: ArrayView2<f64>,
    one_mode: bool,
    pairs: [&[u32]; 2],
    control: &Control,
) -> Result<Vec<f64>> {
    let within = |nodes: &[u32], count| nodes.iter().all(|&node| (node as usize) < count);
    if rates.dim() != (rows.ncols(), columns.ncols())
        || pairs[0].len() != pairs[1].len()
        || !(within(pairs[0], rows.nrows()) && within(pairs[1], columns.nrows()))
    {
        return Err(damaged());
    }
    // Pairs with one row share its rate towards each cluster.
    let mut order = memory::collect(0..pairs[0].len())?;
    order.par_sort_unstable_by_key(|&pair| pairs[0][pair]);
    let columns = Soft::from_view(columns)?;
    let mut predicted = memory::filled(order.len(), 0.0)?;
    control.begin(0, order.len() as u64);
    for group in order.chunk_by(|&a, &b| pairs[0][a] == pairs[0][b]) {
        control.check()?;
        let row = pairs[0][group[0]] as usize;
        let shares = rows.row(row).to_owned();
        let towards = Vec::from_iter(rates.columns().into_iter().map(|rates| rates.dot(&shares)));
        for &pair in group {
            let column = pairs[1][pair] as usize;
            predicted[pair] = if one_mode && row == column {
                shares.iter().zip(rates.diag()).map(|(share, rate)| share * rate).sum()
            } else {
                columns.of(column).iter().zip(&towards).map(|(share, rate)| share * rate).sum()
            };
        }
        control.advance(group.len() as u64);
    }
    Ok(predicted)
}
