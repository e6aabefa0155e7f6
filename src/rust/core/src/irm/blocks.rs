//! One relation's block counts, and the terms cached from them.
//!
//! Layers with the same label form a group and share their blocks; unclustered layers are groups
//! of one. Counts are always current. The cached terms are current after [`Blocks::refresh`] of
//! each cluster that has changed.

use std::ops::Range;

use super::cells::Cells;
use super::degrees::Degrees;
use super::likelihood::{Batch, BlockList, BlockPrior};
use super::model::{Hyper, Relation};
use super::partition::{cluster_sizes, Partition};
use super::special::sum;
use crate::{memory, Error, Result};

/// Columns of blocks, each with one entry for every slot of some type.
#[derive(Default)]
pub struct Table {
    pub width: usize,
    pub columns_per_group: usize,
    pub links: Vec<f64>,
    /// Unobserved pairs. The observed ones follow from the clusters' sizes.
    pub missing: Vec<f64>,
    /// Cached: the block's log marginal.
    pub marginal: Vec<f64>,
    /// Cached: how much that rises if a node with no links into the column joins the slot.
    pub join: Vec<f64>,
    /// Cached: each slot's `join`, summed over all columns.
    pub join_total: Vec<f64>,
}

impl Table {
    fn new(groups: usize, columns_per_group: usize, width: usize) -> Result<Self> {
        let len = (columns_per_group * width).checked_mul(groups).ok_or(Error::OutOfMemory)?;
        memory::claim(len.saturating_mul(4 * size_of::<f64>()))?;
        let zeros = || memory::filled(len, 0.0);
        let (links, missing, marginal, join) = (zeros()?, zeros()?, zeros()?, zeros()?);
        let join_total = memory::filled(width, 0.0)?;
        Ok(Self { width, columns_per_group, links, missing, marginal, join, join_total })
    }

    #[inline(always)]
    pub fn start(&self, group: usize, column: usize) -> usize {
        (group * self.columns_per_group + column) * self.width
    }

    #[inline(always)]
    pub fn span(&self, group: usize, column: usize) -> Range<usize> {
        self.start(group, column)..self.start(group, column) + self.width
    }

    /// A column's links and missing pairs, cut to `width` so that loops need no bounds checks.
    #[inline(always)]
    pub fn counts(&self, group: usize, column: usize, width: usize) -> (&[f64], &[f64]) {
        let start = self.start(group, column);
        (&self.links[start..][..width], &self.missing[start..][..width])
    }

    #[inline(always)]
    pub fn add(&mut self, group: usize, column: usize, slot: usize, links: f64, missing: f64) {
        let at = self.start(group, column) + slot;
        self.links[at] += links;
        if missing != 0.0 {
            self.missing[at] += missing;
        }
    }
}

pub struct Blocks<'a> {
    pub relation: &'a Relation,
    pub hyper: Hyper,
    pub between: BlockPrior,
    pub within: BlockPrior,
    /// How many ratios of this relation's counts can be multiplied without overflow.
    pub longest_run: usize,
    /// The group of each layer.
    pub groups: Vec<u32>,
    pub group_sizes: Vec<f64>,
    /// For each side, a column per cluster at the other end: the two are transposes. In a one-mode
    /// relation their diagonals are all zero.
    pub sides: Vec<Table>,
    /// The blocks within the clusters of a one-mode relation, one column per group.
    pub diagonal: Table,
    /// One for each side, with degree correction.
    pub degrees: Vec<Degrees>,
    /// With degree correction, the current draw of the unobserved cells, which count as links.
    pub imputed: Cells,
}

impl<'a> Blocks<'a> {
    /// Has no tables until [`Self::recount`].
    pub fn new(relation: &'a Relation, hyper: Hyper) -> Self {
        let prior = BlockPrior::new(relation.likelihood, hyper.between);
        let mut blocks = Self {
            relation,
            hyper,
            between: prior,
            within: prior,
            longest_run: 1,
            groups: Vec::new(),
            group_sizes: Vec::new(),
            sides: Vec::new(),
            diagonal: Table::default(),
            degrees: Vec::new(),
            imputed: Cells::default(),
        };
        blocks.set_hyper(hyper);
        blocks
    }

