//! Running chains.

use ndarray::Array2;
use rand::SeedableRng;
use rayon::prelude::*;

use super::search::SWEEPS_PER_DESCENT;
use super::start::Start;
use crate::control::Control;
use crate::irm::model::Model;
use crate::irm::moves::gibbs::sweep;
use crate::irm::moves::hyper::update_rest;
use crate::irm::moves::split_merge::{affordable_proposals, Regrouper};
use crate::irm::state::Fresh;
use crate::irm::Generator;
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

/// A Markov chain, which depends only on its state and its own stream of random numbers.
pub struct Chain<'a> {
    pub state: Fresh<'a>,
    rng: Generator,
    /// Whether single nodes move.
    gibbs: bool,
    /// Split-merge proposals per step, for each type.
    proposals: Vec<f64>,
}

impl<'a> Chain<'a> {
    /// It makes no split-merge proposals until it is tuned.
    pub fn new(state: Fresh<'a>, gibbs: bool, rng: Generator) -> Self {
        Self { proposals: vec![0.0; state.partitions.len()], state, rng, gibbs }
    }

    /// Sets the number of proposals, or fits it to the partitions. Steps keep the posterior only
    /// once that number no longer follows the state.
    pub fn tune(&mut self, proposals: Option<f64>) {
        for (count, partition) in self.proposals.iter_mut().zip(&self.state.partitions) {
            *count = proposals.unwrap_or_else(|| affordable_proposals(partition));
        }
    }

    /// One sweep of every move.
    pub fn step(&mut self) -> Result<()> {
        let Self { state, rng, gibbs, proposals } = self;
        state.update_types(|node_type, clusters| {
            if *gibbs {
                sweep(clusters, 1.0, rng)?;
            }
            if proposals[node_type] > 0.0 {
                Regrouper::new(clusters)?.run(proposals[node_type], rng)?;
            }
            Ok(())
        })?;
        update_rest(state, rng)
    }
}

/// What a chain leaves. Labels count from 0, by falling cluster size.
#[derive(Debug, PartialEq)]
pub struct Record {
    /// A row for each sweep, warm-up included: the log joint, each type's number of clusters, and
    /// the values of the [`Parameters`](crate::irm::Parameters).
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
) -> Result<Vec<Record>> {
    let searches = starts.iter().filter(|start| matches!(start.1, Start::Search)).count();
    let generations = schedule.warmup / WARMUP_PER_GENERATION;
    let searching = searches * (1 + generations) * SWEEPS_PER_DESCENT;
    control.begin(0, (searching + starts.len() * (schedule.warmup + schedule.sweeps)) as u64);
    let chains = starts.par_iter().with_max_len(1).map(|(number, start)| {
        let mut rng = Generator::seed_from_u64(schedule.seed);
        rng.set_stream(*number);
        let state = start.state(model, generations, control, &mut rng)?;
        record(Chain::new(state, schedule.gibbs, rng), schedule)
    });
    chains.collect()
}

fn record(mut chain: Chain, schedule: &Schedule) -> Result<Record> {
    let model = chain.state.model;
    let (total, kept) = (schedule.warmup + schedule.sweeps, schedule.sweeps / schedule.thin);
    let columns = 1 + model.types.len() + model.parameter_names().len();
    let mut trace = memory::with_capacity(total * columns)?;
    let room = model.types.iter().map(|nodes| memory::with_capacity(kept * nodes.size));
    let mut draws = room.collect::<Result<Vec<Vec<u32>>>>()?;

    for done in 0..total {
        if done <= schedule.warmup {
            chain.tune(schedule.split_merge);
        }
        chain.step()?;

        let state = &chain.state;
        trace.push(state.log_joint());
        trace.extend(state.partitions.iter().map(|partition| partition.cluster_count as f64));
        trace.extend(state.parameters().iter());
        if done >= schedule.warmup && (done + 1 - schedule.warmup) % schedule.thin == 0 {
            for (draws, partition) in draws.iter_mut().zip(&state.partitions) {
                draws.extend(ranked(&partition.labels)?);
            }
        }
        state.control.advance(1);
    }

    let draws = draws.into_iter().zip(&model.types);
    Ok(Record {
        trace: matrix(total, columns, trace),
        draws: draws.map(|(labels, nodes)| matrix(kept, nodes.size, labels)).collect(),
        last: chain
            .state
            .partitions
            .iter()
            .map(|last| ranked(&last.labels))
            .collect::<Result<_>>()?,
    })
}

fn matrix<T>(rows: usize, columns: usize, values: Vec<T>) -> Array2<T> {
    Array2::from_shape_vec((rows, columns), values).expect("whole rows")
}
