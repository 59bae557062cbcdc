//! The initial fit, which the one-step estimator corrects.
//!
//! With plenty of rows it is least squares or maximum likelihood on every term. Otherwise the default
//! leaves a strong set unpenalized and lassos the rest, and the published procedure is a tuned lasso.

use std::sync::Arc;

use super::factors::with_factors;
use super::recipe::{Recipe, effective_rows};
use super::strong_set::Stepwise;
use super::variance::Variance;
use crate::error::Result;
use crate::numeric::distribution::normal_quantile;
use crate::numeric::kernels::{apply_with, dot};
use crate::solver::loss::Loss;
use crate::solver::penalized::{Penalized, Sparse};
use crate::solver::space::{Growth, Penalty, term_spreads};
use crate::solver::span::Span;
use crate::solver::tuning::Fold;
use crate::solver::unpenalized::{EXACT_FIT, Problem, Refit};

pub(crate) struct Initial {
    /// The working problem at the fit. Its terms are the strong set.
    pub fit: Refit,
    /// The coefficient of every design column.
    pub coefficients: Vec<f64>,
    /// The coefficients and the intercept that are reported, and that predict. They leave out any common factors.
    pub sparse: Vec<f64>,
    pub intercept: f64,
    /// The fit whose residuals measure the noise: the strong set alone, or the published lasso.
    pub reference: Refit,
    /// The lasso's threshold, or 0 if there was no lasso.
    pub penalty: f64,
    /// The design columns that the reference fit uses beyond its unpenalized ones.
    pub selected: usize,
    /// How much larger a binary model's coefficients may be than this fit makes them look.
    pub attenuation: f64,
    /// Whether every term was fitted without a penalty.
    pub is_full: bool,
    pub converged: bool,
}

/// Whether there are enough rows to fit every term without a penalty.
pub(crate) fn has_plenty_of_rows(problem: &Problem, recipe: &Recipe) -> bool {
    let by_hand = recipe.penalty.is_some() || recipe.node_penalty.is_some() || recipe.precision.is_some();
    let (rows, columns) = (effective_rows(problem.loss, problem.response), problem.design.x.cols());
    let enough = match problem.loss {
        // At three rows a column, least squares is a fifth longer than an oracle and assumes no sparsity.
        Loss::Squared => 3 * columns <= rows || (columns <= 10 && columns + 2 <= rows),
        Loss::Binary(_) => 8 * columns <= rows || (columns <= 5 && columns + 2 <= problem.design.rows()),
    };
    (enough && !recipe.paper && !by_hand) || recipe.unpenalized.len() == problem.design.terms.len()
}

impl Initial {
    pub fn new(problem: Problem, recipe: &Recipe, earlier: Option<&Refit>) -> Result<Self> {
        problem.runtime.stage("initial fit")?;
        if has_plenty_of_rows(&problem, recipe) {
            // The leverage of correlated rows needs the basis.
            let in_place = matches!(recipe.variance, Variance::Classical | Variance::Robust);
            let fit = full_fit(problem, earlier, in_place)?;
            let coefficients = fit.scatter(vec![0.0; problem.design.x.cols()]);
            return Ok(Self {
                sparse: coefficients.clone(),
                intercept: fit.coefficients[0],
                reference: fit.clone(),
                converged: fit.converged,
                fit,
                coefficients,
                penalty: 0.0,
                selected: 0,
                attenuation: 1.0,
                is_full: true,
            });
        }
        if recipe.paper {
            return Self::lasso(problem, recipe, unpenalized(problem, recipe)?);
        }
        let (strong, adjusted) = strong_fits(problem, recipe)?;
        let plain = Self::lasso(problem, recipe, strong)?;
        let Some(adjusted) = adjusted else { return Ok(plain) };
        let factors = adjusted.span.factors.clone();
        let adjusted = Self::lasso(Problem { factors: Some(&factors), ..problem }, recipe, adjusted)?;
        let Self { sparse, intercept, penalty, converged, .. } = plain;
        Ok(Self { sparse, intercept, penalty, converged: converged && adjusted.converged, ..adjusted })
    }

    /// The lasso on top of an unpenalized fit.
    fn lasso(problem: Problem, recipe: &Recipe, start: Refit) -> Result<Self> {
        let sparse = if recipe.paper || recipe.penalty.is_some() {
            tuned_lasso(problem, recipe, start.clone())?
        } else {
            quantile_lasso(problem, recipe, start.clone(), recipe.variance.inflation(problem.design, &start))?
        };
        Ok(Self {
            coefficients: sparse.coefficients(),
            sparse: sparse.coefficients(),
            intercept: sparse.refit.coefficients[0],
            penalty: sparse.lasso.engine.threshold(),
            selected: if recipe.paper { sparse.lasso.engine.size() } else { 0 },
            attenuation: if recipe.paper { 1.0 } else { attenuation(problem.loss, &start, &sparse.refit) },
            is_full: false,
            converged: sparse.converged && start.converged,
            reference: if recipe.paper { sparse.refit.clone() } else { start },
            fit: sparse.refit,
        })
    }
}

