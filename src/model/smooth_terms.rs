//! What a smooth term reports: its mean square, a test of linearity, and its curve with bands.

use nalgebra::{DMatrix, DVector};

use super::fitted::Fitted;
use super::rows::Row;
use crate::design::scale::extremes;
use crate::design::view::check_finite;
use crate::error::{Error, Result};
use crate::inference::one_step::{Finding, Shape};
use crate::inference::size::Size;
use crate::inference::wald::Spread;
use crate::numeric::distribution::{f_tail, increasing_root, normal_quantile, normal_tail};
use crate::numeric::kernels::combine;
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

    /// A smooth term's row, and the p-value for its being linear.
    pub(super) fn smooth_row(&self, term: usize, finding: Finding, alpha: f64) -> (Row, f64) {
        let (columns, test) = (self.design.columns(term), finding.test);
        let Shape { spread: Spread { covariance, df, whitener, .. }, p_linear } = &self.inference.shapes[&term];
        let measure = self.measure(term);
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
            let (gradient, noise) = (&measure * &estimates, &measure * covariance);
            let plug_in = gradient.dot(&estimates);
            let slope = 4.0 * (covariance * &gradient).dot(&gradient) / plug_in.max(f64::MIN_POSITIVE);
            let size =
                Size { unbiased: plug_in - noise.trace(), floor: 2.0 * noise.dot(&noise.transpose()), slope, df: *df };
            // The size is at least that along the combination which the test looks at. Scheffe's bound on that
            // is positive exactly when the test rejects, so the interval and the p-value agree.
            let tested = whitener * whitener.tr_mul(&estimates);
            let definite =
                (&measure + DMatrix::identity(columns.len(), columns.len()) * (1e-10 * measure.trace())).cholesky();
            let length = definite.map_or(f64::INFINITY, |definite| definite.solve(&tested).dot(&tested));
            let (along, bounds) = (tested.dot(&estimates).powi(2) / length.max(f64::MIN_POSITIVE), size.bounds(alpha));
            estimate = size.estimate().max(along * (1.0 - test.f.max(1.0).recip()));
            (std_error, upper) = (size.std_error(), bounds.1.max(estimate));
            lower = if finding.p_value < alpha {
                let excess = |f: f64| alpha - self.choices(term) * f_tail(f, test.numerator, test.denominator);
                let scheffe = along * (1.0 - (increasing_root(excess, 2.0) / test.f).sqrt()).powi(2);
                bounds.0.max(scheffe).min(estimate)
            } else {
                0.0
            };
        }
        let (statistic, df, p_value) = (test.f, test.denominator, finding.p_value);
        let row = Row { estimate, std_error, lower, upper, statistic, df, p_value, status: Status::Ok };
        (row.scaled(self.unit()).scaled(self.unit()), (p_linear * self.choices(term)).clamp(0.0, 1.0))
    }

    pub(super) fn curve(&self, column: usize, points: Option<&[f64]>, alpha: f64) -> Result<Table> {
        let flagged =
            |status: Status| Error::data("x", None, Some(column), format!("has no curve, since it is {status}"));
        let (term, finding) = self.lookup("column", column)?.map_err(flagged)?;
        let grid = |count: usize| self.across(term, (0..count).map(|k| k as f64 / (count - 1) as f64));
        let points = points.map_or_else(|| grid(GRID), <[f64]>::to_vec);
        check_finite("points", &points, 0)?;
        let values = self.functions(term, &points);

        // Hotelling's tube formula, from the length of the curve of unit directions, gives the band's error rate at a point.
        let fine = self.functions(term, &grid(FINE_GRID));
        let images = self.inference.shapes.get(&term).map_or(fine.clone(), |shape| &shape.spread.covariance * &fine);
        let product = |a: usize, b: usize| images.column(a).dot(&fine.column(b));
        let turn =
            |k: usize| (product(k, k - 1).abs() / (product(k, k) * product(k - 1, k - 1)).sqrt()).min(1.0).acos();
        let crossings = (1..FINE_GRID).map(turn).sum::<f64>() / std::f64::consts::PI;
        let critical =
            increasing_root(|z| 1.0 - (2.0 * normal_tail(z) + crossings * (-z * z / 2.0).exp()) / alpha, 3.0);

        let at =
            |coefficients: &[f64]| values.tr_mul(&DVector::from_column_slice(&coefficients[self.design.columns(term)]));
        let (directions, mut buffer) = (self.inference.direction(&self.design, term), Vec::new());
        let (mut rows, mut bands) = (Vec::new(), Vec::new());
        for (loadings, &estimate) in values.column_iter().zip(&at(&self.inference.estimates)) {
            let mut direction = vec![0.0; directions.rows];
            combine(directions, directions.cols, |k| (loadings[k], k), &mut direction);
            let (variance, df) = self.inference.noise.steadied(&direction, &mut buffer);
            let row = |alpha| {
                Row::student(estimate, (variance * finding.inflation).sqrt(), df, alpha)
                    .widened(self.inference.initial.attenuation)
                    .scaled(self.unit())
            };
            rows.push(row(alpha));
            bands.push(row(2.0 * normal_tail(critical)));
        }
        let mut table = Table::default();
        table.set("x", points);
        table.set("estimate", rows.iter().map(|row| row.estimate));
        table.set("std_error", rows.iter().map(|row| row.std_error));
        for (rows, [lower, upper]) in [(rows, ["lower", "upper"]), (bands, ["band_lower", "band_upper"])] {
            table.set(lower, rows.iter().map(|row| row.lower));
            table.set(upper, rows.iter().map(|row| row.upper));
        }
        table.set("initial", at(&self.inference.initial.sparse).iter().map(|value| value * self.unit()));
        Ok(table)
    }
}
