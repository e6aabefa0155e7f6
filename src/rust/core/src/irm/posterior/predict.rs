//! Posterior predictions for cells, and the blocks of one partition.

use ndarray::{Array3, ArrayView2};
use rand::SeedableRng;
use rayon::prelude::*;
use statrs::function::gamma::ln_gamma;

use super::draws::Draws;
use crate::control::Control;
use crate::irm::model::{damaged, Model, Parameters, Shape};
use crate::irm::partition::Partition;
use crate::irm::state::State;
use crate::irm::terms::counts::blocks::Blocks;
use crate::irm::terms::counts::impute::draw_weights;
use crate::irm::terms::Node;
use crate::irm::Generator;
use crate::{memory, Result};

#[derive(Debug, Clone, Copy)]
pub enum Quantity<'a> {
    Mean,
    /// The probability of at least one link.
    Presence,
    /// The probability of exactly this value, for each cell.
    Mass(&'a [f64]),
}

/// Cells of one relation, as layer, row and column.
pub struct Queries<'a> {
    pub relation: usize,
    pub cells: &'a [[u32; 3]],
    pub quantity: Quantity<'a>,
}

/// Rounds of imputation before the first partition, and for each one after it.
const IMPUTATIONS: [usize; 2] = [20, 2];

/// Moving one node in this many costs about as much as counting all blocks afresh.
const NODES_PER_MOVE: usize = 6;

/// Averages over the draws of each type. `parameters` has a row of values for each draw.
pub fn predict(
    model: &Model,
    draws: &[Draws],
    parameters: ArrayView2<f64>,
    queries: &Queries,
    control: &Control,
) -> Result<Vec<f64>> {
    let relation = model.relations.get(queries.relation).ok_or_else(damaged)?;
    let limits = [relation.layer_count, relation.sizes[0], relation.sizes[1]];
    if draws.iter().any(|draws| draws.count() != parameters.nrows())
        || queries.cells.iter().any(|cell| (0..3).any(|at| cell[at] as usize >= limits[at]))
        || matches!(queries.quantity, Quantity::Mass(values) if values.len() != queries.cells.len())
    {
        return Err(damaged());
    }
    let mut totals = memory::filled(queries.cells.len(), 0.0)?;
    let mut rng = Generator::seed_from_u64(0);
    let mut state: Option<State> = None;
    control.begin(0, parameters.nrows() as u64);
    for (draw, values) in parameters.rows().into_iter().enumerate() {
        let labels = draws.iter().map(|draws| draws.labels(draw)).collect::<Result<Vec<_>>>()?;
        let parameters = model.parameters(&values.to_vec())?;
        let state = match &mut state {
            Some(state) => follow(state, &labels, parameters).map(|()| state)?,
            None => state.insert(State::new(model, &labels, parameters, control)?),
        };
        (0..IMPUTATIONS[draw.min(1)]).try_for_each(|_| state.impute(&mut rng))?;
        let blocks = &state.terms.counts[queries.relation].blocks;
        Predictor::new(blocks, &state.partitions, queries, &mut rng)?
            .add(&mut totals, queries.cells);
        control.advance(1);
    }
    totals.iter_mut().for_each(|total| *total /= parameters.nrows() as f64);
    Ok(totals)
}

/// Takes the state to the next draw. That mostly differs in a few nodes, and then only those move.
fn follow(state: &mut State, labels: &[Vec<u32>], parameters: Parameters) -> Result<()> {
    state.set_parameters(parameters);
    let mut moves = Vec::new();
    for (node_type, (partition, drawn)) in state.partitions.iter().zip(labels).enumerate() {
        let most = if state.model.is_layers(node_type) { 0 } else { drawn.len() / NODES_PER_MOVE };
        match moves_between(partition, drawn)? {
            Some(own) if own.len() <= most => moves.push(own),
            _ => return state.relabel(labels),
        }
    }
    for (node_type, own) in moves.into_iter().enumerate() {
        own.into_iter().for_each(|(index, slot)| state.move_node(Node { node_type, index }, slot));
    }
    state.control.check()
}

