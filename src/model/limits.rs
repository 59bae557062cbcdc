//! The sizes past which a fit is refused before its main work.

use crate::design::view::MatrixView;
use crate::error::{Error, Result};
use crate::inference::initial::has_plenty_of_rows;
use crate::inference::recipe::Recipe;
use crate::solver::unpenalized::Problem;

/// A fit holds x in doubles, so this many entries take 512 GiB.
const MOST_ENTRIES: u128 = 1 << 36;
/// Rows times columns times targets. This much work takes several hours on one core.
const MOST_WORK: f64 = 1e15;

pub(super) fn check_entries(x: &MatrixView) -> Result<()> {
    let (rows, cols) = (x.rows(), x.cols());
    let past = || Error::Limit(format!("x: {rows} x {cols} is past a fit's limit of 2^36 entries; use `prescreen`"));
    if rows as u128 * cols as u128 > MOST_ENTRIES { Err(past()) } else { Ok(()) }
}

/// Checks that the problem has enough rows, and is not past the limit on work.
pub(super) fn check_rows(problem: &Problem, recipe: &Recipe) -> Result<()> {
    let (design, is_full) = (problem.design, has_plenty_of_rows(problem, recipe));
    let (rows, columns, fixed) = (design.rows(), design.x.cols(), design.columns_of(&recipe.unpenalized).len());
    let needed = fixed + if is_full { 2 } else { 5 };
    if rows < needed {
        let unpenalized = if fixed > 0 { format!(", {fixed} of them `unpenalized`,") } else { String::new() };
        let cause = format!(
            "has {rows} usable rows, and a fit of {columns} design columns{unpenalized} needs at least {needed}"
        );
        return Err(Error::data("x", None, None, cause));
    }
    let targets = if is_full { columns } else { design.columns_of(&recipe.targets).len() };
    if rows as f64 * columns as f64 * targets as f64 > MOST_WORK {
        let sizes = format!("{rows} rows times {columns} columns times {targets} targets");
        return Err(Error::Limit(format!("x: {sizes} is past the limit of 10^15; use `targets` or `prescreen`")));
    }
    Ok(())
}
