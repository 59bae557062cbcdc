//! From the caller's matrix to checked, centred and scaled terms.

pub(crate) mod scale;
pub(crate) mod spline;
pub(crate) mod view;
