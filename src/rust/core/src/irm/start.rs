//! Where a chain begins.

use super::likelihood::Likelihood;
use super::model::{damaged, Hyper, Model, NodeType, Parameters, HYPER_RANGE};
use super::partition::Partition;
use super::search::scatter;
use super::state::State;
use super::Generator;
use crate::control::Control;
use crate::{memory, Result};

pub enum Start {
    /// A greedy search from random clusters.
    Search,
    /// Each type's labels, and perhaps the hyperparameters to go on from.
    At(Vec<Vec<u32>>, Option<Parameters>),
}

impl Start {
    /// A state with fresh terms that obeys the model's given labels, caps and fixed values.
    /// A search takes `generations` further tries.
    pub(super) fn state<'a>(
        &self,
        model: &'a Model,
        generations: usize,
        control: &'a Control,
        rng: &mut Generator,
    ) -> Result<State<'a>> {
        let (labels, earlier) = match self {
            Self::Search => (&scatter(model, rng)?, None),
            Self::At(labels, parameters) => (labels, parameters.as_ref()),
        };
        let labels =
            labels.iter().zip(&model.types).map(|(labels, nodes)| obey_given(labels, nodes));
        let guess = guess_parameters(model);
        let mut state = State::new(model, &labels.collect::<Result<Vec<_>>>()?, &guess, control)?;
        if matches!(self, Self::Search) {
            // Random clusters may not take shape under a prior that the user fixed.
            state.refresh()?;
            state.sweep_all(3, 1.0, rng)?;
        }
        state.set_parameters(&with_fixed(model, earlier.unwrap_or(&guess)));
        state.refresh()?;
        if matches!(self, Self::Search) {
            state.search(generations, rng)?;
        }
        state.merge_down_to_caps()?;
        // Imputed cells are not saved with a fit.
        for _ in 0..10 {
            state.impute(rng)?;
        }
        state.refresh()?;
        Ok(state)
    }
}

/// Nodes with given labels take those. The rest of a cluster follows its first such node.
pub fn obey_given(labels: &[u32], nodes: &NodeType) -> Result<Vec<u32>> {
    let n = nodes.size as u32;
    if labels.len() != nodes.size || labels.iter().any(|&label| label >= n) {
        return Err(damaged());
    }
    let mut renamed = memory::collect(n..2 * n)?;
    for (&label, given) in labels.iter().zip(&nodes.given).rev() {
        renamed[label as usize] = given.unwrap_or(renamed[label as usize]);
    }
    let pairs = labels.iter().zip(&nodes.given);
    let labels =
        memory::collect(pairs.map(|(&label, given)| given.unwrap_or(renamed[label as usize])))?;
    Ok(Partition::packed(&labels, 1.0)?.labels)
}

/// Wide priors around each relation's density.
fn guess_parameters(model: &Model) -> Parameters {
    let relations = model.relations.iter().map(|relation| {
        let density = relation.density();
        let a = 0.5;
        let prior = match relation.likelihood {
            Likelihood::Bernoulli if density > 0.5 => [a * density / (1.0 - density).max(1e-3), a],
            Likelihood::Bernoulli => [a, a * (1.0 - density) / density],
            _ => [a, a / density],
        };
        let prior = prior.map(|value| value.clamp(*HYPER_RANGE.start(), *HYPER_RANGE.end()));
        Hyper { between: prior, within: prior, gamma: 1.0 }
    });
    Parameters { alphas: vec![1.0; model.types.len()], relations: relations.collect() }
}

fn with_fixed(model: &Model, values: &Parameters) -> Parameters {
    let alphas = model.types.iter().zip(&values.alphas);
    let relations = model.relations.iter().zip(&values.relations).map(|(relation, hyper)| {
        let (fixed, values) = (relation.fixed.to_array(), hyper.to_array());
        Hyper::from_array(std::array::from_fn(|at| fixed[at].unwrap_or(values[at])))
    });
    Parameters {
        alphas: alphas.map(|(nodes, &alpha)| nodes.alpha.unwrap_or(alpha)).collect(),
        relations: relations.collect(),
    }
}
