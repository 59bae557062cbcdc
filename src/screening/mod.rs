//! Screening: a score for each column of x against one or more responses.
//!
//! With `P_j` the projection on the spline basis of column j and `y_1..y_q` the centred responses,
//!
//! ```text
//! phi_jk = y_k' P_j y_k / n,    gcps_j = phi_j' (Y'Y / n)^-1 phi_j
//! ```
//!
//! Source: Liu, Li and Zhang, "Ultrahigh Dimensional Feature Screening for Additive Model with
//! Multivariate Response". docs/screening.md lists where the default departs from it.

mod beta;
mod bitonic;
mod direct;
mod distance;
mod fairness;
mod given;
mod iterative;
mod judge;
mod metric;
mod null;
mod orthogonal;
mod panel;
mod projection;
mod ranking;
mod responses;
mod scores;
mod settings;
mod sort;

use given::Given;
pub(crate) use ranking::rank;
use scores::Scores;
use settings::{Settings, Statistic};

use crate::design::view::{MatrixView, check_sizes};
use crate::error::Result;
use crate::memory::vector_bytes;
use crate::numeric::matrix::Matrix;
use crate::options::{Call, Options};
use crate::runtime::Runtime;
use crate::table::Table;

/// Scores every column of `x` against the responses in `y` by generalized correlation projection.
///
/// The table has a row for each column of `x`, in order, with `column`, `score`, `adjusted_score`,
/// `df`, `p_value`, `status`, `rank` and `selected`. `x` is read in place, a block at a time.
pub fn screen_gcps(x: &MatrixView, y: &MatrixView, options: &Options) -> Result<Table> {
    options.check(Call::Gcps)?;
    screen(x, y, options)
}

/// [`screen_gcps`] with a choice of score: the option `statistic` is `gcps`, `trace`, `linear` or `distance`.
pub fn screen(x: &MatrixView, y: &MatrixView, options: &Options) -> Result<Table> {
    options.check(Call::Screen)?;
    check_sizes(x, y)?;
    let settings = Settings::new(x, y, options)?;
    let runtime = options.runtime().with_margin(vector_bytes(x.rows(), x.cols() / 4));
    runtime.stage("responses")?;
    let responses = responses::Transformed::new(y, settings.response, &runtime)?;
    let unpenalized = options.indices("unpenalized").unwrap_or_default();
    let given = Given::new(x, unpenalized, &settings, &runtime)?;
    let screen = Screen { settings, responses, runtime };
    let mut table = if screen.settings.iterations > 1 {
        iterative::run(&screen, x, given)?
    } else {
        screen.runtime.stage("screening")?;
        screen.scan(x, &given)?.into_table(given.columns())?
    };
    rank(&mut table, x.rows(), options)?;
    Ok(table)
}

/// What stays fixed through all the passes of one call.
struct Screen {
    settings: Settings,
    responses: responses::Transformed,
    runtime: Runtime,
}

impl Screen {
    /// One pass over the columns of `x`.
    fn scan(&self, x: &MatrixView, given: &Given) -> Result<Scores> {
        let residuals = self.responses.less(given, &self.runtime)?;
        match self.settings.statistic {
            Statistic::Distance => distance::scan(x, &residuals, given, &self.settings, &self.runtime),
            _ => projection::Projection::new(residuals, given, &self.settings, &self.runtime)?.scan(x),
        }
    }
}

/// A checked copy of one column of `x`, as the only column of `out`.
fn read_column<'a>(x: &MatrixView, column: usize, out: &'a mut Matrix) -> Result<&'a mut [f64]> {
    x.read_columns("x", column..column + 1, out.all_mut())?;
    Ok(out.col_mut(0))
}

/// Runs the example in the manual.
#[cfg(doctest)]
#[doc = include_str!("../../docs/screening.md")]
struct Manual;
