//! Confidence intervals, p-values and screening when predictors outnumber rows.
//!
//! [`fit_linear`], [`fit_logistic`] and [`fit_additive`] give a [`Model`], which answers questions
//! with a [`Table`]. [`screen_gcps`] and [`screen`] rank columns against one or more responses. All
//! read a [`MatrixView`] of the caller's memory and take [`Options`] by name.
//!
//! ```
//! use osre::{MatrixView, Options, fit_linear};
//!
//! let (rows, cols) = (60, 400);
//! let x: Vec<f64> = (0..rows * cols).map(|i| ((i * i) as f64).sin()).collect();
//! let y: Vec<f64> = (0..rows).map(|i| 3.0 * x[7 * rows + i] + (i as f64).cos()).collect();
//! let model = fit_linear(&MatrixView::column_major(&x, rows, cols)?, &MatrixView::vector(&y), &Options::new())?;
//! let best = model.table(0.95)?.top(1);
//! assert!(best["column"] == [7.0] && best["lower"][0] < 3.0 && 3.0 < best["upper"][0]);
//! # Ok::<(), osre::Error>(())
//! ```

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
