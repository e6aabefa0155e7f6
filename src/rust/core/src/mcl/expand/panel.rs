//! The panel kernel: eight similar columns at once, one vector lane each.
//!
//! The product of the matrix with a column `w` is the sum over *sources* `k` of `w[k] * matrix[k]`.
//! Similar columns have the same sources, so each source is read once for the whole panel.
//! Sources that it takes as dense tiles are added exactly, and the others are sampled.

use super::bundle::Started;
use super::sampling::Sampler;
use super::tiles::{add_tile, TileCache, Tiling};
use crate::mcl::column::{Column, Thinning, LOOKAHEAD, SHORT};
use crate::mcl::lane_rows::{LaneRows, Sample, Update, LANES};
use crate::{memory, Result};

/// A panel whose sources serve fewer lanes than this, on average, is slower than single columns,
/// unless it can use the direct layout or its columns are flat.
const LEAST_SHARING: f32 = 2.5;
/// A column without an entry this large is flat: its sources keep hitting the same rows.
const FLAT_TOP: f32 = 0.03;
/// About how many new rows a source touches, to choose the layout of the sums.
const ROWS_PER_SOURCE: usize = 16;
/// A survey expects a tile where the panel would read this many of its columns in full.
const TILED_COLUMNS: f32 = 6.0;
/// The cost of an entry in a tile. It takes twice this long, but less memory than in a strip.
const TILED_COST: f32 = 0.3;
/// A panel may always use this many rows of tiles (7 MB), and more if its sources are longer.
const FAMILY_ROWS: usize = 200_000;
/// The costs of an entry in the compact layout, and of starting on a source.
const COMPACT_COST: f32 = 1.4;
const SOURCE_COST: f32 = 8.0;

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
    draw: Thinning,
    /// About how many entries the draw reads.
    work: f32,
}

vectorized! {
    /// `left` times `columns`, added to what the strips gave.
    /// `None` if they use no strip and have little in common.
    pub fn expand_panel<'a>(
        panel: &'a mut Panel,
        left: &Tiling,
        columns: &[&Column],
        started: Option<Started>,
        sampler: Sampler,
    ) -> Result<Option<&'a LaneRows>> {
        let row_count = left.matrix.len();
        if let Some(started) = started {
            panel.weights.reset(row_count, false)?;
            panel.weights.add(started.sources)?;
        } else if !panel.load(row_count, columns)? {
            return Ok(None);
        }
        let mut sources = panel.plan(left, sampler)?;
        let work: f32 = sources.iter().map(|source| source.work).sum();
        let is_direct = panel.is_spread(row_count) && work >= row_count as f32
            || started.is_some_and(|started| 2 * started.sums.len() >= row_count);
        panel.sums.reset(row_count, is_direct)?;
        if let Some(started) = started {
            panel.sums.add(started.sums)?;
        }
        panel.add_tiles(left, &mut sources)?;
        add_samples(panel, left.matrix, &sources)?;
        Ok(Some(&panel.sums))
    }
}

/// Reports about what [`expand_panel`] would spend on each source, in entries read.
pub fn survey_panel(
    panel: &mut Panel,
    left: &Tiling,
    columns: &[&Column],
    sampler: Sampler,
    report: &mut dyn FnMut(u32, f32),
) -> Result<()> {
    if !panel.load(left.matrix.len(), columns)? {
        return Ok(());
    }
    let sources = panel.plan(left, sampler)?;
    let layout = if panel.is_spread(left.matrix.len()) { 1.0 } else { COMPACT_COST };
    for source in &sources {
        let tile_work = panel.tile_work.get(left.tile_of(source.node)).unwrap_or(&0.0);
        let is_tiled = *tile_work >= TILED_COLUMNS * left.matrix[source.node as usize].len() as f32;
        report(source.node, SOURCE_COST + source.work * if is_tiled { TILED_COST } else { layout });
    }
    for source in &sources {
        panel.tile_work.get_mut(left.tile_of(source.node)).map(std::mem::take);
    }
    Ok(())
}

impl Panel {
    /// Takes the columns as weights, and says whether they have enough in common for this kernel.
    #[inline(always)]
    fn load(&mut self, row_count: usize, columns: &[&Column]) -> Result<bool> {
        self.weights.load(row_count, columns.iter().copied())?;
        let entries: usize = columns.iter().map(|column| column.len()).sum();
        let is_shared = entries as f32 >= LEAST_SHARING * self.weights.lanes().len() as f32;
        Ok(is_shared || self.is_spread(row_count) || columns[0].top() < FLAT_TOP)
    }

    #[inline(always)]
    fn is_spread(&self, row_count: usize) -> bool {
        self.weights.lanes().len() * ROWS_PER_SOURCE >= row_count
    }

    /// How to sample each source.
    #[inline(always)]
    fn plan(&mut self, left: &Tiling, mut sampler: Sampler) -> Result<Vec<Source>> {
        memory::grow(&mut self.tile_work, left.count(), 0.0)?;
        let mut sources = memory::with_capacity(self.weights.lanes().len())?;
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
            sources.push(Source { node, place: place as u32, draw, work });
        }
        Ok(sources)
    }

    /// The tiles that might pay, with the entries that each would save reading. A tile is a copy, so
    /// they are limited to about one family's, and those of the strongest sources come first.
    #[inline(always)]
    fn wanted_tiles(&mut self, left: &Tiling, sources: &[Source]) -> Result<Vec<(usize, f32)>> {
        let (mut wanted, mut rows, mut most_rows) = (Vec::new(), 0, FAMILY_ROWS);
        for source in sources {
            let (index, len) = (left.tile_of(source.node), left.matrix[source.node as usize].len());
            let work = self.tile_work.get_mut(index).map_or(0.0, std::mem::take);
            // A tile can only pay if it saves reading more than one column.
            if work > len as f32 && rows <= most_rows {
                memory::push(&mut wanted, (index, work))?;
                rows += len;
                most_rows = most_rows.max(len.saturating_mul(len / LANES + 2));
            }
        }
        Ok(wanted)
    }

    /// Adds the tiles that pay, and takes their columns off the list.
    #[inline(always)]
    fn add_tiles(&mut self, left: &Tiling, sources: &mut Vec<Source>) -> Result<()> {
        let wanted = self.wanted_tiles(left, sources)?;
        self.tiles.begin_panel(left, wanted.iter().map(|tile| tile.0));
        let mut added = Vec::new();
        for (index, work) in wanted {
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
        for (index, &Source { node, place, draw, .. }) in sources.iter().enumerate() {
            if let Some(ahead) = sources.get(index + LOOKAHEAD) {
                matrix[ahead.node as usize].prefetch(ahead.draw);
            }
            let (column, weights) = (&matrix[node as usize], weights[place as usize].to_array());
            panel.sums.add(Sample { column, weights, draw })?;
        }
        Ok(())
    }
}
