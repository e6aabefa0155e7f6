//! Reads the list that `core_model()` makes in R.

use extendr_api::prelude::*;
use flowblocks_core::control::Control;
use flowblocks_core::graph::Graph;
use flowblocks_core::irm::{Layer, Likelihood, Model, NodeType, Relation, Shape};
use flowblocks_core::{memory, Error, Result};
use ndarray::{ArrayView2, ShapeBuilder};

use crate::bridge::{elements, run, Fields};

/// Keeps R's lists alive while their edges are borrowed.
pub struct ModelParts {
    types: Vec<NodeType>,
    fixed: Vec<f64>,
    /// Each relation, with its layers' links and missing pairs.
    relations: Vec<(List, Vec<[List; 2]>)>,
}

impl ModelParts {
    pub fn new(model: &List) -> Result<Self> {
        let model = Fields(model);
        let types = items(&model.get("types")?)?.iter().map(node_type).collect::<Result<_>>()?;
        let mut relations = Vec::new();
        for relation in items(&model.get("relations")?)? {
            let layers = items(&Fields(&relation).get("layers")?)?;
            let graphs = |layer| Ok([Fields(layer).get("links")?, Fields(layer).get("missing")?]);
            relations.push((relation, layers.iter().map(graphs).collect::<Result<_>>()?));
        }
        let mut fixed = Vec::new();
        for nodes in items(&model.get("types")?)? {
            fixed.extend(Fields(&nodes).reals("alpha")?);
        }
        for (relation, _) in &relations {
            fixed.extend(Fields(relation).reals("fixed")?);
        }
        Ok(Self { types, fixed, relations })
    }

    /// Builds the model and runs `job` on it, both off R's thread.
    pub fn run<T: Send>(
        self,
        host: &List,
        job: impl FnOnce(&Model, &Control) -> Result<T> + Send,
    ) -> Result<T> {
        let builders = self.relations.iter().map(|(relation, layers)| builder(relation, layers));
        let builders = builders.collect::<Result<Vec<_>>>()?;
        let (types, fixed) = (self.types, self.fixed);
        run(host, |control| {
            let relations = builders.into_iter().map(|build| build(control));
            let mut model = Model::new(types, relations.collect::<Result<_>>()?)?;
            model.fix(from_slots(&model, &fixed).into_iter().map(unless_na).collect())?;
            job(&model, control)
        })
    }
}

/// Reads a relation now, and leaves the work of building it for later.
fn builder<'a>(
    relation: &'a List,
    layers: &'a [[List; 2]],
) -> Result<impl FnOnce(&Control) -> Result<Relation> + Send + 'a> {
    let fields = Fields(relation);
    let shapes = [
        ("undirected", Shape::Undirected),
        ("directed", Shape::Directed),
        ("two_mode", Shape::TwoMode),
    ];
    let (likelihood, shape) =
        (Likelihood::named(fields.get("model")?)?, fields.choice("shape", &shapes)?);
    let node_type = |name| fields.get::<usize>(name).map(|position| position.wrapping_sub(1));
    let types = [node_type("rows")?, node_type("columns")?];
    let layer_type = fields.optional("layer_type").map(|_| node_type("layer_type")).transpose()?;
    let (loops, separate_within) = (fields.get("loops")?, fields.get("separate_within")?);
    let edges = layers
        .iter()
        .map(|[links, missing]| Ok([Fields(links).edges()?, Fields(missing).edges()?]));
    let edges = edges.collect::<Result<Vec<_>>>()?;
    Ok(move |control: &Control| {
        let layers = edges.iter().map(|[links, missing]| {
            Ok(Layer { links: Graph::new(links, control)?, missing: Graph::new(missing, control)? })
        });
        let layers = layers.collect::<Result<Vec<_>>>()?;
        let mut relation = Relation::new(likelihood, types, shape, loops, &layers)?;
        relation.layer_type = layer_type;
        relation.separate_within = separate_within;
        Ok(relation)
    })
}

pub fn node_type(list: &List) -> Result<NodeType> {
    let fields = Fields(list);
    let given = fields.integers("given")?;
    Ok(NodeType {
        size: given.len(),
        max_clusters: fields.get("max_clusters")?,
        given: memory::collect(given.iter().map(|&label| (label > 0).then(|| label as u32 - 1)))?,
    })
}

/// A list of integer vectors that count from 1.
pub fn label_sets(list: &List) -> Result<Vec<Vec<u32>>> {
    elements(list).iter().map(|set| indices(set.as_integer_slice().ok_or_else(damaged)?)).collect()
}

/// Positions that count from 1, as indices that the core will check.
pub fn indices(positions: &[i32]) -> Result<Vec<u32>> {
    memory::collect(positions.iter().map(|&position| position.wrapping_sub(1) as u32))
}

/// The lists in a list.
pub fn items(list: &List) -> Result<Vec<List>> {
    list.values().map(|item| item.as_list().ok_or_else(damaged)).collect()
}

/// A view of an R matrix with these values.
pub fn matrix<'a, T>(object: &Robj, values: Option<&'a [T]>) -> Result<ArrayView2<'a, T>> {
    let dim = object.get_attrib("dim").and_then(|dim| dim.as_integer_vector());
    let (Some(&[rows, columns]), Some(values)) = (dim.as_deref(), values) else {
        return Err(damaged());
    };
    ArrayView2::from_shape((rows as usize, columns as usize).f(), values).map_err(|_| damaged())
}

/// R keeps five slots for each relation. For each slot, the hyperparameter that fills it.
pub fn slots(model: &Model) -> Vec<Option<usize>> {
    let mut slots = Vec::new();
    for (at, name) in model.parameter_names().iter().enumerate() {
        match name.as_str() {
            "alpha" => slots.push(Some(at)),
            "a" => slots.extend([Some(at), Some(at + 1), Some(at), Some(at + 1), None]),
            "a_between" => slots.extend((at..at + 4).map(Some).chain([None])),
            "gamma" => *slots.last_mut().expect("a relation") = Some(at),
            _ => {}
        }
    }
    slots
}

pub fn from_slots(model: &Model, values: &[f64]) -> Vec<f64> {
    let filled = Vec::from_iter(slots(model).into_iter().zip(values));
    let value = |at| filled.iter().find(|slot| slot.0 == Some(at)).map(|slot| *slot.1);
    (0..model.parameter_names().len()).filter_map(value).collect()
}

fn unless_na(value: f64) -> Option<f64> {
    Some(value).filter(|value| !value.is_nan())
}

fn damaged() -> Error {
    Error::Invalid("The fit is damaged: one of its parts has the wrong type or size.".into())
}
