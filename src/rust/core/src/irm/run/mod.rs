//! Where chains start, and how they go on.

pub mod anneal;
pub mod chain;
pub mod search;
pub mod start;
