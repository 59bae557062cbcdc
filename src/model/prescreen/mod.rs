//! Screen, then infer, for millions of columns (Meinshausen, Meier and Bühlmann, 2009).
//!
//! Testing on the rows that chose the columns is invalid, so half of the rows screen and the other half
//! fit. The split is repeated, and a column's p-value is twice the median of its p-values, counting 1
//! where it was screened out. Its interval holds the values that this test does not reject.

mod screener;

use std::collections::BTreeMap;
use std::sync::Arc;

use screener::{Halves, Screener, gather, read};

use super::fitted::Fitted;
use super::response::Response;
use super::rows::{Row, indexed, tabulate};
use super::study::{Study, Weighted, loss, penalty_factors, variance, weights};
use super::summary::add_odds_ratios;
use crate::design::view::MatrixView;
use crate::error::{Error, Result, check_indices};
use crate::inference::recipe::effective_rows;
use crate::inference::variance::Variance;
use crate::numeric::multiplicity::benjamini_hochberg;
use crate::options::{Call, Options};
use crate::runtime::Runtime;
use crate::solver::loss::{Link, Loss};
use crate::solver::tuning::deal;
use crate::table::{Status, Table};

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
        for name in ["targets", "unpenalized", "linear_terms"] {
            check_indices(name, options.indices(name).unwrap_or_default(), x.cols())?;
        }
        let (Weighted { kept, .. }, loss) = (weights(options, x.rows())?, loss(call, options));
        let (variance, factors) =
            (variance(options, loss, x.rows(), kept.as_deref())?, penalty_factors(options, x.cols())?);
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

        let factor = |column: usize| factors.map_or(1.0, |factors| factors[column]);
        let mut fixed = options.indices("unpenalized").unwrap_or_default().to_vec();
        fixed.extend((0..x.cols()).filter(|&column| factor(column) == 0.0));
        fixed.sort_unstable();
        fixed.dedup();
        let screener = Screener {
            x,
            y: &y.read("y")?,
            fixed: &read(x, &fixed)?,
            halves: &halves,
            is_smooth: call == Call::Additive,
        };
        let is_candidate = |column: usize| factor(column).is_finite() && fixed.binary_search(&column).is_err();
        let (chosen, mut absent) = screener.best(keep, &is_candidate, runtime)?;
        (0..x.cols())
            .filter(|&column| factor(column).is_infinite())
            .for_each(|column| absent[column] = Status::Excluded);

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
        let reported = options.indices("targets").map_or_else(|| (0..x.cols()).collect(), <[usize]>::to_vec);
        Ok(Self { splits, rows: response.len(), reported, absent })
    }

    pub fn table(&self, alpha: f64) -> Result<Table> {
        // Each kept column's rows at half the error rate, with their Bonferroni p-values.
        let (mut found, mut wanted) = (BTreeMap::<usize, Vec<(Row, f64, bool)>>::new(), self.reported.clone());
        wanted.sort_unstable();
        for (columns, fit) in &self.splits {
            let places: Vec<usize> =
                (0..columns.len()).filter(|&k| wanted.binary_search(&columns[k]).is_ok()).collect();
            for &place in &places {
                let (row, _) = fit.row(place, alpha / 2.0, &fit.runtime())?;
                let is_linear =
                    fit.design.sources[place].term.is_some_and(|term| fit.design.terms[term].smooth.is_none());
                found.entry(columns[place]).or_default().push((row, row.p_value * places.len() as f64, is_linear));
            }
        }
        let needed = self.splits.len().div_ceil(2);
        let combine = |column: &usize| {
            let all = found.get(column).map_or(&[][..], Vec::as_slice);
            let usable: Vec<_> = all.iter().filter(|(row, ..)| row.status == Status::Ok).collect();
            if usable.len() < needed {
                let flagged =
                    all.iter().map(|(row, ..)| row.status).find(|&status| status != Status::Ok && all.len() >= needed);
                return (Row::flagged(flagged.unwrap_or(self.absent[*column])), f64::NAN);
            }
            let ranked = |rank: usize, value: fn(&Row, f64) -> f64| {
                let mut values: Vec<f64> = usable.iter().map(|(row, adjusted, _)| value(row, *adjusted)).collect();
                *values.select_nth_unstable_by(rank, f64::total_cmp).1
            };
            let middle = (usable.len() - 1) / 2;
            let row = Row {
                estimate: ranked(middle, |row, _| row.estimate),
                std_error: ranked(middle, |row, _| row.std_error),
                lower: -ranked(needed - 1, |row, _| -row.lower),
                upper: ranked(needed - 1, |row, _| row.upper),
                statistic: ranked(middle, |row, _| row.statistic),
                df: ranked(middle, |row, _| row.df),
                p_value: (2.0 * ranked(needed - 1, |row, _| row.p_value)).min(1.0),
                status: Status::Ok,
            };
            (
                Row { lower: row.lower.min(row.estimate), upper: row.upper.max(row.estimate), ..row },
                2.0 * ranked(needed - 1, |_, adjusted| adjusted),
            )
        };
        let (rows, adjusted): (Vec<Row>, Vec<f64>) = self.reported.iter().map(combine).unzip();
        let mut table = tabulate(indexed(&self.reported), &rows);
        table.set("p_holm", adjusted.iter().map(|p| p.clamp(0.0, 1.0)));
        // The adjusted values already hold the number of tests, which Benjamini and Hochberg would multiply by.
        let tests = adjusted.iter().filter(|p| !p.is_nan()).count() as f64;
        let each: Vec<f64> = adjusted.iter().map(|p| p / tests).collect();
        let p_fdr = benjamini_hochberg(&each);
        table.set("p_fdr", p_fdr.iter().zip(&rows).map(|(p, row)| p.max(row.p_value)));
        table.set("initial", rows.iter().map(|_| f64::NAN));
        table.set("splits", self.reported.iter().map(|column| found.get(column).map_or(0, Vec::len) as f64));
        if self.splits[0].1.study.recipe.loss == Loss::Binary(Link::Logit) {
            add_odds_ratios(&mut table, |row| found.get(&self.reported[row]).is_some_and(|all| all[0].2));
        }
        Ok(table)
    }

    /// The median over splits of each figure, but for the sizes of x, and for `converged`, which all must be.
    pub fn diagnostics(&self) -> Table {
        let all: Vec<Table> = self.splits.iter().map(|(_, fit)| fit.diagnostics()).collect();
        let mut table = Table::default();
        for (name, _) in all[0].columns() {
            let mut values: Vec<f64> = all.iter().map(|table| table[name][0]).collect();
            values.sort_by(f64::total_cmp);
            table.set(name, [values[if name == "converged" { 0 } else { values.len() / 2 }]]);
        }
        table.set("rows", [self.rows as f64]);
        table.set("columns", [self.absent.len() as f64]);
        table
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
