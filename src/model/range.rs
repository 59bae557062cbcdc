//! Fits run on standardized data, so an answer can overflow on its way back to the caller's units.

use crate::error::{Error, Result};
use crate::table::Table;

const IN_UNITS: [&str; 8] =
    ["estimate", "std_error", "lower", "upper", "band_lower", "band_upper", "covariance", "linear_predictor"];

/// The table, unless a usable row of it has overflowed. A covariance has no `status`, and is NaN for a flagged column.
pub(super) fn in_range(table: Table) -> Result<Table> {
    let status = table.column("status");
    for (name, values) in table.columns().filter(|(name, _)| IN_UNITS.contains(name)) {
        let is_usable = |row: usize| match status {
            Some(status) => status[row] == 0.0,
            None => name != "covariance" || !values[row].is_nan(),
        };
        if (0..values.len()).any(|row| !values[row].is_finite() && is_usable(row)) {
            return Err(Error::Limit(format!("`{name}` is past the range of a double; rescale the data")));
        }
    }
    Ok(table)
}
