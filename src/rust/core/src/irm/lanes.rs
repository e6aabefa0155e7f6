//! Rows of numbers laid out for vector instructions.

use std::ops::{Deref, DerefMut};
use std::slice;

use crate::{memory, Result};

/// Tables are padded to a multiple of this many numbers.
pub const LANES: usize = 8;

/// Numbers that start on a cache line, so that no vector of them straddles two.
#[derive(Debug, Clone, Default)]
pub struct Reals(Vec<Line>);

#[derive(Debug, Clone, Copy)]
#[repr(C, align(64))]
struct Line([f64; LANES]);

impl Reals {
    /// The length is rounded up to a multiple of [`LANES`].
    pub fn zeros(len: usize) -> Result<Self> {
        memory::filled(len.div_ceil(LANES), Line([0.0; LANES])).map(Self)
    }

    pub fn resize(&mut self, len: usize, value: f64) {
        self.0.resize(len.div_ceil(LANES), Line([value; LANES]));
    }
}

impl Deref for Reals {
    type Target = [f64];

    #[inline(always)]
    fn deref(&self) -> &[f64] {
        // SAFETY: a `Line` is `LANES` numbers without padding, and the borrow covers all lines.
        unsafe { slice::from_raw_parts(self.0.as_ptr().cast(), self.0.len() * LANES) }
    }
}

impl DerefMut for Reals {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [f64] {
        // SAFETY: as in `deref`, and the borrow is exclusive.
        unsafe { slice::from_raw_parts_mut(self.0.as_mut_ptr().cast(), self.0.len() * LANES) }
    }
}

/// Combines values lane by lane and then across lanes, in the same order on every processor.
#[inline(always)]
fn reduce(values: &[f64], start: f64, combine: impl Fn(f64, f64) -> f64 + Copy) -> f64 {
    let mut lanes = [start; LANES];
    let chunks = values.chunks_exact(LANES);
    let rest = chunks.remainder().iter().copied().fold(start, combine);
    for chunk in chunks {
        for (lane, &value) in lanes.iter_mut().zip(chunk) {
            *lane = combine(*lane, value);
        }
    }
    lanes.into_iter().fold(rest, combine)
}

#[inline(always)]
pub fn sum(values: &[f64]) -> f64 {
    reduce(values, 0.0, |a, b| a + b)
}

#[inline(always)]
pub fn max(values: &[f64]) -> f64 {
    reduce(values, f64::NEG_INFINITY, |a, b| if a > b { a } else { b })
}
