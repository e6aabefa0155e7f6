//! From the sums of an expanded column to the column that is stored.

pub mod candidates;
pub mod inflate;
pub mod prune;
