//! The numbers that every table of estimates shares.

use crate::error::{Error, Result};
use crate::numeric::distribution::{t_critical, t_two_sided};
use crate::numeric::multiplicity::{benjamini_hochberg, holm};
use crate::table::{Status, Table};

/// One less a confidence level, which must lie strictly between 0 and 1.
pub(super) fn alpha(level: f64) -> Result<f64> {
    let cause = || format!("is {level}, and must lie between 0 and 1, such as 0.95");
    if level > 0.0 && level < 1.0 { Ok(1.0 - level) } else { Err(Error::argument("level", cause())) }
}

#[derive(Clone, Copy)]
pub(super) struct Row {
    pub estimate: f64,
    pub std_error: f64,
    pub lower: f64,
    pub upper: f64,
    pub statistic: f64,
    pub df: f64,
    pub p_value: f64,
    pub status: Status,
}

impl Row {
    pub fn flagged(status: Status) -> Self {
        let nan = f64::NAN;
        Self { estimate: nan, std_error: nan, lower: nan, upper: nan, statistic: nan, df: nan, p_value: nan, status }
    }

    /// An estimate whose error over its standard error follows Student's t.
    pub fn student(estimate: f64, std_error: f64, df: f64, alpha: f64) -> Self {
        let statistic = if estimate == 0.0 { 0.0 } else { estimate / std_error };
        Self::tested(estimate, std_error, (statistic, df, t_two_sided(statistic, df)), alpha)
    }

    /// The same, given the statistic, its degrees of freedom and its p-value.
    pub fn tested(estimate: f64, std_error: f64, (statistic, df, p_value): (f64, f64, f64), alpha: f64) -> Self {
        let half = t_critical(alpha, df) * std_error;
        Self {
            estimate,
            std_error,
            lower: estimate - half,
            upper: estimate + half,
            statistic,
            df,
            p_value,
            status: Status::Ok,
        }
    }

    /// The row with the bounds that lie away from zero moved further out by a factor.
    pub fn widened(self, by: f64) -> Self {
        Self { lower: self.lower.min(self.lower * by), upper: self.upper.max(self.upper * by), ..self }
    }

    /// The row in other units.
    pub fn scaled(self, by: f64) -> Self {
        let [estimate, std_error, lower, upper] =
            [self.estimate, self.std_error, self.lower, self.upper].map(|value| value * by);
        Self { estimate, std_error, lower, upper, ..self }
    }
}

/// Appends the rows' columns to a table.
pub(super) fn tabulate(mut table: Table, rows: &[Row]) -> Table {
    let mut add = |name, value: fn(&Row) -> f64| table.set(name, rows.iter().map(value));
    add("estimate", |row| row.estimate);
    add("std_error", |row| row.std_error);
    add("lower", |row| row.lower);
    add("upper", |row| row.upper);
    add("statistic", |row| row.statistic);
    add("df", |row| row.df);
    add("p_value", |row| row.p_value);
    add("status", |row| row.status.into());
    table
}

/// Sets the adjusted p-values from the table's `p_value`.
pub(crate) fn adjust(table: &mut Table) {
    table.set("p_holm", holm(&table["p_value"]));
    table.set("p_fdr", benjamini_hochberg(&table["p_value"]));
}

/// A table that starts with the column `column`.
pub(super) fn indexed(columns: &[usize]) -> Table {
    let mut table = Table::default();
    table.set("column", columns.iter().map(|&column| column as f64));
    table
}

/// Adds the odds ratio and its bounds for the rows that hold a coefficient.
pub(super) fn add_odds_ratios(table: &mut Table, is_coefficient: impl Fn(usize) -> bool) {
    for (name, from) in [("odds_ratio", "estimate"), ("odds_lower", "lower"), ("odds_upper", "upper")] {
        let odds = |(row, value): (usize, &f64)| if is_coefficient(row) { value.exp() } else { f64::NAN };
        table.set(name, table[from].iter().enumerate().map(odds).collect::<Vec<_>>());
    }
}
