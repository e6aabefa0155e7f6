//! What the steps cost, in the sampler's unit of work: about a nanosecond.

/// One block of the screen's tables.
pub const REFRESH: f64 = 20.0;
/// The log marginal of one block.
pub const MARGINAL: f64 = 4.0;
/// Storing and sorting one node's share of one cluster in the fit.
pub const STORED_SHARE: f64 = 25.0;

/// Scoring all `clusters` for a node that has cells with `touches` of them.
pub fn screening(clusters: usize, touches: usize) -> f64 {
    0.2 * (clusters * (touches + 8)) as f64
}

/// Counting such a node out, weighing its `candidates` and counting it in.
pub fn update(candidates: usize, touches: usize) -> f64 {
    400.0 + 20.0 * (candidates * (touches + 2)) as f64
}
