//! The data and the priors: all that chains share.

use statrs::function::factorial::ln_factorial;

use super::cells::{Cell, Cells};
use super::likelihood::Likelihood;
use crate::graph::Graph;
use crate::{Error, Result};

/// Every hyperparameter lies in this range, which keeps products of them finite.
pub const HYPER_RANGE: std::ops::RangeInclusive<f64> = 1e-10..=1e10;

/// Nodes that share one partition.
#[derive(Debug, Clone)]
pub struct NodeType {
    pub size: usize,
    pub max_clusters: usize,
    /// Known labels, each under `size`: equal ones stay together and different ones apart.
    pub given: Vec<Option<u32>>,
    /// `None` is learned.
    pub alpha: Option<f64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Undirected,
    Directed,
    TwoMode,
}

impl Shape {
    pub fn side_count(self) -> usize {
        if self == Self::Undirected {
            1
        } else {
            2
        }
    }
}

/// A relation's hyperparameters.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Hyper<T = f64> {
    /// `a` and `b` for the blocks between two clusters.
    pub between: [T; 2],
    /// The same within a cluster. Unless the relation keeps them separate, they follow `between`.
    pub within: [T; 2],
    /// The concentration of node weights, with degree correction.
    pub gamma: T,
}

impl<T: Copy> Hyper<T> {
    pub const LEN: usize = 5;

    pub fn from_array([a, b, a_within, b_within, gamma]: [T; 5]) -> Self {
        Self { between: [a, b], within: [a_within, b_within], gamma }
    }

    pub fn to_array(self) -> [T; 5] {
        [self.between[0], self.between[1], self.within[0], self.within[1], self.gamma]
    }
}

/// A value for every hyperparameter.
#[derive(Debug, Clone, PartialEq)]
pub struct Parameters {
    pub alphas: Vec<f64>,
    pub relations: Vec<Hyper>,
}

impl Parameters {
    /// Reads each type's alpha and then each relation's [`Hyper`].
    pub fn from_values(model: &Model, values: &[f64]) -> Result<Self> {
        if values.len() != model.parameter_count()
            || !values.iter().all(|v| HYPER_RANGE.contains(v))
        {
            return Err(damaged());
        }
        let (alphas, rest) = values.split_at(model.types.len());
        let hyper = |values: &[f64]| Hyper::from_array(std::array::from_fn(|at| values[at]));
        let relations = rest.chunks(Hyper::<f64>::LEN).map(hyper).collect();
        Ok(Self { alphas: alphas.to_vec(), relations })
    }

    pub fn values(&self) -> impl Iterator<Item = f64> + '_ {
        self.alphas.iter().copied().chain(self.relations.iter().flat_map(|hyper| hyper.to_array()))
    }
}

/// One graph of a relation. In an undirected relation both graphs are symmetric.
pub struct Layer {
    pub links: Graph,
    /// Unobserved pairs. A link among them is ignored.
    pub missing: Graph,
}

#[derive(Debug)]
pub struct Relation {
    pub likelihood: Likelihood,
    /// The types of the rows and the columns, which are equal unless the shape is two-mode.
    pub types: [usize; 2],
    pub shape: Shape,
    /// Whether the diagonal is observed.
    pub loops: bool,
    /// The type whose nodes are this relation's layers, if those are clustered.
    pub layer_type: Option<usize>,
    pub separate_within: bool,
    /// `None` is learned.
    pub fixed: Hyper<Option<f64>>,
    pub(super) sizes: [usize; 2],
    pub(super) layer_count: usize,
    pub(super) links: Cells,
    pub(super) missing: Cells,
    pub(super) link_total: f64,
    pub(super) log_constant: f64,
}

