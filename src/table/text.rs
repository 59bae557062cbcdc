//! A table as aligned text.

use std::fmt;

use super::{ColumnType, Status, Table};
use crate::error::{Error, Result};

impl Table {
    /// The table as aligned text, with a header line.
    ///
    /// `columns` picks and orders the columns, and all are shown if it is empty. `labels`, unless
    /// empty, holds the name of every column of x, to stand in place of the indices in `column` and `other`.
    pub fn text(&self, columns: &[&str], labels: &[&str]) -> Result<String> {
        let all: Vec<&str> = self.columns().map(|(name, _)| name).collect();
        let mut cells: Vec<Vec<String>> = Vec::new();
        for &name in if columns.is_empty() { &all[..] } else { columns } {
            let values = self.column(name).ok_or_else(|| {
                Error::argument("columns", format!("the table has no `{name}`; it has {}", all.join(", ")))
            })?;
            let cell = |&value: &f64| {
                let words = match ColumnType::of(name) {
                    ColumnType::Index => labels.get(value as usize),
                    _ if name == "status" => Status::NAMES.get(value as usize),
                    _ => None,
                };
                // Control characters in a user's label would reach their terminal as commands.
                words.map_or_else(|| number(value), |words| words.replace(char::is_control, " "))
            };
            cells.push(std::iter::once(name.to_owned()).chain(values.iter().map(cell)).collect());
        }
        let width = |column: &Vec<String>| column.iter().map(|cell| cell.chars().count()).max().unwrap_or(0);
        let widths: Vec<usize> = cells.iter().map(width).collect();
        let line = |row: usize| {
            let pad = |(column, width): (&Vec<String>, &usize)| {
                " ".repeat(width - column[row].chars().count()) + &column[row]
            };
            cells.iter().zip(&widths).map(pad).collect::<Vec<_>>().join("  ") + "\n"
        };
        Ok((0..=self.rows()).map(line).collect())
    }
}

impl fmt::Display for Table {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.text(&[], &[]).map_err(|_| fmt::Error)?)
    }
}

/// Whole numbers in full, and others to four significant digits.
fn number(value: f64) -> String {
    let size = value.abs();
    if !value.is_finite() || (value.fract() == 0.0 && size < 1e12) {
        format!("{value}")
    } else if (1e-3..1e5).contains(&size) {
        format!("{value:.*}", (3.0 - size.log10().floor()).max(0.0) as usize)
    } else {
        format!("{value:.2e}")
    }
}
