//! The panel kernel: eight similar columns at once, one vector lane each.
//!
//! The product of the matrix with a column `w` is the sum over *sources* `k` of `w[k] * matrix[k]`.
//! Similar columns have the same sources, so each source is read once for the whole panel.
//!
//! Most products are far too small to matter one by one, but leaving them out would bias every
//! entry the same way, which acts like extra inflation. So those below a cut-off are *sampled*:
//! each is added with a probability in proportion to its size, and scaled up to match. The draws
//! are a fixed sequence, so results repeat. Sources that form dense tiles are added exactly.

use super::column::{Column, SHORT};
use super::lanes::{LaneRows, Sample, LANES};
use super::tiles::{add_tile, TileCache, Tiling};
use super::tolerance::Tolerance;
use crate::{memory, Result};

/// The cut-off is at most this share of a source's largest value. A flat column is sampled whole or
/// not at all, so one draw must not carry much mass.
const FLAT_CUTOFF: f32 = 3e-4;
/// About how many new rows a source touches, to choose the layout of the sums.
const ROWS_PER_SOURCE: usize = 16;
/// How many sources ahead to prefetch.
const LOOKAHEAD: usize = 6;
/// 2^32 over the golden ratio: steps of this size spread the draws most evenly.
const GOLDEN_STEP: u32 = 0x9E37_79B9;

#[derive(Default)]
pub struct Panel {
    weights: LaneRows,
    sums: LaneRows,
    tiles: TileCache,
    /// The entries that the panel would read from each tile's columns; all zero between calls.
    tile_work: Vec<f32>,
}

/// A column of the matrix on which at least one lane draws.
#[derive(Clone, Copy)]
struct Source {
    node: u32,
    /// Its place among the weights.
    place: u32,
    /// The cut-off over its weight: smaller values of the column are sampled.
    limit: f32,
    draw: f32,
}

vectorized! {
    /// `left` times the columns `nodes` of `right`.
    pub fn expand_panel<'a>(
        panel: &'a mut Panel,
        left: &Tiling,
        right: &[Column],
        nodes: &[u32],
        tolerance: Tolerance,
    ) -> Result<&'a LaneRows> {
        panel.weights.load(right, nodes)?;
        let (mut sources, work) = panel.plan(left, nodes[0], tolerance.cutoff)?;
        let row_count = left.matrix.len();
        let direct = sources.len() * ROWS_PER_SOURCE >= row_count && work >= row_count as f32;
        panel.sums.reset(row_count, direct)?;
        panel.add_tiles(left, &mut sources)?;
        add_samples(panel, left.matrix, &sources)?;
        Ok(&panel.sums)
    }
}

impl Panel {
    /// How to sample each source, and about how many entries that will read.
    #[inline(always)]
    fn plan(&mut self, left: &Tiling, seed: u32, cutoff: f32) -> Result<(Vec<Source>, f32)> {
        memory::grow(&mut self.tile_work, left.count(), 0.0)?;
        let mut sources = memory::with_capacity(self.weights.lanes().len())?;
        let mut phase = seed.wrapping_mul(0x85EB_CA6B);
        let mut total_work = 0.0;
        for (place, &weights) in self.weights.lanes().iter().enumerate() {
            let node = self.weights.row_at(place);
            let column = &left.matrix[node as usize];
            let (mut limit, mut work) = (0.0, column.len() as f32);
            if column.len() > SHORT {
                limit = cutoff.min(FLAT_CUTOFF * column.top())
                    / (weights * weights).reduce_add().sqrt();
                work *= (column.median() / limit).min(1.0);
                if let Some(tile_work) = self.tile_work.get_mut(left.tile_of(node)) {
                    *tile_work += work;
                }
            }
            total_work += work;
            phase = phase.wrapping_add(GOLDEN_STEP);
            let draw = phase as f32 / u32::MAX as f32;
            sources.push(Source { node, place: place as u32, limit, draw });
        }
        Ok((sources, total_work))
    }

    /// Adds the tiles that pay, and takes their columns off the list.
    #[inline(always)]
    fn add_tiles(&mut self, left: &Tiling, sources: &mut Vec<Source>) -> Result<()> {
        self.tiles.begin_panel(left);
        let mut added = Vec::new();
        for source in sources.iter() {
            let index = left.tile_of(source.node);
            let work = self.tile_work.get_mut(index).map_or(0.0, std::mem::take);
            // A tile can only pay if it saves reading more than one column.
            if work <= left.matrix[source.node as usize].len() as f32 {
                continue;
            }
            if let Some(tile) = self.tiles.get(left, index, work)? {
                let mut weights = [[0.0; LANES]; LANES];
                for (weights, &node) in weights.iter_mut().zip(left.members(index)) {
                    *weights = self.weights.get(node).to_array();
                }
                add_tile(&mut self.sums, tile, &weights)?;
                memory::push(&mut added, index)?;
            }
        }
        if !added.is_empty() {
            added.iter().for_each(|&index| self.tile_work[index] = 1.0);
            sources.retain(|source| self.tile_work.get(left.tile_of(source.node)) != Some(&1.0));
            added.iter().for_each(|&index| self.tile_work[index] = 0.0);
        }
        Ok(())
    }
}

vectorized! {
    #[inline(never)]
    fn add_samples(panel: &mut Panel, matrix: &[Column], sources: &[Source]) -> Result<()> {
        let weights = panel.weights.lanes();
        for (index, &Source { node, place, limit, draw }) in sources.iter().enumerate() {
            if let Some(ahead) = sources.get(index + LOOKAHEAD) {
                matrix[ahead.node as usize].prefetch();
            }
            let (column, weights) = (&matrix[node as usize], weights[place as usize].to_array());
            panel.sums.add(Sample { column, weights, limit, draw })?;
        }
        Ok(())
    }
}
