//! Choosing a penalty by cross-validation or by BIC, as the published procedures do.

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use super::loss::Loss;
use super::penalized::{Penalized, Sparse};
use super::space::Penalty;
use super::unpenalized::{Problem, Refit};
use crate::error::Result;

/// Deals rows into `count` groups at random. Rows that share a unit stay together, and each stratum is
/// spread evenly. There are fewer groups if there are fewer units.
pub(crate) fn deal(units: &[usize], strata: Option<&[f64]>, count: usize, seed: u64) -> Vec<usize> {
    let mut totals = vec![0.0; units.iter().max().map_or(0, |last| last + 1)];
    units.iter().zip(strata.unwrap_or_default()).for_each(|(&unit, stratum)| totals[unit] += stratum);
    let mut order: Vec<usize> = (0..totals.len()).collect();
    order.shuffle(&mut ChaCha8Rng::seed_from_u64(seed));
    order.sort_by(|&a, &b| totals[a].total_cmp(&totals[b]));
    let mut group = vec![0; order.len()];
    order.iter().enumerate().for_each(|(position, &unit)| group[unit] = position % count);
    units.iter().map(|&unit| group[unit]).collect()
}

/// Row weights split between the rows that one fold is fitted on and the rows that it is judged on.
pub(crate) struct Fold {
    pub training: Vec<f64>,
    pub held_out: Vec<f64>,
}

impl Fold {
    /// One fold for each group of [`deal`].
    pub fn all(groups: &[usize], weights: Option<&[f64]>) -> Vec<Self> {
        let masked = |fold: usize, inside: bool| {
            let weight = |(row, &group)| if (group == fold) == inside { weights.map_or(1.0, |w| w[row]) } else { 0.0 };
            groups.iter().enumerate().map(weight).collect()
        };
        let count = groups.iter().max().map_or(0, |last| last + 1);
        (0..count).map(|fold| Self { training: masked(fold, false), held_out: masked(fold, true) }).collect()
    }
}

/// How a search walks down its geometric grid of penalties.
#[derive(Clone, Copy)]
pub(crate) struct Grid {
    ratio: f64,
    /// The search ends after this many penalties in a row that are no better than the best.
    patience: usize,
}

impl Grid {
    /// glmnet's spacing.
    pub const FINE: Self = Self { ratio: 0.911, patience: 12 };
    /// For the nodewise fits, which are many, and whose penalty matters only roughly.
    pub const COARSE: Self = Self { ratio: 0.75, patience: 2 };
}

/// A walk down from the largest useful penalty, to at most a ten-thousandth of it.
pub(crate) struct Search {
    /// The penalty to try next, until the search is over.
    pub next: Option<f64>,
    pub best: f64,
    best_error: f64,
    misses: usize,
    least: f64,
    grid: Grid,
}

impl Search {
    pub fn new(largest: f64, grid: Grid) -> Self {
        let next = (largest > 0.0).then_some(largest * (1.0 + 1e-8));
        Self { next, best: largest, best_error: f64::INFINITY, misses: 0, least: 1e-4 * largest, grid }
    }

    /// Takes the error at the penalty just tried. An infinite one ends the search.
    pub fn record(&mut self, error: f64) {
        let Some(tried) = self.next else { return };
        self.misses += 1;
        if error < self.best_error - 1e-9 * error.abs() {
            (self.best, self.best_error, self.misses) = (tried, error, 0);
        }
        let goes_on = error.is_finite() && self.misses < self.grid.patience && tried > self.least;
        self.next = goes_on.then_some(tried * self.grid.ratio);
    }
}

/// The Bayesian information criterion of a fit with `size` columns; infinite once it has half as many as rows.
pub(crate) fn bic(loss: Loss, deviance: f64, size: usize, rows: usize) -> f64 {
    let fit = if loss == Loss::Squared { rows as f64 * deviance.max(1e-300).ln() } else { deviance };
    if 2 * size > rows { f64::INFINITY } else { fit + size as f64 * (rows as f64).ln() }
}

impl Penalized<'_> {
    /// The lasso at the penalty with the least held-out deviance.
    pub fn cross_validated(&self, refit: Refit, folds: &[Fold]) -> Result<Sparse> {
        let Problem { response, loss, runtime, .. } = self.problem;
        let mut fits = runtime.map(folds.iter(), |fold| {
            let problem = Problem { weights: Some(&fold.training), ..self.problem };
            let part = Penalized { problem, count: fold.training.iter().sum(), ..*self };
            Ok((part, part.start(problem.refit(refit.terms.clone(), None, None)?)?))
        })?;
        let mut whole = self.start(refit)?;
        let mut search = Search::new(self.largest_penalty(&mut whole)?, Grid::FINE);
        while let Some(penalty) = search.next {
            let errors = runtime.map(fits.iter_mut().zip(folds), |((part, fit), fold)| {
                part.solve(fit, Penalty::Fixed(penalty))?;
                let rows = fold.held_out.iter().zip(response).zip(&fit.refit.predictor).filter(|((w, _), _)| **w > 0.0);
                Ok(rows.map(|((weight, &y), &predictor)| weight * loss.working(y, predictor).deviance).sum::<f64>())
            })?;
            search.record(errors.iter().sum());
        }
        self.solve(&mut whole, Penalty::Fixed(search.best))?;
        Ok(whole)
    }

    /// The group lasso and then the adaptive group lasso, each at its best BIC (Huang, Horowitz and Wei, 2010).
    pub fn adaptive(&self, refit: Refit) -> Result<Sparse> {
        let best = |start: &dyn Fn() -> Result<Sparse>| {
            let mut fit = start()?;
            let mut search = Search::new(self.largest_penalty(&mut fit)?, Grid::FINE);
            while let Some(penalty) = search.next {
                self.solve(&mut fit, Penalty::Fixed(penalty))?;
                let criterion =
                    bic(self.problem.loss, fit.refit.deviance, fit.lasso.engine.size(), refit.working.len());
                // As in glmnet, the path ends once nearly all is explained, which under separation it soon is.
                let is_saturated =
                    !fit.converged || fit.refit.deviance < 0.01 * refit.deviance && self.problem.loss != Loss::Squared;
                search.record(if is_saturated { f64::INFINITY } else { criterion });
            }
            fit = start()?;
            self.solve(&mut fit, Penalty::Fixed(search.best)).map(|()| fit)
        };
        let first = best(&|| self.start(refit.clone()))?;
        best(&|| self.start_adaptive(refit.clone(), &first))
    }
}
