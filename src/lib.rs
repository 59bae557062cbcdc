//! Confidence intervals, p-values and screening when predictors outnumber rows.

// The Python build runs cbindgen on the whole crate, and cffi cannot read the constants of these modules.
/// cbindgen:ignore
mod design;
mod error;
mod ffi;
/// cbindgen:ignore
mod inference;
mod memory;
mod merge;
/// cbindgen:ignore
mod model;
/// cbindgen:ignore
mod numeric;
mod options;
mod runtime;
/// cbindgen:ignore
mod screening;
/// cbindgen:ignore
mod solver;
mod table;

pub use design::view::{Element, Elements, MatrixView};
pub use error::{Error, Place, Result};
pub use merge::merge;
pub use model::{Model, fit_additive, fit_linear, fit_logistic};
pub use options::{Options, Value};
pub use screening::{screen, screen_gcps};
pub use table::{Status, Table};
