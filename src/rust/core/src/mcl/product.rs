//! Products and powers of flow matrices: shares the columns out among kernels and threads.

use std::sync::{Mutex, MutexGuard, PoisonError};

use rayon::prelude::*;

use super::candidates::{find_candidates, Candidates};
use super::column::Column;
use super::lanes::LANES;
use super::order::order_by_similarity;
use super::panel::{expand_panel, Panel};
use super::plain::{expand_column, Plain};
use super::prune::{finish, Finished, Pruner, Pruning, Rule};
use super::sampling::Sampler;
use super::tiles::Tiling;
use super::tolerance::Tolerance;
use super::{Settings, GRAIN};
use crate::control::Control;
use crate::{memory, Result};

/// Components up to this size always take the plain kernel.
const SMALL_COMPONENT: usize = 64;
/// A column that takes more products than this goes to the panel kernel.
const CROWDED: usize = 1000;
/// Columns in one task.
const BATCH: usize = 16 * LANES;
/// Beyond this, inflation cannot separate any more `f32` values.
const MAX_INFLATION: f64 = 1e9;
/// Lost mass is counted in these units, so that its sum does not depend on the order.
const MASS_UNIT: f32 = 1.0 / (1 << 20) as f32;

/// What one iteration did to a set of columns.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Report {
    /// The largest chaos of a column.
    pub chaos: f64,
    /// The mass that pruning took, added over the columns.
    pub lost_mass: f64,
}

impl Report {
    pub fn of(finished: &Finished) -> Self {
        let units = ((1.0 - finished.kept_mass) / MASS_UNIT + 0.5) as u32;
        Self { chaos: finished.chaos.into(), lost_mass: f64::from(units as f32 * MASS_UNIT) }
    }

    pub fn merge(self, other: Self) -> Self {
        Self { chaos: self.chaos.max(other.chaos), lost_mass: self.lost_mass + other.lost_mass }
    }
}

#[derive(Default)]
#[repr(align(128))]
struct Workspace {
    plain: Plain,
    panel: Panel,
    candidates: Candidates,
    pruner: Pruner,
}

/// Scratch space for each thread of the current pool.
struct Workspaces(Vec<Mutex<Workspace>>);

impl Workspaces {
    fn new() -> Self {
        Self((0..rayon::current_num_threads()).map(|_| Mutex::default()).collect())
    }

    /// Nothing parallel may start while this is held: the thread could steal a task that needs it.
    fn mine(&self) -> MutexGuard<'_, Workspace> {
        let index = rayon::current_thread_index().unwrap_or(0);
        self.0[index].lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// `left * right`, to be finished by `rule`.
struct Product<'a> {
    left: &'a [Column],
    right: &'a [Column],
    rule: Rule,
    control: &'a Control,
}

pub struct Multiplier<'a> {
    /// Counted from 1.
    pub iteration: usize,
    /// The run's settings, with the inflation of the current iteration.
    pub settings: Settings,
    workspaces: Workspaces,
    control: &'a Control,
}

impl<'a> Multiplier<'a> {
    pub fn new(settings: &Settings, control: &'a Control) -> Self {
        Self { iteration: 0, settings: *settings, workspaces: Workspaces::new(), control }
    }

    pub fn products_per_power(&self) -> u64 {
        (self.settings.expansion.ilog2() + self.settings.expansion.count_ones() - 1).into()
    }

    /// The `wanted` columns of the next matrix, in the order in which `wanted` is left.
    ///
    /// A higher power is taken by repeated squaring. Each product is pruned, and the last inflated.
    pub fn expand_and_inflate(
        &self,
        matrix: &[Column],
        wanted: &mut [u32],
    ) -> Result<Vec<Finished>> {
        let mut power: Option<Vec<Column>> = None;
        let mut kept_before: Vec<f32> = Vec::new();
        // Each binary digit after the first squares the power; a 1 then multiplies it once more.
        let digits = (0..self.settings.expansion.ilog2())
            .rev()
            .map(|digit| self.settings.expansion >> digit & 1);
        let mut squarings =
            digits.flat_map(|digit| [true, false].into_iter().take(1 + digit as usize)).peekable();
        loop {
            let squaring = squarings.next() == Some(true);
            let right = power.as_deref().unwrap_or(matrix);
            let left = if squaring { right } else { matrix };
            if squarings.peek().is_none() {
                let mut next = self.multiply(left, right, wanted, self.settings.inflation)?;
                if power.is_some() {
                    for (finished, &node) in next.iter_mut().zip(wanted.iter()) {
                        finished.kept_mass *= kept_before[node as usize];
                    }
                }
                return Ok(next);
            }
            let mut all = memory::collect(0..matrix.len() as u32)?;
            let product = self.multiply(left, right, &mut all, 1.0)?;
            let mut columns = memory::filled(matrix.len(), Column::default())?;
            memory::resize(&mut kept_before, matrix.len(), 1.0)?;
            for (finished, node) in product.into_iter().zip(all) {
                kept_before[node as usize] *= finished.kept_mass;
                columns[node as usize] = finished.column;
            }
            power = Some(columns);
        }
    }

