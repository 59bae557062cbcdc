//! From the caller's matrix to checked, centred and scaled terms.

mod duplicates;
pub(crate) mod factors;
pub(crate) mod scale;
pub(crate) mod smooth;
pub(crate) mod spline;
pub(crate) mod terms;
pub(crate) mod view;
