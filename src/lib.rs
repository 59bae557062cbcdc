//! Confidence intervals, p-values and screening when predictors outnumber rows.

mod design;
mod error;
mod ffi;
mod inference;
mod memory;
mod merge;
mod model;
mod numeric;
mod options;
mod runtime;
mod screening;
mod solver;
mod table;

pub use design::view::{Element, Elements, MatrixView};
pub use error::{Error, Place, Result};
pub use merge::merge;
pub use model::{Model, fit_additive, fit_linear, fit_logistic};
pub use options::{Options, Value};
pub use screening::{screen, screen_gcps};
pub use table::{Status, Table};
