//! The strong set: the terms that the data leave no doubt about, found by stepwise deviance.
//!
//! They are left unpenalized, and every direction is made orthogonal to them, so that the lasso's
//! shrinkage of large coefficients leaks into no estimate.

use nalgebra::{DMatrix, DVector};

use super::recipe::effective_rows;
use crate::design::terms::columns_per_task;
use crate::error::Result;
use crate::numeric::distribution::{chi_square_quantile, chi_square_tail};
use crate::numeric::factor::gram;
use crate::numeric::kernels::apply_with;
use crate::numeric::matrix::Matrix;
use crate::runtime::ranges;
use crate::solver::loss::Loss;
use crate::solver::scan::multiply;
use crate::solver::space::column_spreads;
use crate::solver::unpenalized::{EXACT_FIT, Problem, Refit};

/// The deviance that a term of `width` columns must gain, among `terms`: 2.5 log p for one column,
/// and what chance exceeds as rarely for more.
pub(crate) fn bar(terms: usize, width: usize) -> f64 {
    let single = 2.5 * (terms.max(3) as f64).ln();
    if width == 1 { single } else { chi_square_quantile(chi_square_tail(single, 1.0), width as f64) }
}

/// A fall in deviance from `larger` by `gain` on the chi-square scale, in a fit with `df` rows to spare.
pub(crate) fn evidence(loss: Loss, gain: f64, larger: f64, df: f64) -> f64 {
    let floor = EXACT_FIT * df;
    if loss == Loss::Squared { df * ((larger + floor) / ((larger - gain).max(0.0) + floor)).ln() } else { gain }
}

pub(crate) struct Stepwise<'a> {
    problem: Problem<'a>,
    /// What each term must gain. It is 0 for those that always stay.
    bars: Vec<f64>,
    /// What a common factor must gain. There are few to choose from, so it is half of what a column must.
    pub factor_bar: f64,
    /// The most columns that the set may have.
    room: usize,
}

impl<'a> Stepwise<'a> {
    /// `inflation` is how much more a score varies than independent rows would make it.
    pub fn new(problem: Problem<'a>, unpenalized: &[usize], inflation: f64) -> Self {
        let (design, mut by_width) = (problem.design, std::collections::BTreeMap::new());
        let mut bar = |width| *by_width.entry(width).or_insert_with(|| bar(design.terms.len(), width));
        let mut bars: Vec<f64> = design.terms.iter().map(|term| inflation * bar(term.columns.len())).collect();
        unpenalized.iter().for_each(|&term| bars[term] = 0.0);
        let fixed = design.columns_of(unpenalized).len();
        let spare = (effective_rows(problem.loss, problem.response) - 1).saturating_sub(fixed);
        Self { problem, bars, factor_bar: inflation * bar(1) / 2.0, room: fixed + spare / 2 }
    }

