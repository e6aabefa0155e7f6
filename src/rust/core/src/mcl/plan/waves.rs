//! Squares a large matrix in a few waves, so that old columns can go as soon as no new one needs
//! them. In a graph of dense families, most columns are needed by one wave only.

use std::ops::Range;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use rayon::prelude::*;

use crate::components::Groups;
use crate::control::Control;
use crate::mcl::column::Column;
use crate::mcl::expand::strips::WIDTH;
use crate::mcl::lane_rows::LANES;
use crate::{memory, Result, GRAIN};

/// Columns in one task.
pub const BATCH: usize = 2 * WIDTH;
const MOST_WAVES: usize = 8;
/// A smaller wave would not keep the threads busy.
const LEAST_ENTRIES: usize = 1 << 20;
/// Columns with fewer entries than this, all together, go in one wave.
const MANY_ENTRIES: usize = 1 << 22;
/// A peak under this many times the old entries is left as it is.
const LOW_PEAK: f64 = 1.5;
/// A new order costs locality, so it must take the peak below this share.
const WORTHWHILE: f64 = 0.9;

pub struct Waves {
    /// The stretch of the nodes that each wave replaces.
    pub spans: Vec<Range<usize>>,
    /// For each column, the last wave that needs it, counted from 0.
    last_use: Vec<AtomicU8>,
}

impl Waves {
    /// For a product that frees nothing.
    pub fn single(columns: usize) -> Self {
        Self { spans: std::iter::once(0..columns).collect(), last_use: Vec::new() }
    }

    /// `nodes` are the columns to be replaced. They may be given a new order.
    pub fn plan(matrix: &[Column], nodes: &mut [u32], control: &Control) -> Result<Self> {
        let as_given = Self::new(matrix, nodes, control)?;
        if as_given.spans.len() == 1 {
            return Ok(as_given);
        }
        let peak = as_given.peak(matrix, nodes);
        if peak < LOW_PEAK * entries(matrix, nodes) as f64 {
            return Ok(as_given);
        }
        let order = short_panels_first(matrix, nodes)?;
        let reordered = Self::new(matrix, &order, control)?;
        if reordered.peak(matrix, &order) > WORTHWHILE * peak {
            return Ok(as_given);
        }
        nodes.copy_from_slice(&order);
        Ok(reordered)
    }

    fn new(matrix: &[Column], nodes: &[u32], control: &Control) -> Result<Self> {
        let spans = equal_spans(matrix, nodes);
        let last_use = memory::collect(matrix.iter().map(|_| AtomicU8::new(0)))?;
        for (wave, span) in (0..).zip(&spans).skip(1) {
            nodes[span.clone()].par_iter().with_min_len(GRAIN / 8).try_for_each(|&node| {
                // Reading first keeps the threads from fighting over cache lines.
                let mark = |node: u32| {
                    if last_use[node as usize].load(Relaxed) != wave {
                        last_use[node as usize].store(wave, Relaxed);
                    }
                };
                mark(node);
                matrix[node as usize].for_each(|row, _| mark(row));
                control.check()
            })?;
        }
        Ok(Self { spans, last_use })
    }

    /// The most entries held at once, if each new column is as long as its old one.
    fn peak(&self, matrix: &[Column], nodes: &[u32]) -> f64 {
        let mut freed = [0; MOST_WAVES];
        for &node in nodes {
            freed[self.last_use(node)] += matrix[node as usize].len();
        }
        let (mut held, mut peak) = (freed.iter().sum::<usize>(), 0);
        for (span, freed) in self.spans.iter().zip(freed) {
            held += entries(matrix, &nodes[span.clone()]);
            peak = peak.max(held);
            held -= freed;
        }
        peak as f64
    }

    /// Empties those of `nodes` that no wave after `wave` needs.
    pub fn free(&self, matrix: &mut [Column], nodes: &[u32], wave: usize) {
        for &node in nodes.iter().filter(|&&node| self.last_use(node) == wave) {
            matrix[node as usize] = Column::default();
        }
    }

    fn last_use(&self, node: u32) -> usize {
        self.last_use[node as usize].load(Relaxed).into()
    }
}

fn entries(matrix: &[Column], nodes: &[u32]) -> usize {
    nodes.iter().map(|&node| matrix[node as usize].len()).sum()
}

/// Whole batches, with about the same number of entries in each wave.
fn equal_spans(matrix: &[Column], nodes: &[u32]) -> Vec<Range<usize>> {
    let total = entries(matrix, nodes);
    let count = if total < MANY_ENTRIES { 1 } else { MOST_WAVES.min(total / LEAST_ENTRIES) };
    let share = total.div_ceil(count);
    let (mut spans, mut span, mut taken) = (Vec::new(), 0..0, 0);
    for batch in nodes.chunks(BATCH) {
        span.end += batch.len();
        taken += entries(matrix, batch);
        if taken >= share * (spans.len() + 1) || span.end == nodes.len() {
            spans.push(span.clone());
            span.start = span.end;
        }
    }
    spans
}

/// The flow of a small family strays into large ones, but seldom the other way. If the small ones
/// go first, the large ones, which hold most entries, need not wait for them.
fn short_panels_first(matrix: &[Column], nodes: &[u32]) -> Result<Vec<u32>> {
    let panels = nodes.chunks_exact(LANES);
    let octaves = memory::collect(panels.clone().map(|panel| entries(matrix, panel).ilog2()))?;
    let mut order = memory::with_capacity(nodes.len())?;
    for &panel in Groups::new(&octaves)?.items() {
        order.extend_from_slice(&nodes[panel as usize * LANES..][..LANES]);
    }
    order.extend_from_slice(panels.remainder());
    Ok(order)
}
