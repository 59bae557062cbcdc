//! Least squares, maximum likelihood and Firth's fit on a chosen set of terms.
//!
//! Firth's correction (1993) is the Jeffreys penalty, half the log determinant of the information.
//! It keeps binary fits finite under separation and removes most of their bias.

use std::sync::Arc;

use super::loss::Loss;
use super::span::Span;
use crate::design::factors::Factors;
use crate::design::terms::Design;
use crate::error::Result;
use crate::numeric::kernels::{add_scaled, apply, dot};
use crate::runtime::Runtime;

/// Residual sums of squares of a standardized response below this, for each row, are rounding.
pub(crate) const EXACT_FIT: f64 = 1e-24;
/// A fit is done when the next step would gain less deviance than this.
pub(super) const CONVERGED: f64 = 1e-17;

/// A response to be fitted on a design.
#[derive(Clone, Copy)]
pub(crate) struct Problem<'a> {
    pub design: &'a Design,
    pub response: &'a [f64],
    /// What the caller's response was divided by.
    pub unit: f64,
    /// Row weights with mean 1, or zeros for rows held out.
    pub weights: Option<&'a [f64]>,
    /// Common factors that every fit holds.
    pub factors: Option<&'a Arc<Factors>>,
    pub loss: Loss,
    pub firth: bool,
    pub runtime: &'a Runtime,
}

/// An unpenalized fit and the working least-squares problem at it.
#[derive(Clone)]
pub(crate) struct Refit {
    pub terms: Vec<usize>,
    /// The working weights and the fitted columns.
    pub span: Arc<Span>,
    /// The intercept, then the coefficients of `span.columns` and of `span.factors`.
    pub coefficients: Vec<f64>,
    pub predictor: Vec<f64>,
    /// Working residuals, with Firth's adjustment if any. Once weighed they are orthogonal to the span.
    pub working: Vec<f64>,
    pub deviance: f64,
    pub converged: bool,
}

impl Refit {
    /// The weighed working residuals, which are Pearson's.
    pub fn residual(&self) -> Vec<f64> {
        self.span.weighed(&self.working)
    }

    /// Writes the fitted coefficients into those of all design columns.
    pub fn scatter(&self, mut all: Vec<f64>) -> Vec<f64> {
        self.span.columns.iter().zip(&self.coefficients[1..]).for_each(|(&column, &value)| all[column] = value);
        for (loadings, &value) in
            self.span.factors.loadings.columns().zip(&self.coefficients[self.span.factor_places()])
        {
            add_scaled(&mut all, value, loadings);
        }
        all
    }

    /// The rows less the fitted columns.
    pub fn df(&self) -> f64 {
        self.predictor.len() as f64 - self.span.rank() as f64
    }
}

