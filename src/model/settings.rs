//! The options of a fit that speak of the rows and columns of x, checked against its shape.

use std::collections::HashMap;

use crate::design::view::MatrixView;
use crate::error::{Error, Result, check_indices};
use crate::inference::variance::Variance;
use crate::options::{Call, Options};
use crate::solver::loss::{Link, Loss};

pub(super) struct Settings<'a> {
    pub loss: Loss,
    /// The rows of positive weight, unless all are.
    pub kept: Option<Vec<usize>>,
    /// Their weights with mean 1, unless all are equal.
    pub weights: Option<Vec<f64>>,
    pub variance: Variance,
    /// The columns that are listed as such or have a penalty factor of 0, in ascending order.
    pub unpenalized: Vec<usize>,
    /// The columns that tables report.
    pub reported: Vec<usize>,
    pub factors: Factors<'a>,
}

/// The factor on each column's penalty.
#[derive(Clone, Copy)]
pub(super) struct Factors<'a>(Option<&'a [f64]>);

impl Factors<'_> {
    pub fn of(self, column: usize) -> f64 {
        self.0.map_or(1.0, |factors| factors[column])
    }

    pub fn excludes(self, column: usize) -> bool {
        self.of(column).is_infinite()
    }
}

impl<'a> Settings<'a> {
    pub fn new(call: Call, x: &MatrixView, options: &'a Options) -> Result<Self> {
        for name in ["targets", "unpenalized", "linear_terms"] {
            check_indices(name, options.indices(name).unwrap_or_default(), x.cols())?;
        }
        let loss = match (call, options.text("link")) {
            (_, Some(link)) => Loss::Binary(Link::named(link)),
            (Call::Logistic, None) => Loss::Binary(Link::Logit),
            _ => Loss::Squared,
        };
        let Weighted { kept, weights } = weights(options, x.rows())?;
        let rows = kept.as_ref().map_or(x.rows(), Vec::len);
        if rows < 3 {
            return Err(Error::data("x", None, None, format!("has {rows} usable rows, and a fit needs at least 3")));
        }
        let variance = variance(options, loss, x.rows(), kept.as_deref())?;
        let factors = Factors(penalty_factors(options, x.cols())?);
        let mut unpenalized = options.indices("unpenalized").unwrap_or_default().to_vec();
        if let Some(&column) = unpenalized.iter().find(|&&column| factors.excludes(column)) {
            return Err(Error::data("penalty_factors", None, Some(column), "is infinite for an `unpenalized` column"));
        }
        unpenalized.extend((0..x.cols()).filter(|&column| factors.of(column) == 0.0));
        unpenalized.sort_unstable();
        unpenalized.dedup();
        let reported = options.indices("targets").map_or_else(|| (0..x.cols()).collect(), <[usize]>::to_vec);
        Ok(Self { loss, kept, weights, variance, unpenalized, reported, factors })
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
struct Weighted {
    kept: Option<Vec<usize>>,
    weights: Option<Vec<f64>>,
}

fn weights(options: &Options, rows: usize) -> Result<Weighted> {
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

fn variance(options: &Options, loss: Loss, given_rows: usize, kept: Option<&[usize]>) -> Result<Variance> {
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

fn penalty_factors(options: &Options, cols: usize) -> Result<Option<&[f64]>> {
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