/// Signal left out of a binary model joins the latent noise, and shrinks all coefficients by the root of
/// the ratio of the two variances. The deviance that the lasso gains on the strong set measures that signal.
/// Chance alone gains about 5, and the penalty hides about three quarters of what a weak term would gain.
fn attenuation(loss: Loss, strong: &Refit, lasso: &Refit) -> f64 {
    let (Loss::Binary(link), Some(root)) = (loss, &strong.span.root) else { return 1.0 };
    let omitted = 4.0 * (strong.deviance - lasso.deviance - 5.0).max(0.0) / dot(root, root);
    (1.0 + omitted / link.latent_variance()).sqrt()
}

/// Every term without a penalty. Firth's correction is left out when it would make no difference.
/// If `in_place`, a new span's basis is turned into the directions.
pub(crate) fn full_fit(problem: Problem, earlier: Option<&Refit>, in_place: bool) -> Result<Refit> {
    let Problem { design, loss, response, runtime, .. } = problem;
    let solve = |span: &mut Arc<Span>| match Arc::get_mut(span) {
        Some(span) if in_place => span.solve_in_place(runtime),
        _ => Ok(()),
    };
    if loss != Loss::Squared {
        let mut fit = problem.fit_all(effective_rows(loss, response) >= 50 * (design.x.cols() + 1))?;
        return solve(&mut fit.span).map(|()| fit);
    }
    let mut span = match earlier {
        Some(earlier) => earlier.span.clone(),
        None => Arc::new(problem.span(problem.root_weights(), (0..design.x.cols()).collect())?),
    };
    solve(&mut span)?;
    Ok(problem.least_squares((0..design.terms.len()).collect(), span, None))
}

fn unpenalized(problem: Problem, recipe: &Recipe) -> Result<Refit> {
    problem.refit(recipe.unpenalized.clone(), None, None)
}

/// The unpenalized fit of the strong set, and the fit with common factors if that is better.
pub(crate) fn strong_fits(problem: Problem, recipe: &Recipe) -> Result<(Refit, Option<Refit>)> {
    let start = unpenalized(problem, recipe)?;
    let norms = quantile_lasso(problem, recipe, start.clone(), 1.0)?.lasso.engine.norms();
    let terms: Vec<usize> = norms.into_iter().map(|(term, _)| term).collect();
    let search = |inflation: f64| Stepwise::new(problem, &recipe.unpenalized, inflation).search(&start, &terms);
    let fit = search(1.0)?;
    let inflation = recipe.variance.inflation(problem.design, &fit);
    let fit = if inflation > 1.0 { search(inflation)? } else { fit };
    let adjusted = with_factors(problem, &start, &fit, recipe.variance.inflation(problem.design, &fit))?;
    Ok((fit, adjusted))
}

/// Penalty factors that standardize each term under the root weights.
fn penalty_factors(problem: &Problem, recipe: &Recipe, root: Option<&[f64]>, growth: Growth) -> Result<Vec<f64>> {
    let mut factors = term_spreads(problem.design, root, problem.runtime)?;
    apply_with(&mut factors, &recipe.factors, |spread, factor| spread * factor);
    growth.apply(problem.design, &mut factors);
    Ok(factors)
}

/// The lasso on top of `start` at the quantile level of Sun and Zhang (2013), which needs no tuning.
/// `inflation` is how much more a score varies than independent rows would make it.
fn quantile_lasso(problem: Problem, recipe: &Recipe, start: Refit, inflation: f64) -> Result<Sparse> {
    let terms = problem.design.terms.len() as f64;
    let step =
        |level: f64, _| level.midpoint(normal_quantile(((level.powi(4) + 2.0 * level * level) / terms).min(0.99)));
    let level = (0..60).fold(0.1, step).max(0.5) * std::f64::consts::SQRT_2;
    let (factors, count) =
        (penalty_factors(&problem, recipe, start.span.root.as_deref(), Growth::Quantile(level))?, start.df());
    let penalized = Penalized { problem, factors: &factors, count };
    let kind = if problem.loss == Loss::Squared { Penalty::Scaled } else { Penalty::Fixed };
    let penalty = kind(level * (inflation / count).sqrt());
    let mut fit = penalized.start(start)?;
    if fit.refit.deviance > EXACT_FIT * count {
        penalized.solve(&mut fit, penalty)?;
    }
    Ok(fit)
}

/// The lasso on glmnet's scale, at the user's penalty or at the one that the paper would choose.
fn tuned_lasso(problem: Problem, recipe: &Recipe, start: Refit) -> Result<Sparse> {
    let factors = penalty_factors(&problem, recipe, problem.root_weights().as_deref(), Growth::Root)?;
    let penalized = Penalized { problem, factors: &factors, count: problem.design.rows() as f64 };
    if let Some(penalty) = recipe.penalty {
        let mut fit = penalized.start(start)?;
        return penalized.solve(&mut fit, Penalty::Fixed(penalty / problem.unit)).map(|()| fit);
    }
    if problem.design.is_scalar() {
        penalized.cross_validated(start, &Fold::all(&recipe.fold_of_rows(problem.response), problem.weights))
    } else {
        penalized.adaptive(start)
    }
}
