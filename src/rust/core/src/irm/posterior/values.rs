//! Predictions from the term for values.

use rayon::prelude::*;

use super::queries::{Quantity, Queries};
use crate::irm::family::BlockList;
use crate::irm::model::{damaged, BETWEEN, WITHIN};
use crate::irm::partition::Partition;
use crate::irm::terms::exact::blocks::Blocks;
use crate::{memory, Result};

const CHUNK: usize = 1 << 12;

/// Adds each cell's prediction, times its factor from the term for links if there is one.
pub fn add_predictions(
    blocks: &Blocks,
    partitions: &[Partition],
    queries: &Queries,
    of_links: Option<&[f64]>,
    totals: &mut [f64],
) -> Result<()> {
    let [rows, columns] = blocks.relation.ends(0, partitions);
    let chunks = totals.par_chunks_mut(CHUNK).zip(queries.cells.par_chunks(CHUNK));
    chunks.enumerate().try_for_each(|(chunk, (totals, cells))| {
        let places = cells.iter().map(|cell| {
            let [layer, row, column] = cell.map(|index| index as usize);
            (blocks.groups[layer] as usize, [rows.slot_of(row), columns.slot_of(column)])
        });
        let found = match queries.quantity {
            Quantity::Mean => summaries(blocks, places, 0)?,
            Quantity::Summary(name) => {
                let summary = blocks.values.family.summaries().iter().position(|own| own == name);
                summaries(blocks, places, summary.ok_or_else(damaged)?)?
            }
            Quantity::Mass(values) => masses(blocks, places, &values[chunk * CHUNK..])?,
            Quantity::Presence => {
                masses(blocks, places, &[0.0; CHUNK])?.iter().map(|none| 1.0 - none).collect()
            }
        };
        for (at, (total, found)) in totals.iter_mut().zip(found).enumerate() {
            *total += found * of_links.map_or(1.0, |factors| factors[chunk * CHUNK + at]);
        }
        Ok(())
    })
}

/// One summary of the block at each group and slots.
pub fn summaries(
    blocks: &Blocks,
    places: impl ExactSizeIterator<Item = (usize, [usize; 2])>,
    summary: usize,
) -> Result<Vec<f64>> {
    let mut statistics = Vec::new();
    // The last block seen in each of a few bins, since cells far outnumber blocks.
    let mut known = [(None, 0.0); 256];
    memory::collect(places.map(|place| {
        let (group, slots) = place;
        let known = &mut known[(group * 101 + slots[0] * 16 + slots[1]) % 256];
        if known.0 != Some(place) {
            statistics.clear();
            statistics.extend(blocks.block(group, slots));
            let prior = &blocks.priors[blocks.relation.place_of(slots)];
            *known = (Some(place), blocks.values.family.summarise(prior, &statistics, summary));
        }
        known.1
    }))
}

/// A value's probability is the ratio of its block's marginals with it and without. Where values
/// sit on links, a 0 is no link, and so no concern of this term.
fn masses(
    blocks: &Blocks,
    places: impl ExactSizeIterator<Item = (usize, [usize; 2])>,
    values: &[f64],
) -> Result<Vec<f64>> {
    let (family, mut statistics) = (&*blocks.values.family, Vec::new());
    let mut lists = [(); 2].map(|()| BlockList::new(family.width()));
    let mut logs = memory::filled(places.len(), 0.0)?;
    let mut listed = [Vec::new(), Vec::new()];
    for (at, ((group, slots), &value)) in places.zip(values).enumerate() {
        if value == 0.0 && blocks.relation.kernel.is_some() {
            continue;
        }
        let (place, cell) = (blocks.relation.place_of(slots), family.encode(value)?);
        statistics.clear();
        statistics.extend(blocks.block(group, slots));
        lists[place].push(statistics.iter().copied())?;
        family.add(cell, &mut statistics);
        lists[place].push(statistics.iter().copied())?;
        listed[place].push(at);
        logs[at] = family.log_cell_factor(&blocks.priors[place], cell);
    }
    for place in [BETWEEN, WITHIN] {
        let normalisers = lists[place].log_normalisers(family, &blocks.priors[place])?;
        for (&at, pair) in listed[place].iter().zip(normalisers.chunks(2)) {
            logs[at] += pair[1] - pair[0];
        }
    }
    logs.iter_mut().for_each(|log| *log = log.exp());
    Ok(logs)
}
