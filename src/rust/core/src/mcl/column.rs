//! One column of the flow matrix.

use crate::{memory, Result};

/// Columns longer than this are stored by falling value, to within an eighth of an octave.
pub const SHORT: usize = 24;
/// Columns longer than this may be packed.
const LONG: usize = 96;
/// Rows wider than this would leave a packed value too few bits.
const MAX_ROW_BITS: u32 = 21;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Entry {
    /// A node's position within its component.
    pub row: u32,
    pub value: f32,
}

/// Positive entries that add up to 1.
#[derive(Debug, Clone, PartialEq)]
pub enum Column {
    Exact(Box<[Entry]>),
    Packed(Box<[u32]>, Packing),
}

/// Fits an entry into one word, which halves the memory of the iterations that need most.
///
/// The low bits hold the row. The high bits hold the value's *depth*: how far its bit pattern lies
/// below that of the column's largest value, which is close to a logarithm. In a component of
/// 65,000 nodes, a value is off by at most 1 part in 8,000 if the column spans 16 octaves.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Packing {
    top: u32,
    row_bits: u8,
    shift: u8,
}

impl Default for Column {
    fn default() -> Self {
        Self::Exact(Box::default())
    }
}

impl Column {
    /// Stores `values[i] * scale` at `rows[i]`, packed if `node_count` is given and that pays.
    #[inline(always)]
    pub fn new(
        rows: &[u32],
        values: &[f32],
        scale: f64,
        node_count: Option<usize>,
    ) -> Result<Self> {
        let scaled = |value: f32| (f64::from(value) * scale) as f32;
        let entries = rows.iter().zip(values).map(|(&row, &v)| Entry { row, value: scaled(v) });
        let row_bits = node_count.map_or(u32::MAX, |count| count.next_power_of_two().ilog2());
        if rows.len() <= LONG || row_bits > MAX_ROW_BITS {
            let mut exact = memory::with_capacity(rows.len())?;
            exact.extend(entries);
            return Ok(Self::Exact(exact.into()));
        }
        // Positive floats are ordered as their bits are.
        let (low, high) = values
            .iter()
            .fold((u32::MAX, 0), |(low, high), v| (low.min(v.to_bits()), high.max(v.to_bits())));
        let [bottom, top] = [low, high].map(|bits| scaled(f32::from_bits(bits)).to_bits());
        let shift = (top - bottom).leading_zeros().min(row_bits);
        let packing = Packing { top, row_bits: row_bits as u8, shift: shift as u8 };
        let mut words = memory::filled(rows.len(), 0)?;
        for (word, entry) in words.iter_mut().zip(entries) {
            *word = packing.pack(entry);
        }
        Ok(Self::Packed(words.into(), packing))
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        match self {
            Self::Exact(entries) => entries.len(),
            Self::Packed(words, _) => words.len(),
        }
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> Entry {
        match self {
            Self::Exact(entries) => entries[index],
            Self::Packed(words, packing) => packing.unpack(words[index]),
        }
    }

    #[inline(always)]
    pub fn for_each(&self, visit: impl FnMut(u32, f32)) {
        self.read(0, 0.0, visit);
    }

    /// Visits the entries from `start` on, until they fall below `floor`; returns where it stopped.
    /// Short columns are unsorted, and so are read whole.
    #[inline(always)]
    pub fn read(&self, start: usize, floor: f32, mut visit: impl FnMut(u32, f32)) -> usize {
        let mut next = start;
        match self {
            Self::Exact(entries) => {
                let floor = if entries.len() > SHORT { floor } else { 0.0 };
                while let Some(entry) = entries.get(next).filter(|entry| entry.value >= floor) {
                    visit(entry.row, entry.value);
                    next += 1;
                }
            }
            &Self::Packed(ref words, packing) => {
                let end = packing.first_word_below(floor);
                while let Some(&word) = words.get(next).filter(|&&word| u64::from(word) < end) {
                    let entry = packing.unpack(word);
                    visit(entry.row, entry.value);
                    next += 1;
                }
            }
        }
        next
    }

    /// Asks the processor to start loading the column.
    #[inline(always)]
    pub fn prefetch(&self) {
        #[cfg(target_arch = "x86_64")]
        {
            use std::arch::x86_64::{_mm_prefetch, _MM_HINT_T0};
            let start: *const i8 = match self {
                Self::Exact(entries) => entries.as_ptr().cast(),
                Self::Packed(words, _) => words.as_ptr().cast(),
            };
            for line in 0..3 {
                // SAFETY: every x86-64 has SSE, and a prefetch never faults, whatever the address.
                unsafe { _mm_prefetch::<_MM_HINT_T0>(start.wrapping_add(64 * line)) };
            }
        }
    }
}

impl Packing {
    #[inline(always)]
    fn row_mask(self) -> u32 {
        (1 << self.row_bits) - 1
    }

    #[inline(always)]
    fn pack(self, entry: Entry) -> u32 {
        let depth = (self.top - entry.value.to_bits()) << self.shift;
        depth.saturating_add(self.row_mask() / 2) & !self.row_mask() | entry.row
    }

    #[inline(always)]
    fn unpack(self, word: u32) -> Entry {
        let depth = (word & !self.row_mask()) >> self.shift;
        Entry { row: word & self.row_mask(), value: f32::from_bits(self.top - depth) }
    }

    #[inline(always)]
    fn first_word_below(self, floor: f32) -> u64 {
        self.top
            .checked_sub(floor.to_bits())
            .map_or(0, |depth| (u64::from(depth) << self.shift | u64::from(self.row_mask())) + 1)
    }
}
