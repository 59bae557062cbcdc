//! The screening entry points.

use std::mem::MaybeUninit;

use super::error::{osre_error, osre_status};
use super::guard::create;
use super::matrix::osre_matrix;
use super::options::{on_matrices, osre_options};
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
    // SAFETY: the caller vouches for the matrices.
    create(out, error, || unsafe { on_matrices(crate::screen_gcps, (x, y), options) }.map(osre_table))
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
    // SAFETY: the caller vouches for the matrices.
    create(out, error, || unsafe { on_matrices(crate::screen, (x, y), options) }.map(osre_table))
}
