//! One relation: its likelihood, and which of its cells are modelled.

use super::cells::{Cell, Cells, Shape};
use super::damaged;
use crate::graph::Graph;
use crate::irm::family::{Kernel, Likelihood};
use crate::{Error, Result};

/// One graph of a relation. In an undirected relation both graphs are symmetric.
pub struct Layer {
    pub links: Graph,
    /// Unobserved pairs. A link among them is ignored.
    pub missing: Graph,
}

pub struct Relation {
    pub(in crate::irm) kernel: Kernel,
    /// The types of the rows and the columns, which are equal unless the shape is two-mode.
    pub types: [usize; 2],
    pub shape: Shape,
    /// Whether the diagonal is observed.
    pub loops: bool,
    /// The type whose nodes are this relation's layers, if those are clustered.
    pub layer_type: Option<usize>,
    pub separate_within: bool,
    pub(in crate::irm) sizes: [usize; 2],
    pub(in crate::irm) layer_count: usize,
    pub(in crate::irm) links: Cells,
    pub(in crate::irm) missing: Cells,
    pub(in crate::irm) link_total: f64,
    pub(in crate::irm) log_constant: f64,
}

impl Relation {
    /// A relation with one learned prior for all blocks, and layers that are not clustered.
    pub fn new(
        Likelihood { kernel }: Likelihood,
        types: [usize; 2],
        shape: Shape,
        loops: bool,
        layers: &[Layer],
    ) -> Result<Self> {
        let dimensions = |graph: &Graph| [graph.source_count(), graph.target_count()];
        let sizes = dimensions(&layers.first().ok_or_else(damaged)?.links);
        let mut graphs = layers.iter().flat_map(|layer| [&layer.links, &layer.missing]);
        if graphs.any(|graph| dimensions(graph) != sizes)
            || (shape != Shape::TwoMode && sizes[0] != sizes[1])
        {
            return Err(damaged());
        }
        let loops = loops || shape == Shape::TwoMode;
        let cells = |missing: bool| {
            layers.iter().zip(0..).flat_map(move |(graphs, layer)| {
                let arcs = if missing { &graphs.missing } else { &graphs.links }.arcs();
                arcs.filter_map(move |(row, column, weight)| {
                    let node = column as u32;
                    let modelled = (loops || row != column)
                        && (shape != Shape::Undirected || row <= column)
                        && (missing || graphs.missing.targets(row).binary_search(&node).is_err());
                    let binary = missing || kernel == Kernel::Bernoulli;
                    let value = if binary { 1.0 } else { weight };
                    modelled.then_some((row, Cell { node, layer, value }))
                })
            })
        };
        let links = Cells::new(shape, sizes, || cells(false))?;
        let link_total = links.iter().map(|(_, cell)| kernel.family().encode(cell.value));
        let link_total = link_total.sum::<Result<f64>>()?;
        if link_total > 1e15 {
            return Err(Error::Invalid("Counts must add up to at most 1e15.".into()));
        }
        let mut relation = Self {
            kernel,
            types,
            shape,
            loops,
            layer_type: None,
            separate_within: false,
            sizes,
            layer_count: layers.len(),
            links,
            missing: Cells::new(shape, sizes, || cells(true))?,
            link_total,
            log_constant: 0.0,
        };
        relation.log_constant = relation.log_constant_of(&relation.links);
        Ok(relation)
    }

    #[inline(always)]
    pub(in crate::irm) fn is_one_mode(&self) -> bool {
        self.shape != Shape::TwoMode
    }

    #[inline(always)]
    pub(in crate::irm) fn is_degree_corrected(&self) -> bool {
        self.kernel == Kernel::DegreeCorrected
    }

    /// Whether there are blocks within this type's clusters.
    #[inline(always)]
    pub(in crate::irm) fn has_diagonal(&self, node_type: usize) -> bool {
        self.types == [node_type; 2]
    }

    /// The slot at the other end that meets `slot` within a cluster; none is `usize::MAX`.
    #[inline(always)]
    pub(in crate::irm) fn diagonal(&self, slot: usize) -> usize {
        if self.is_one_mode() {
            slot
        } else {
            usize::MAX
        }
    }

    /// The sides on which nodes of this type stand.
    #[inline(always)]
    pub(in crate::irm) fn sides_of(&self, node_type: usize) -> std::ops::Range<usize> {
        let first = usize::from(self.types[0] != node_type);
        first..if self.types[1] == node_type { self.shape.side_count() } else { 1 }
    }

    /// The side that lists the same cells by their other end.
    #[inline(always)]
    pub(in crate::irm) fn mirror(&self, side: usize) -> usize {
        self.shape.side_count() - 1 - side
    }

    /// The pairs inside a cluster of `size` nodes, as a function of the size.
    ///
    /// Degree correction always has a diagonal, observed or imputed, where an undirected loop
    /// counts as half a pair.
    #[inline(always)]
    pub(in crate::irm) fn pairs_within(&self) -> impl Fn(f64) -> f64 + Copy {
        let share = if self.shape == Shape::Undirected { 0.5 } else { 1.0 };
        let per_node = match (self.is_degree_corrected(), self.loops) {
            (true, _) => 0.0,
            (false, true) => 1.0 - share,
            (false, false) => -share,
        };
        move |size| size * (share * size + per_node)
    }

    /// Links per pair, kept away from 0 and 1.
    pub(in crate::irm) fn density(&self) -> f64 {
        (self.link_total * (3 - self.shape.side_count()) as f64 + 0.5) / (self.cell_count() + 1.0)
    }

    pub(in crate::irm) fn cell_count(&self) -> f64 {
        self.sizes[0] as f64 * self.sizes[1] as f64 * self.layer_count as f64
    }

    /// The part of these cells' log likelihood that no partition changes.
    pub(in crate::irm) fn log_constant_of(&self, cells: &Cells) -> f64 {
        let halved = self.is_degree_corrected() && self.shape == Shape::Undirected;
        let terms = cells.iter().map(|(row, cell)| {
            let halvings = if halved && cell.node as usize == row { cell.value } else { 0.0 };
            self.kernel.family().log_cell_factor(&[], cell.value)
                - halvings * std::f64::consts::LN_2
        });
        terms.sum()
    }
}