    pub fn set_hyper(&mut self, hyper: Hyper) {
        let within = if self.relation.separate_within { hyper.within } else { hyper.between };
        self.hyper = Hyper { within, ..hyper };
        self.between = BlockPrior::new(self.relation.likelihood, hyper.between);
        self.within = BlockPrior::new(self.relation.likelihood, within);
        let [a, b] = hyper.between;
        let largest = 2.0 * self.relation.cell_count() + self.relation.link_total + a + b + 1e3;
        self.longest_run = (600.0 / (largest / a.min(b).min(1.0)).ln()) as usize;
    }

    /// The partitions of a side's own nodes and of those at the other end.
    #[inline(always)]
    pub fn ends<'p>(&self, side: usize, partitions: &'p [Partition]) -> [&'p Partition; 2] {
        [&partitions[self.relation.types[side]], &partitions[self.relation.types[1 - side]]]
    }

    /// Counts everything afresh, with layers grouped as their partition says.
    pub fn recount(&mut self, partitions: &[Partition]) -> Result<()> {
        let layers = self.relation.layer_type.map(|layer_type| &partitions[layer_type].labels);
        let groups = layers.map(|labels| Partition::packed(labels, 1.0)).transpose()?;
        self.recount_in_groups(partitions, groups.map(|groups| groups.labels))
    }

    /// `None` keeps each layer apart.
    pub fn recount_in_groups(
        &mut self,
        partitions: &[Partition],
        groups: Option<Vec<u32>>,
    ) -> Result<()> {
        let relation = self.relation;
        self.groups = groups.unwrap_or_else(|| (0..relation.layer_count as u32).collect());
        self.group_sizes = cluster_sizes(&self.groups)?;
        self.sides.clear();
        self.degrees.clear();
        for side in 0..relation.shape.side_count() {
            let [own, other] = self.ends(side, partitions);
            self.sides.push(Table::new(self.group_sizes.len(), other.width(), own.width())?);
            if relation.is_degree_corrected() {
                self.degrees.push(Degrees::new(own)?);
            }
        }
        self.diagonal = Table::new(self.group_sizes.len(), 1, self.sides[0].width)?;

        self.count_cells(&relation.links, partitions, [1.0, 0.0]);
        let imputed = std::mem::take(&mut self.imputed);
        self.replace_imputed(imputed, partitions);
        if !relation.is_degree_corrected() {
            self.count_cells(&relation.missing, partitions, [0.0, 1.0]);
        }
        Ok(())
    }

    pub fn replace_imputed(&mut self, imputed: Cells, partitions: &[Partition]) {
        let old = std::mem::take(&mut self.imputed);
        self.count_cells(&old, partitions, [-1.0, 0.0]);
        self.count_cells(&imputed, partitions, [1.0, 0.0]);
        self.imputed = imputed;
    }

    /// Adds the cells' counts, times `links` and `missing`, to those two totals.
    fn count_cells(&mut self, cells: &Cells, partitions: &[Partition], [links, missing]: [f64; 2]) {
        let [rows, columns] = self.ends(0, partitions);
        let mirror = self.relation.mirror(0);
        cells.iter().for_each(|(row, cell)| {
            let (group, column) = (self.groups[cell.layer as usize] as usize, cell.node as usize);
            let slots = [rows.slot_of(row), columns.slot_of(column)];
            self.add(0, group, slots, links * cell.count, missing * cell.count);
            if self.relation.is_degree_corrected() {
                self.degrees[0].add_links(row, slots[0], links * cell.count);
                self.degrees[mirror].add_links(column, slots[1], links * cell.count);
            }
        });
    }

    /// Adds to the block between a side's `own` slot and the `other` end's.
    #[inline(always)]
    pub fn add(&mut self, side: usize, group: usize, slots: [usize; 2], links: f64, missing: f64) {
        let [own, other] = slots;
        if own == other && self.relation.is_one_mode() {
            self.diagonal.add(group, 0, own, links, missing);
        } else {
            self.sides[side].add(group, other, own, links, missing);
            self.sides[self.relation.mirror(side)].add(group, own, other, links, missing);
        }
    }

    /// The prior, links and observed pairs of the block at a row slot and a column slot.
    #[inline]
    pub fn block(
        &self,
        partitions: &[Partition],
        group: usize,
        [row, column]: [usize; 2],
    ) -> (&BlockPrior, (f64, f64)) {
        let [rows, columns] = self.ends(0, partitions);
        let (prior, table, at, pairs) = if row == column && self.relation.is_one_mode() {
            let pairs = self.relation.pairs_within()(rows.sizes[row]);
            (&self.within, &self.diagonal, self.diagonal.start(group, 0) + row, pairs)
        } else {
            let at = self.sides[0].start(group, column) + row;
            (&self.between, &self.sides[0], at, rows.sizes[row] * columns.sizes[column])
        };
        (prior, (table.links[at], pairs * self.group_sizes[group] - table.missing[at]))
    }

    /// Every block of these groups once: those between clusters, and those within.
    pub fn list(&self, partitions: &[Partition], groups: Range<usize>) -> Result<[BlockList; 2]> {
        let [rows, columns] = self.ends(0, partitions);
        let mut lists = [BlockList::default(), BlockList::default()];
        for group in groups {
            for column in columns.clusters() {
                for row in rows.clusters().filter(|&row| self.sides.len() == 2 || row <= column) {
                    let within = row == column && self.relation.is_one_mode();
                    lists[usize::from(within)]
                        .push(self.block(partitions, group, [row, column]).1)?;
                }
            }
        }
        Ok(lists)
    }

    /// The log probability of the observed and imputed cells, from the cached terms.
    pub fn log_likelihood(&self, partitions: &[Partition]) -> f64 {
        let share = self.sides.len() as f64 / 2.0;
        let weights = self.degrees.iter().enumerate().map(|(side, degrees)| {
            degrees.log_marginal(self.ends(side, partitions)[0])(self.hyper.gamma)
        });
        share * sum(&self.sides[0].marginal)
            + sum(&self.diagonal.marginal)
            + weights.sum::<f64>()
            + self.relation.log_constant
            + self.relation.log_constant_of(&self.imputed)
    }

    /// Recomputes the cached terms of one slot of a type, in time proportional to a column.
    pub fn refresh(
        &mut self,
        partitions: &[Partition],
        node_type: usize,
        slot: usize,
        batch: &mut Batch,
    ) {
        for side in self.relation.sides_of(node_type) {
            refresh_side(self, partitions, side, slot, batch);
            if let Some(degrees) = self.degrees.get_mut(side) {
                degrees.refresh(&partitions[node_type], slot, self.hyper.gamma);
            }
        }
        if self.relation.is_one_mode() && self.relation.types[0] == node_type {
            for group in 0..self.group_sizes.len() {
                let (prior, (links, pairs)) = self.block(partitions, group, [slot, slot]);
                let at = self.diagonal.start(group, 0) + slot;
                self.diagonal.marginal[at] = prior.log_marginal(links, pairs);
            }
        }
    }
}

