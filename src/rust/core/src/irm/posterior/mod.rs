//! What the draws of a run say.

pub mod draws;
pub mod estimate;
pub mod predict;
