//! Confidence intervals, p-values and screening when predictors outnumber rows.

mod design;
mod error;
mod ffi;
mod numeric;
mod options;
mod runtime;
mod screening;
mod table;

pub use design::view::{Element, Elements, MatrixView};
pub use error::{Error, Place, Result};
pub use options::{Options, Value};
pub use screening::{screen, screen_gcps};
pub use table::{Status, Table};
