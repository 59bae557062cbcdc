//! The responses: transformed, freed of the given columns, and oriented.

use super::given::Given;
use super::orthogonal::{DEPENDENT, project_out};
use super::settings::Response;
use super::sort::ascending;
use crate::design::scale::{Scale, extremes, is_constant};
use crate::design::view::MatrixView;
use crate::error::{Error, Result};
use crate::numeric::distribution::normal_quantile;
use crate::numeric::kernels::{apply, dot, dots};
use crate::numeric::matrix::Matrix;
use crate::runtime::Runtime;

/// A raw response's spread lies within this factor of 1, so that its scores can be held in a double.
const WIDEST_SPREAD: f64 = 1e100;
/// The rows that are given normal scores between two polls.
const POLLED_ROWS: usize = 1 << 16;

/// Responses with mean 0 and mean square 1.
pub(super) struct Transformed {
    values: Matrix,
    /// The standard deviations, if the responses keep their units.
    spreads: Option<Vec<f64>>,
}

/// What the given columns leave of the responses.
pub(super) struct Residuals {
    /// Columns of unit length, or of zeros where nothing is left.
    pub values: Matrix,
    /// The root mean square that each one stands for: 1 unless the responses keep their units.
    pub spreads: Vec<f64>,
}

impl Transformed {
    pub fn new(y: &MatrixView, response: Response, runtime: &Runtime) -> Result<Self> {
        let mut values = y.read("y")?;
        let mut spreads = Vec::new();
        for (column, values) in values.all_mut().columns().enumerate() {
            runtime.poll()?;
            let fault = |cause: &str| Error::data("y", None, Some(column), cause);
            let (low, high) = extremes(values);
            if response == Response::Scores && !is_constant(low, high) {
                normal_scores(values, runtime)?;
            }
            let constant = || fault(&format!("the response is constant: every value is {low:?}"));
            let spread = Scale::standardize(values).ok_or_else(constant)?.spread;
            if response == Response::Raw && spread.max(spread.recip()) > WIDEST_SPREAD {
                return Err(fault("a raw response's standard deviation must be from 1e-100 to 1e100; rescale it"));
            }
            spreads.push(spread);
        }
        Ok(Self { values, spreads: (response == Response::Raw).then_some(spreads) })
    }

    pub fn less(&self, given: &Given, runtime: &Runtime) -> Result<Residuals> {
        let mut values = Matrix::from_columns(self.values.rows(), self.values.columns())?;
        let (mut spreads, mut any_left) = (Vec::new(), false);
        for (column, values) in values.all_mut().columns().enumerate() {
            runtime.poll()?;
            let share = project_out(given.basis(), values);
            let scale = if share > DEPENDENT { dot(values, values).sqrt().recip() } else { 0.0 };
            apply(values, |value| value * scale);
            spreads.push(self.spreads.as_ref().map_or(1.0, |spreads| spreads[column] * share));
            any_left |= scale > 0.0;
        }
        if !any_left {
            return Err(Error::data("y", None, None, "the `unpenalized` columns explain every response exactly"));
        }
        Ok(Residuals { values, spreads })
    }
}

impl Residuals {
    /// Flips responses so that every correlation on the tree of strongest correlations is positive.
    /// The tree, grown by Prim's method, ignores signs, so the result is the same up to one sign for all.
    pub fn orient(&mut self, runtime: &Runtime) -> Result<()> {
        let mut outside: Vec<(usize, f64)> = (0..self.values.cols()).map(|column| (column, 0.0)).collect();
        let mut correlations = vec![0.0; outside.len()];
        while let Some(next) = (0..outside.len()).min_by(|&a, &b| outside[b].1.abs().total_cmp(&outside[a].1.abs())) {
            runtime.poll()?;
            let (column, link) = outside.remove(next);
            let values = self.values.col_mut(column);
            // A response with no link to the tree starts with a positive value.
            if link < 0.0 || (link == 0.0 && values.iter().find(|value| **value != 0.0).is_some_and(|v| *v < 0.0)) {
                apply(values, |value| -value);
            }
            dots(self.values.all(), |k| outside[k].0, self.values.col(column), &mut correlations[..outside.len()]);
            for ((_, link), &correlation) in outside.iter_mut().zip(&correlations) {
                if correlation.abs() > link.abs() {
                    *link = correlation;
                }
            }
        }
        Ok(())
    }
}

/// Van der Waerden's scores: the normal quantile at `rank / (n + 1)`, with tied ranks averaged.
fn normal_scores(values: &mut [f64], runtime: &Runtime) -> Result<()> {
    let (order, rows) = (ascending(values)?, values.len());
    let mut start = 0;
    while start < rows {
        let end = start + order[start..].iter().take_while(|&&row| values[row] == values[order[start]]).count();
        if start / POLLED_ROWS < end / POLLED_ROWS {
            runtime.poll()?;
        }
        // Twice the mean rank from each end. Using the nearer end makes a change of sign exact.
        let (below, above) = (start + end + 1, 2 * rows + 1 - start - end);
        let size = normal_quantile(below.min(above) as f64 / (below + above) as f64);
        order[start..end].iter().for_each(|&row| values[row] = if below < above { -size } else { size });
        start = end;
    }
    Ok(())
}
