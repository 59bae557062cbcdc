//! Ranks and the selection: the only results that depend on more than one column.

use super::settings::default_keep;
use super::sort::sorted_by_key;
use crate::error::{Error, Result};
use crate::numeric::matrix::zeroed;
use crate::numeric::multiplicity::benjamini_hochberg;
use crate::options::Options;
use crate::table::{Status, Table};

/// Sets `rank` and `selected`, and `p_fdr` if the option `fdr` is set, from the columns `adjusted_score`,
/// `p_value` and `status`, and `step` if there is one. `rows` is the number of rows of x.
///
/// Usable rows come first, then the `unpenalized` ones, which are always selected, then the rest. Ties keep
/// the table's order.
pub(crate) fn rank(table: &mut Table, rows: usize, options: &Options) -> Result<()> {
    let column = |name: &str| {
        table.column(name).ok_or_else(|| Error::argument("table", format!("has no `{name}`, so it is not a screen")))
    };
    let (scores, statuses, steps) = (column("adjusted_score")?, column("status")?, table.column("step"));
    let fdr = options.double("fdr");
    let p_fdr = fdr.map(|_| column("p_value").map(benjamini_hochberg)).transpose()?;
    let keep = options.count("keep").unwrap_or(if fdr.is_some() { usize::MAX } else { default_keep(rows) });

    let (usable, given) = (f64::from(Status::Ok), f64::from(Status::Excluded));
    let order = sorted_by_key(table.rows(), |row| match steps.map(|steps| steps[row]) {
        Some(step) if step > 0.0 => step as u64,
        _ if statuses[row] == usable => descending(scores[row]),
        _ => u64::MAX - u64::from(statuses[row] == given),
    })?;
    let (mut ranks, mut selected, mut kept) = (zeroed::<f64>(order.len())?, zeroed::<f64>(order.len())?, 0);
    for (position, row) in order.into_iter().enumerate() {
        ranks[row] = (position + 1) as f64;
        let passes = || p_fdr.as_ref().zip(fdr).is_none_or(|(adjusted, level)| adjusted[row] <= level);
        if kept < keep && statuses[row] == usable && passes() {
            (selected[row], kept) = (1.0, kept + 1);
        }
    }
    statuses
        .iter()
        .zip(&mut selected)
        .filter(|(status, _)| **status == given)
        .for_each(|(_, selected)| *selected = 1.0);
    p_fdr.into_iter().for_each(|adjusted| table.set("p_fdr", adjusted));
    table.set("rank", ranks);
    table.set("selected", selected);
    Ok(())
}

/// A key that falls as a score rises from 0, and lies above every step and below every flag.
fn descending(score: f64) -> u64 {
    (u64::MAX >> 1) - score.max(0.0).abs().to_bits()
}

/// The indices of the `count` highest scores that are not NaN, best first.
pub(super) fn best(scores: &[f64], count: usize) -> Result<Vec<usize>> {
    let order = sorted_by_key(scores.len(), |row| descending(scores[row]))?;
    Ok(order.into_iter().filter(|&row| !scores[row].is_nan()).take(count).collect())
}
