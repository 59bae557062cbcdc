//! Screen, then infer, for millions of columns (Meinshausen, Meier and Bühlmann, 2009).
//!
//! Testing on the rows that chose the columns is invalid, so half of the rows screen and the other half
//! fit. The split is repeated, and the results are combined.

mod combine;
mod screener;

use std::sync::Arc;

use screener::{Halves, Screener, gather, read};

use super::fitted::Fitted;
use super::response::Response;
use super::settings::Settings;
use super::study::Study;
use crate::design::view::MatrixView;
use crate::error::{Error, Result};
use crate::inference::recipe::effective_rows;
use crate::inference::variance::Variance;
use crate::options::{Call, Options};
use crate::runtime::Runtime;
use crate::solver::loss::Loss;
use crate::solver::tuning::deal;
use crate::table::Status;

const FEWEST_ROWS: usize = 20;

pub(super) struct Prescreened {
    /// The columns that each split kept, in ascending order, and its fit of them.
    splits: Vec<(Vec<usize>, Fitted)>,
    rows: usize,
    reported: Vec<usize>,
    /// Why each column is not reported, if fewer than half of the splits keep it.
    absent: Vec<Status>,
}

impl Prescreened {
    pub fn new(
        call: Call,
        x: &MatrixView,
        y: &MatrixView,
        options: &Options,
        keep: usize,
        runtime: &Runtime,
    ) -> Result<Self> {
        let Settings { loss, kept, variance, unpenalized: fixed, reported, factors, .. } =
            Settings::new(call, x, options)?;
        if matches!(variance, Variance::Hac(_)) || options.get("precision").is_some() {
            return Err(Error::option(
                "prescreen",
                "splits rows and drops columns, so it goes with neither `hac` nor `precision`",
            ));
        }
        let response = Response::new(y, loss, x.rows(), kept.as_deref())?.values;
        if effective_rows(loss, &response) < FEWEST_ROWS {
            let cause = format!("needs at least {FEWEST_ROWS} rows to split, or half as many of each class");
            return Err(Error::option("prescreen", cause));
        }
        let (units, strata) = (variance.units(response.len()), (loss != Loss::Squared).then_some(&response[..]));
        let halve = |split: usize| -> Halves {
            let side = deal(&units, strata, 2, options.seed().wrapping_mul(1000).wrapping_add(split as u64));
            let rows = |wanted| {
                (0..side.len())
                    .filter(|&row| side[row] == wanted)
                    .map(|row| kept.as_ref().map_or(row, |kept| kept[row]))
                    .collect()
            };
            [rows(0), rows(1)]
        };
        let halves: Vec<Halves> = (0..options.count("splits").unwrap_or(11)).map(halve).collect();

        let screener = Screener {
            x,
            y: &y.read("y")?,
            fixed: &read(x, &fixed)?,
            halves: &halves,
            is_smooth: call == Call::Additive,
        };
        let is_candidate = |column: usize| !factors.excludes(column) && fixed.binary_search(&column).is_err();
        let (chosen, mut absent) = screener.best(keep, &is_candidate, runtime)?;
        (0..x.cols()).filter(|&column| factors.excludes(column)).for_each(|column| absent[column] = Status::Excluded);

        runtime.stage("fitting the splits")?;
        let splits = runtime.map(chosen.into_iter().zip(&halves), |(mut columns, [_, rows])| {
            columns.extend(&fixed);
            columns.sort_unstable();
            if columns.is_empty() {
                return Err(Error::data("x", None, None, "has no column that varies on half of the rows"));
            }
            let (x, y) = (gather(read(x, &columns)?.columns(), rows)?, gather(screener.y.columns(), rows)?);
            let x = MatrixView::column_major(&x, rows.len(), columns.len())?;
            let study = Study::new(call, &x, &restricted(options, rows, &columns)?, runtime)?;
            Ok((columns, Fitted::new(Arc::new(study), &MatrixView::vector(&y), None, runtime)?))
        })?;
        Ok(Self { splits, rows: response.len(), reported, absent })
    }
}

/// The options for a fit of some rows and columns.
fn restricted(options: &Options, rows: &[usize], columns: &[usize]) -> Result<Options> {
    let mut own = options.clone();
    own.unset("targets");
    for name in ["unpenalized", "linear_terms"] {
        if let Some(listed) = options.indices(name) {
            own.set(name, listed.iter().filter_map(|column| columns.binary_search(column).ok()).collect::<Vec<_>>())?;
        }
    }
    for (name, picked) in [("weights", rows), ("penalty_factors", columns)] {
        if let Some(values) = options.doubles(name) {
            own.set(name, picked.iter().map(|&index| values[index]).collect::<Vec<_>>())?;
        }
    }
    if let Some(labels) = options.indices("clusters") {
        own.set("clusters", rows.iter().map(|&row| labels[row]).collect::<Vec<_>>())?;
    }
    Ok(own)
}
