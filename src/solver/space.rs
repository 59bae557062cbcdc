//! What lasso fits on one design share: how residuals are measured, and what each group costs.

use std::collections::BTreeMap;
use std::ops::Range;

use super::span::Span;
use crate::design::terms::{Design, columns_per_task};
use crate::error::Result;
use crate::numeric::distribution::{chi_square_quantile, normal_tail};
use crate::numeric::kernels::{dot, sums_of};
use crate::numeric::matrix::Matrix;
use crate::runtime::{Runtime, ranges};

/// The penalty of a lasso. A group stays out while its score is below the *threshold* times its factor.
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

/// How a term's penalty grows with its number of columns.
#[derive(Clone, Copy)]
pub(crate) enum Growth {
    /// With its square root, as in the usual group lasso.
    Root,
    /// So that unrelated terms of every width enter as rarely as a normal score exceeds this level.
    Quantile(f64),
}

impl Growth {
    /// Multiplies each term's factor by the growth for its width.
    pub fn apply(self, design: &Design, factors: &mut [f64]) {
        let mut known = BTreeMap::new();
        for (term, factor) in design.terms.iter().zip(factors).filter(|(term, _)| term.columns.len() > 1) {
            let width = term.columns.len();
            *factor *= *known.entry(width).or_insert_with(|| match self {
                Self::Root => (width as f64).sqrt(),
                Self::Quantile(level) => chi_square_quantile(2.0 * normal_tail(level), width as f64).sqrt() / level,
            });
        }
    }
}

/// Coefficients are penalized in *groups*: the design's terms, or its single columns.
pub(crate) struct Space<'a> {
    pub design: &'a Design,
    pub span: &'a Span,
    pub runtime: &'a Runtime,
    /// What sums of squares are divided by: the rows that count.
    pub count: f64,
    pub(super) single: &'a Matrix<f32>,
    pub(super) factors: &'a [f64],
    pub(super) reciprocals: Vec<f32>,
}

impl<'a> Space<'a> {
    /// `factors` has a positive entry for each term, or for each design column, which makes those the groups.
    pub fn new(
        design: &'a Design,
        span: &'a Span,
        count: f64,
        factors: &'a [f64],
        runtime: &'a Runtime,
    ) -> Result<Self> {
        let reciprocals = factors.iter().map(|factor| factor.recip().min(1e15) as f32).collect();
        Ok(Self { design, span, runtime, count, single: design.single(runtime)?, factors, reciprocals })
    }

    /// Whether every group is one column.
    #[inline]
    pub fn is_scalar(&self) -> bool {
        self.factors.len() == self.design.x.cols()
    }

    #[inline]
    pub fn columns(&self, group: usize) -> Range<usize> {
        if self.is_scalar() { group..group + 1 } else { self.design.columns(group) }
    }

    /// Appends a vector whose plain products with others, over `count`, are their products with `vector` in this space.
    pub(super) fn push_dual(&self, vector: &[f64], duals: &mut Vec<f64>) {
        let start = duals.len();
        duals.extend_from_slice(vector);
        self.span.whiten(&mut duals[start..]);
        self.span.weigh(&mut duals[start..]);
    }
}

/// Each design column's root mean square about its mean, under root weights. It is 1 without weights.
pub(crate) fn column_spreads(design: &Design, root: Option<&[f64]>, runtime: &Runtime) -> Result<Vec<f64>> {
    let Some(root) = root else { return Ok(vec![1.0; design.x.cols()]) };
    let (rows, total) = (design.rows(), dot(root, root));
    let parts = runtime.map(ranges(design.x.cols(), columns_per_task(rows)), |columns| {
        let spread = |column: usize| {
            let [sum, square] = sums_of(design.x.col(column), root, |x, root| [x * root * root, (x * root).powi(2)]);
            ((square - sum * sum / total) / rows as f64).max(1e-14).sqrt()
        };
        Ok(columns.map(spread).collect::<Vec<f64>>())
    })?;
    Ok(parts.concat())
}

/// The root mean square of each term's [`column_spreads`].
pub(crate) fn term_spreads(design: &Design, root: Option<&[f64]>, runtime: &Runtime) -> Result<Vec<f64>> {
    let spreads = column_spreads(design, root, runtime)?;
    let pooled = |own: &[f64]| (own.iter().map(|spread| spread * spread).sum::<f64>() / own.len() as f64).sqrt();
    Ok(design.terms.iter().map(|term| pooled(&spreads[term.columns.clone()])).collect())
}
