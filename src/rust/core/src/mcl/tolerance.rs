//! How far a pruned run may stray from exact arithmetic.
//!
//! Low inflation takes many iterations to separate clusters, and magnifies small errors on the
//! way, so the tolerances fall with it. They also fall in small components, where exactness is
//! cheap and one node is a large share. They were measured to keep the clusters of real and
//! generated graphs within 0.1% of the `mcl` program's.

use super::settings::Settings;

/// The default pruning threshold, at which the tolerances were measured.
const MEASURED_THRESHOLD: f64 = 1e-4;
/// Components of this size and more get the full tolerance.
const LARGE_COMPONENT: f64 = 10_000.0;

#[derive(Debug, Clone, Copy)]
pub struct Tolerance {
    /// Products below this may be sampled instead of all being added.
    pub cutoff: f32,
    /// The share of a column's inflated mass that its smallest entries may take with them.
    pub negligible_mass: f32,
    /// Whether long columns may be packed.
    pub packs: bool,
}

impl Tolerance {
    pub fn new(settings: &Settings, node_count: usize, iteration: usize) -> Self {
        let threshold = settings.pruning.map_or(0.0, |pruning| pruning.threshold.into());
        let size = (node_count as f64 / LARGE_COMPONENT).min(1.0);
        let share = (threshold / MEASURED_THRESHOLD).min(1.0) * size * size;
        let excess = settings.inflation - 1.0;
        // An error that comes later is magnified by fewer iterations.
        let lateness = (3..iteration.min(30)).fold(1.0, |gain, _| gain * cube(settings.inflation));
        let cutoff = (1.25e-5 * cube(excess) * lateness.min(8.0)).min(1e-5);
        Self {
            cutoff: (share * cutoff) as f32,
            negligible_mass: (share * (5e-4 * excess * excess).min(3e-4)) as f32,
            packs: share > 0.0,
        }
    }
}

/// Unlike `powi`, this is the same on every platform.
fn cube(x: f64) -> f64 {
    x * x * x
}
