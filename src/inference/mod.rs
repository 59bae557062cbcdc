//! From a design and a response to estimates, errors and tests, for any terms and any loss.

pub(crate) mod basis_size;
pub(crate) mod bootstrap;
pub(crate) mod directions;
mod factors;
pub(crate) mod groups;
pub(crate) mod initial;
mod jackknife;
pub(crate) mod leak;
pub(crate) mod nodewise;
pub(crate) mod noise;
pub(crate) mod one_step;
mod published_nodes;
pub(crate) mod quadratic;
pub(crate) mod recipe;
mod remainder;
pub(crate) mod size;
pub(crate) mod strong_set;
pub(crate) mod variance;
pub(crate) mod wald;
