//! From the inner products of a column's basis with the responses to its score.
//!
//! The responses of unit length are `U L`, where `U` holds their orthonormal principal components. If
//! `c` is the inner product of `U` with one orthonormal basis function, the function adds `|c|^2` to
//! Pillai's trace, and `(c' L_k)^2` to the share `phi_k` of response k that the column explains.

use nalgebra::DMatrix;
use pulp::Simd;

use super::orthogonal::orthonormalize;
use super::responses::Residuals;
use super::settings::{Settings, Statistic};
use crate::error::{Error, Result};
use crate::numeric::kernels::apply;
use crate::numeric::lanes::Lanes;
use crate::numeric::matrix::{Matrix, product};
use crate::runtime::Runtime;

/// The default raises the eigenvalues of the responses' correlation matrix to this before inverting it, or to
/// `2 q / n` if that is more: the small eigenvalues of many responses are mostly sampling noise.
const LEAST_EIGENVALUE: f64 = 0.1;
/// The default's p-value ignores components with less variance, which are what is left of near duplicates.
const LEAST_TESTED_EIGENVALUE: f64 = 0.01;

/// Basis functions are handled in groups of this many, padded with zeros.
pub(super) const GROUP: usize = 4;

/// A score of the form `base |phi|^2 + sum_i weight_i (direction_i' phi)^2`, or the trace.
pub(super) struct Metric {
    /// `L`: a row for each component and a column for each response.
    loadings: Matrix,
    /// How many leading components enter the trace.
    pub tested: usize,
    pub is_trace: bool,
    needs_shares: bool,
    base: f64,
    directions: Matrix,
    weights: Vec<f64>,
}

impl Metric {
    /// The metric and the components `U`. `free` is the residual degrees of freedom.
    pub fn new(
        residuals: &mut Residuals,
        free: usize,
        settings: &Settings,
        runtime: &Runtime,
    ) -> Result<(Self, Matrix)> {
        if settings.statistic == Statistic::Stable {
            residuals.orient(runtime)?;
        }
        let (values, count) = (&residuals.values, residuals.values.cols());
        let mut span = Matrix::from_columns(values.rows(), values.columns())?;
        let mut rank = 0;
        for column in 0..count {
            span.copy_column(column, rank);
            let before = rank;
            if rank < free {
                rank = orthonormalize(None, &mut span, rank..rank + 1, runtime)?;
            }
            if rank == before && settings.statistic == Statistic::Published {
                let cause = "the response is a combination of earlier responses and `unpenalized` columns, so the \
                             published score is undefined; drop it, or use the default `preset` and `response`";
                return Err(Error::data("y", None, Some(column), cause));
            }
        }
        span.truncate(rank);
        let triangle = product(span.all().t(), values.all())?;
        let (variances, rotation) = principal_axes(&triangle)?;
        runtime.poll()?;
        let loadings = product(rotation.all().t(), triangle.all())?;

        let (mut base, mut directions, mut weights) = (0.0, Matrix::default(), Vec::new());
        let mut tested = rank.min(free / 2);
        match settings.statistic {
            Statistic::Stable => {
                // A row of the loadings is an eigenvector times the root of its eigenvalue.
                let least = LEAST_EIGENVALUE.max(2.0 * count as f64 / free as f64);
                base = least.recip();
                weights.extend(variances.iter().filter(|&&v| v > least).map(|v| (v.recip() - base) / v));
                directions = filled(count, weights.len(), |k, i| loadings[(i, k)])?;
                tested = tested.min(variances.partition_point(|&variance| variance > LEAST_TESTED_EIGENVALUE));
            }
            Statistic::Published => {
                let mut inverse = DMatrix::identity(count, count);
                triangle.small().solve_upper_triangular_mut(&mut inverse);
                directions = filled(count, count, |k, i| residuals.spreads[k] * inverse[(k, i)])?;
                weights = vec![1.0; count];
            }
            // With no rows to spare, every column would have the same trace.
            _ if rank + settings.basis_size - 1 <= free => tested = rank,
            _ => {}
        }
        let is_trace = settings.statistic == Statistic::Trace;
        let needs_shares = !is_trace || settings.per_response;
        let metric = Self { loadings, tested, is_trace, needs_shares, base, directions, weights };
        Ok((metric, product(span.all(), rotation.all())?))
    }

