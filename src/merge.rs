//! Joining the tables of shards that ran apart.

use crate::error::{Error, Result};
use crate::model::rows::adjust;
use crate::options::{Call, Options};
use crate::screening::rank;
use crate::table::Table;

/// Stacks the tables of shards in the order given, and redoes all that depends on more than one row.
///
/// Shards of a fit differ in `targets`; their `p_holm` and `p_fdr` are redone. Shards of a screen are
/// blocks of columns, whose `column` the caller has renumbered; their ranks and selection are redone
/// from `rows`, the number of rows of x, and from the screen's `options`. A fit's merge uses neither.
pub fn merge(tables: &[&Table], rows: usize, options: &Options) -> Result<Table> {
    let bad = |cause: String| Err(Error::argument("tables", cause));
    let Some(first) = tables.first() else { return bad("holds no table".into()) };
    let names = |table: &Table| table.columns().map(|(name, _)| name).collect::<Vec<_>>().join(", ");
    if let Some(other) = tables.iter().find(|table| names(table) != names(first)) {
        return bad(format!("differ in their columns: {} against {}", names(first), names(other)));
    }
    if let Some(name) = ["column", "p_value"].into_iter().find(|name| first.column(name).is_none()) {
        return bad(format!("have no `{name}`, so they come from neither a fit nor a screen"));
    }
    for (name, source) in
        [("step", "iterative screening"), ("p_westfall_young", "the bootstrap"), ("splits", "`prescreen`")]
    {
        if first.column(name).is_some() {
            return bad(format!("come from {source}, which needs all columns at once and cannot be sharded"));
        }
    }
    let stack = |name| tables.iter().flat_map(|table| &table[name]).copied().collect();
    let mut merged = Table::from_columns(first.columns().map(|(name, _)| (name, stack(name))))?;
    let mut columns = merged["column"].to_vec();
    columns.sort_by(f64::total_cmp);
    if columns.windows(2).any(|pair| pair[0] == pair[1]) {
        return bad("hold the same `column` twice; each must come from one shard".into());
    }
    if first.column("rank").is_none() {
        adjust(&mut merged);
    } else if rows < 2 {
        return Err(Error::argument("rows", format!("is {rows}, and must be the number of rows of x")));
    } else {
        options.check(Call::Screen)?;
        rank(&mut merged, rows, options)?;
    }
    Ok(merged)
}
