//! The strip kernel: 64 columns at once, without sampling, for the sources that most of them share.
//!
//! A *strip* holds 128 sources row by row, so the 64 sums of a row stay in registers while all its
//! entries are added. An entry then costs about what it costs a panel of only eight columns.

use rayon::prelude::*;

use super::places::Places;
use crate::components::Groups;
use crate::control::Control;
use crate::mcl::column::Column;
use crate::mcl::lane_rows::LANES;
use crate::numeric::simd::prefetch;
use crate::{memory, Result};

/// The columns in a bundle.
pub const WIDTH: usize = 8 * LANES;
/// The sources in a strip. Their weights take 32 KB, which the nearest cache holds.
pub const DEPTH: usize = 128;
const SOURCE_MASK: u32 = DEPTH as u32 - 1;
/// How many rows ahead to prefetch the sums.
const ROWS_AHEAD: usize = 3;

/// One value for each column of a bundle.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Wide(pub [f32; WIDTH]);

impl Wide {
    pub const ZERO: Self = Self([0.0; WIDTH]);
}

pub struct Strip {
    /// The rows that have entries. They go by length, so that branches are predictable.
    pub rows: Vec<u32>,
    /// How many rows have one entry, how many two, and so on.
    rows_of_length: [u32; DEPTH],
    /// A value whose last seven bits give way to its source: it is off by 1 part in 130,000.
    words: Vec<u32>,
}

impl Strip {
    fn new(matrix: &[Column], sources: &[u32], places: &mut Places) -> Result<Self> {
        let columns = || sources.iter().map(|&node| &matrix[node as usize]);
        let entry_count: usize = columns().map(Column::len).sum();
        places.reset(matrix.len())?;
        let mut lengths = memory::filled(entry_count.min(matrix.len()), 0)?;
        columns().for_each(|column| column.for_each(|row, _| lengths[places.place(row)] += 1));
        lengths.truncate(places.items().len());

        let by_length = Groups::new(&lengths)?;
        let mut rows_of_length = [0; DEPTH];
        let (mut next, mut start) = (lengths, 0);
        for &place in by_length.items() {
            let length = std::mem::replace(&mut next[place as usize], start);
            rows_of_length[length as usize - 1] += 1;
            start += length;
        }
        let mut words = memory::filled(entry_count, 0)?;
        for (source, column) in (0..).zip(columns()) {
            column.for_each(|row, value| {
                let slot = &mut next[places.place(row)];
                words[*slot as usize] = (value.to_bits() + SOURCE_MASK / 2) & !SOURCE_MASK | source;
                *slot += 1;
            });
        }
        let rows = by_length.items().iter().map(|&place| places.items()[place as usize]);
        Ok(Self { rows: memory::collect(rows)?, rows_of_length, words })
    }
}

/// Which strip each source belongs to.
#[derive(Default)]
pub struct Slots(Vec<u32>);

impl Slots {
    /// Each chunk of [`DEPTH`] `members` is a strip.
    pub fn new(node_count: usize, members: &[u32]) -> Result<Self> {
        let mut slots = memory::filled(node_count, u32::MAX)?;
        (0..).zip(members).for_each(|(slot, &node)| slots[node as usize] = slot);
        Ok(Self(slots))
    }

    /// Beyond the last strip for a source that is in none.
    #[inline(always)]
    pub fn strip_of(&self, node: u32) -> u32 {
        self.0[node as usize] / DEPTH as u32
    }

    /// A source's strip, and its place in that strip.
    #[inline(always)]
    pub fn of(&self, node: u32) -> Option<(u32, usize)> {
        let slot = self.0[node as usize];
        (slot != u32::MAX).then_some((slot / DEPTH as u32, slot as usize % DEPTH))
    }
}

#[derive(Default)]
pub struct Strips {
    pub strips: Vec<Strip>,
    pub slots: Slots,
}

impl Strips {
    pub fn new(matrix: &[Column], members: &[u32], control: &Control) -> Result<Self> {
        memory::claim(2 * members.len().div_ceil(DEPTH) * size_of::<Strip>())?;
        let strips = members.par_chunks(DEPTH).map_init(Places::default, |places, sources| {
            control.check()?;
            Strip::new(matrix, sources, places)
        });
        Ok(Self {
            strips: strips.collect::<Result<_>>()?,
            slots: Slots::new(matrix.len(), members)?,
        })
    }
}

vectorized! {
    #[inline(never)]
    pub fn add_strip(sums: &mut [Wide], places: &[u32], strip: &Strip, weights: &[Wide]) {
        let (weights, mut words, mut position) = (&weights[..DEPTH], &strip.words[..], 0);
        for (length, &count) in (1..).zip(&strip.rows_of_length) {
            for _ in 0..count {
                if let Some(&ahead) = places.get(position + ROWS_AHEAD) {
                    let ahead = sums.as_ptr().wrapping_add(ahead as usize).cast::<[u8; 64]>();
                    (0..size_of::<Wide>() / 64).for_each(|line| prefetch(ahead.wrapping_add(line)));
                }
                let (row, own);
                (own, words) = words.split_at(length);
                row = &mut sums[places[position] as usize].0;
                let mut running = *row;
                for &word in own {
                    let value = f32::from_bits(word & !SOURCE_MASK);
                    let weights = &weights[(word & SOURCE_MASK) as usize].0;
                    for lane in 0..WIDTH {
                        running[lane] += value * weights[lane];
                    }
                }
                *row = running;
                position += 1;
            }
        }
    }
}
