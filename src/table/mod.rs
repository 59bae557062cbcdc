//! Every result is a table of named `f64` columns.

mod text;

use std::ffi::{CStr, CString};

use crate::error::{Error, Result};

/// The values of a table's `status` column. A row that is not `Ok` has NaN for its inference and
/// does not count in multiplicity corrections.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// The row is usable.
    Ok = 0,
    /// The column is constant.
    Constant = 1,
    /// The column duplicates another or is a combination of others.
    NotIdentifiable = 2,
    /// A solver stopped before it met its optimality conditions.
    NotConverged = 3,
    /// The column was left out of the model on request.
    Excluded = 4,
    /// Fewer than half of the splits of `prescreen` kept the column.
    ScreenedOut = 5,
}

impl Status {
    const NAMES: [&str; 6] = ["ok", "constant", "not identifiable", "not converged", "excluded", "screened out"];
}

impl std::fmt::Display for Status {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(Self::NAMES[*self as usize])
    }
}

impl From<Status> for f64 {
    fn from(status: Status) -> f64 {
        f64::from(status as u8)
    }
}

/// What the numbers in a column stand for.
#[derive(Clone, Copy)]
pub(crate) enum ColumnType {
    /// A column of x, counted from 0.
    Index,
    Integer,
    /// 0 or 1.
    Flag,
    Double,
}

impl ColumnType {
    pub fn of(name: &str) -> Self {
        match name {
            "column" | "other" => Self::Index,
            "rank" | "status" => Self::Integer,
            "selected" | "strong" => Self::Flag,
            _ => Self::Double,
        }
    }
}

/// Named columns of equal length. Index it by name: `table["estimate"][0]`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    columns: Vec<(CString, Vec<f64>)>,
}

impl Table {
    /// A table of the given columns, which must be equally long and differently named.
    pub fn from_columns<S: AsRef<str>>(columns: impl IntoIterator<Item = (S, Vec<f64>)>) -> Result<Self> {
        let mut table = Self::default();
        for (name, values) in columns {
            let name = name.as_ref();
            if name.contains('\0') || table.column(name).is_some() {
                return Err(Error::argument("names", format!("`{name}` is repeated or holds a NUL byte")));
            }
            if table.cols() > 0 && values.len() != table.rows() {
                let cause = format!("`{name}` has {} rows, and the first has {}", values.len(), table.rows());
                return Err(Error::argument("columns", cause));
            }
            table.set(name, values);
        }
        Ok(table)
    }

    /// Adds a column, or replaces the one of that name.
    pub(crate) fn set(&mut self, name: &str, values: impl IntoIterator<Item = f64>) {
        let values = values.into_iter().collect();
        match self.columns.iter_mut().find(|(known, _)| known.as_bytes() == name.as_bytes()) {
            Some((_, column)) => *column = values,
            None => self.columns.push((CString::new(name).expect("names hold no NUL"), values)),
        }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.columns.first().map_or(0, |(_, values)| values.len())
    }

    /// The number of columns.
    pub fn cols(&self) -> usize {
        self.columns.len()
    }

    /// The column of this name, if there is one.
    pub fn column(&self, name: &str) -> Option<&[f64]> {
        self.columns().find(|(known, _)| *known == name).map(|(_, values)| values)
    }

    /// Each column's name and values, in order.
    pub fn columns(&self) -> impl Iterator<Item = (&str, &[f64])> {
        self.columns.iter().map(|(name, values)| (name.to_str().expect("names are UTF-8"), &values[..]))
    }

    pub(crate) fn c_name(&self, index: usize) -> Option<&CStr> {
        self.columns.get(index).map(|(name, _)| name.as_c_str())
    }

    /// The `count` most notable rows: by `rank` if there is one, otherwise by `p_value`, otherwise the first.
    pub fn top(&self, count: usize) -> Self {
        let mut order: Vec<usize> = (0..self.rows()).collect();
        if let Some(key) = self.column("rank").or_else(|| self.column("p_value")) {
            // A NaN of either sign sorts last once its sign is dropped.
            order.sort_by(|&a, &b| key[a].abs().total_cmp(&key[b].abs()));
        }
        order.truncate(count);
        let pick = |values: &[f64]| order.iter().map(|&row| values[row]).collect();
        Self { columns: self.columns.iter().map(|(name, values)| (name.clone(), pick(values))).collect() }
    }
}

impl std::ops::Index<&str> for Table {
    type Output = [f64];

    /// Panics if there is no such column; [`Table::column`] does not.
    fn index(&self, name: &str) -> &[f64] {
        self.column(name).unwrap_or_else(|| panic!("the table has no column `{name}`"))
    }
}
