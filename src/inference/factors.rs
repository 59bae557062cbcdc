//! Common factors of the design that explain the response better than a few columns do.
//!
//! Many small effects can add up along a factor that most columns share, such as ancestry or a batch. A sparse fit
//! then picks a few columns to stand in for the factor, and they pass for discoveries. So the factor itself is
//! offered to the strong set. If it is taken, it is fitted without a penalty, and every direction is exact along it.
//!
//! The factors are leading singular vectors of the whitened design. Lanczos's method, started at the residual, finds
//! those that the residual holds, and does not depend on the order or the signs of rows and columns.

use std::sync::Arc;

use nalgebra::DMatrix;

use super::recipe::effective_rows;
use super::strong_set::Stepwise;
use crate::design::factors::Factors;
use crate::design::terms::{Design, columns_per_task};
use crate::error::Result;
use crate::numeric::kernels::{add_scaled, apply, combine, dot, dots};
use crate::numeric::matrix::Matrix;
use crate::numeric::small::{add_combinations, products};
use crate::runtime::{Runtime, ranges};
use crate::solver::loss::Loss;
use crate::solver::span::Span;
use crate::solver::unpenalized::{EXACT_FIT, Problem, Refit};

/// Lanczos's steps, each one reading of the design: before giving up if no factor shows, and in all.
const FIRST_STEPS: usize = 3;
const MOST_STEPS: usize = 10;
/// A factor shows if an eigenvalue is this many times the largest that independent columns would have.
const STANDS_OUT: f64 = 1.5;
/// The error, as a share of its eigenvalue, within which a vector is a factor and not a fit of the noise.
const CONVERGED: f64 = 0.02;
/// The same for an eigenvalue that stands out, whose error is mostly a harmless mixing with factors of like size.
const CONVERGED_AMONG_FACTORS: f64 = 0.15;

/// The strong set and factors that together do better than the `strong` set alone, if there are any.
/// `start` holds the terms that are always fitted, and `inflation` is that of [`Stepwise::new`].
pub(super) fn with_factors(problem: Problem, start: &Refit, strong: &Refit, inflation: f64) -> Result<Option<Refit>> {
    let plain = Stepwise::new(problem, &start.terms, inflation);
    let bar =
        |fit: &Refit| plain.factor_bar * if problem.loss == Loss::Squared { fit.deviance / fit.df() } else { 1.0 };
    let factors = Arc::new(leading(problem, start, bar(strong))?);
    if factors.count() == 0 {
        return Ok(None);
    }
    let given = Problem { factors: Some(&factors), ..problem };
    let chosen: Vec<usize> = strong.terms.iter().copied().filter(|term| !start.terms.contains(term)).collect();
    let fit = Stepwise::new(given, &start.terms, inflation)
        .search(&given.refit(start.terms.clone(), None, None)?, &chosen)?;
    let places = fit.span.factor_places();
    let is_needed = |&factor: &usize| {
        let place = places.start + factor;
        let variance: f64 = (place..places.end).map(|other| fit.span.transform[(place, other)].powi(2)).sum();
        fit.coefficients[place].powi(2) > variance * bar(&fit)
    };
    let kept: Vec<usize> = (0..factors.count()).filter(is_needed).collect();
    if kept.is_empty() {
        return Ok(None);
    }
    let factors = Arc::new(factors.apart_from(problem.design, &kept, &fit.span.columns)?);
    let fit = Problem { factors: Some(&factors), ..problem }.refit(fit.terms, None, None)?;
    Ok((fit.converged && plain.is_better(&fit, strong)).then_some(fit))
}

/// The factors of `fit` that remain factors without these design columns, as made of the others. The rest belong to
/// those columns, and their part in the predictor is added to `residual`.
pub(super) fn outside(design: &Design, fit: &Refit, columns: &[usize], residual: &mut [f64]) -> Result<Factors> {
    let (span, all) = (&fit.span, (0..fit.span.factors.count()).collect::<Vec<_>>());
    let (rest, mut kept) = (span.factors.apart_from(design, &all, columns)?, Vec::new());
    for (factor, &coefficient) in fit.coefficients[span.factor_places()].iter().enumerate() {
        let (loadings, scores) = (rest.loadings.col(factor), span.weighed(rest.scores.col(factor)));
        let mass = dot(loadings, loadings);
        if mass > 1e-12 && stands_out(dot(&scores, &scores) / mass, span, design.x.cols() - columns.len()) {
            kept.push(factor);
        } else {
            add_scaled(residual, coefficient, rest.scores.col(factor));
        }
    }
    rest.apart_from(design, &kept, &[])
}

