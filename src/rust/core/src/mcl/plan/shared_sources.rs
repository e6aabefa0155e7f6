//! Chooses the sources that are cheaper to add in strips than in panels.
//!
//! Costs are counted in entries that a panel reads, in whole numbers, so that the choice does not
//! depend on the threads.

use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};

use rayon::prelude::*;

use crate::control::Control;
use crate::mcl::column::Column;
use crate::mcl::expand::panel::{survey_panel, Panel};
use crate::mcl::expand::places::Places;
use crate::mcl::expand::sampling::Sampler;
use crate::mcl::expand::strips::{Slots, DEPTH, WIDTH};
use crate::mcl::expand::tiles::Tiling;
use crate::mcl::lane_rows::LANES;
use crate::{memory, Result};

/// What it costs to put an entry into a strip. It then costs 1 for each bundle that needs it.
const BUILD_COST: f32 = 4.0;
/// A source that is no hub must save this many times its least cost in a strip...
const LEAST_GAIN: f32 = 1.5;
/// ...and be read this share as often as a hub, or its strip will be needed by too many bundles.
const LEAST_SHARE_OF_HUB: f32 = 0.15;

/// The members of the strips that pay. The columns of `left.order` are the ones to be expanded.
pub fn shared_sources(left: &Tiling, cutoff: f32, control: &Control) -> Result<Vec<u32>> {
    let (matrix, order) = (left.matrix, left.order);
    let panel_costs = panel_costs(left, cutoff, control)?;
    let readings = |node: u32| panel_costs[node as usize] / matrix[node as usize].len() as f32;
    let strip_readings = |bundles: usize| BUILD_COST + bundles as f32;

    // Hubs pay even if every bundle needs them. Others pay only next to similar sources.
    let hub = strip_readings(order.len().div_ceil(WIDTH));
    let mut members = memory::with_capacity(order.len())?;
    members.extend(order.iter().filter(|&&node| readings(node) >= hub));
    let least = (LEAST_GAIN * strip_readings(1)).max(hub * LEAST_SHARE_OF_HUB);
    members.extend(order.iter().filter(|&&node| (least..hub).contains(&readings(node))));
    if members.is_empty() {
        return Ok(members);
    }

    let bundles = bundles_per_strip(matrix, order, &members, control)?;
    let mut chosen = memory::with_capacity(members.len())?;
    for (strip, bundles) in members.chunks(DEPTH).zip(bundles) {
        let entries: usize = strip.iter().map(|&node| matrix[node as usize].len()).sum();
        let panel_cost: f32 = strip.iter().map(|&node| panel_costs[node as usize]).sum();
        if entries as f32 * strip_readings(bundles.into_inner() as usize) < panel_cost {
            chosen.extend_from_slice(strip);
        }
    }
    Ok(chosen)
}

/// What panels would spend on each source, judged by the first panel of each bundle.
fn panel_costs(left: &Tiling, cutoff: f32, control: &Control) -> Result<Vec<f32>> {
    let costs = memory::collect(left.matrix.iter().map(|_| AtomicU64::new(0)))?;
    left.order.par_chunks(WIDTH).try_for_each_init(Panel::default, |panel, bundle| {
        control.check()?;
        let nodes = bundle.iter().take(LANES);
        let columns: Vec<&Column> = nodes.map(|&node| &left.matrix[node as usize]).collect();
        let panels = bundle.len().div_ceil(LANES) as f32;
        survey_panel(panel, left, &columns, Sampler::new(cutoff, 0), &mut |node, cost| {
            costs[node as usize].fetch_add((cost * panels) as u64, Relaxed);
        })
    })?;
    memory::collect(costs.into_iter().map(|cost| cost.into_inner() as f32))
}

/// How many bundles would need each strip.
fn bundles_per_strip(
    matrix: &[Column],
    order: &[u32],
    members: &[u32],
    control: &Control,
) -> Result<Vec<AtomicU32>> {
    let slots = Slots::new(matrix.len(), members)?;
    // One more strip stands for none, which saves a branch that cannot be predicted.
    let none = members.len().div_ceil(DEPTH) as u32;
    let counts = memory::collect((0..none + 1).map(|_| AtomicU32::new(0)))?;
    order.par_chunks(WIDTH).try_for_each_init(Places::default, |used, bundle| {
        used.reset(counts.len())?;
        for &node in bundle {
            matrix[node as usize].for_each(|row, _| _ = used.place(slots.strip_of(row).min(none)));
        }
        for &strip in used.items() {
            counts[strip as usize].fetch_add(1, Relaxed);
        }
        control.check()
    })?;
    Ok(counts)
}