    pub fn components(&self) -> usize {
        self.loadings.rows()
    }

    /// How many components enter the score, with `free` residual degrees of freedom.
    pub fn scored(&self, free: usize) -> usize {
        if self.is_trace { self.tested } else { self.components().min(free - 1) }
    }

    pub fn responses(&self) -> usize {
        self.loadings.cols()
    }

    /// The score and the trace, with `phi` left in `shares`. `products` has an entry for each component,
    /// for one group of basis functions after another.
    #[inline(always)]
    pub fn evaluate<S: Simd>(&self, simd: S, products: &[[Lanes<S>; GROUP]], shares: &mut [Lanes<S>]) -> [Lanes<S>; 2] {
        let zero = Lanes::splat(simd, 0.0);
        let mut squares = [zero; GROUP];
        shares.fill(zero);
        for group in products.chunks(self.components()) {
            for products in &group[..self.tested] {
                for a in 0..GROUP {
                    squares[a] = squares[a].plus_product(products[a], products[a]);
                }
            }
            if !self.needs_shares {
                continue;
            }
            for (k, share) in shares.iter_mut().enumerate() {
                let mut fitted = [zero; GROUP];
                for (products, &loading) in group.iter().zip(self.loadings.col(k)) {
                    for a in 0..GROUP {
                        fitted[a] = fitted[a].plus_product(products[a], Lanes::splat(simd, loading));
                    }
                }
                for fitted in fitted {
                    *share = share.plus_product(fitted, fitted);
                }
            }
        }
        let trace = (squares[0] + squares[1]) + (squares[2] + squares[3]);
        if self.is_trace {
            return [trace, trace];
        }
        let mut score = zero;
        for &share in shares.iter() {
            score = score.plus_product(share, share);
        }
        score = score * Lanes::splat(simd, self.base);
        for (i, &weight) in self.weights.iter().enumerate() {
            let mut along = zero;
            for (&share, &entry) in shares.iter().zip(self.directions.col(i)) {
                along = along.plus_product(share, Lanes::splat(simd, entry));
            }
            score = score.plus_product(along * along, Lanes::splat(simd, weight));
        }
        [score, trace]
    }
}

fn filled(rows: usize, cols: usize, entry: impl Fn(usize, usize) -> f64) -> Result<Matrix> {
    let mut matrix = Matrix::zeros(rows, cols)?;
    for (col, values) in matrix.all_mut().columns().enumerate() {
        values.iter_mut().enumerate().for_each(|(row, value)| *value = entry(row, col));
    }
    Ok(matrix)
}

/// The eigenvalues of `factor * factor'`, largest first, and its eigenvectors, each turned to have a
/// positive inner product with the sum of the columns of `factor`.
fn principal_axes(factor: &Matrix) -> Result<(Vec<f64>, Matrix)> {
    let (square, size) = (product(factor.all(), factor.all().t())?, factor.rows());
    let eigen = square.small().symmetric_eigen();
    let mut order: Vec<usize> = (0..size).collect();
    order.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
    let mut axes = filled(size, size, |i, j| eigen.eigenvectors[(i, order[j])])?;
    let totals: Vec<f64> = (0..size).map(|i| factor.columns().map(|column| column[i]).sum()).collect();
    for axis in axes.all_mut().columns() {
        let sign = axis.iter().zip(&totals).map(|(a, b)| a * b).sum::<f64>().signum();
        apply(axis, |value| sign * value);
    }
    Ok((order.iter().map(|&index| eigen.eigenvalues[index]).collect(), axes))
}
