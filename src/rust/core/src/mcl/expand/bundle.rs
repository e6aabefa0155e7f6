//! Eight panels side by side: adds the strips to all of them, and leaves each its other sources.

use super::places::Places;
use super::strips::{add_strip, Strips, Wide, DEPTH, WIDTH};
use crate::mcl::column::Column;
use crate::mcl::lane_rows::{LaneRows, Update, LANES};
use crate::{memory, Result};

#[derive(Default)]
pub struct Bundle {
    used_strips: Places,
    /// [`DEPTH`] for each strip in use.
    weights: Vec<Wide>,
    /// For each panel, the sources that are in no strip, and their weights.
    other_sources: [Vec<(u32, [f32; LANES])>; WIDTH / LANES],
    /// The row of each sum.
    rows: Places,
    sums: Vec<Wide>,
    /// The place of each row of the current strip.
    places: Vec<u32>,
    merged: LaneRows,
}

vectorized! {
    pub fn expand_bundle(
        bundle: &mut Bundle,
        strips: &Strips,
        columns: &[&Column],
        row_count: usize,
    ) -> Result<()> {
        bundle.load(strips, columns, row_count)?;
        bundle.add_strips(strips, row_count)
    }
}

impl Bundle {
    #[inline(always)]
    fn load(&mut self, strips: &Strips, columns: &[&Column], row_count: usize) -> Result<()> {
        self.used_strips.reset(strips.strips.len())?;
        self.weights.clear();
        for (panel, columns) in columns.chunks(LANES).enumerate() {
            self.merged.load(row_count, columns.iter().copied())?;
            let others = &mut self.other_sources[panel];
            others.clear();
            memory::reserve(others, self.merged.lanes().len())?;
            for (place, weights) in self.merged.lanes().iter().enumerate() {
                let (node, weights) = (self.merged.row_at(place), weights.to_array());
                let Some((strip, source)) = strips.slots.of(node) else {
                    others.push((node, weights));
                    continue;
                };
                let start = self.used_strips.place(strip) * DEPTH;
                memory::grow(&mut self.weights, start + DEPTH, Wide::ZERO)?;
                self.weights[start + source].0[panel * LANES..][..LANES].copy_from_slice(&weights);
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn add_strips(&mut self, strips: &Strips, row_count: usize) -> Result<()> {
        let used = self.used_strips.items().iter().map(|&index| &strips.strips[index as usize]);
        self.sums.clear();
        self.rows.reset(row_count)?;
        // If most rows will be touched, each is its own place.
        let is_direct = used.clone().any(|strip| 2 * strip.rows.len() > row_count);
        if is_direct {
            (0..row_count as u32).for_each(|row| _ = self.rows.place(row));
        }
        for (strip, weights) in used.zip(self.weights.chunks(DEPTH)) {
            if !is_direct {
                self.places.clear();
                memory::reserve(&mut self.places, strip.rows.len())?;
                self.places.extend(strip.rows.iter().map(|&row| self.rows.place(row) as u32));
            }
            memory::grow(&mut self.sums, self.rows.items().len(), Wide::ZERO)?;
            let places = if is_direct { &strip.rows } else { &self.places };
            add_strip(&mut self.sums, places, strip, weights);
        }
        Ok(())
    }

    pub fn uses_strips(&self) -> bool {
        !self.used_strips.items().is_empty()
    }

    pub fn panel(&self, index: usize) -> Started<'_> {
        Started { sums: PanelSums { bundle: self, index }, sources: &self.other_sources[index] }
    }
}

/// A panel to which the strips have been added.
#[derive(Clone, Copy)]
pub struct Started<'a> {
    pub sums: PanelSums<'a>,
    /// The sources that remain, and their weights.
    pub sources: &'a [(u32, [f32; LANES])],
}

#[derive(Clone, Copy)]
pub struct PanelSums<'a> {
    bundle: &'a Bundle,
    index: usize,
}

impl Update for PanelSums<'_> {
    #[inline(always)]
    fn len(&self) -> usize {
        self.bundle.sums.len()
    }

    #[inline(always)]
    fn apply(self, mut add: impl FnMut(u32, [f32; LANES])) {
        for (&row, sums) in self.bundle.rows.items().iter().zip(&self.bundle.sums) {
            let own = &sums.0[self.index * LANES..][..LANES];
            add(row, std::array::from_fn(|lane| own[lane]));
        }
    }
}
