//! Questions to a fitted model. Each gives a table.

use std::mem::MaybeUninit;

use super::error::{osre_error, osre_status};
use super::guard::{create, required, slice};
use super::matrix::{osre_matrix, view};
use super::model::osre_model;
use super::options::{or_defaults, osre_options};
use super::table::osre_table;
use crate::{Model, Result, Table};

fn query(
    model: Option<&osre_model>,
    out: Option<&mut MaybeUninit<*mut osre_table>>,
    error: Option<&mut MaybeUninit<*mut osre_error>>,
    question: impl FnOnce(&Model) -> Result<Table>,
) -> osre_status {
    create(out, error, || question(&required("model", model)?.0).map(osre_table))
}

/// An array for which NULL asks for the default.
unsafe fn optional<'a, T>(argument: &'static str, values: *const T, count: usize) -> Result<Option<&'a [T]>> {
    // SAFETY: passed on from the caller.
    (!values.is_null()).then(|| unsafe { slice(argument, values, count) }).transpose()
}

/// One row for each column of x, or each entry of `targets`, with intervals at `level`, such as 0.95.
#[unsafe(no_mangle)]
pub extern "C" fn osre_model_table(
    model: Option<&osre_model>,
    level: f64,
    out: Option<&mut MaybeUninit<*mut osre_table>>,
    error: Option<&mut MaybeUninit<*mut osre_error>>,
) -> osre_status {
    query(model, out, error, |model| model.table(level))
}

/// `osre_model_table` with intervals that hold for all rows at once, and `p_westfall_young`.
/// `options` may hold `draws`, `seed`, `threads` and a progress callback.
#[unsafe(no_mangle)]
pub extern "C" fn osre_model_simultaneous(
    model: Option<&osre_model>,
    level: f64,
    options: Option<&osre_options>,
    out: Option<&mut MaybeUninit<*mut osre_table>>,
    error: Option<&mut MaybeUninit<*mut osre_error>>,
) -> osre_status {
    query(model, out, error, |model| model.simultaneous(level, &or_defaults(options)))
}

/// One row that describes the fit: its sizes, intercept, noise level, penalty and convergence.
#[unsafe(no_mangle)]
pub extern "C" fn osre_model_diagnostics(
    model: Option<&osre_model>,
    out: Option<&mut MaybeUninit<*mut osre_table>>,
    error: Option<&mut MaybeUninit<*mut osre_error>>,
) -> osre_status {
    query(model, out, error, |model| Ok(model.diagnostics()))
}

/// The sparse fit before its correction, with one row for every column of x, target or not.
#[unsafe(no_mangle)]
pub extern "C" fn osre_model_initial_fit(
    model: Option<&osre_model>,
    out: Option<&mut MaybeUninit<*mut osre_table>>,
    error: Option<&mut MaybeUninit<*mut osre_error>>,
) -> osre_status {
    query(model, out, error, Model::initial_fit)
}

/// The initial fit's `prediction` for each row of `x`, which is a probability for a binary response.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn osre_model_predict(
    model: Option<&osre_model>,
    x: Option<&osre_matrix>,
    out: Option<&mut MaybeUninit<*mut osre_table>>,
    error: Option<&mut MaybeUninit<*mut osre_error>>,
) -> osre_status {
    // SAFETY: passed on from the caller.
    unsafe { osre_model_predict_with(model, x, None, out, error) }
}

/// `osre_model_predict` with `options`, which may hold `threads` and a progress callback.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn osre_model_predict_with(
    model: Option<&osre_model>,
    x: Option<&osre_matrix>,
    options: Option<&osre_options>,
    out: Option<&mut MaybeUninit<*mut osre_table>>,
    error: Option<&mut MaybeUninit<*mut osre_error>>,
) -> osre_status {
    // SAFETY: the caller vouches for the matrix.
    query(model, out, error, |model| unsafe { model.predict_with(&view("x", x)?, &or_defaults(options)) })
}

/// The corrected mean response at each row of `x`, with its interval. A row of zeros gives the intercept.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn osre_model_mean_response(
    model: Option<&osre_model>,
    x: Option<&osre_matrix>,
    level: f64,
    out: Option<&mut MaybeUninit<*mut osre_table>>,
    error: Option<&mut MaybeUninit<*mut osre_error>>,
) -> osre_status {
    // SAFETY: passed on from the caller.
    unsafe { osre_model_mean_response_with(model, x, level, None, out, error) }
}

/// `osre_model_mean_response` with `options`, which may hold `threads` and a progress callback.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn osre_model_mean_response_with(
    model: Option<&osre_model>,
    x: Option<&osre_matrix>,
    level: f64,
    options: Option<&osre_options>,
    out: Option<&mut MaybeUninit<*mut osre_table>>,
    error: Option<&mut MaybeUninit<*mut osre_error>>,
) -> osre_status {
    // SAFETY: the caller vouches for the matrix.
    query(model, out, error, |model| unsafe { model.mean_response_with(&view("x", x)?, level, &or_defaults(options)) })
}

/// One linear combination of the coefficients for each row of `loadings`, which has a column for
/// each column of x.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn osre_model_contrasts(
    model: Option<&osre_model>,
    loadings: Option<&osre_matrix>,
    level: f64,
    out: Option<&mut MaybeUninit<*mut osre_table>>,
    error: Option<&mut MaybeUninit<*mut osre_error>>,
) -> osre_status {
    // SAFETY: passed on from the caller.
    unsafe { osre_model_contrasts_with(model, loadings, level, None, out, error) }
}

