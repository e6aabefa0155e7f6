//! Arithmetic that the compiler can turn into vector instructions.

#[macro_use]
pub mod simd;

pub mod lines;
pub mod special;
