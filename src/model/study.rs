//! From x and the options to a checked study: all that a fit needs but the response.

use std::sync::Arc;

use super::additive::Smoothing;
use super::limits::check_entries;
use super::settings::Settings;
use crate::design::terms::Design;
use crate::design::view::{MatrixView, check_finite};
use crate::error::{Error, Result};
use crate::inference::recipe::Recipe;
use crate::numeric::factor::inverse_root;
use crate::numeric::matrix::Matrix;
use crate::options::{Call, Options, Value};
use crate::runtime::Runtime;

pub(super) struct Study {
    /// The standardized columns.
    pub linear: Arc<Design>,
    pub recipe: Recipe,
    /// The rows of the caller's x, and those of them that have weight, if not all do.
    pub given_rows: usize,
    pub kept: Option<Vec<usize>>,
    /// The columns of x that tables report.
    pub reported: Vec<usize>,
    pub smoothing: Option<Smoothing>,
    pub threads: usize,
}

impl Study {
    pub fn new(call: Call, x: &MatrixView, options: &Options, runtime: &Runtime) -> Result<Self> {
        check_entries(x)?;
        let Settings { loss, kept, weights, variance, unpenalized, reported, factors } =
            Settings::new(call, x, options)?;
        let linear = Design::linear(x, kept.as_deref(), |column| factors.excludes(column), runtime)?;
        let recipe = Recipe {
            loss,
            paper: options.is_paper(),
            variance,
            weights,
            penalty: options.double("penalty"),
            node_penalty: options.double("node_penalty"),
            // An unpenalized term's factor is never used, but must not be 0.
            factors: linear.terms.iter().map(|term| factors.of(term.source).max(1e-12)).collect(),
            unpenalized: linear.terms_of(unpenalized),
            targets: linear.terms_of(reported.iter().copied()),
            precision: precision(options, &linear, runtime)?,
            folds: options.count("folds").unwrap_or(10),
            seed: options.seed(),
        };
        let smoothing = (call == Call::Additive).then(|| Smoothing::new(options, &linear)).transpose()?;
        let threads = options.count("threads").unwrap_or(0);
        Ok(Self { linear: Arc::new(linear), recipe, given_rows: x.rows(), kept, reported, smoothing, threads })
    }
}

/// The known precision matrix, for the standardized terms.
fn precision(options: &Options, design: &Design, runtime: &Runtime) -> Result<Option<Matrix>> {
    let Some(Value::Matrix { rows, values }) = options.get("precision") else { return Ok(None) };
    let size = design.sources.len();
    if *rows != size || values.len() != size * size {
        let shape = format!("{rows} x {}", values.len() / rows.max(&1));
        return Err(Error::argument("precision", format!("is {shape}, and x has {size} columns")));
    }
    if options.double("node_penalty").is_some() {
        return Err(Error::option("node_penalty", "has no use with `precision`, which replaces the nodewise fits"));
    }
    let given = Matrix::from_columns(size, values.chunks(size))?;
    given.columns().enumerate().try_for_each(|(column, values)| check_finite("precision", values, column))?;
    for (row, column) in (0..size).flat_map(|column| (0..column).map(move |row| (row, column))) {
        let scale = given[(row, row)].abs().sqrt() * given[(column, column)].abs().sqrt();
        if (given[(row, column)] - given[(column, row)]).abs() > 1e-6 * scale {
            return Err(Error::data(
                "precision",
                Some(row),
                Some(column),
                "differs from its mirror image; the matrix must be symmetric",
            ));
        }
    }
    let root = inverse_root(&given, runtime)?;
    if let Some(column) = (0..size).find(|&k| root[(k, k)] == 0.0) {
        return Err(Error::data("precision", None, Some(column), "the matrix is not positive definite"));
    }
    let mut scaled = Matrix::zeros(design.terms.len(), design.terms.len())?;
    for (out, right) in scaled.all_mut().columns().zip(&design.terms) {
        for (out, left) in out.iter_mut().zip(&design.terms) {
            *out = left.scale.spread * given[(left.source, right.source)] * right.scale.spread;
        }
    }
    Ok(Some(scaled))
}