/// The nodes that must change their slot, and the new one, for `partition` to group them as `labels`
/// does. `None` if it has too few slots. A cluster keeps the slot of most of its nodes if it can.
fn moves_between(partition: &Partition, labels: &[u32]) -> Result<Option<Vec<(usize, usize)>>> {
    let clusters = labels.iter().max().map_or(0, |&last| last as usize + 1);
    if clusters > partition.width() {
        return Ok(None);
    }
    // Boyer and Moore's majority vote, in each cluster.
    let mut votes = memory::filled(clusters, (0, 0))?;
    for (&label, &slot) in labels.iter().zip(&partition.labels) {
        let (leader, lead) = &mut votes[label as usize];
        if *lead == 0 {
            *leader = slot as usize;
        }
        *lead += if *leader == slot as usize { 1 } else { -1 };
    }
    let mut taken = memory::filled(partition.width(), false)?;
    let mut keep = |slot: usize| (!std::mem::replace(&mut taken[slot], true)).then_some(slot);
    let kept = memory::collect(votes.iter().map(|&(leader, _)| keep(leader)))?;
    let mut free = (0..taken.len()).filter(|&slot| !taken[slot]);
    let slots = kept.iter().map(|slot| slot.or_else(|| free.next()).expect("enough slots"));
    let slots = memory::collect(slots)?;

    let mut moves = Vec::new();
    for (node, slot) in labels.iter().map(|&label| slots[label as usize]).enumerate() {
        if slot != partition.slot_of(node) {
            memory::push(&mut moves, (node, slot))?;
        }
    }
    Ok(Some(moves))
}

/// The predictive distribution given one draw.
struct Predictor<'a> {
    blocks: &'a Blocks<'a>,
    partitions: &'a [Partition],
    /// Each block's posterior mean, laid out like side 0. Empty if there are fewer cells than blocks.
    means: Vec<f64>,
    /// With degree correction, each side's node weights: their posterior means if the quantity is
    /// the mean, and otherwise a draw.
    weights: Vec<Vec<f64>>,
    quantity: Quantity<'a>,
}

impl<'a> Predictor<'a> {
    fn new(
        blocks: &'a Blocks,
        partitions: &'a [Partition],
        queries: &Queries<'a>,
        rng: &mut Generator,
    ) -> Result<Self> {
        let (table, quantity) = (&blocks.sides[0], queries.quantity);
        let tabulated = if queries.cells.len() < table.links.len() { 0 } else { table.links.len() };
        let means = memory::collect((0..tabulated).map(|at| {
            let (column, row) = (at / table.width, at % table.width);
            let (group, column) =
                (column / table.columns_per_group, column % table.columns_per_group);
            block_mean(blocks, partitions, group, [row, column])
        }))?;
        let gamma = blocks.gamma;
        let weights =
            blocks.degrees.iter().zip(blocks.ends(0, partitions)).map(|(degrees, nodes)| {
                if !matches!(quantity, Quantity::Mean) {
                    return draw_weights(degrees, nodes, gamma, rng);
                }
                memory::collect(degrees.of_node.iter().zip(&nodes.labels).map(|(degree, &slot)| {
                    (gamma + degree)
                        / (gamma + degrees.of_slot[slot as usize] / nodes.sizes[slot as usize])
                }))
            });
        Ok(Self { blocks, partitions, means, quantity, weights: weights.collect::<Result<_>>()? })
    }

    fn add(&self, totals: &mut [f64], cells: &[[u32; 3]]) {
        const CHUNK: usize = 1 << 14;
        let is_mean = match self.quantity {
            Quantity::Mean => true,
            Quantity::Presence => self.blocks.between.prior.binary,
            Quantity::Mass(_) => false,
        };
        let chunks = totals.par_chunks_mut(CHUNK).zip(cells.par_chunks(CHUNK));
        chunks.enumerate().for_each(|(chunk, (totals, cells))| {
            if is_mean && self.weights.is_empty() {
                return self.add_each(totals, cells, |_, _, _, mean| mean);
            }
            self.add_each(totals, cells, |at, group, slots, mut mean| {
                if !self.weights.is_empty() {
                    let [_, row, column] = cells[at].map(|index| index as usize);
                    mean *= self.weight_product([row, column], slots);
                }
                match self.quantity {
                    _ if is_mean => mean,
                    Quantity::Mass(values) => {
                        self.log_mass(group, slots, mean, values[chunk * CHUNK + at]).exp()
                    }
                    _ => -self.log_mass(group, slots, mean, 0.0).exp_m1(),
                }
            });
        });
    }

