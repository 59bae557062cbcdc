//! Choosing the size of each smooth term's basis from the data.
//!
//! Every term starts small, which gives its test the most power. A term whose effect is beyond doubt,
//! on the small basis or on a large one, gets the size after the one that AIC prefers. That extra step
//! keeps the approximation error below the noise, so that bands cover.

use super::initial::{full_fit, has_plenty_of_rows, strong_fits};
use super::recipe::{Recipe, effective_rows};
use super::strong_set::{bar, evidence};
use crate::design::smooth::{Smooth, terms_per_task};
use crate::design::spline::Knots;
use crate::design::terms::{Design, fill};
use crate::error::Result;
use crate::numeric::factor::gram;
use crate::numeric::kernels::add_scaled;
use crate::numeric::matrix::{Block, Matrix};
use crate::runtime::{Runtime, ranges};
use crate::solver::loss::Loss;
use crate::solver::span::Span;
use crate::solver::unpenalized::{Problem, Refit};

/// The sizes to choose from, the constant included.
const LADDER: [usize; 9] = [6, 8, 10, 13, 17, 22, 29, 38, 50];

/// The largest basis that this many rows can bear.
pub(crate) fn largest_size(rows: usize) -> usize {
    (rows / 3).max(2)
}

/// The size that every term starts with.
pub(crate) fn starting_size(rows: usize) -> usize {
    LADDER[0].min((rows / 8).max(3))
}

/// The size on which an effect that the starting basis misses is looked for. It grows as the fifth root of the rows.
fn probing_size(rows: usize, ladder: &[usize]) -> usize {
    let wanted = ((2.0 * (rows as f64).powf(0.2)) as usize).max(LADDER[3]);
    ladder[ladder.partition_point(|&size| size < wanted).min(ladder.len() - 1)]
}

pub(crate) struct Chooser<'a> {
    /// The problem on the starting bases.
    pub problem: Problem<'a>,
    pub recipe: &'a Recipe,
    /// The standardized columns.
    pub linear: &'a Design,
    pub knots: Knots,
}