impl Relation {
    /// A relation with one learned prior for all blocks, and layers that are not clustered.
    pub fn new(
        likelihood: Likelihood,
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
                    let binary = missing || likelihood == Likelihood::Bernoulli;
                    let count = if binary { 1.0 } else { weight };
                    modelled.then_some((row, Cell { node, layer, count }))
                })
            })
        };
        let links = Cells::new(shape, sizes, || cells(false))?;
        let link_total = links.iter().map(|(_, cell)| cell.count).sum();
        if link_total > 1e15 || links.iter().any(|(_, cell)| cell.count.fract() != 0.0) {
            let rule = "Counts must be whole numbers that add up to at most 1e15.";
            return Err(Error::Invalid(rule.into()));
        }
        let mut relation = Self {
            likelihood,
            types,
            shape,
            loops,
            layer_type: None,
            separate_within: false,
            fixed: Hyper::from_array([None; 5]),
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

    pub fn layer_count(&self) -> usize {
        self.layer_count
    }

    #[inline(always)]
    pub(super) fn is_one_mode(&self) -> bool {
        self.shape != Shape::TwoMode
    }

    #[inline(always)]
    pub(super) fn is_degree_corrected(&self) -> bool {
        self.likelihood == Likelihood::DegreeCorrected
    }

    /// The slot at the other end that meets `slot` within a cluster; none is `usize::MAX`.
    #[inline(always)]
    pub(super) fn diagonal(&self, slot: usize) -> usize {
        if self.is_one_mode() {
            slot
        } else {
            usize::MAX
        }
    }

    /// The sides on which nodes of this type stand.
    #[inline(always)]
    pub(super) fn sides_of(&self, node_type: usize) -> std::ops::Range<usize> {
        let first = usize::from(self.types[0] != node_type);
        first..if self.types[1] == node_type { self.shape.side_count() } else { 1 }
    }

    /// The side that lists the same cells by their other end.
    #[inline(always)]
    pub(super) fn mirror(&self, side: usize) -> usize {
        self.shape.side_count() - 1 - side
    }

    /// The pairs inside a cluster of `size` nodes, as a function of the size.
    ///
    /// Degree correction always has a diagonal, observed or imputed, where an undirected loop
    /// counts as half a pair.
    #[inline(always)]
    pub(super) fn pairs_within(&self) -> impl Fn(f64) -> f64 + Copy {
        let share = if self.shape == Shape::Undirected { 0.5 } else { 1.0 };
        let per_node = match (self.is_degree_corrected(), self.loops) {
            (true, _) => 0.0,
            (false, true) => 1.0 - share,
            (false, false) => -share,
        };
        move |size| size * (share * size + per_node)
    }

    /// Links per pair, kept away from 0 and 1.
    pub(super) fn density(&self) -> f64 {
        (self.link_total * (3 - self.shape.side_count()) as f64 + 0.5) / (self.cell_count() + 1.0)
    }

    pub(super) fn cell_count(&self) -> f64 {
        self.sizes[0] as f64 * self.sizes[1] as f64 * self.layer_count as f64
    }

    /// The part of these cells' log likelihood that no partition changes.
    pub(super) fn log_constant_of(&self, cells: &Cells) -> f64 {
        let halved = self.is_degree_corrected() && self.shape == Shape::Undirected;
        let terms = cells.iter().map(|(row, cell)| {
            let halvings = if halved && cell.node as usize == row { cell.count } else { 0.0 };
            let orders = if cell.count > 1.0 { ln_factorial(cell.count as u64) } else { 0.0 };
            orders + halvings * std::f64::consts::LN_2
        });
        -terms.sum::<f64>()
    }
}

#[derive(Debug)]
pub struct Model {
    pub(super) types: Vec<NodeType>,
    pub(super) relations: Vec<Relation>,
}

impl Model {
    pub fn new(types: Vec<NodeType>, relations: Vec<Relation>) -> Result<Self> {
        let in_range = |value: &Option<f64>| value.is_none_or(|v| HYPER_RANGE.contains(&v));
        let has_size = |index: usize, size| types.get(index).is_some_and(|t| t.size == size);
        let uses = |index: usize| {
            let roles = relations.iter().flat_map(|r| r.types.into_iter().chain(r.layer_type));
            roles.filter(|&role| role == index).count()
        };
        let sound_type = |t: &NodeType| {
            t.given.len() == t.size
                && t.given
                    .iter()
                    .flatten()
                    .all(|&label| (label as usize) < t.size.min(t.max_clusters))
                && t.max_clusters > 0
                && in_range(&t.alpha)
        };
        let sound_relation = |r: &Relation| {
            (0..2).all(|side| has_size(r.types[side], r.sizes[side]))
                && r.is_one_mode() == (r.types[0] == r.types[1])
                && r.layer_type.is_none_or(|t| has_size(t, r.layer_count) && uses(t) == 1)
                && r.fixed.to_array().iter().all(in_range)
        };
        if !types.iter().all(sound_type) || !relations.iter().all(sound_relation) {
            return Err(damaged());
        }
        Ok(Self { types, relations })
    }

    pub fn types(&self) -> &[NodeType] {
        &self.types
    }

    pub fn parameter_count(&self) -> usize {
        self.types.len() + Hyper::<f64>::LEN * self.relations.len()
    }

    /// The relation whose layers are the nodes of this type.
    pub(super) fn layered_by(&self, node_type: usize) -> Option<usize> {
        self.relations.iter().position(|relation| relation.layer_type == Some(node_type))
    }
}

pub(super) fn damaged() -> Error {
    Error::Invalid("The fit is damaged: its parts do not belong together.".into())
}