    /// Adds `value(index, group, slots, the block's mean)` to each cell's total.
    #[inline(always)]
    fn add_each(
        &self,
        totals: &mut [f64],
        cells: &[[u32; 3]],
        value: impl Fn(usize, usize, [usize; 2], f64) -> f64,
    ) {
        let [rows, columns] = self.blocks.ends(0, self.partitions).map(|end| &end.labels[..]);
        let (table, groups, means) = (&self.blocks.sides[0], &self.blocks.groups, &self.means[..]);
        for (at, (total, &[layer, row, column])) in totals.iter_mut().zip(cells).enumerate() {
            let group = groups[layer as usize] as usize;
            let slots = [rows[row as usize] as usize, columns[column as usize] as usize];
            let mean = match means.get(table.start(group, slots[1]) + slots[0]) {
                Some(&mean) => mean,
                None => block_mean(self.blocks, self.partitions, group, slots),
            };
            *total += value(at, group, slots, mean);
        }
    }

    /// The expected product of two nodes' weights. Those of one Dirichlet are dependent.
    #[inline]
    fn weight_product(&self, [row, column]: [usize; 2], slots: [usize; 2]) -> f64 {
        let product = self.weights[0][row] * self.weights[self.weights.len() - 1][column];
        if self.blocks.relation.shape != Shape::Undirected || slots[0] != slots[1] {
            return product;
        }
        if !matches!(self.quantity, Quantity::Mean) {
            return product * if row == column { 0.5 } else { 1.0 };
        }
        let (gamma, degrees) = (self.blocks.gamma, &self.blocks.degrees[0]);
        let size = self.blocks.ends(0, self.partitions)[0].sizes[slots[0]];
        let total = size * gamma + degrees.of_slot[slots[0]];
        let as_loop = if row == column { 0.5 + 0.5 / (gamma + degrees.of_node[row]) } else { 1.0 };
        product * as_loop * total / (total + 1.0)
    }

    /// Bernoulli, or else negative binomial with the shape of the block's posterior.
    fn log_mass(&self, group: usize, slots: [usize; 2], mean: f64, value: f64) -> f64 {
        if self.blocks.between.prior.binary {
            return if value > 0.0 { mean.ln() } else { (-mean).ln_1p() };
        }
        let (prior, (links, pairs)) = self.blocks.block(self.partitions, group, slots);
        let shape = prior.updated(links, pairs)[0];
        let none = -shape * (mean / shape).ln_1p();
        if value == 0.0 {
            return none;
        }
        let ways = ln_gamma(shape + value) - ln_gamma(shape) - ln_gamma(value + 1.0);
        none + ways - value * (shape / mean).ln_1p()
    }
}

fn block_mean(blocks: &Blocks, partitions: &[Partition], group: usize, slots: [usize; 2]) -> f64 {
    let (prior, (links, pairs)) = blocks.block(partitions, group, slots);
    prior.mean(links, pairs)
}

/// The links, observed pairs and posterior mean (first axis) of one layer's blocks, by row cluster
/// and column cluster. Imputed cells, which count as observed, are averaged over.
pub fn block_table(
    model: &Model,
    labels: &[Vec<u32>],
    parameters: Parameters,
    [relation, layer]: [usize; 2],
    control: &Control,
) -> Result<Array3<f64>> {
    let chosen =
        model.relations.get(relation).filter(|r| layer < r.layer_count).ok_or_else(damaged)?;
    let mut state = State::new(model, labels, parameters, control)?;
    let [rows, columns] = chosen.types.map(|nodes| state.partitions[nodes].cluster_count);
    let mut totals = memory::filled(rows * columns, [0.0; 3])?;
    let rounds = if chosen.is_degree_corrected() { 50 } else { 1 };
    let mut rng = Generator::seed_from_u64(0);
    (0..IMPUTATIONS[0]).try_for_each(|_| state.impute(&mut rng))?;
    for _ in 0..rounds {
        state.impute(&mut rng)?;
        let blocks = &state.terms.counts[relation].blocks;
        let group = blocks.groups[layer] as usize;
        for (column, totals) in totals.chunks_mut(rows.max(1)).enumerate() {
            for (row, total) in totals.iter_mut().enumerate() {
                let (prior, (links, pairs)) = blocks.block(&state.partitions, group, [row, column]);
                *total = [total[0] + links, total[1] + pairs, total[2] + prior.mean(links, pairs)];
            }
        }
    }
    memory::claim(size_of_val(&totals[..]))?;
    Ok(Array3::from_shape_fn((3, rows, columns), |(what, row, column)| {
        totals[column * rows + row][what] / f64::from(rounds)
    }))
}
