//! A smooth term's basis: a spline basis, centred and made orthonormal, with the linear function first.

use std::sync::Arc;

use super::spline::{Knots, Spline};
use crate::error::Result;
use crate::numeric::factor::orthonormalize;
use crate::numeric::kernels::{apply_with, dots};
use crate::numeric::matrix::Matrix;
use crate::numeric::small::{combinations, products};
use crate::runtime::Runtime;

/// The most basis functions that the options allow.
const LARGEST: usize = 64;

/// Bases that one task makes.
pub(crate) fn terms_per_task(rows: usize) -> usize {
    (4096 / rows).max(1)
}

/// The functions of a smooth term, on the standardized scale of its column.
pub(crate) struct Smooth {
    spline: Spline,
    /// Takes the raw functions to the orthonormal ones.
    transform: Matrix,
}

/// A smooth term's functions and their values on the rows.
pub(crate) struct Basis {
    pub smooth: Arc<Smooth>,
    pub block: Matrix,
}

impl Basis {
    /// A basis of at most `size` functions, the constant included. `None` if only a line is left.
    pub fn new(values: &[f64], size: usize, knots: Knots, runtime: &Runtime) -> Result<Option<Self>> {
        let spline = Spline::new(values, size, knots);
        if spline.columns() < 2 {
            return Ok(None);
        }
        let (mut block, mut row) = (Matrix::zeros(values.len(), spline.columns() + 1)?, [0.0; LARGEST + 1]);
        for (index, &value) in values.iter().enumerate() {
            if index % 8192 == 0 {
                runtime.poll()?;
            }
            raw(&spline, value, &mut row).iter().enumerate().for_each(|(k, &value)| block[(index, k)] = value);
        }
        let mut transform = orthonormalize(&mut block, runtime)?.transform;
        let kept: Vec<usize> = (1..block.cols()).filter(|&k| transform[(k, k)] != 0.0).collect();
        if kept.len() < 2 {
            return Ok(None);
        }
        for matrix in [&mut block, &mut transform] {
            kept.iter().enumerate().for_each(|(to, &from)| matrix.copy_column(from, to));
            matrix.truncate(kept.len());
        }
        // The rotation that makes multiplication by x tridiagonal gives functions like orthogonal polynomials,
        // from the line up. Unlike the B-splines' order, they do not depend on which way x runs.
        let mut stretched = Matrix::from_columns(values.len(), block.columns())?;
        stretched.all_mut().columns().for_each(|column| apply_with(column, values, |value, x| value * x));
        let rotation =
            products(block.all(), stretched.all()).symmetric_tridiagonalize().q() * (values.len() as f64).sqrt();
        runtime.poll()?;
        let smooth = Smooth { spline, transform: combinations(transform.all(), &rotation)? };
        Ok(Some(Self { smooth: Arc::new(smooth), block: combinations(block.all(), &rotation)? }))
    }
}

impl Smooth {
    pub fn evaluate(&self, x: f64, out: &mut [f64]) {
        dots(self.transform.all(), |k| k, raw(&self.spline, x, &mut [0.0; LARGEST + 1]), out);
    }
}

/// The constant, x, and the B-splines but the last, which those two stand in for.
fn raw<'a>(spline: &Spline, x: f64, row: &'a mut [f64; LARGEST + 1]) -> &'a [f64] {
    (row[0], row[1]) = (1.0, x);
    spline.evaluate(x, &mut row[2..2 + spline.columns()]);
    &row[..1 + spline.columns()]
}
