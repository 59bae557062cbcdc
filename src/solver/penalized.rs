//! The lasso of a response under any loss, with some terms unpenalized, by reweighted least squares.

use std::sync::Arc;

use super::lasso::{Lasso, advance, largest_penalties, solve};
use super::loss::Loss;
use super::space::{Penalty, Space};
use super::span::Span;
use super::unpenalized::{Problem, Refit};
use crate::error::Result;
use crate::numeric::kernels::{add_scaled, apply_with, dot};

const MOST_STEPS: usize = 200;
/// The mean square change of the weighed predictor at which a fit is done.
const CONVERGED: f64 = 1e-15;
/// How far the weighed predictor may move, in root mean square, before the lasso gets new weights.
const MOST_DRIFT: f64 = 0.05;

/// A problem with the price of each term.
#[derive(Clone, Copy)]
pub(crate) struct Penalized<'a> {
    pub problem: Problem<'a>,
    pub factors: &'a [f64],
    /// What the deviance is divided by.
    pub count: f64,
}

/// A penalized fit, which stays warm when its penalty changes.
pub(crate) struct Sparse {
    /// The unpenalized terms, fitted on top of the penalized ones, and the working problem there.
    pub refit: Refit,
    pub lasso: Lasso,
    pub converged: bool,
    /// The weights and unpenalized columns that `lasso` was made with, and how far the fit has moved since.
    span: Arc<Span>,
    drift: f64,
    /// The penalized coefficients of every design column, and their part in the predictor.
    penalized: Vec<f64>,
    offset: Vec<f64>,
}

impl Sparse {
    /// The coefficient of every design column.
    pub fn coefficients(&self) -> Vec<f64> {
        self.refit.scatter(self.penalized.clone())
    }
}

impl Penalized<'_> {
    fn space<'s>(&'s self, span: &'s Span) -> Result<Space<'s>> {
        let Problem { design, runtime, .. } = self.problem;
        Space::new(design, span, self.count, self.factors, runtime)
    }

    /// The fit that has the terms of `refit` and no others.
    pub fn start(&self, refit: Refit) -> Result<Sparse> {
        let lasso = Lasso::new(&self.space(&refit.span)?, &refit.working, refit.terms.clone(), Penalty::Fixed(0.0));
        let (penalized, offset) = (vec![0.0; self.problem.design.x.cols()], vec![0.0; refit.working.len()]);
        Ok(Sparse { converged: refit.converged, span: refit.span.clone(), drift: 0.0, refit, lasso, penalized, offset })
    }

    /// The empty adaptive fit that follows `first`, from the unpenalized fit that `first` started at.
    pub fn start_adaptive(&self, refit: Refit, first: &Sparse) -> Result<Sparse> {
        let mut fit = self.start(refit)?;
        fit.lasso = fit.lasso.adapted_to(&first.lasso);
        Ok(fit)
    }

    /// The least fixed penalty at which an empty fit stays empty.
    pub fn largest_penalty(&self, fit: &mut Sparse) -> Result<f64> {
        Ok(largest_penalties(&self.space(&fit.span)?, std::slice::from_mut(&mut fit.lasso))?[0])
    }

    pub fn solve(&self, fit: &mut Sparse, penalty: Penalty) -> Result<()> {
        let Problem { design, loss, .. } = self.problem;
        fit.lasso.penalty = penalty;
        // Scans are costly, so only long steps have one, and those that may be the last.
        let (mut scans, mut last_change) = (true, f64::INFINITY);
        for _ in 0..MOST_STEPS {
            let reweighs = loss != Loss::Squared && fit.drift > MOST_DRIFT;
            if reweighs {
                (fit.span, fit.drift) = (fit.refit.span.clone(), 0.0);
            }
            let span = fit.span.clone();
            let space = self.space(&span)?;
            if let (Some(then), Some(now), Loss::Binary(_)) = (&span.root, &fit.refit.span.root, loss) {
                // Under the weights of then, this target has the score of now.
                let ratio = |row: usize| if then[row] > 0.0 { (now[row] / then[row]).powi(2) } else { 0.0 };
                let target: Vec<f64> =
                    (0..then.len()).map(|row| fit.offset[row] + fit.refit.working[row] * ratio(row)).collect();
                if reweighs {
                    fit.lasso.engine.reweigh(&space)?;
                }
                fit.lasso.retarget(&space, &target);
            }
            // A working problem that the next step replaces is not worth more than one scan.
            let is_solved = match loss {
                Loss::Squared => solve(&space, [&mut fit.lasso]).map(|()| true)?,
                Loss::Binary(_) => advance(&space, &mut fit.lasso, scans)?,
            };
            let (columns, values) = fit.lasso.engine.coefficients();
            let (mut penalized, mut offset) = (vec![0.0; design.x.cols()], vec![0.0; design.rows()]);
            columns.iter().zip(values).for_each(|(&column, &value)| penalized[column] = value);
            design.add_fitted(columns, values, 1.0, &mut offset);
            let refit_at = |offset: &[f64]| self.problem.refit(fit.refit.terms.clone(), Some(offset), Some(&fit.refit));
            let mut refit = refit_at(&offset)?;

            let mut change = refit.predictor.clone();
            add_scaled(&mut change, -1.0, &fit.refit.predictor);
            fit.refit.span.weigh(&mut change);
            let change = dot(&change, &change) / self.count;
            // Only a long step can overshoot. It is halved until the objective falls.
            if loss != Loss::Squared && change > 1e-3 {
                let before = self.objective(&space, &fit.lasso, &fit.refit, &fit.penalized);
                for _ in 0..8 {
                    if self.objective(&space, &fit.lasso, &refit, &penalized) <= before {
                        break;
                    }
                    apply_with(&mut penalized, &fit.penalized, f64::midpoint);
                    apply_with(&mut offset, &fit.offset, f64::midpoint);
                    refit = refit_at(&offset)?;
                }
            }
            fit.converged = fit.lasso.converged && refit.converged;
            (fit.refit, fit.penalized, fit.offset) = (refit, penalized, offset);
            if loss == Loss::Squared || (is_solved && change < CONVERGED) || !fit.converged {
                return Ok(());
            }
            // Old weights are kept while they are close and each step is much shorter than the last.
            fit.drift = if change > 0.1 * last_change && !scans { f64::INFINITY } else { fit.drift + change.sqrt() };
            (scans, last_change) = (!(CONVERGED..=1e-3).contains(&change), change);
        }
        fit.converged = false;
        Ok(())
    }

    fn objective(&self, space: &Space, lasso: &Lasso, refit: &Refit, penalized: &[f64]) -> f64 {
        let price = |term: usize| {
            let values = &penalized[space.design.columns(term)];
            if values.iter().all(|&value| value == 0.0) {
                0.0
            } else {
                dot(values, values).sqrt() * lasso.factor(space, term)
            }
        };
        let size: f64 = (0..space.design.terms.len()).map(price).sum();
        self.problem.objective(refit) / (2.0 * self.count) + lasso.engine.threshold() * size
    }
}
