//! What a smooth term reports: its mean square, a test of linearity, and its curve with bands.

use nalgebra::{DMatrix, DVector};

use super::fitted::Fitted;
use super::rows::Row;
use crate::design::scale::extremes;
use crate::design::view::check_finite;
use crate::error::{Error, Result};
use crate::inference::one_step::Finding;
use crate::inference::size::Size;
use crate::inference::variance::Spread;
use crate::numeric::distribution::{f_tail, increasing_root, normal_quantile, t_critical, t_two_sided};
use crate::runtime::Runtime;
use crate::table::{Status, Table};

/// Points on the default grid of a curve.
const GRID: usize = 101;
/// Points for integrals over a term's range.
const FINE_GRID: usize = 400;

impl Fitted {
    /// The term's functions at points on the caller's scale, one column a point.
    fn functions(&self, term: usize, points: &[f64]) -> DMatrix<f64> {
        let term = &self.design.terms[term];
        let mut values = DMatrix::zeros(term.columns.len(), points.len());
        values.column_iter_mut().zip(points).for_each(|(mut out, &point)| term.evaluate(point, out.as_mut_slice()));
        values
    }

    /// Points at the given shares of the term's range.
    fn across(&self, term: usize, shares: impl Iterator<Item = f64>) -> Vec<f64> {
        let (low, high) = extremes(self.study.linear.x.col(term));
        shares.map(|share| self.design.terms[term].scale.undo(low + share * (high - low))).collect()
    }

    /// The matrix whose quadratic form in a term's coefficients is its mean square.
    fn measure(&self, term: usize) -> DMatrix<f64> {
        let width = self.design.columns(term).len();
        if !self.study.smoothing.as_ref().is_some_and(|smoothing| smoothing.uniform_measure) {
            return DMatrix::identity(width, width);
        }
        let midpoints = (0..FINE_GRID).map(|k| (k as f64 + 0.5) / FINE_GRID as f64);
        let values = self.functions(term, &self.across(term, midpoints));
        let mean = values.column_mean();
        &values * values.transpose() / FINE_GRID as f64 - &mean * mean.transpose()
    }

    pub(super) fn mean_square(&self, term: usize, coefficients: &[f64]) -> f64 {
        let coefficients = DVector::from_column_slice(coefficients) * self.unit();
        if coefficients.amax() == 0.0 { 0.0 } else { (self.measure(term) * &coefficients).dot(&coefficients) }
    }

    fn spread(&self, term: usize, runtime: &Runtime) -> Result<Spread> {
        let spread = self.inference.noise.spread(self.inference.direction(&self.design, term), runtime)?;
        spread.ok_or_else(|| Error::Internal("a usable term has dependent directions".into()))
    }

