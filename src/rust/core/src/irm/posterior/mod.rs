//! What the draws of a run say.

pub mod blocks;
pub mod draws;
pub mod estimate;
mod links;
pub mod predict;
pub mod queries;
mod values;
