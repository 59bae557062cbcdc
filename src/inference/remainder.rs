//! The part of a quadratic functional that lies outside the strong set, as a quadratic form `e' A e`
//! in the strong fit's residuals.
//!
//! A first kernel `B` comes from the nodewise directions. Its bias is known if the remaining
//! coefficients are many, small and unrelated, so that `e` has covariance `noise I + signal K`, where
//! `K` is the rows' kinship. `A` is `B` less that bias, with both components estimated by Rao's
//! MINQUE (1971), which discounts the strong common factors of real designs.

use super::variance::Variance;
use crate::design::terms::Design;
use crate::error::{Error, Result};
use crate::numeric::factor::{gram, inverse_root, multiply};
use crate::numeric::kernels::{add_scaled, apply, apply_with, dot, dots, gemm};
use crate::numeric::matrix::Matrix;
use crate::runtime::{Runtime, ranges};
use crate::solver::unpenalized::Refit;

/// The forms are n by n.
const MOST_ROWS: usize = 30_000;

/// An estimate whose variance is `floor + slope * truth`.
#[derive(Clone, Copy, Default)]
pub(super) struct Part {
    pub estimate: f64,
    pub floor: f64,
    pub slope: f64,
    /// The share of the residual that is signal.
    pub dense: f64,
}

pub(super) struct Remainder<'a> {
    design: &'a Design,
    fit: &'a Refit,
    variance: &'a Variance,
    inflation: f64,
    residual: Vec<f64>,
    /// The kinship of all columns outside the strong set, over its mean eigenvalue `scale`.
    kinship: Matrix,
    scale: f64,
    /// The forms that estimate the two components.
    noise_form: Matrix,
    signal_form: Matrix,
    runtime: &'a Runtime,
}

impl<'a> Remainder<'a> {
    /// `inflation` allows for correlated rows. `None` if the strong set leaves nothing of the other columns.
    pub fn new(
        design: &'a Design,
        fit: &'a Refit,
        variance: &'a Variance,
        inflation: f64,
        runtime: &'a Runtime,
    ) -> Result<Option<Self>> {
        let (rows, df) = (design.rows(), fit.df());
        if rows > MOST_ROWS {
            return Err(Error::Limit(format!("a quadratic functional of a sparse fit takes at most {MOST_ROWS} rows")));
        }
        let mut kinship = whitened(fit, gram(design.x.all().t(), runtime)?);
        let scale = trace(&kinship) / df;
        if scale < 1e-10 {
            return Ok(None);
        }
        kinship.all_mut().columns().for_each(|column| apply(column, |value| value / scale));

        // MINQUE's forms at equal components are spanned by the first two powers of (I + K)^-1.
        let mut shifted = mixture(&[(1.0, &kinship)])?;
        (0..rows).for_each(|row| shifted[(row, row)] += 1.0);
        let mut inverse = gram(inverse_root(&shifted, runtime)?.all().t(), runtime)?;
        drop(shifted);
        gemm(-1.0, fit.span.basis.all(), fit.span.basis.all().t(), 1.0, inverse.all_mut());
        let square = gram(inverse.all(), runtime)?;
        let (first, second) = (trace(&inverse), trace(&square));
        let (first_kin, second_kin) = (df - first, first - second);
        let determinant = (first * second_kin - second * first_kin).min(-1e-9 * df);
        let noise_form = mixture(&[(second_kin / determinant, &inverse), (-first_kin / determinant, &square)])?;
        let signal_form = mixture(&[(-second / determinant, &inverse), (first / determinant, &square)])?;
        let residual = fit.residual();
        Ok(Some(Self { design, fit, variance, inflation, residual, kinship, scale, noise_form, signal_form, runtime }))
    }

    /// The variance that all columns outside the strong set explain. `trace` is the sum of their variances.
    pub fn of_all(&self, trace: f64) -> Result<Part> {
        let (rows, basis) = (self.design.rows(), self.fit.span.basis.all());
        let weight = trace / (self.scale * self.fit.df());
        let mut kernel = Matrix::zeros(rows, rows)?;
        (0..rows).for_each(|row| kernel[(row, row)] = weight);
        gemm(-weight, basis, basis.t(), 1.0, kernel.all_mut());
        self.part((1.0, kernel), &self.kinship, trace)
    }

    /// The functional `b' C b` of the design `columns`, given `kernel = W C W'` and the trace of `C`.
    pub fn of_columns(&self, kernel: Matrix, columns: &[usize], trace: f64) -> Result<Part> {
        let share = columns.len() as f64 / self.design.x.cols() as f64;
        // The more of the columns are asked about, the more the steadier estimate of the signal can stand in for the kernel.
        let kernel = (1.0 - 0.25 * share, kernel);
        // Whitening leaves nothing of the strong set, so all other columns have the whole kinship.
        if columns.len() + self.fit.span.columns.len() == self.design.x.cols() {
            return self.part(kernel, &self.kinship, trace);
        }
        let mut own = whitened(self.fit, gram(self.design.gather(columns)?.all().t(), self.runtime)?);
        own.all_mut().columns().for_each(|column| apply(column, |value| value / self.scale));
        self.part(kernel, &own, trace)
    }