    fn multiply(
        &self,
        left: &[Column],
        right: &[Column],
        wanted: &mut [u32],
        inflation: f64,
    ) -> Result<Vec<Finished>> {
        let inflation = inflation.min(MAX_INFLATION) as f32;
        let pruning = self.settings.pruning.unwrap_or(Pruning::NONE);
        let tolerance = Tolerance::new(&self.settings, left.len(), self.iteration);
        let rule = Rule { pruning, inflation, tolerance, node_count: left.len() };
        let mut results = memory::collect(wanted.iter().map(|_| Finished::default()))?;
        let product = &Product { left, right, rule, control: self.control };
        if left.len() <= SMALL_COMPONENT {
            self.workspaces.mine().multiply_plainly(product, wanted, 0.0, &mut results)?;
            return Ok(results);
        }

        let crowded = crowded_first(left, right, wanted)?;
        let (crowded, light) = wanted.split_at_mut(crowded);
        let (crowded_results, light_results) = results.split_at_mut(crowded.len());
        self.in_batches(light, light_results, |nodes, workspace, results| {
            workspace.multiply_plainly(product, nodes, 0.0, results)
        })?;
        if !crowded.is_empty() {
            order_by_similarity(right, crowded, self.control)?;
            let tiling = Tiling::new(left, crowded)?;
            self.in_batches(crowded, crowded_results, |nodes, workspace, results| {
                for (nodes, results) in nodes.chunks(LANES).zip(results.chunks_mut(LANES)) {
                    workspace.multiply_panel(product, &tiling, nodes, results)?;
                }
                Ok(())
            })?;
        }
        Ok(results)
    }

    fn in_batches(
        &self,
        nodes: &[u32],
        results: &mut [Finished],
        kernel: impl Fn(&[u32], &mut Workspace, &mut [Finished]) -> Result<()> + Sync,
    ) -> Result<()> {
        let batches = nodes.par_chunks(BATCH).zip(results.par_chunks_mut(BATCH));
        batches.with_max_len(1).try_for_each(|(nodes, results)| {
            self.control.advance(nodes.len() as u64);
            kernel(nodes, &mut self.workspaces.mine(), results)
        })
    }
}

/// Moves to the front the columns that take enough products to pay for the panel kernel.
fn crowded_first(left: &[Column], right: &[Column], wanted: &mut [u32]) -> Result<usize> {
    let is_crowded = |&node: &u32| {
        let column = &right[node as usize];
        let mut products = 0;
        (0..column.len()).any(|index| {
            products += left[column.get(index).row as usize].len();
            products > CROWDED
        })
    };
    let mut crowded = memory::with_capacity(wanted.len())?;
    wanted.par_iter().with_min_len(GRAIN).map(is_crowded).collect_into_vec(&mut crowded);
    let mut count = 0;
    for index in (0..wanted.len()).filter(|&index| crowded[index]) {
        wanted.swap(count, index);
        count += 1;
    }
    Ok(count)
}

impl Workspace {
    /// Products below `cutoff` are sampled.
    fn multiply_plainly(
        &mut self,
        product: &Product,
        nodes: &[u32],
        cutoff: f32,
        results: &mut [Finished],
    ) -> Result<()> {
        let &Product { left, right, ref rule, control } = product;
        for (&node, result) in nodes.iter().zip(results) {
            control.check()?;
            let (column, sampler) = (&right[node as usize], Sampler::new(cutoff, node));
            let (candidates, whole) = expand_column(&mut self.plain, left, column, rule, sampler)?;
            *result = finish(&mut self.pruner, node, candidates, whole, rule)?;
        }
        Ok(())
    }

    fn multiply_panel(
        &mut self,
        product: &Product,
        left: &Tiling,
        nodes: &[u32],
        results: &mut [Finished],
    ) -> Result<()> {
        product.control.check()?;
        let (rule, cutoff) = (&product.rule, product.rule.tolerance.cutoff);
        let sampler = Sampler::new(cutoff, nodes[0]);
        let Some(sums) = expand_panel(&mut self.panel, left, product.right, nodes, sampler)? else {
            return self.multiply_plainly(product, nodes, cutoff, results);
        };
        let lanes = find_candidates(&mut self.candidates, sums, rule)?;
        for ((&node, result), (candidates, whole)) in nodes.iter().zip(results).zip(lanes) {
            *result = finish(&mut self.pruner, node, candidates, whole, rule)?;
        }
        Ok(())
    }
}
