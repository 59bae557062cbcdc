//! The published ways to tune a batch of nodewise fits (S4, S6.2). Each fit has its own search.

use crate::error::Result;
use crate::numeric::kernels::dot;
use crate::solver::lasso::{Lasso, largest_penalties, solve};
use crate::solver::loss::Loss;
use crate::solver::space::{Penalty, Space};
use crate::solver::span::Span;
use crate::solver::tuning::{Fold, Grid, Search, bic};

/// Each fold with the weights and the intercept of its training rows.
#[derive(Default)]
pub(super) struct Folds(Vec<(Fold, Span)>);

impl Folds {
    /// `groups` gives each row's fold.
    pub fn new(space: &Space, groups: &[usize]) -> Result<Self> {
        let weights = space.span.root.as_ref().map(|root| space.span.weighed(root));
        let with_span = |fold: Fold| {
            let root = fold.training.iter().map(|weight| weight.sqrt()).collect();
            Ok((fold, Span::intercept(space.design, Some(root), space.runtime)?))
        };
        Fold::all(groups, weights.as_deref()).into_iter().map(with_span).collect::<Result<_>>().map(Self)
    }

    /// The fits that `empty` makes, each at a 64th of its cross-validated penalty.
    pub fn cross_validated(
        &self,
        space: &Space,
        factors: &[f64],
        empty: impl Fn(&Space) -> Vec<Lasso>,
    ) -> Result<Vec<Lasso>> {
        let (mut whole, mut parts, mut residual) = (empty(space), Vec::new(), Vec::new());
        let mut searches = searches(space, &mut whole)?;
        for (fold, span) in &self.0 {
            let weight: f64 = fold.training.iter().sum();
            let count = space.count * weight / (weight + fold.held_out.iter().sum::<f64>());
            let part = Space::new(space.design, span, count, factors, space.runtime)?;
            parts.push((empty(&part), part, fold, weight));
        }
        while searches.iter().any(|search| search.next.is_some()) {
            let mut errors = vec![0.0; whole.len()];
            for (fits, part, fold, weight) in &mut parts {
                solve_at(part, fits, searches.iter().map(|search| search.next))?;
                for k in (0..fits.len()).filter(|&k| searches[k].next.is_some()) {
                    fits[k].plain_residual(part, &mut residual);
                    let mean = dot(&residual, &fold.training) / *weight;
                    errors[k] += residual.iter().zip(&fold.held_out).map(|(r, w)| w * (r - mean).powi(2)).sum::<f64>();
                }
            }
            searches.iter_mut().zip(errors).for_each(|(search, error)| search.record(error));
        }
        drop(parts);
        // Halving the penalty keeps each solution close to the last.
        for halvings in 1..=6 {
            solve_at(space, &mut whole, searches.iter().map(|search| Some(search.best / f64::from(1 << halvings))))?;
        }
        Ok(whole)
    }
}

/// The fits that `empty` makes, as a group lasso and then an adaptive one, each at its best BIC.
pub(super) fn adaptive(space: &Space, empty: impl Fn() -> Vec<Lasso>) -> Result<Vec<Lasso>> {
    let best = |mut fits: Vec<Lasso>| {
        let mut searches = searches(space, &mut fits)?;
        while searches.iter().any(|search| search.next.is_some()) {
            solve_at(space, &mut fits, searches.iter().map(|search| search.next))?;
            for (search, Lasso { residual, engine, .. }) in searches.iter_mut().zip(&fits) {
                search.record(bic(Loss::Squared, dot(residual, residual), engine.size(), residual.len()));
            }
        }
        solve_at(space, &mut fits, searches.iter().map(|search| Some(search.best))).map(|()| fits)
    };
    let first = best(empty())?;
    best(empty().into_iter().zip(&first).map(|(fit, first)| fit.adapted_to(first)).collect())
}

fn searches(space: &Space, fits: &mut [Lasso]) -> Result<Vec<Search>> {
    Ok(largest_penalties(space, fits)?.into_iter().map(|largest| Search::new(largest, Grid::COARSE)).collect())
}

/// Solves the fits that are given a penalty.
fn solve_at(space: &Space, fits: &mut [Lasso], penalties: impl Iterator<Item = Option<f64>>) -> Result<()> {
    let given = fits.iter_mut().zip(penalties).filter_map(|(fit, penalty)| {
        fit.penalty = Penalty::Fixed(penalty?);
        Some(fit)
    });
    solve(space, given)
}
