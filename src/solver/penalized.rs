//! The lasso of a response under any loss, with some terms unpenalized, by reweighted least squares.

use super::lasso::{Lasso, largest_penalties, solve};
use super::loss::Loss;
use super::space::{Growth, Penalty, Space};
use super::unpenalized::{Problem, Refit};
use crate::error::Result;
use crate::numeric::kernels::{add_scaled, apply_with, dot};
use crate::numeric::matrix::Block;

const MOST_STEPS: usize = 100;

/// A problem with the price of each term.
#[derive(Clone, Copy)]
pub(crate) struct Penalized<'a> {
    pub problem: Problem<'a>,
    pub factors: &'a [f64],
    pub growth: Growth,
    /// What the deviance is divided by.
    pub count: f64,
}

/// A penalized fit, which stays warm when its penalty changes.
pub(crate) struct Sparse {
    /// The unpenalized terms, fitted on top of the penalized ones, and the working problem there.
    pub refit: Refit,
    pub lasso: Lasso,
    pub converged: bool,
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
    fn space<'s>(&'s self, refit: &'s Refit) -> Result<Space<'s>> {
        let Problem { design, runtime, .. } = self.problem;
        Space::new(design, &refit.span, self.count, (self.factors.to_vec(), self.growth), runtime)
    }

    /// The fit that has the terms of `refit` and no others.
    pub fn start(&self, refit: Refit) -> Result<Sparse> {
        let mut barred = refit.terms.clone();
        barred.sort_unstable();
        let lasso = Lasso::new(&self.space(&refit)?, Block::vector(&refit.working), barred, Penalty::Fixed(0.0))?;
        let (penalized, offset) = (vec![0.0; self.problem.design.x.cols()], vec![0.0; refit.working.len()]);
        Ok(Sparse { converged: refit.converged, refit, lasso, penalized, offset })
    }

    /// The empty adaptive fit that follows `first`, from the unpenalized fit that `first` started at.
    pub fn start_adaptive(&self, refit: Refit, first: &Sparse) -> Result<Sparse> {
        let mut fit = self.start(refit)?;
        fit.lasso = fit.lasso.adapted_to(&first.lasso);
        Ok(fit)
    }

    /// The least fixed penalty at which an empty fit stays empty.
    pub fn largest_penalty(&self, fit: &mut Sparse) -> Result<f64> {
        Ok(largest_penalties(&self.space(&fit.refit)?, std::slice::from_mut(&mut fit.lasso))?[0])
    }

    pub fn solve(&self, fit: &mut Sparse, penalty: Penalty) -> Result<()> {
        let Problem { design, loss, .. } = self.problem;
        fit.lasso.penalty = penalty;
        for _ in 0..MOST_STEPS {
            let space = self.space(&fit.refit)?;
            if loss != Loss::Squared {
                let mut target = fit.offset.clone();
                add_scaled(&mut target, 1.0, &fit.refit.working);
                fit.lasso = fit.lasso.restart(&space, Block::vector(&target))?;
            }
            solve(&space, [&mut fit.lasso])?;
            let (columns, values) = fit.lasso.coefficients(0);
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
            if loss == Loss::Squared || change < 1e-15 || !fit.converged {
                return Ok(());
            }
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
        self.problem.objective(refit) / (2.0 * self.count) + lasso.threshold() * size
    }
}
