//! One table from the fits of all splits.
//!
//! A column's p-value is twice the median of its p-values, counting 1 where it was screened out. Its interval holds
//! the values that this test does not reject.

use std::collections::BTreeMap;

use super::Prescreened;
use crate::error::Result;
use crate::model::rows::{Row, add_odds_ratios, indexed, tabulate};
use crate::numeric::multiplicity::benjamini_hochberg;
use crate::solver::loss::{Link, Loss};
use crate::table::{Status, Table};

impl Prescreened {
    pub fn table(&self, alpha: f64) -> Result<Table> {
        // Each kept column's rows at half the error rate, with their Bonferroni p-values.
        let (mut found, mut wanted) = (BTreeMap::<usize, Vec<(Row, f64, bool)>>::new(), self.reported.clone());
        wanted.sort_unstable();
        for (columns, fit) in &self.splits {
            let places: Vec<usize> =
                (0..columns.len()).filter(|&k| wanted.binary_search(&columns[k]).is_ok()).collect();
            for &place in &places {
                let (row, _) = fit.row(place, alpha / 2.0)?;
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

    /// The columns of x.
    pub fn columns(&self) -> usize {
        self.absent.len()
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
        table.set("columns", [self.columns() as f64]);
        table
    }
}
