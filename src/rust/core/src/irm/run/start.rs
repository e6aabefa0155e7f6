//! Where a chain begins.

use super::search::scatter;
use crate::control::Control;
use crate::irm::model::{Model, Parameters};
use crate::irm::partition::obey_given;
use crate::irm::state::{Fresh, State};
use crate::irm::Generator;
use crate::Result;

pub enum Start {
    /// A greedy search from random clusters.
    Search,
    /// Each type's labels, and perhaps the hyperparameters to go on from.
    At(Vec<Vec<u32>>, Option<Parameters>),
}

impl Start {
    /// A state that obeys the model's given labels, caps and fixed values, and whether a search of
    /// up to `most_work` has left hardly a node in doubt.
    pub(in crate::irm) fn state<'a>(
        &self,
        model: &'a Model,
        most_work: f64,
        control: &'a Control,
        rng: &mut Generator,
    ) -> Result<(Fresh<'a>, bool)> {
        let (labels, earlier) = match self {
            Self::Search => (&scatter(model, rng)?, None),
            Self::At(labels, parameters) => (labels, parameters.as_ref()),
        };
        let labels =
            labels.iter().zip(&model.types).map(|(labels, nodes)| obey_given(labels, nodes));
        let (labels, guess) = (labels.collect::<Result<Vec<_>>>()?, model.first_parameters.clone());
        let parameters = model.with_fixed(earlier.unwrap_or(&guess));
        let (mut state, settled);
        if matches!(self, Self::Search) {
            // Random clusters may not take shape under a prior that the user fixed.
            state = Fresh::new(State::new(model, &labels, guess, control)?)?;
            state.sweep_all(3, rng)?;
            state.change(|state| {
                state.set_parameters(parameters);
                Ok(())
            })?;
            settled = state.search(most_work, rng)?;
        } else {
            state = Fresh::new(State::new(model, &labels, parameters, control)?)?;
            settled = false;
        }
        state.merge_down_to_caps()?;
        // Imputed cells are not saved with a fit.
        state.change(|state| (0..10).try_for_each(|_| state.impute(rng)))?;
        Ok((state, settled))
    }
}