fn mean_weight(span: &Span) -> f64 {
    span.root.as_ref().map_or(1.0, |root| dot(root, root) / root.len() as f64)
}

/// Whether an eigenvalue of this many weighed columns is well past the edge of Marchenko and Pastur's law.
fn stands_out(eigenvalue: f64, span: &Span, columns: usize) -> bool {
    eigenvalue > STANDS_OUT * mean_weight(span) * ((span.basis.rows() as f64).sqrt() + (columns as f64).sqrt()).powi(2)
}

/// The factors that each explain at least `least_gain` of the squared residual of `start`.
fn leading(problem: Problem, start: &Refit, least_gain: f64) -> Result<Factors> {
    let (Problem { design, loss, response, runtime, .. }, span) = (problem, &start.span);
    let (rows, cols, mut next) = (design.rows(), design.x.cols(), start.residual());
    let most = MOST_STEPS.min(effective_rows(loss, response).min(start.df() as usize) / 4);
    let total = dot(&next, &next);
    if most <= FIRST_STEPS || total <= EXACT_FIT * start.df() {
        return Ok(Factors::default());
    }
    // The mean of the eigenvalues that are not zero.
    let mean = mean_weight(span) * rows.max(cols) as f64;
    let (mut basis, mut scores, mut loadings) =
        (Matrix::zeros(rows, most)?, Matrix::zeros(rows, most)?, Matrix::zeros(cols, most)?);
    let (mut steps, mut left) = (0, total.sqrt());
    let eigen = loop {
        apply(&mut next, |value| value / left);
        basis.col_mut(steps).copy_from_slice(&next);
        next = there_and_back(design, span, &next, loadings.col_mut(steps), runtime)?;
        scores.col_mut(steps).copy_from_slice(&next);
        steps += 1;
        span.whiten(&mut next);
        for earlier in (0..2 * steps).map(|k| basis.col(k % steps)) {
            let along = dot(&next, earlier);
            add_scaled(&mut next, -along, earlier);
        }
        left = dot(&next, &next).sqrt();
        let is_last = steps == most || left < 1e-6 * mean;
        if is_last || steps == FIRST_STEPS {
            let found = loadings.all().cols(0..steps);
            let eigen = products(found, found).symmetric_eigen();
            if !stands_out(eigen.eigenvalues.max(), span, cols) {
                return Ok(Factors::default());
            } else if is_last {
                break eigen;
            }
        }
    };
    let is_factor = |&k: &usize| {
        let (value, vector) = (eigen.eigenvalues[k], eigen.eigenvectors.column(k));
        let tolerance = if stands_out(value, span, cols) { CONVERGED_AMONG_FACTORS } else { CONVERGED };
        value > mean && left * vector[steps - 1].abs() < tolerance * value && vector[0].powi(2) * total > least_gain
    };
    let found: Vec<usize> = (0..steps).filter(is_factor).collect();
    let weight = |row: usize, k: usize| eigen.eigenvectors[(row, found[k])] / eigen.eigenvalues[found[k]].sqrt();
    let combined = |columns: &Matrix| {
        let mut out = Matrix::zeros(columns.rows(), found.len())?;
        add_combinations(columns.all().cols(0..steps), &DMatrix::from_fn(steps, found.len(), weight), out.all_mut());
        Ok(out)
    };
    Ok(Factors { loadings: combined(&loadings)?, scores: combined(&scores)? })
}

/// Writes `X' D vector` to `products`, and returns `X products`, in one reading of the design.
fn there_and_back(
    design: &Design,
    span: &Span,
    vector: &[f64],
    products: &mut [f64],
    runtime: &Runtime,
) -> Result<Vec<f64>> {
    let (x, weighed, tile) = (design.x.all(), span.weighed(vector), columns_per_task(2 * design.rows()));
    let stretch = x.cols.div_ceil(16).max(16 * tile);
    let parts = runtime.map(products.chunks_mut(stretch).zip(ranges(x.cols, stretch)), |(products, columns)| {
        let mut sum = vec![0.0; x.rows];
        for (products, part) in products.chunks_mut(tile).zip(ranges(columns.len(), tile)) {
            let x = x.cols(columns.clone()).cols(part);
            dots(x, |k| k, &weighed, products);
            combine(x, x.cols, |k| (products[k], k), &mut sum);
            runtime.poll()?;
        }
        Ok(sum)
    })?;
    let mut sum = vec![0.0; x.rows];
    parts.iter().for_each(|part| add_scaled(&mut sum, 1.0, part));
    Ok(sum)
}