    /// A smooth term's row, and the p-value for its being linear.
    pub(super) fn smooth_row(
        &self,
        term: usize,
        finding: Finding,
        alpha: f64,
        runtime: &Runtime,
    ) -> Result<(Row, f64)> {
        let (columns, test) = (self.design.columns(term), finding.test);
        let (Spread { covariance, df, .. }, measure) = (self.spread(term, runtime)?, self.measure(term));
        let estimates = DVector::from_column_slice(&self.inference.estimates[columns.clone()]);
        let (estimate, std_error, lower, upper);
        if self.study.recipe.paper {
            let initial = DVector::from_column_slice(&self.inference.initial.coefficients[columns.clone()]);
            let gradient = &measure * &initial;
            estimate = gradient.dot(&(2.0 * &estimates - initial));
            std_error = 2.0 * (covariance * &gradient).dot(&gradient).sqrt();
            let half = normal_quantile(alpha / 2.0) * std_error;
            (lower, upper) = (estimate - half, estimate + half);
        } else {
            let (gradient, noise) = (&measure * &estimates, &measure * &covariance);
            let plug_in = gradient.dot(&estimates);
            let slope = 4.0 * (covariance * &gradient).dot(&gradient) / plug_in.max(f64::MIN_POSITIVE);
            let size =
                Size { unbiased: plug_in - noise.trace(), floor: 2.0 * noise.dot(&noise.transpose()), slope, df };
            let bounds = size.bounds(alpha);
            (estimate, std_error, upper) = (size.estimate(), size.std_error(), bounds.1);
            // The interval leaves zero out exactly when the test rejects, since Scheffe's bound is then positive.
            lower = if finding.p_value < alpha {
                let excess = |f: f64| alpha - self.choices(term) * f_tail(f, test.numerator, test.denominator);
                let scheffe = plug_in * (1.0 - (increasing_root(excess, 2.0) / test.f).sqrt()).powi(2);
                bounds.0.max(scheffe).min(estimate)
            } else {
                0.0
            };
        }
        let (statistic, df, p_value) = (test.f, test.denominator, finding.p_value);
        let row = Row { estimate, std_error, lower, upper, statistic, df, p_value, status: Status::Ok };

        // The basis starts with the linear function, and the rest is orthogonal to it.
        let bends = self
            .inference
            .noise
            .spread(self.inference.direction(&self.design, term).cols(1..columns.len()), runtime)?;
        let p_linear = bends.map_or(f64::NAN, |spread| spread.test(&estimates.as_slice()[1..]).p_value());
        Ok((row.scaled(self.unit()).scaled(self.unit()), (p_linear * self.choices(term)).clamp(0.0, 1.0)))
    }

    pub(super) fn curve(&self, column: usize, points: Option<&[f64]>, alpha: f64) -> Result<Table> {
        let flagged =
            |status: Status| Error::data("x", None, Some(column), format!("has no curve, since it is {status}"));
        let (term, _) = self.lookup("column", column)?.map_err(flagged)?;
        let grid = |count: usize| self.across(term, (0..count).map(|k| k as f64 / (count - 1) as f64));
        let points = points.map_or_else(|| grid(GRID), <[f64]>::to_vec);
        check_finite("points", &points, 0)?;
        let (Spread { covariance, df, .. }, values) =
            (self.spread(term, &self.runtime())?, self.functions(term, &points));
        let variances = |values: &DMatrix<f64>| (&covariance * values).component_mul(values).row_sum();
        let at =
            |coefficients: &[f64]| values.tr_mul(&DVector::from_column_slice(&coefficients[self.design.columns(term)]));
        let (estimates, errors) = (at(&self.inference.estimates), variances(&values).map(f64::sqrt));

        // Hotelling's tube formula (Sun and Loader, 1994), from the length of the curve of unit directions.
        let fine = self.functions(term, &grid(FINE_GRID));
        let (images, squares) = (&covariance * &fine, variances(&fine));
        let turn = |k: usize| {
            (images.column(k).dot(&fine.column(k - 1)).abs() / (squares[k] * squares[k - 1]).sqrt()).min(1.0).acos()
        };
        let length: f64 = (1..FINE_GRID).map(turn).sum();
        let crossing = |t: f64| if df.is_finite() { (1.0 + t * t / df).powf(-df / 2.0) } else { (-t * t / 2.0).exp() };
        let band =
            increasing_root(|t| 1.0 - (t_two_sided(t, df) + length / std::f64::consts::PI * crossing(t)) / alpha, 3.0);

        let (mut table, pointwise) = (Table::default(), t_critical(alpha, df));
        table.set("x", points);
        let shifted =
            |by: f64| estimates.iter().zip(&errors).map(move |(estimate, error)| (estimate + by * error) * self.unit());
        table.set("estimate", shifted(0.0));
        table.set("std_error", errors.iter().map(|error| error * self.unit()));
        for (name, by) in [("lower", -pointwise), ("upper", pointwise), ("band_lower", -band), ("band_upper", band)] {
            table.set(name, shifted(by));
        }
        table.set("initial", at(&self.inference.initial.coefficients).iter().map(|value| value * self.unit()));
        Ok(table)
    }
}
