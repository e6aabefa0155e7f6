//! Products and powers of flow matrices: shares the columns out among kernels and threads.

use std::sync::{Mutex, MutexGuard, PoisonError};

use rayon::prelude::*;

use super::column::Column;
use super::order::order_by_similarity;
use super::panel::{Panel, LANES};
use super::plain::Plain;
use super::prune::{Finished, Pruner, Pruning, Rule};
use super::{count, Settings, KNOBS};
use crate::control::Control;
use crate::{memory, Result};

/// Components up to this size always take the plain kernel.
const SMALL_COMPONENT: usize = 64;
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
    pruner: Pruner,
}

/// Scratch space for each thread of the current pool.
pub struct Workspaces(Vec<Mutex<Workspace>>);

impl Workspaces {
    pub fn new() -> Self {
        Self((0..rayon::current_num_threads()).map(|_| Mutex::default()).collect())
    }

    /// Nothing parallel may start while this is held: the thread could steal a task that needs it.
    fn mine(&self) -> MutexGuard<'_, Workspace> {
        let index = rayon::current_thread_index().unwrap_or(0);
        self.0[index].lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[derive(Clone, Copy)]
pub struct Multiplier<'a> {
    pub inflation: f64,
    pub expansion: u32,
    pruning: Option<Pruning>,
    workspaces: &'a Workspaces,
    pub control: &'a Control,
}

impl<'a> Multiplier<'a> {
    pub fn new(settings: &Settings, workspaces: &'a Workspaces, control: &'a Control) -> Self {
        let &Settings { inflation, expansion, pruning, .. } = settings;
        Self { inflation, expansion, pruning, workspaces, control }
    }

    pub fn products_per_power(&self) -> u64 {
        (self.expansion.ilog2() + self.expansion.count_ones() - 1).into()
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
        let digits = (0..self.expansion.ilog2()).rev().map(|digit| self.expansion >> digit & 1);
        let mut squarings =
            digits.flat_map(|digit| [true, false].into_iter().take(1 + digit as usize)).peekable();
        loop {
            let squaring = squarings.next() == Some(true);
            let right = power.as_deref().unwrap_or(matrix);
            let left = if squaring { right } else { matrix };
            if squarings.peek().is_none() {
                let mut next = self.multiply(left, right, wanted, self.inflation)?;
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
        let is_large = left.len() > SMALL_COMPONENT;
        let approximate = is_large && self.pruning.is_some();
        let rule = Rule {
            pruning: self.pruning.unwrap_or(Pruning::NONE),
            inflation: inflation.min(MAX_INFLATION) as f32,
            negligible_mass: if approximate { KNOBS[2] } else { 0.0 },
            packed_for: (approximate && KNOBS[7] == 0.0).then_some(left.len()),
        };
        let crowded = if is_large { crowded_first(left, right, wanted)? } else { 0 };
        if crowded > LANES {
            order_by_similarity(right, &mut wanted[..crowded], self.control)?;
        }
        let mut results = memory::collect(wanted.iter().map(|_| Finished::default()))?;
        let batch = |(index, (nodes, results)): (usize, (&[u32], &mut [Finished]))| {
            self.control.check()?;
            let workspace = &mut *self.workspaces.mine();
            let in_panel = crowded.saturating_sub(index * LANES).min(nodes.len());
            let job = Batch { left, right, nodes, in_panel, rule: &rule, skip: approximate };
            multiply_batch(&job, workspace, results)
        };
        if is_large {
            wanted
                .par_chunks(LANES)
                .zip(results.par_chunks_mut(LANES))
                .enumerate()
                .with_max_len(8)
                .try_for_each(|job| batch(job).map(|()| self.control.advance(LANES as u64)))?;
        } else {
            batch((0, (wanted, &mut results)))?;
        }
        Ok(results)
    }
}

/// Moves to the front the columns that take enough products to pay for the panel kernel.
fn crowded_first(left: &[Column], right: &[Column], wanted: &mut [u32]) -> Result<usize> {
    let limit = KNOBS[3] as usize;
    let is_crowded = |&node: &u32| {
        let column = &right[node as usize];
        let mut products = 0;
        if KNOBS[9] > 1.0 {
            let mut t = 0;
            column.for_each(|k, _| t += left[k as usize].len());
            count(0, t);
            if t <= limit {
                count(6, t)
            }
        }
        (0..column.len()).any(|index| {
            products += left[column.get(index).row as usize].len();
            products > limit
        })
    };
    let mut crowded = memory::with_capacity(wanted.len())?;
    wanted.par_iter().with_min_len(1024).map(is_crowded).collect_into_vec(&mut crowded);
    let mut count = 0;
    for (index, is_crowded) in crowded.into_iter().enumerate() {
        if is_crowded {
            wanted.swap(count, index);
            count += 1;
        }
    }
    Ok(count)
}

struct Batch<'a> {
    left: &'a [Column],
    right: &'a [Column],
    nodes: &'a [u32],
    in_panel: usize,
    rule: &'a Rule,
    skip: bool,
}

vectorized! {
    fn multiply_batch(batch: &Batch, workspace: &mut Workspace, results: &mut [Finished]) -> Result<()> {
        let Workspace { plain, panel, pruner } = workspace;
        let column = |index: usize| &batch.right[batch.nodes[index] as usize];
        if batch.in_panel > 0 {
            let columns: Vec<&Column> = (0..batch.in_panel).map(column).collect();
            panel_expand(panel, batch.left, &columns, batch.rule, batch.skip)?;
        }
        for (index, result) in results.iter_mut().enumerate() {
            let (candidates, whole) = if index < batch.in_panel {
                panel.lane(index)
            } else {
                plain.expand(batch.left, column(index), &batch.rule.pruning)?
            };
            *result = finish(pruner, candidates, whole, batch.rule)?;
        }
        Ok(())
    }
}
vectorized! { #[inline(never)] fn panel_expand(panel: &mut Panel, l: &[Column], c: &[&Column], r: &Rule, s: bool) -> Result<()> { let r = panel.expand(l, c, r, s); r } }
vectorized! { #[inline(never)] fn finish(p: &mut Pruner, c: &[super::column::Entry], w: super::prune::Summary, r: &Rule) -> Result<Finished> { let r = p.finish(c, w, r); r } }
