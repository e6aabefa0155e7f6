//! Updates that keep the posterior.

pub mod gibbs;
pub mod hyper;
pub mod split_merge;