vectorized! {
    /// The slot's blocks are a column of the mirror's table and a row of the side's own.
    fn refresh_side(
        blocks: &mut Blocks,
        partitions: &[Partition],
        side: usize,
        slot: usize,
        batch: &mut Batch,
    ) {
        let [own, other] = blocks.ends(side, partitions);
        let (mirror, width) = (blocks.relation.mirror(side), other.width());
        let other_sizes = &other.sizes[..width];
        let mut join_total = 0.0;
        for (group, &layers) in blocks.group_sizes.iter().enumerate() {
            let size = own.sizes[slot] * layers;
            let table = &mut blocks.sides[mirror];
            let (links, missing) = table.counts(group, slot, width);
            let [marginal, other_joins, own_joins] = batch.evaluate(&blocks.between, width, |k| {
                let pairs = size * other_sizes[k] - missing[k];
                [0.0, size, other_sizes[k] * layers].map(|added| (links[k], pairs + added))
            });
            if blocks.relation.is_one_mode() {
                (marginal[slot], other_joins[slot], own_joins[slot]) = (0.0, 0.0, 0.0);
            }

            let span = table.span(group, slot);
            table.marginal[span.clone()].copy_from_slice(marginal);
            let (joins, totals) = (&mut table.join[span][..width], &mut table.join_total[..width]);
            for k in 0..width {
                let join = other_joins[k] - marginal[k];
                totals[k] += join - joins[k];
                joins[k] = join;
                own_joins[k] -= marginal[k];
            }

            let table = &mut blocks.sides[side];
            for k in 0..width {
                let at = table.start(group, k) + slot;
                (table.marginal[at], table.join[at]) = (marginal[k], own_joins[k]);
            }
            join_total += sum(own_joins);
        }
        blocks.sides[side].join_total[slot] = join_total;
    }
}
