//! One thread's part in a product: takes columns through the kernels, and finishes them.

use std::sync::{Mutex, MutexGuard, PoisonError};

use super::column::{Column, Entry};
use super::expand::bundle::{expand_bundle, Bundle};
use super::expand::hashed::{expand_sampled, Hashed};
use super::expand::panel::{expand_panel, Panel};
use super::expand::plain::{expand_column, Plain};
use super::expand::sampling::Sampler;
use super::expand::strips::Strips;
use super::expand::tiles::Tiling;
use super::finish::candidates::{find_candidates, Candidates};
use super::finish::prune::{finish, Finished, Pruner, Rule, Summary};
use super::lane_rows::LANES;
use super::settings::CONVERGED_CHAOS;
use crate::control::Control;
use crate::Result;

#[derive(Default)]
#[repr(align(128))]
pub struct Workspace {
    plain: Plain,
    hashed: Hashed,
    panel: Panel,
    bundle: Bundle,
    candidates: Candidates,
    pruner: Pruner,
}

/// Scratch space for each thread of the current pool.
pub struct Workspaces(Vec<Mutex<Workspace>>);

impl Workspaces {
    pub fn new() -> Self {
        Self((0..rayon::current_num_threads()).map(|_| Mutex::default()).collect())
    }

    /// Nothing parallel may start while this is held: the thread could steal a task that needs it.
    pub fn mine(&self) -> MutexGuard<'_, Workspace> {
        let index = rayon::current_thread_index().unwrap_or(0);
        self.0[index].lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// `left * right`, to be finished by `rule`.
pub struct Product<'a> {
    pub left: &'a [Column],
    pub right: &'a [Column],
    pub rule: Rule,
    pub control: &'a Control,
}

impl Workspace {
    pub fn multiply_light(
        &mut self,
        product: &Product,
        nodes: &[u32],
        results: &mut [Finished],
    ) -> Result<()> {
        for (&node, result) in nodes.iter().zip(results) {
            *result = self.multiply_column(product, node, &product.right[node as usize], 0.0)?;
        }
        Ok(())
    }

    /// Columns that have left the matrix wait in `results`.
    pub fn multiply_bundle(
        &mut self,
        product: &Product,
        strips: &Strips,
        tiling: &Tiling,
        nodes: &[u32],
        results: &mut [Finished],
    ) -> Result<()> {
        let waiting: Vec<Finished> = results.iter_mut().map(std::mem::take).collect();
        let columns =
            nodes.iter().zip(&waiting).map(|(&node, waiting)| match waiting.column.len() {
                0 => &product.right[node as usize],
                _ => &waiting.column,
            });
        let columns: Vec<&Column> = columns.collect();
        let has_strips = !strips.strips.is_empty();
        if has_strips {
            expand_bundle(&mut self.bundle, strips, &columns, product.left.len())?;
        }

        let (rule, cutoff) = (&product.rule, product.rule.tolerance.cutoff);
        let panels = nodes.chunks(LANES).zip(columns.chunks(LANES)).zip(results.chunks_mut(LANES));
        for (index, ((nodes, columns), results)) in panels.enumerate() {
            product.control.check()?;
            let started =
                (has_strips && self.bundle.uses_strips()).then(|| self.bundle.panel(index));
            let sampler = Sampler::new(cutoff, nodes[0]);
            let lanes = nodes.iter().zip(columns).zip(results);
            if let Some(sums) = expand_panel(&mut self.panel, tiling, columns, started, sampler)? {
                let candidates = find_candidates(&mut self.candidates, sums, rule)?;
                for (((&node, old), result), found) in lanes.zip(candidates) {
                    *result = successor(&mut self.pruner, node, old, found, rule)?;
                }
            } else {
                for ((&node, old), result) in lanes {
                    *result = self.multiply_column(product, node, old, cutoff)?;
                }
            }
        }
        Ok(())
    }

    /// Products below `cutoff` are sampled.
    fn multiply_column(
        &mut self,
        &Product { left, ref rule, control, .. }: &Product,
        node: u32,
        column: &Column,
        cutoff: f32,
    ) -> Result<Finished> {
        control.check()?;
        let found = if cutoff > 0.0 {
            expand_sampled(&mut self.hashed, left, column, rule, Sampler::new(cutoff, node))?
        } else {
            expand_column(&mut self.plain, left, column, rule)?
        };
        successor(&mut self.pruner, node, column, found, rule)
    }
}

fn successor(
    pruner: &mut Pruner,
    node: u32,
    old: &Column,
    (candidates, whole): (&[Entry], Summary),
    rule: &Rule,
) -> Result<Finished> {
    let mut new = finish(pruner, node, candidates, whole, rule)?;
    new.is_settled = f64::from(new.chaos) < CONVERGED_CHAOS && new.column == *old;
    Ok(new)
}
