//! The infinite relational model (Kemp, Tenenbaum, Griffiths, Yamada and Ueda 2006).
//!
//! Each type of node has a partition with a Chinese restaurant prior. A relation links two types,
//! or one with itself, in one or more layers. The partitions cut it into blocks, whose link rates
//! are integrated out, so that a block is known by two numbers: its links and its observed pairs.
//!
//! | Part | Modules |
//! |---|---|
//! | What is fitted | `model`, `cells`, `likelihood`, `batch`, `special`, `lanes` |
//! | A chain's state | `state`, `partition`, `blocks`, `degrees` |
//! | What moves can ask of it | `nodes` (with `profile`), `layers` |
//! | Quick bounds on that | `conditional`, `sketch`, `envelope` |
//! | Moves | `gibbs`, `split_merge` (with `contrast`), `hyper`, `impute` |
//! | Runs | `start`, `search`, `chain` |
//! | Answers | `draws`, `estimate`, `predict` |

mod batch;
mod blocks;
mod cells;
mod chain;
mod conditional;
mod contrast;
mod degrees;
mod draws;
mod envelope;
mod estimate;
mod gibbs;
mod hyper;
mod impute;
mod lanes;
mod layers;
mod likelihood;
mod model;
mod nodes;
mod partition;
mod predict;
mod profile;
mod search;
mod sketch;
mod special;
mod split_merge;
mod start;
mod state;
#[cfg(test)]
mod tests;
pub mod vb;

pub use chain::{run_chains, Chain, Schedule};
pub use draws::Draws;
pub use estimate::point_estimate;
pub use likelihood::Likelihood;
pub use model::{Hyper, Layer, Model, NodeType, Parameters, Relation, Shape};
pub use predict::{block_table, predict, Quantity, Queries};
pub use start::Start;
pub use state::log_joint;

type Generator = rand_chacha::ChaCha8Rng;
