//! Decides, before a product, the order of its columns and the kernel that each takes.

pub mod crowded;
pub mod order;
pub mod shared_sources;
pub mod waves;