impl Problem<'_> {
    pub fn root_weights(&self) -> Option<Vec<f64>> {
        self.weights.map(|weights| weights.iter().map(|weight| weight.sqrt()).collect())
    }

    /// The span of the intercept, these columns and the factors.
    pub fn span(&self, root: Option<Vec<f64>>, columns: Vec<usize>) -> Result<Span> {
        Span::new(self.design, root, columns, self.factors.cloned().unwrap_or_default(), self.runtime)
    }

    /// Adds to `out` `sign` times a combination of the intercept, these columns and the factors.
    fn add_fitted(&self, columns: &[usize], coefficients: &[f64], sign: f64, out: &mut [f64]) {
        apply(out, |value| value + sign * coefficients[0]);
        self.design.add_fitted(columns, &coefficients[1..], sign, out);
        let scores = self.factors.into_iter().flat_map(|factors| factors.scores.columns());
        scores
            .zip(&coefficients[1 + columns.len()..])
            .for_each(|(scores, value)| add_scaled(out, sign * value, scores));
    }

    /// Fits `terms` on top of a fixed `offset`, reusing what it can from an earlier fit with the same factors.
    pub fn refit(&self, terms: Vec<usize>, offset: Option<&[f64]>, earlier: Option<&Refit>) -> Result<Refit> {
        self.runtime.poll()?;
        let columns = self.design.columns_of(&terms);
        if self.loss != Loss::Squared {
            let offset = offset.map_or_else(|| vec![0.0; self.design.rows()], <[f64]>::to_vec);
            let mut start = vec![0.0; 1 + columns.len() + self.factors.map_or(0, |factors| factors.count())];
            if let Some(earlier) = earlier {
                start[0] = earlier.coefficients[0];
                start[1 + columns.len()..].copy_from_slice(&earlier.coefficients[earlier.span.factor_places()]);
                for (column, coefficient) in earlier.span.columns.iter().zip(&earlier.coefficients[1..]) {
                    columns.iter().position(|known| known == column).inspect(|k| start[k + 1] = *coefficient);
                }
            }
            return self.fisher_scoring(terms, &offset, start);
        }
        let span = match earlier {
            Some(earlier) if earlier.terms == terms => earlier.span.clone(),
            _ => Arc::new(self.span(self.root_weights(), columns)?),
        };
        Ok(self.least_squares(terms, span, offset))
    }

    /// The least-squares fit of `terms`, given their span.
    pub fn least_squares(&self, terms: Vec<usize>, span: Arc<Span>, offset: Option<&[f64]>) -> Refit {
        let mut working = self.response.to_vec();
        offset.inspect(|offset| add_scaled(&mut working, -1.0, offset));
        let coefficients = span.regress(&working);
        self.add_fitted(&span.columns, &coefficients, -1.0, &mut working);
        let predictor = self.response.iter().zip(&working).map(|(response, residual)| response - residual).collect();
        let residual = span.weighed(&working);
        Refit { terms, span, coefficients, predictor, working, deviance: dot(&residual, &residual), converged: true }
    }

    /// A binary fit of every term: by maximum likelihood if that `suffices` and is finite, and otherwise by Firth's.
    pub fn fit_all(self, suffices: bool) -> Result<Refit> {
        let (start, offset) = (self.approach()?, vec![0.0; self.design.rows()]);
        let fit = |firth: bool| {
            Self { firth, ..self }.fisher_scoring((0..self.design.terms.len()).collect(), &offset, start.clone())
        };
        match suffices.then(|| fit(false)).transpose()? {
            Some(fit) if fit.converged => Ok(fit),
            _ => fit(true),
        }
    }

    /// The working problem at given coefficients.
    fn linearize(&self, terms: &[usize], offset: &[f64], coefficients: Vec<f64>) -> Result<Refit> {
        let columns = self.design.columns_of(terms);
        let mut predictor = offset.to_vec();
        self.add_fitted(&columns, &coefficients, 1.0, &mut predictor);
        let mut rows: Vec<_> =
            self.response.iter().zip(&predictor).map(|(&y, &eta)| self.loss.working(y, eta)).collect();
        for (row, weight) in rows.iter_mut().zip(self.weights.unwrap_or_default()) {
            (row.weight, row.deviance) = (row.weight * weight, row.deviance * weight);
        }
        let root = rows.iter().map(|row| row.weight.sqrt()).collect();
        let span = self.span(Some(root), columns)?;
        if self.firth {
            for (row, leverage) in rows.iter_mut().zip(span.leverage(self.runtime)?).filter(|(row, _)| row.weight > 0.0)
            {
                row.residual += leverage * row.weight_slope / (2.0 * row.weight);
            }
        }
        let (working, deviance) =
            (rows.iter().map(|row| row.residual).collect(), rows.iter().map(|row| row.deviance).sum());
        Ok(Refit {
            terms: terms.to_vec(),
            span: Arc::new(span),
            coefficients,
            predictor,
            working,
            deviance,
            converged: false,
        })
    }

    /// What an unpenalized fit minimizes.
    pub fn objective(&self, fit: &Refit) -> f64 {
        fit.deviance - if self.firth { fit.span.log_determinant() } else { 0.0 }
    }

    fn fisher_scoring(&self, terms: Vec<usize>, offset: &[f64], start: Vec<f64>) -> Result<Refit> {
        let mut fit = self.linearize(&terms, offset, start)?;
        let mut length = 1.0_f64;
        // Maximum likelihood that needs more steps than this is on its way to infinity.
        for _ in 0..if self.firth { 300 } else { 50 } {
            let score = fit.span.coordinates(&fit.working);
            let decrement = dot(&score, &score);
            if decrement < CONVERGED {
                return Ok(Refit { converged: true, ..fit });
            }
            let (step, mut change) = (fit.span.coefficients(&score), vec![0.0; offset.len()]);
            self.add_fitted(&fit.span.columns, &step, 1.0, &mut change);
            length = length.min(8.0 / change.iter().fold(0.0, |most: f64, change| most.max(change.abs())));
            let mut coefficients = fit.coefficients.clone();
            add_scaled(&mut coefficients, length, &step);
            let next = self.linearize(&terms, offset, coefficients)?;
            let objective = self.objective(&fit);
            if self.objective(&next) > objective + 1e-11 * (1.0 + objective.abs()) {
                length /= 2.0;
                continue;
            }
            // The information leaves out the penalty's curvature, so the next length comes from a secant.
            let slope = dot(&next.residual(), &next.span.weighed(&change));
            length = if slope < decrement { (length * decrement / (decrement - slope)).clamp(0.25, 1.5) } else { 1.0 };
            fit = next;
        }
        Ok(fit)
    }
}