    /// Searches from the unpenalized fit and the terms of a lasso, largest first.
    pub fn search(&self, unpenalized: &Refit, lasso_terms: &[usize]) -> Result<Refit> {
        let mut fit = self.prune(self.grow(unpenalized, lasso_terms)?)?;
        'rounds: for _ in 0..200 {
            let (entrants, passing) = self.entrants(&fit)?;
            // Several may enter at once. Failing that, one that falls short may still replace a weaker term.
            let together = passing.min(1 + fit.terms.len() / 4);
            let singles = if self.problem.design.is_scalar() { 1 } else { 3 };
            let proposals =
                (together > 1).then(|| &entrants[..together]).into_iter().chain(entrants.chunks(1).take(singles));
            for proposal in proposals {
                let next = self.prune(self.grow(&fit, proposal)?)?;
                if self.is_better(&next, &fit) {
                    fit = next;
                    continue 'rounds;
                }
            }
            break;
        }
        let mut terms = fit.terms.clone();
        terms.sort_unstable();
        self.problem.refit(terms, None, Some(&fit))
    }

    /// The fit with as many of the entrants as there is room for.
    fn grow(&self, fit: &Refit, entrants: &[usize]) -> Result<Refit> {
        let mut size = fit.span.columns.len();
        let fits = |term: &&usize| {
            size += self.problem.design.columns(**term).len();
            size <= self.room
        };
        let terms = fit.terms.iter().chain(entrants.iter().take_while(fits)).copied().collect();
        self.problem.refit(terms, None, Some(fit))
    }

    /// Whether a fit gains more on another than its further terms and factors cost.
    pub fn is_better(&self, new: &Refit, old: &Refit) -> bool {
        let price = |fit: &Refit| {
            fit.terms.iter().map(|&term| self.bars[term]).sum::<f64>()
                + fit.span.factors.count() as f64 * self.factor_bar
        };
        let gain = evidence(self.problem.loss, old.deviance - new.deviance, old.deviance, new.df().min(old.df()));
        gain > price(new) - price(old) + 1e-6
    }

    /// Drops the terms that are not worth their bar.
    fn prune(&self, mut fit: Refit) -> Result<Refit> {
        let mut leaving = self.weakest(&fit)?;
        while !leaving.is_empty() {
            let kept = fit.terms.iter().filter(|term| !leaving.contains(term)).copied().collect();
            let smaller = self.problem.refit(kept, None, Some(&fit))?;
            if self.is_better(&smaller, &fit) {
                fit = smaller;
                leaving = self.weakest(&fit)?;
            } else {
                leaving.truncate(leaving.len() / 2);
            }
        }
        Ok(fit)
    }

    /// The terms that backward elimination drops, in order, on the fit's quadratic approximation.
    /// It looks past terms that pass their bar, since several that mean nothing can prop each other up.
    fn weakest(&self, fit: &Refit) -> Result<Vec<usize>> {
        let mut covariance = gram(fit.span.transform.all().t(), self.problem.runtime)?.small();
        let (mut coefficients, mut first) = (DVector::from_column_slice(&fit.coefficients), 1);
        let mut places = Vec::new();
        for &term in &fit.terms {
            let width = self.problem.design.columns(term).len();
            places.extend((self.bars[term] > 0.0).then_some((term, first, width)));
            first += width;
        }
        let (mut deviance, mut df, mut leaving) = (fit.deviance, fit.df(), Vec::new());
        let (mut loss, mut best) = (0.0, (0.0, 0));
        loop {
            self.problem.runtime.poll()?;
            let margin = |&(term, first, width): &(usize, usize, usize)| {
                let mut own =
                    (covariance.view((first, first), (width, width)).into(), coefficients.rows(first, width).into());
                let rise: f64 = (0..width).map(|column| eliminate(&mut own.0, &mut own.1, column)).sum();
                evidence(self.problem.loss, rise, deviance + rise, df) - self.bars[term]
            };
            let weakest = places.iter().map(margin).enumerate().min_by(|a, b| a.1.total_cmp(&b.1));
            let Some((weakest, margin)) = weakest else { return Ok(leaving[..best.1].to_vec()) };
            let (term, first, width) = places.swap_remove(weakest);
            deviance += (first..first + width).map(|k| eliminate(&mut covariance, &mut coefficients, k)).sum::<f64>();
            df += width as f64;
            leaving.push(term);
            loss += margin;
            if loss < best.0 {
                best = (loss, leaving.len());
            }
        }
    }

    /// The terms outside the fit with the best score tests, best first, and how many of them pass their bar.
    fn entrants(&self, fit: &Refit) -> Result<(Vec<usize>, usize)> {
        let Problem { design, loss, runtime, .. } = self.problem;
        let (span, rows) = (&fit.span, design.rows());
        let scale = if loss == Loss::Squared { (fit.deviance + EXACT_FIT).sqrt() } else { 1.0 };
        let residual: Vec<f64> = fit.residual().iter().map(|residual| residual / scale).collect();
        // The residual takes the place of the intercept, which the spreads allow for.
        let mut probes = Matrix::<f32>::zeros(rows, span.basis.cols())?;
        for (probe, vector) in
            probes.all_mut().columns().zip([&residual[..]].into_iter().chain(span.basis.columns().skip(1)))
        {
            apply_with(probe, &span.weighed(vector), |_, value| value as f32);
        }
        let (single, spreads) = (design.single(runtime)?, column_spreads(design, span.root.as_deref(), runtime)?);
        let parts = runtime.map(ranges(design.terms.len(), columns_per_task(rows).max(64)), |terms| {
            let columns = design.columns(terms.start).start..design.columns(terms.end - 1).end;
            let mut products = Matrix::zeros(columns.len(), probes.cols())?;
            multiply(single.all().cols(columns.clone()), probes.all(), products.all_mut());
            let mut spanned = vec![0.0_f32; columns.len()];
            for products in products.columns().skip(1) {
                spanned.iter_mut().zip(products).for_each(|(sum, product)| *sum += product * product);
            }
            let margin = |term: usize| {
                let gain = |column: usize| {
                    let (square, k) = (rows as f64 * spreads[column].powi(2), column - columns.start);
                    f64::from(products[(k, 0)]).powi(2) / (square - f64::from(spanned[k])).max(1e-5 * square)
                };
                let gain = design.columns(term).map(gain).sum::<f64>() * scale * scale;
                // A gain of a tenth of the bar or less is not worth a logarithm.
                let rough = if loss == Loss::Squared { gain * fit.df() / (scale * scale) } else { gain };
                (rough > 0.1 * self.bars[term].min(fit.df()))
                    .then(|| (evidence(loss, gain, fit.deviance, fit.df() - 1.0) - self.bars[term], term))
            };
            Ok(terms.filter_map(margin).collect::<Vec<_>>())
        })?;
        let mut margins = parts.concat();
        margins.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        let outside = margins.into_iter().filter(|(_, term)| !fit.terms.contains(term));
        let best: Vec<(f64, usize)> = outside.take(3 + fit.terms.len() / 4).collect();
        Ok((best.iter().map(|&(_, term)| term).collect(), best.iter().filter(|(margin, _)| *margin > 0.0).count()))
    }
}

/// Conditions on one coefficient being zero, and returns the rise in deviance.
fn eliminate(covariance: &mut DMatrix<f64>, coefficients: &mut DVector<f64>, column: usize) -> f64 {
    let (variance, value) = (covariance[(column, column)], coefficients[column]);
    if variance <= 0.0 {
        return 0.0;
    }
    let with_others = covariance.column(column).into_owned();
    coefficients.axpy(-value / variance, &with_others, 1.0);
    covariance.ger(-1.0 / variance, &with_others, &with_others, 1.0);
    value * value / variance
}
