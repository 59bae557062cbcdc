//! Fitting: losses, unpenalized fits, the lasso over terms, and the choice of its penalty.

mod active_set;
mod approach;
mod block_descent;
mod engine;
pub(crate) mod lasso;
pub(crate) mod loss;
pub(crate) mod penalized;
pub(crate) mod scan;
pub(crate) mod space;
pub(crate) mod span;
pub(crate) mod tuning;
pub(crate) mod unpenalized;
