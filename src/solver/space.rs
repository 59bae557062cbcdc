//! What lasso fits on one design share: how residuals are measured, and what each term costs.

use super::span::Span;
use crate::design::terms::{Design, columns_per_task};
use crate::error::Result;
use crate::numeric::distribution::{chi_square_quantile, normal_tail};
use crate::numeric::kernels::{apply_with, dot};
use crate::numeric::matrix::Matrix;
use crate::runtime::{Runtime, ranges};

/// The penalty of a lasso. A term stays out while its score is below the *threshold* times its factor.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Penalty {
    /// The ordinary lasso, whose threshold is this number.
    Fixed(f64),
    /// The square-root lasso, whose threshold is this number times the root mean square residual.
    Scaled(f64),
}

impl Penalty {
    /// The residual mean square is taken to be at least this share of the target's, so that exact fits are solvable.
    pub const FLOOR: f64 = 1e-10;

    /// The threshold, given the mean squares of the residual and the target.
    pub fn threshold(self, residual: f64, target: f64) -> f64 {
        match self {
            Self::Fixed(penalty) => penalty,
            Self::Scaled(penalty) => penalty * residual.max(Self::FLOOR * target).sqrt(),
        }
    }
}

/// How a term's penalty grows with its number of coefficients.
#[derive(Clone, Copy)]
pub(crate) enum Growth {
    /// With its square root, as in the usual group lasso.
    Root,
    /// So that unrelated terms of every size enter as rarely as a normal score exceeds this level.
    Quantile(f64),
}

pub(crate) struct Space<'a> {
    pub design: &'a Design,
    pub span: &'a Span,
    pub runtime: &'a Runtime,
    /// What sums of squares are divided by: the rows that count.
    pub count: f64,
    pub(super) single: &'a Matrix<f32>,
    factors: Vec<f64>,
    pub(super) reciprocals: Vec<f32>,
    /// The growth of the penalty, by number of coefficients.
    growth: Vec<f64>,
}

impl<'a> Space<'a> {
    /// `factors` has a positive entry for each term, infinite for those that may not enter.
    pub fn new(
        design: &'a Design,
        span: &'a Span,
        count: f64,
        (factors, rule): (Vec<f64>, Growth),
        runtime: &'a Runtime,
    ) -> Result<Self> {
        let mut widths: Vec<usize> = vec![1];
        for term in &design.terms {
            if !widths.contains(&term.columns.len()) {
                widths.push(term.columns.len());
            }
        }
        let mut growth = vec![1.0; widths.iter().max().map_or(0, |widest| widest * widest + 1)];
        for size in widths.iter().flat_map(|a| widths.iter().map(move |b| a * b)).filter(|&size| size > 1) {
            growth[size] = match rule {
                Growth::Root => (size as f64).sqrt(),
                Growth::Quantile(level) => chi_square_quantile(2.0 * normal_tail(level), size as f64).sqrt() / level,
            };
        }
        let reciprocals = factors.iter().map(|factor| factor.recip().min(1e15) as f32).collect();
        Ok(Self { design, span, runtime, count, single: design.single(runtime)?, factors, reciprocals, growth })
    }

    /// The factor on a term's penalty, in a fit with this many responses.
    #[inline]
    pub fn factor(&self, term: usize, responses: usize) -> f64 {
        self.factors[term] * self.growth(term, responses)
    }

    #[inline]
    pub(super) fn growth(&self, term: usize, responses: usize) -> f64 {
        self.growth[self.design.columns(term).len() * responses]
    }

    /// A vector whose plain products with others, over `count`, are their products with `vector` in this space.
    pub(super) fn dual<'v>(&self, vector: &'v [f64], buffer: &'v mut Vec<f64>) -> &'v [f64] {
        if self.span.is_plain() {
            return vector;
        }
        vector.clone_into(buffer);
        self.span.whiten(buffer);
        self.span.weigh(buffer);
        buffer
    }
}

/// Each term's root mean square about its mean, under root weights. It is 1 without weights.
pub(crate) fn spreads(design: &Design, root: Option<&[f64]>, runtime: &Runtime) -> Result<Vec<f64>> {
    let Some(root) = root else { return Ok(vec![1.0; design.terms.len()]) };
    let (rows, total) = (design.rows(), dot(root, root));
    let parts = runtime.map(ranges(design.terms.len(), columns_per_task(rows)), |terms| {
        let mut weighed = vec![0.0; rows];
        let mut square = |column: &[f64]| {
            weighed.copy_from_slice(column);
            apply_with(&mut weighed, root, |value, root| value * root);
            dot(&weighed, &weighed) - dot(&weighed, root).powi(2) / total
        };
        let spread = |term| {
            let block = design.block(term);
            (block.columns().map(&mut square).sum::<f64>() / (rows * block.cols) as f64).max(1e-14).sqrt()
        };
        Ok(terms.map(spread).collect::<Vec<f64>>())
    })?;
    Ok(parts.concat())
}
