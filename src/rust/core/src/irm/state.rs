//! Where a chain stands: its partitions and hyperparameters, and the counts that follow from them.

use super::batch::Batch;
use super::blocks::Blocks;
use super::conditional::Scratch;
use super::model::{damaged, Model, Parameters};
use super::partition::Partition;
use super::profile::Profile;
use super::sketch::Sketch;
use crate::control::Control;
use crate::Result;

pub struct State<'a> {
    pub model: &'a Model,
    pub control: &'a Control,
    /// One for each type.
    pub partitions: Vec<Partition>,
    /// One for each relation.
    pub blocks: Vec<Blocks<'a>>,
    /// The selected node's, for each relation and side.
    pub profiles: Vec<Vec<Profile>>,
    /// For each relation, one for each side and then the diagonal's. Empty until a sweep.
    pub sketches: Vec<Vec<Sketch>>,
    /// Scratch space.
    pub batch: Batch,
    pub scratch: Scratch,
}

impl<'a> State<'a> {
    /// A state with its counts, but without cached terms until [`Self::refresh`].
    pub fn new(
        model: &'a Model,
        labels: &[Vec<u32>],
        parameters: &Parameters,
        control: &'a Control,
    ) -> Result<Self> {
        let relations = model.relations.iter().zip(&parameters.relations);
        let mut state = Self {
            model,
            control,
            partitions: Vec::new(),
            blocks: relations.map(|(relation, &hyper)| Blocks::new(relation, hyper)).collect(),
            profiles: Vec::new(),
            sketches: Vec::new(),
            batch: Batch::default(),
            scratch: Scratch::default(),
        };
        state.reset(labels, parameters)?;
        Ok(state)
    }

    /// Like [`Self::new`], but keeps the imputed cells.
    pub fn reset(&mut self, labels: &[Vec<u32>], parameters: &Parameters) -> Result<()> {
        if !labels.iter().map(Vec::len).eq(self.model.types.iter().map(|nodes| nodes.size)) {
            return Err(damaged());
        }
        let partitions = labels.iter().map(|labels| Partition::new(labels, 1.0));
        self.partitions = partitions.collect::<Result<_>>()?;
        self.set_parameters(parameters);
        self.recount()
    }

    pub fn parameters(&self) -> Parameters {
        Parameters {
            alphas: self.partitions.iter().map(|partition| partition.alpha).collect(),
            relations: self.blocks.iter().map(|blocks| blocks.hyper).collect(),
        }
    }

    pub fn set_parameters(&mut self, parameters: &Parameters) {
        for (partition, &alpha) in self.partitions.iter_mut().zip(&parameters.alphas) {
            partition.alpha = alpha;
        }
        for (blocks, &hyper) in self.blocks.iter_mut().zip(&parameters.relations) {
            blocks.set_hyper(hyper);
        }
    }

    /// Fits every table to the partitions' slots, and counts afresh.
    pub fn recount(&mut self) -> Result<()> {
        self.profiles.clear();
        self.sketches.clear();
        for blocks in &mut self.blocks {
            self.control.check()?;
            blocks.recount(&self.partitions)?;
            let sides = (0..blocks.sides.len()).map(|side| Profile::new(blocks, side));
            self.profiles.push(sides.collect::<Result<_>>()?);
        }
        let width = self.partitions.iter().map(Partition::width).max().unwrap_or(0);
        self.batch = Batch::new(width)?;
        self.scratch = Scratch::new(width)?;
        Ok(())
    }

    /// Drops empty slots if there are many. Cached terms are then stale.
    pub fn pack(&mut self) -> Result<()> {
        if !self.partitions.iter().any(Partition::is_sparse) {
            return Ok(());
        }
        for partition in &mut self.partitions {
            *partition = Partition::packed(&partition.labels, partition.alpha)?;
        }
        self.recount()
    }

    /// Recomputes every cached term.
    pub fn refresh(&mut self) -> Result<()> {
        self.blocks.iter_mut().try_for_each(|blocks| blocks.tabulate(&self.partitions))?;
        for (node_type, partition) in self.partitions.iter().enumerate() {
            for slot in 0..partition.width() {
                self.control.check()?;
                for blocks in &mut self.blocks {
                    blocks.refresh(&self.partitions, node_type, slot, &mut self.batch);
                }
            }
        }
        Ok(())
    }

    /// `ln p(partitions, cells | hyperparameters)`, from the cached terms.
    pub fn log_joint(&self) -> f64 {
        let priors = self.partitions.iter().map(Partition::log_prior);
        priors.chain(self.blocks.iter().map(|blocks| blocks.log_likelihood(&self.partitions))).sum()
    }
}

/// `ln p(labels, cells | parameters)`. With degree correction, unobserved cells count as zeros.
pub fn log_joint(
    model: &Model,
    labels: &[Vec<u32>],
    parameters: &Parameters,
    control: &Control,
) -> Result<f64> {
    let mut state = State::new(model, labels, parameters, control)?;
    state.refresh()?;
    Ok(state.log_joint())
}