    /// A column's summed squared correlations with all others, beyond chance and up to 1.
    pub fn correlation(&self) -> f64 {
        let (df, columns) = (self.fit.df(), self.design.x.cols() as f64);
        ((inner(&self.kinship, &self.kinship) / df - 1.0) * columns / df - 1.0).clamp(0.0, 1.0)
    }

    fn part(&self, (weight, kernel): (f64, Matrix), own_kinship: &Matrix, own_trace: f64) -> Result<Part> {
        let (rows, df, target) = (self.design.rows(), self.fit.df(), own_trace / self.scale);
        let excess = weight * inner(&kernel, &self.kinship) - target;
        let parts = [(weight, &kernel), (-weight * trace(&kernel), &self.noise_form), (-excess, &self.signal_form)];
        let mut form = mixture(&parts)?;
        drop(kernel);
        if matches!(self.variance, Variance::Cluster(..) | Variance::Hac(_)) {
            // Correlated noise would pass for signal, so only pairs of independent rows count.
            for (column, values) in form.all_mut().columns().enumerate() {
                (0..rows).filter(|&row| self.variance.links(row, column)).for_each(|row| values[row] = 0.0);
            }
            form = mixture(&[(target / inner(&form, &self.kinship).max(1e-6 * target), &form)])?;
        }
        let total = dot(&self.residual, &self.residual) / df;
        let signal = self.value(&self.signal_form).clamp(0.0, total);
        let squared = gram(form.all(), self.runtime)?;
        let (with_noise, with_own) = (trace(&squared), inner(&squared, own_kinship));
        drop(squared);
        let mut spread = multiply(form.all(), self.kinship.all(), self.runtime)?;
        for (spread, form) in spread.all_mut().columns().zip(form.columns()) {
            apply_with(spread, form, |with_kinship, form| signal * with_kinship + (total - signal) * form);
        }
        let at_fit = 2.0 * pairs(rows).map(|(a, b)| spread[(a, b)] * spread[(b, a)]).sum::<f64>();
        // Signal in these columns takes the place of noise, since the total is what was observed.
        let slope = (4.0 * total * (with_own - with_noise * trace(own_kinship) / df) / target).max(0.0);
        let floor = (at_fit - slope * signal * target).max(total * total * with_noise);
        Ok(Part {
            estimate: self.value(&form),
            floor: floor * self.inflation.powi(2),
            slope: slope * self.inflation,
            dense: signal / total.max(f64::MIN_POSITIVE),
        })
    }

    fn value(&self, form: &Matrix) -> f64 {
        let mut image = vec![0.0; form.cols()];
        dots(form.all(), |k| k, &self.residual, &mut image);
        dot(&image, &self.residual)
    }
}

/// Every entry of a square matrix, in tiles, so that the mirror images stay in cache too.
fn pairs(size: usize) -> impl Iterator<Item = (usize, usize)> {
    let strip = move |strip: std::ops::Range<usize>| (0..size).flat_map(move |a| strip.clone().map(move |b| (a, b)));
    ranges(size, 16).flat_map(strip)
}

/// Whitens both the rows and the columns of a symmetric matrix.
fn whitened(fit: &Refit, mut matrix: Matrix) -> Matrix {
    matrix.all_mut().columns().for_each(|column| fit.span.whiten(column));
    for (a, b) in pairs(matrix.cols()).filter(|(a, b)| a < b) {
        (matrix[(a, b)], matrix[(b, a)]) = (matrix[(b, a)], matrix[(a, b)]);
    }
    matrix.all_mut().columns().for_each(|column| fit.span.whiten(column));
    matrix
}

fn mixture(parts: &[(f64, &Matrix)]) -> Result<Matrix> {
    let mut sum = Matrix::zeros(parts[0].1.rows(), parts[0].1.cols())?;
    for (weight, part) in parts {
        sum.all_mut().columns().zip(part.columns()).for_each(|(sum, column)| add_scaled(sum, *weight, column));
    }
    Ok(sum)
}

pub(super) fn trace(matrix: &Matrix) -> f64 {
    (0..matrix.cols()).map(|k| matrix[(k, k)]).sum()
}

/// The sum of the entrywise products, which for symmetric matrices is the trace of their product.
pub(super) fn inner(left: &Matrix, right: &Matrix) -> f64 {
    left.columns().zip(right.columns()).map(|(left, right)| dot(left, right)).sum()
}
