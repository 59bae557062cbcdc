//! Matrices, vector kernels and distributions. Nothing here knows about models.

pub(crate) mod distribution;
pub(crate) mod factor;
pub(crate) mod kernels;
pub(crate) mod lanes;
pub(crate) mod matrix;
pub(crate) mod multiplicity;
pub(crate) mod small;
pub(crate) mod transpose;
