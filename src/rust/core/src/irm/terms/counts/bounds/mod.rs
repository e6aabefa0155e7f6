//! Quick bounds, in single precision, on what a node adds to the term.

pub mod conditional;
pub mod envelope;
pub mod table;