impl Chooser<'_> {
    /// Raises `sizes` in place, and returns for each term the number of sizes that it was chosen from.
    pub fn enlarge(&self, sizes: &mut [usize]) -> Result<Vec<usize>> {
        let Problem { design, loss, runtime, response, .. } = self.problem;
        let (rows, mut tried) = (effective_rows(loss, response), vec![1; sizes.len()]);
        let ladder: Vec<usize> = LADDER.into_iter().filter(|&size| size <= rows / 8).collect();
        if ladder.len() < 2 {
            return Ok(tried);
        }
        let fit = match has_plenty_of_rows(&self.problem, self.recipe) {
            true => full_fit(self.problem, None, false)?,
            false => strong_fits(self.problem, self.recipe).map(|(plain, adjusted)| adjusted.unwrap_or(plain))?,
        };
        let coefficients = fit.scatter(vec![0.0; design.x.cols()]);
        let own_fit = |term: usize| {
            let mut fitted = vec![0.0; design.rows()];
            design.add_fitted(&design.columns_of(&[term]), &coefficients[design.columns(term)], 1.0, &mut fitted);
            fitted
        };
        let partial = |residual: &[f64], term: usize| {
            let mut partial = own_fit(term);
            add_scaled(&mut partial, 1.0, residual);
            partial
        };
        let intercept = Span::intercept(design, fit.span.root.clone(), runtime)?;
        let probe = probing_size(rows, &ladder);
        let bars: Vec<f64> = (0..probe).map(|width| bar(sizes.len().max(100), width.max(1))).collect();
        let clear = runtime.map(ranges(sizes.len(), terms_per_task(design.rows())), |terms| {
            let mut clear = Vec::new();
            for term in terms.filter(|&term| design.terms[term].smooth.is_some()) {
                let partial = partial(&fit.working, term);
                let margin = |block: Block| {
                    let Smoothed { gain, left, .. } = smooth(&intercept, block, &partial, runtime)?;
                    Ok(evidence(loss, gain, gain + left, fit.df() - block.cols as f64) - bars[block.cols])
                };
                let mut best = margin(design.block(term))?;
                if best <= 0.0 {
                    best = self.basis(term, probe)?.map_or(Ok(best), |large| margin(large.all()))?;
                }
                clear.extend((best > 0.0).then_some((best, term)));
            }
            Ok(clear)
        })?;

        // Backfitting: each choice is made on what the better fits of the others leave. The clearest term goes
        // first, so that the order of the columns has no say.
        let (mut clear, mut residual) = (clear.concat(), fit.working.clone());
        clear.sort_by(|a, b| b.0.total_cmp(&a.0));
        let clear: Vec<usize> = clear.into_iter().map(|(_, term)| term).collect();
        let mut fitted: Vec<Vec<f64>> = clear.iter().map(|&term| own_fit(term)).collect();
        let mut room =
            (rows / 3).saturating_sub(if fit.terms.len() == sizes.len() { 0 } else { fit.span.columns.len() });
        for last_pass in [false, true] {
            for (&term, fitted) in clear.iter().zip(&mut fitted) {
                add_scaled(&mut residual, 1.0, fitted);
                let best = self.best_step(&fit, &intercept, term, &ladder, &residual)?;
                *fitted = best.1;
                add_scaled(&mut residual, -1.0, fitted);
                let steps = &ladder[..ladder.len().min(best.0 + 2)];
                if let Some(&size) = steps[1..].iter().rfind(|&&size| last_pass && size - ladder[0] <= room) {
                    room -= size - ladder[0];
                    (sizes[term], tried[term]) = (size, ladder.len());
                }
            }
        }
        Ok(tried)
    }

    fn basis(&self, term: usize, size: usize) -> Result<Option<Matrix>> {
        Smooth::block(self.linear.x.col(term), size, self.knots, self.problem.runtime)
    }

    /// The step of the ladder with the best AIC, searched until two in a row are worse, and its fitted values.
    fn best_step(
        &self,
        fit: &Refit,
        intercept: &Span,
        term: usize,
        ladder: &[usize],
        partial: &[f64],
    ) -> Result<(usize, Vec<f64>)> {
        let (mut best, mut least) = ((0, vec![0.0; partial.len()]), f64::INFINITY);
        for (step, &size) in ladder.iter().enumerate() {
            let Some(basis) = self.basis(term, size)? else {
                break;
            };
            let Smoothed { left, coefficients, .. } = smooth(intercept, basis.all(), partial, self.problem.runtime)?;
            let deviance = if self.problem.loss == Loss::Squared { fit.df() * left.max(1e-300).ln() } else { left };
            let criterion = deviance + 2.0 * basis.cols() as f64;
            if criterion < least - 1e-6 {
                (best.0, least) = (step, criterion);
                best.1.fill(0.0);
                basis.columns().zip(coefficients).for_each(|(column, b)| add_scaled(&mut best.1, b, column));
            } else if step >= best.0 + 2 {
                break;
            }
        }
        Ok(best)
    }
}

struct Smoothed {
    coefficients: Vec<f64>,
    /// The sums of squares explained and left.
    gain: f64,
    left: f64,
}

/// The weighted regression of `values` on a basis and the intercept.
fn smooth(intercept: &Span, basis: Block, values: &[f64], runtime: &Runtime) -> Result<Smoothed> {
    let all = fill(basis.rows, basis.cols + 1, runtime, |k, out| {
        out.copy_from_slice(if k < basis.cols { basis.col(k) } else { values });
        intercept.whiten(out);
    })?;
    let (width, products) = (basis.cols, gram(all.all(), runtime)?.small());
    let cross = products.view((0, width), (width, 1)).into_owned();
    let own = products.view((0, 0), (width, width)).into_owned();
    let coefficients = own.cholesky().map_or(&cross * 0.0, |cholesky| cholesky.solve(&cross));
    let gain = coefficients.dot(&cross);
    Ok(Smoothed {
        coefficients: coefficients.as_slice().to_vec(),
        gain,
        left: (products[(width, width)] - gain).max(0.0),
    })
}
