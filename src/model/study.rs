//! From x and the options to a checked study: all that a fit needs but the response.

use std::collections::HashMap;
use std::sync::Arc;

use super::additive::Smoothing;
use crate::design::terms::Design;
use crate::design::view::{MatrixView, check_finite};
use crate::error::{Error, Result, check_indices};
use crate::inference::recipe::Recipe;
use crate::inference::variance::Variance;
use crate::numeric::factor::inverse_root;
use crate::numeric::matrix::Matrix;
use crate::options::{Call, Options, Value};
use crate::runtime::Runtime;
use crate::solver::loss::{Link, Loss};

/// A fit holds x in doubles, so this many entries take 512 GiB.
const MOST_ENTRIES: u128 = 1 << 36;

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

/// The loss that a call and its options ask for.
pub(super) fn loss(call: Call, options: &Options) -> Loss {
    match (call, options.text("link")) {
        (_, Some(link)) => Loss::Binary(Link::named(link)),
        (Call::Logistic, None) => Loss::Binary(Link::Logit),
        _ => Loss::Squared,
    }
}

impl Study {
    pub fn new(call: Call, x: &MatrixView, options: &Options, runtime: &Runtime) -> Result<Self> {
        let (given_rows, cols) = (x.rows(), x.cols());
        if given_rows as u128 * cols as u128 > MOST_ENTRIES {
            return Err(Error::Limit(format!(
                "x: {given_rows} x {cols} is past a fit's limit of 2^36 entries; use `prescreen`"
            )));
        }
        for name in ["targets", "unpenalized", "linear_terms"] {
            check_indices(name, options.indices(name).unwrap_or_default(), cols)?;
        }
        let Weighted { kept, weights } = weights(options, given_rows)?;
        let rows = kept.as_ref().map_or(given_rows, Vec::len);
        if rows < 3 {
            return Err(Error::data("x", None, None, format!("has {rows} usable rows, and a fit needs at least 3")));
        }
        let variance = variance(options, loss(call, options), given_rows, kept.as_deref())?;
        let factors = penalty_factors(options, cols)?;
        let factor = |column: usize| factors.map_or(1.0, |factors| factors[column]);
        let listed = options.indices("unpenalized").unwrap_or_default();
        if let Some(&column) = listed.iter().find(|&&column| factor(column).is_infinite()) {
            return Err(Error::data("penalty_factors", None, Some(column), "is infinite for an `unpenalized` column"));
        }
        let linear = Design::linear(x, kept.as_deref(), |column| factor(column).is_infinite(), runtime)?;
        let reported = options.indices("targets").map_or_else(|| (0..cols).collect(), <[usize]>::to_vec);
        let recipe = Recipe {
            loss: loss(call, options),
            paper: options.is_paper(),
            variance,
            weights,
            penalty: options.double("penalty"),
            node_penalty: options.double("node_penalty"),
            // An unpenalized term's factor is never used, but must not be 0.
            factors: linear.terms.iter().map(|term| factor(term.source).max(1e-12)).collect(),
            unpenalized: linear
                .terms_of((0..cols).filter(|&column| factor(column) == 0.0).chain(listed.iter().copied())),
            targets: linear.terms_of(reported.iter().copied()),
            precision: precision(options, &linear, runtime)?,
            folds: options.count("folds").unwrap_or(10),
            seed: options.seed(),
        };
        let smoothing = (call == Call::Additive).then(|| Smoothing::new(options, &linear)).transpose()?;
        let threads = options.count("threads").unwrap_or(0);
        Ok(Self { linear: Arc::new(linear), recipe, given_rows, kept, reported, smoothing, threads })
    }
}

fn check_length(argument: &'static str, length: usize, wanted: usize, of: &str) -> Result<()> {
    if length == wanted {
        Ok(())
    } else {
        Err(Error::argument(argument, format!("has {length} entries, and x has {wanted} {of}")))
    }
}

#[derive(Default)]
pub(super) struct Weighted {
    /// The rows of positive weight, unless all are.
    pub kept: Option<Vec<usize>>,
    /// Their weights with mean 1, unless all are equal.
    pub weights: Option<Vec<f64>>,
}

pub(super) fn weights(options: &Options, rows: usize) -> Result<Weighted> {
    let Some(given) = options.doubles("weights") else { return Ok(Weighted::default()) };
    check_length("weights", given.len(), rows, "rows")?;
    if let Some(row) = given.iter().position(|weight| !(weight.is_finite() && *weight >= 0.0)) {
        return Err(Error::data(
            "weights",
            Some(row),
            None,
            format!("is {}; weights must be finite and not negative", given[row]),
        ));
    }
    let largest = given.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    let kept: Vec<usize> = (0..rows).filter(|&row| given[row] / largest > 0.0).collect();
    let mean = kept.iter().map(|&row| given[row] / largest).sum::<f64>() / kept.len() as f64;
    let weights = (mean < 1.0).then(|| kept.iter().map(|&row| given[row] / largest / mean).collect());
    Ok(Weighted { kept: (kept.len() < rows).then_some(kept), weights })
}

pub(super) fn variance(options: &Options, loss: Loss, given_rows: usize, kept: Option<&[usize]>) -> Result<Variance> {
    let (labels, lags, rows) =
        (options.indices("clusters"), options.count("lags"), kept.map_or(given_rows, <[usize]>::len));
    let implied = if labels.is_some() {
        "cluster"
    } else if lags.is_some() {
        "hac"
    } else if options.is_paper() && loss != Loss::Squared {
        // A sandwich of the lasso's overfitted residuals falls well below the standard errors of the paper's Table 2.
        "classical"
    } else {
        "robust"
    };
    let kind = options.text("variance").unwrap_or(implied);
    for (name, is_set, needs) in [("clusters", labels.is_some(), "cluster"), ("lags", lags.is_some(), "hac")] {
        if is_set && kind != needs {
            return Err(Error::option(name, format!("goes with `variance = {needs}`, not `{kind}`")));
        }
    }
    match kind {
        "classical" => Ok(Variance::Classical),
        "hac" => match lags.unwrap_or((1.3 * (rows as f64).sqrt()) as usize) {
            lags if lags < rows => Ok(Variance::Hac(lags)),
            lags => Err(Error::option("lags", format!("is {lags}, and must be less than the {rows} rows"))),
        },
        "cluster" => {
            let labels = labels.ok_or_else(|| Error::option("variance", "is `cluster`, which needs `clusters`"))?;
            check_length("clusters", labels.len(), given_rows, "rows")?;
            let mut numbers = HashMap::new();
            let mut number = |row: usize| {
                let next = numbers.len();
                *numbers.entry(labels[kept.map_or(row, |kept| kept[row])]).or_insert(next)
            };
            let numbered = (0..rows).map(&mut number).collect();
            if numbers.len() < 2 {
                return Err(Error::data("clusters", None, None, "has a single cluster, and at least 2 are needed"));
            }
            Ok(Variance::Cluster(numbered, numbers.len()))
        }
        _ => Ok(Variance::Robust),
    }
}

pub(super) fn penalty_factors(options: &Options, cols: usize) -> Result<Option<&[f64]>> {
    let Some(factors) = options.doubles("penalty_factors") else { return Ok(None) };
    check_length("penalty_factors", factors.len(), cols, "columns")?;
    match factors.iter().position(|factor| factor.is_nan() || *factor < 0.0) {
        Some(column) => Err(Error::data(
            "penalty_factors",
            None,
            Some(column),
            format!("is {}; factors must be 0 or more", factors[column]),
        )),
        None => Ok(Some(factors)),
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
