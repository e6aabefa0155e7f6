//! Where a chain stands, and what a move may ask of it.

mod clusters;
mod contrast;
mod counted;
mod layers;
mod nodes;
mod work;

use std::ops::Deref;

pub use self::clusters::Clusters;
pub use self::counted::State;
use self::layers::Layers;
use self::nodes::Nodes;
use super::model::{Model, Parameters};
use super::partition::Partition;
use crate::control::Control;
use crate::Result;

/// A state whose caches are current. Whatever changes it goes through a method that keeps them so.
pub struct Fresh<'a>(State<'a>);

impl<'a> Fresh<'a> {
    pub fn new(mut state: State<'a>) -> Result<Self> {
        state.refresh()?;
        Ok(Self(state))
    }

    pub fn change(&mut self, change: impl FnOnce(&mut State<'a>) -> Result<()>) -> Result<()> {
        change(&mut self.0)?;
        self.0.refresh()
    }

    /// Applies `update` to each type that has a free node.
    pub fn update_types(
        &mut self,
        mut update: impl FnMut(usize, &mut dyn Clusters) -> Result<()>,
    ) -> Result<()> {
        for (index, node_type) in self.model.types.iter().enumerate() {
            if node_type.given.iter().all(Option::is_some) {
                continue;
            }
            if self.model.is_layers(index) {
                self.change(|state| {
                    update(index, &mut Layers::new(state, index)?)?;
                    state.recount()
                })?;
            } else {
                let mut nodes = Nodes::new(&mut self.0, index)?;
                update(index, &mut nodes)?;
                nodes.refresh();
            }
        }
        Ok(())
    }

    /// `ln p(partitions, cells | hyperparameters)`.
    pub fn log_joint(&self) -> f64 {
        let priors = self.partitions.iter().map(Partition::log_prior);
        priors.chain(self.terms.iter().map(|term| term.log_likelihood(&self.partitions))).sum()
    }
}

impl<'a> Deref for Fresh<'a> {
    type Target = State<'a>;

    fn deref(&self) -> &State<'a> {
        &self.0
    }
}

/// `ln p(labels, cells | parameters)`. With degree correction, unobserved cells count as zeros.
pub fn log_joint(
    model: &Model,
    labels: &[Vec<u32>],
    parameters: Parameters,
    control: &Control,
) -> Result<f64> {
    Ok(Fresh::new(State::new(model, labels, parameters, control)?)?.log_joint())
}
