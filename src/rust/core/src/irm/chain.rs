//! Running chains.

use ndarray::Array2;
use rand::SeedableRng;
use rayon::prelude::*;

use super::gibbs::sweep;
use super::model::Model;
use super::search::SWEEPS_PER_DESCENT;
use super::split_merge::{affordable_proposals, Regrouper};
use super::start::Start;
use super::state::State;
use super::Generator;
use crate::control::Control;
use crate::labels::ranked;
use crate::{memory, Result};

/// A longer warm-up also buys a longer search.
const WARMUP_PER_GENERATION: usize = 20;

#[derive(Debug, Clone, Copy)]
pub struct Schedule {
    pub seed: u64,
    pub warmup: usize,
    /// Sweeps after the warm-up.
    pub sweeps: usize,
    /// Every `thin`-th of those is kept as a draw. At least 1.
    pub thin: usize,
    /// Whether single nodes move.
    pub gibbs: bool,
    /// Split-merge proposals per sweep and type. `None` follows the partition during the warm-up.
    pub split_merge: Option<f64>,
}

/// Labels count from 0, by falling cluster size.
#[derive(Debug, PartialEq)]
pub struct Chain {
    /// A row for each sweep, warm-up included: the log joint, each type's number of clusters, and
    /// the values of the [`Parameters`](super::Parameters).
    pub trace: Array2<f64>,
    /// For each type, draws by nodes.
    pub draws: Vec<Array2<u32>>,
    /// For each type, the labels after the last sweep.
    pub last: Vec<Vec<u32>>,
}

/// Runs numbered chains in parallel. Each depends only on the seed, its number and its start.
pub fn run_chains(
    model: &Model,
    schedule: &Schedule,
    starts: &[(u64, Start)],
    control: &Control,
) -> Result<Vec<Chain>> {
    let searches = starts.iter().filter(|start| matches!(start.1, Start::Search)).count();
    let generations = schedule.warmup / WARMUP_PER_GENERATION;
    let searching = searches * (1 + generations) * SWEEPS_PER_DESCENT;
    control.begin(0, (searching + starts.len() * (schedule.warmup + schedule.sweeps)) as u64);
    let chains = starts.par_iter().with_max_len(1).map(|(number, start)| {
        let mut rng = Generator::seed_from_u64(schedule.seed);
        rng.set_stream(*number);
        run_chain(start.state(model, generations, control, &mut rng)?, schedule, &mut rng)
    });
    chains.collect()
}

fn run_chain(mut state: State, schedule: &Schedule, rng: &mut Generator) -> Result<Chain> {
    let model = state.model;
    let (total, kept) = (schedule.warmup + schedule.sweeps, schedule.sweeps / schedule.thin);
    let columns = 1 + model.types.len() + model.parameter_count();
    let mut trace = memory::with_capacity(total * columns)?;
    let room = model.types.iter().map(|nodes| memory::with_capacity(kept * nodes.size));
    let mut draws = room.collect::<Result<Vec<Vec<u32>>>>()?;

    let mut proposals = Vec::new();
    for done in 0..total {
        // After the warm-up the number of proposals must not depend on the state.
        if done <= schedule.warmup {
            let affordable = state.partitions.iter().map(affordable_proposals);
            proposals = affordable.map(|count| schedule.split_merge.unwrap_or(count)).collect();
        }
        state.update_types(|node_type, clusters| {
            if schedule.gibbs {
                sweep(clusters, 1.0, rng)?;
            }
            if proposals[node_type] > 0.0 {
                Regrouper::new(clusters)?.run(proposals[node_type], rng)?;
            }
            Ok(())
        })?;
        state.update_rest(rng)?;

        trace.push(state.log_joint());
        trace.extend(state.partitions.iter().map(|partition| partition.cluster_count as f64));
        trace.extend(state.parameters().values());
        if done >= schedule.warmup && (done + 1 - schedule.warmup) % schedule.thin == 0 {
            for (draws, partition) in draws.iter_mut().zip(&state.partitions) {
                draws.extend(ranked(&partition.labels)?);
            }
        }
        state.control.advance(1);
    }

    let draws = draws.into_iter().zip(&model.types);
    Ok(Chain {
        trace: matrix(total, columns, trace),
        draws: draws.map(|(labels, nodes)| matrix(kept, nodes.size, labels)).collect(),
        last: state.partitions.iter().map(|last| ranked(&last.labels)).collect::<Result<_>>()?,
    })
}

impl State<'_> {
    /// Updates all but the partitions, and leaves the cached terms fresh.
    pub fn update_rest(&mut self, rng: &mut Generator) -> Result<()> {
        self.pack()?;
        self.impute(rng)?;
        self.learn(rng)?;
        self.refresh()
    }
}

fn matrix<T>(rows: usize, columns: usize, values: Vec<T>) -> Array2<T> {
    Array2::from_shape_vec((rows, columns), values).expect("whole rows")
}
