//! Partitions and hyperparameters, and the sums that follow from them.

use crate::control::Control;
use crate::irm::model::{damaged, Model, Parameters};
use crate::irm::partition::Partition;
use crate::irm::terms::{Node, Terms};
use crate::irm::Generator;
use crate::Result;

/// The terms' sums are current, but their caches need not be: for those, see [`super::Fresh`].
pub struct State<'a> {
    pub model: &'a Model,
    pub control: &'a Control,
    /// One for each type.
    pub partitions: Vec<Partition>,
    pub terms: Terms<'a>,
    parameters: Parameters,
    /// Done so far: see `work`.
    pub work: f64,
}

impl<'a> State<'a> {
    pub fn new(
        model: &'a Model,
        labels: &[Vec<u32>],
        parameters: Parameters,
        control: &'a Control,
    ) -> Result<Self> {
        let mut state = Self {
            model,
            control,
            partitions: Vec::new(),
            terms: Terms::new(model),
            parameters,
            work: 0.0,
        };
        state.relabel(labels)?;
        Ok(state)
    }

    /// Keeps the hyperparameters and the imputed cells.
    pub fn relabel(&mut self, labels: &[Vec<u32>]) -> Result<()> {
        if !labels.iter().map(Vec::len).eq(self.model.types.iter().map(|nodes| nodes.size)) {
            return Err(damaged());
        }
        let partitions = labels.iter().map(|labels| Partition::new(labels, 1.0));
        self.partitions = partitions.collect::<Result<_>>()?;
        self.set_parameters(self.parameters.clone());
        self.recount()
    }

    pub fn parameters(&self) -> &Parameters {
        &self.parameters
    }

    pub fn set_parameters(&mut self, parameters: Parameters) {
        for (partition, &alpha) in self.partitions.iter_mut().zip(parameters.iter()) {
            partition.alpha = alpha;
        }
        self.terms.iter_mut().for_each(|term| term.set_parameters(&parameters));
        self.parameters = parameters;
    }

    /// Fits every table to the partitions' slots, and counts afresh.
    pub(super) fn recount(&mut self) -> Result<()> {
        self.terms
            .iter_mut()
            .try_for_each(|term| self.control.check().and_then(|()| term.recount(&self.partitions)))
    }

    /// Drops empty slots if there are many.
    pub fn pack(&mut self) -> Result<()> {
        if !self.partitions.iter().any(Partition::is_sparse) {
            return Ok(());
        }
        for partition in &mut self.partitions {
            *partition = Partition::packed(&partition.labels, partition.alpha)?;
        }
        self.recount()
    }

    /// Draws anew the unobserved cells that are part of the state.
    pub fn impute(&mut self, rng: &mut Generator) -> Result<()> {
        for counts in &mut self.terms.counts {
            self.control.check()?;
            counts.blocks.impute(&self.partitions, rng)?;
        }
        Ok(())
    }

    /// Not for a node that is a layer.
    pub fn move_node(&mut self, node: Node, slot: usize) {
        self.select(node);
        self.count(node, self.partitions[node.node_type].slot_of(node.index), -1.0);
        self.count(node, slot, 1.0);
    }

    #[inline]
    pub(super) fn select(&mut self, node: Node) {
        self.terms.iter_mut().for_each(|term| term.select(&self.partitions, node));
    }

    /// Counts the selected node into a slot (`sign` 1) or out of it (-1).
    #[inline]
    pub(super) fn count(&mut self, node: Node, slot: usize, sign: f64) {
        self.partitions[node.node_type].count(node.index, slot, sign);
        self.terms.iter_mut().for_each(|term| term.count(node, slot, sign));
    }

    /// Recomputes every cache.
    pub(super) fn refresh(&mut self) -> Result<()> {
        for counts in &mut self.terms.counts {
            counts.blocks.tabulate(&self.partitions)?;
        }
        for (node_type, partition) in self.partitions.iter().enumerate() {
            for slot in 0..partition.width() {
                self.control.check()?;
                self.terms
                    .iter_mut()
                    .for_each(|term| term.refresh(&self.partitions, node_type, slot));
            }
        }
        Ok(())
    }
}
