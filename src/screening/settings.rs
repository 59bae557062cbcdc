//! The options of a screen, resolved against the preset and the sizes of the data.

use crate::design::spline::Knots;
use crate::design::view::MatrixView;
use crate::error::{Error, Result, check_indices};
use crate::options::Options;

const DEFAULT_BASIS_SIZE: usize = 5;
const MOST_RESPONSES: usize = 4096;
/// The responses are decomposed at a cost of the cube of the smaller of their rows and columns.
const MOST_RESPONSE_DIMENSIONS: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Statistic {
    /// GCPS with oriented responses and a bounded inverse.
    Stable,
    /// GCPS by the published formula.
    Published,
    /// Pillai's trace. `linear` is this with a basis of size 2.
    Trace,
    Distance,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Response {
    Scores,
    Standardized,
    Raw,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Settings {
    pub statistic: Statistic,
    pub response: Response,
    /// The size of a full basis, the constant included.
    pub basis_size: usize,
    pub knots: Knots,
    pub per_response: bool,
    pub iterations: usize,
    pub keep: usize,
}

impl Settings {
    pub fn new(x: &MatrixView, y: &MatrixView, options: &Options) -> Result<Self> {
        let rows = x.rows();
        if y.cols() > MOST_RESPONSES || y.cols().min(rows) > MOST_RESPONSE_DIMENSIONS {
            return Err(Error::Limit(format!(
                "y: {} responses are past the limit of {MOST_RESPONSES}, or of {MOST_RESPONSE_DIMENSIONS} with more \
                 rows than that; screen them in groups",
                y.cols()
            )));
        }
        check_indices("unpenalized", options.indices("unpenalized").unwrap_or_default(), x.cols())?;
        let response = match options.text("response") {
            Some("standardized") => Response::Standardized,
            Some("raw") => Response::Raw,
            None if options.is_paper() => Response::Raw,
            _ => Response::Scores,
        };
        let name = options.text("statistic").unwrap_or("gcps");
        let statistic = match name {
            "distance" => Statistic::Distance,
            "trace" | "linear" => Statistic::Trace,
            _ if options.is_paper() || response == Response::Raw => Statistic::Published,
            _ => Statistic::Stable,
        };
        let basis_size = match options.count("basis_size") {
            Some(size) if name == "linear" && size != 2 => {
                return Err(Error::option("basis_size", "must be 2, or unset, with `statistic = linear`"));
            }
            Some(size) => size,
            None if name == "linear" => 2,
            None => DEFAULT_BASIS_SIZE.min(rows.div_ceil(2)).max(2),
        };
        if rows <= basis_size {
            let cause = format!("has {rows} rows; a basis of size {basis_size} needs at least {}", basis_size + 1);
            return Err(Error::argument("x", cause));
        }
        let iterations = options.count("iterations").unwrap_or(1);
        if iterations > 1 && options.double("fdr").is_some() {
            let cause = "cannot be used with `iterations`, whose p-values depend on columns chosen from the same data";
            return Err(Error::option("fdr", cause));
        }
        Ok(Self {
            statistic,
            response,
            basis_size,
            knots: Knots::from_options(options).unwrap_or(Knots::Quantile),
            per_response: options.count("per_response") == Some(1),
            iterations,
            keep: options.count("keep").unwrap_or(default_keep(rows)),
        })
    }
}

/// `n / log n`, rounded down (Fan and Lv, 2008).
pub(super) fn default_keep(rows: usize) -> usize {
    (rows as f64 / (rows as f64).ln()) as usize
}
