//! From the last flow matrices to numbered clusters.

pub mod clustering;
pub mod interpret;
