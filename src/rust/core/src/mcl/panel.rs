//! The panel kernel: eight similar columns at once, one vector lane each.
//!
//! The product of the matrix with a column `w` is the sum over *sources* `k` of `w[k] * matrix[k]`.
//! Similar columns have the same sources, so each source is read once for the whole panel.
//! Sources that form dense tiles are added exactly, and the others are sampled.

use super::column::{Column, LOOKAHEAD, SHORT};
use super::lanes::{LaneRows, Sample, LANES};
use super::sampling::{Draw, Sampler};
use super::tiles::{add_tile, TileCache, Tiling};
use crate::{memory, Result};

/// A panel whose sources serve fewer lanes than this, on average, is slower than the plain kernel,
/// unless it can use the direct layout or its columns are flat.
const LEAST_SHARING: f32 = 2.5;
/// A column without an entry this large is flat: its sources keep hitting the same rows.
const FLAT_TOP: f32 = 0.03;
/// About how many new rows a source touches, to choose the layout of the sums.
const ROWS_PER_SOURCE: usize = 16;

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
    draw: Draw,
}

vectorized! {
    /// `left` times the columns `nodes` of `right`, unless they have too little in common.
    pub fn expand_panel<'a>(
        panel: &'a mut Panel,
        left: &Tiling,
        right: &[Column],
        nodes: &[u32],
        sampler: Sampler,
    ) -> Result<Option<&'a LaneRows>> {
        panel.weights.load(right, nodes)?;
        let entries: usize = nodes.iter().map(|&node| right[node as usize].len()).sum();
        let (source_count, row_count) = (panel.weights.lanes().len(), left.matrix.len());
        let is_spread = source_count * ROWS_PER_SOURCE >= row_count;
        let is_flat = right[nodes[0] as usize].top() < FLAT_TOP;
        if !is_spread && !is_flat && (entries as f32) < LEAST_SHARING * source_count as f32 {
            return Ok(None);
        }
        let (mut sources, work) = panel.plan(left, sampler)?;
        panel.sums.reset(row_count, is_spread && work >= row_count as f32)?;
        panel.add_tiles(left, &mut sources)?;
        add_samples(panel, left.matrix, &sources)?;
        Ok(Some(&panel.sums))
    }
}

impl Panel {
    /// How to sample each source, and about how many entries that will read.
    #[inline(always)]
    fn plan(&mut self, left: &Tiling, mut sampler: Sampler) -> Result<(Vec<Source>, f32)> {
        memory::grow(&mut self.tile_work, left.count(), 0.0)?;
        let mut sources = memory::with_capacity(self.weights.lanes().len())?;
        let mut total_work = 0.0;
        for (place, &weights) in self.weights.lanes().iter().enumerate() {
            let node = self.weights.row_at(place);
            let column = &left.matrix[node as usize];
            let draw = sampler.draw(column, (weights * weights).reduce_add().sqrt());
            let mut work = column.len() as f32;
            if column.len() > SHORT {
                work *= (column.median() / draw.limit).min(1.0);
                if let Some(tile_work) = self.tile_work.get_mut(left.tile_of(node)) {
                    *tile_work += work;
                }
            }
            total_work += work;
            sources.push(Source { node, place: place as u32, draw });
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
        for (index, &Source { node, place, draw }) in sources.iter().enumerate() {
            if let Some(ahead) = sources.get(index + LOOKAHEAD) {
                matrix[ahead.node as usize].prefetch(ahead.draw);
            }
            let (column, weights) = (&matrix[node as usize], weights[place as usize].to_array());
            panel.sums.add(Sample { column, weights, draw })?;
        }
        Ok(())
    }
}