/// `osre_model_contrasts` with `options`, which may hold `threads` and a progress callback.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn osre_model_contrasts_with(
    model: Option<&osre_model>,
    loadings: Option<&osre_matrix>,
    level: f64,
    options: Option<&osre_options>,
    out: Option<&mut MaybeUninit<*mut osre_table>>,
    error: Option<&mut MaybeUninit<*mut osre_error>>,
) -> osre_status {
    // SAFETY: the caller vouches for the matrix.
    query(model, out, error, |model| unsafe {
        model.contrasts_with(&view("loadings", loadings)?, level, &or_defaults(options))
    })
}

/// The covariance matrix of `count` coefficients, with one row for each entry, column by column.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn osre_model_covariance(
    model: Option<&osre_model>,
    columns: *const usize,
    count: usize,
    out: Option<&mut MaybeUninit<*mut osre_table>>,
    error: Option<&mut MaybeUninit<*mut osre_error>>,
) -> osre_status {
    // SAFETY: passed on from the caller.
    unsafe { osre_model_covariance_with(model, columns, count, None, out, error) }
}

/// `osre_model_covariance` with `options`, which may hold `threads` and a progress callback.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn osre_model_covariance_with(
    model: Option<&osre_model>,
    columns: *const usize,
    count: usize,
    options: Option<&osre_options>,
    out: Option<&mut MaybeUninit<*mut osre_table>>,
    error: Option<&mut MaybeUninit<*mut osre_error>>,
) -> osre_status {
    // SAFETY: the caller vouches for the array.
    query(model, out, error, |model| unsafe {
        model.covariance_with(slice("columns", columns, count)?, &or_defaults(options))
    })
}

/// The sum of the squared coefficients of `count` columns, or of all if `columns` is NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn osre_model_squared_norm(
    model: Option<&osre_model>,
    columns: *const usize,
    count: usize,
    level: f64,
    out: Option<&mut MaybeUninit<*mut osre_table>>,
    error: Option<&mut MaybeUninit<*mut osre_error>>,
) -> osre_status {
    // SAFETY: passed on from the caller.
    unsafe { osre_model_squared_norm_with(model, columns, count, level, None, out, error) }
}

/// `osre_model_squared_norm` with `options`, which may hold `threads` and a progress callback.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn osre_model_squared_norm_with(
    model: Option<&osre_model>,
    columns: *const usize,
    count: usize,
    level: f64,
    options: Option<&osre_options>,
    out: Option<&mut MaybeUninit<*mut osre_table>>,
    error: Option<&mut MaybeUninit<*mut osre_error>>,
) -> osre_status {
    // SAFETY: the caller vouches for the array.
    query(model, out, error, |model| unsafe {
        model.squared_norm_with(optional("columns", columns, count)?, level, &or_defaults(options))
    })
}

/// The variance that `count` columns explain, or all if `columns` is NULL, and its share of the total.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn osre_model_explained_variance(
    model: Option<&osre_model>,
    columns: *const usize,
    count: usize,
    level: f64,
    out: Option<&mut MaybeUninit<*mut osre_table>>,
    error: Option<&mut MaybeUninit<*mut osre_error>>,
) -> osre_status {
    // SAFETY: passed on from the caller.
    unsafe { osre_model_explained_variance_with(model, columns, count, level, None, out, error) }
}

/// `osre_model_explained_variance` with `options`, which may hold `threads` and a progress callback.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn osre_model_explained_variance_with(
    model: Option<&osre_model>,
    columns: *const usize,
    count: usize,
    level: f64,
    options: Option<&osre_options>,
    out: Option<&mut MaybeUninit<*mut osre_table>>,
    error: Option<&mut MaybeUninit<*mut osre_error>>,
) -> osre_status {
    // SAFETY: the caller vouches for the array.
    query(model, out, error, |model| unsafe {
        model.explained_variance_with(optional("columns", columns, count)?, level, &or_defaults(options))
    })
}

/// For each of `count` groups, the test that none of its columns has an effect. `columns` lists the
/// groups one after another, and `sizes` gives their lengths. `options` may hold `threads` and a
/// progress callback.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn osre_model_group_tests(
    model: Option<&osre_model>,
    columns: *const usize,
    sizes: *const usize,
    count: usize,
    options: Option<&osre_options>,
    out: Option<&mut MaybeUninit<*mut osre_table>>,
    error: Option<&mut MaybeUninit<*mut osre_error>>,
) -> osre_status {
    // SAFETY: the caller vouches for the arrays.
    query(model, out, error, |model| unsafe {
        let sizes = slice("sizes", sizes, count)?;
        let mut rest = slice("columns", columns, sizes.iter().fold(0, |total, &size| size.saturating_add(total)))?;
        let groups: Vec<&[usize]> = sizes.iter().filter_map(|&size| rest.split_off(..size)).collect();
        model.group_tests(&groups, &or_defaults(options))
    })
}

/// A column's centred effect with pointwise and simultaneous bands, at `count` points, or on a grid
/// over its range if `points` is NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn osre_model_curve(
    model: Option<&osre_model>,
    column: usize,
    points: *const f64,
    count: usize,
    level: f64,
    out: Option<&mut MaybeUninit<*mut osre_table>>,
    error: Option<&mut MaybeUninit<*mut osre_error>>,
) -> osre_status {
    // SAFETY: the caller vouches for the array.
    query(model, out, error, |model| unsafe { model.curve(column, optional("points", points, count)?, level) })
}
