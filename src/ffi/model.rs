//! Fitting and freeing models.

use std::mem::MaybeUninit;

use super::error::{osre_error, osre_status};
use super::guard::{create, free, required};
use super::matrix::{osre_matrix, view};
use super::options::{on_matrices, or_defaults, osre_options};
use crate::Model;

/// A fitted model. It is immutable, owns its data, and may be read from many threads at once.
/// Free it with `osre_model_free`.
pub struct osre_model(pub(super) Model);

/// Fits a linear model with an intercept. `y` has one column, and as many rows as `x`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn osre_fit_linear(
    x: Option<&osre_matrix>,
    y: Option<&osre_matrix>,
    options: Option<&osre_options>,
    out: Option<&mut MaybeUninit<*mut osre_model>>,
    error: Option<&mut MaybeUninit<*mut osre_error>>,
) -> osre_status {
    // SAFETY: the caller vouches for the matrices.
    create(out, error, || unsafe { on_matrices(crate::fit_linear, (x, y), options) }.map(osre_model))
}

/// Fits a response of zeros and ones, with the option `link` choosing logit, probit or cloglog.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn osre_fit_logistic(
    x: Option<&osre_matrix>,
    y: Option<&osre_matrix>,
    options: Option<&osre_options>,
    out: Option<&mut MaybeUninit<*mut osre_model>>,
    error: Option<&mut MaybeUninit<*mut osre_error>>,
) -> osre_status {
    // SAFETY: the caller vouches for the matrices.
    create(out, error, || unsafe { on_matrices(crate::fit_logistic, (x, y), options) }.map(osre_model))
}

/// Fits a sum of smooth functions. The option `linear_terms` makes the model partially linear, and
/// `link` makes the response binary.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn osre_fit_additive(
    x: Option<&osre_matrix>,
    y: Option<&osre_matrix>,
    options: Option<&osre_options>,
    out: Option<&mut MaybeUninit<*mut osre_model>>,
    error: Option<&mut MaybeUninit<*mut osre_error>>,
) -> osre_status {
    // SAFETY: the caller vouches for the matrices.
    create(out, error, || unsafe { on_matrices(crate::fit_additive, (x, y), options) }.map(osre_model))
}

/// The same model for a new response, reusing the work that depends on x alone. Either model may be
/// freed first. `options` may hold `threads` and a progress callback.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn osre_model_refit(
    model: Option<&osre_model>,
    y: Option<&osre_matrix>,
    options: Option<&osre_options>,
    out: Option<&mut MaybeUninit<*mut osre_model>>,
    error: Option<&mut MaybeUninit<*mut osre_error>>,
) -> osre_status {
    create(out, error, || {
        // SAFETY: the caller vouches for the matrix.
        let y = unsafe { view("y", y) }?;
        required("model", model)?.0.refit(&y, &or_defaults(options)).map(osre_model)
    })
}

/// Frees a model. NULL is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn osre_model_free(model: *mut osre_model) {
    // SAFETY: the caller gives up a handle that this library made.
    unsafe { free(model) }
}
