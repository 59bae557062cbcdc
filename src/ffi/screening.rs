//! The screening entry points.

use std::mem::MaybeUninit;

use super::error::{osre_error, osre_status};
use super::guard::create;
use super::matrix::{osre_matrix, view};
use super::options::{or_defaults, osre_options};
use super::table::osre_table;

/// Scores every column of `x` against the responses in the columns of `y`, by generalized correlation
/// projection. The table has a row for each column of `x`, in order, with `column`, `score`,
/// `adjusted_score`, `df`, `p_value`, `status`, `rank` and `selected`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn screen_gcps(
    x: Option<&osre_matrix>,
    y: Option<&osre_matrix>,
    options: Option<&osre_options>,
    out: Option<&mut MaybeUninit<*mut osre_table>>,
    error: Option<&mut MaybeUninit<*mut osre_error>>,
) -> osre_status {
    create(out, error, || {
        // SAFETY: the caller vouches for the matrices.
        let (x, y) = unsafe { (view("x", x)?, view("y", y)?) };
        crate::screen_gcps(&x, &y, &or_defaults(options)).map(osre_table)
    })
}

/// `screen_gcps` with a choice of score: the option `statistic` is "gcps", "trace", "linear" or "distance".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn osre_screen(
    x: Option<&osre_matrix>,
    y: Option<&osre_matrix>,
    options: Option<&osre_options>,
    out: Option<&mut MaybeUninit<*mut osre_table>>,
    error: Option<&mut MaybeUninit<*mut osre_error>>,
) -> osre_status {
    create(out, error, || {
        // SAFETY: the caller vouches for the matrices.
        let (x, y) = unsafe { (view("x", x)?, view("y", y)?) };
        crate::screen(&x, &y, &or_defaults(options)).map(osre_table)
    })
}
