//! A smooth term's basis: a spline basis, centred and made orthonormal, with the linear function first.

use nalgebra::{DMatrix, DVectorView};

use super::spline::{Knots, Spline};
use crate::error::Result;
use crate::numeric::factor::orthonormalize;
use crate::numeric::kernels::apply_with;
use crate::numeric::matrix::{BlockMut, Matrix};
use crate::numeric::small::{add_combinations, products};
use crate::runtime::{Runtime, ranges};

/// The most basis functions that the options allow.
pub(crate) const LARGEST: usize = 64;
/// Rows that are worked on at once, so that they stay in cache.
const BAND: usize = 2048;

/// Bases that one task makes.
pub(crate) fn terms_per_task(rows: usize) -> usize {
    (8192 / rows).max(1)
}

/// The functions of a smooth term, on the standardized scale of its column.
pub(crate) struct Smooth {
    spline: Spline,
    /// Takes the raw functions to the orthonormal ones.
    transform: DMatrix<f64>,
}

impl Smooth {
    /// Makes the basis of a spline, and adds its values on the rows to the first columns of `out`, which has one
    /// for each of the spline's. `None`, with `out` untouched, if only a line is left.
    pub fn new(values: &[f64], spline: Spline, mut out: BlockMut, runtime: &Runtime) -> Result<Option<Self>> {
        if spline.columns() < 2 {
            return Ok(None);
        }
        let mut block = Matrix::zeros(values.len(), spline.columns() + 2)?;
        block.col_mut(0).fill(1.0);
        block.col_mut(1).copy_from_slice(values);
        for band in ranges(values.len(), 16 * BAND) {
            runtime.poll()?;
            spline.evaluate_all(&values[band.clone()], block.all_mut().cols(2..2 + spline.columns()).rows(band));
        }
        block.truncate(1 + spline.columns());
        let transform = orthonormalize(&mut block, runtime)?.transform;
        let kept: Vec<usize> = (1..block.cols()).filter(|&k| transform[(k, k)] != 0.0).collect();
        if kept.len() < 2 {
            return Ok(None);
        }
        // The rotation that makes multiplication by x tridiagonal gives functions like orthogonal polynomials,
        // from the line up. Unlike the B-splines' order, they do not depend on which way x runs.
        let (width, block) = (block.cols() - 1, block.all().cols(1..block.cols()));
        let (mut stretched, mut by_x) = (Matrix::zeros(BAND.min(values.len()), width)?, DMatrix::zeros(width, width));
        for band in ranges(values.len(), BAND) {
            let (block, values) = (block.rows(band.clone()), &values[band]);
            runtime.poll()?;
            stretched.truncate_rows(values.len());
            for (to, from) in stretched.all_mut().columns().zip(block.columns()) {
                to.copy_from_slice(from);
                apply_with(to, values, |value, x| value * x);
            }
            by_x += products(block, stretched.all());
        }
        let own = DMatrix::from_fn(kept.len(), kept.len(), |a, b| by_x[(kept[a] - 1, kept[b] - 1)]);
        let (turn, mut rotation) = (own.symmetric_tridiagonalize().q(), DMatrix::zeros(width, kept.len()));
        for (row, &k) in turn.row_iter().zip(&kept) {
            rotation.row_mut(k - 1).copy_from(&row);
        }
        rotation *= (values.len() as f64).sqrt();
        for band in ranges(values.len(), BAND) {
            runtime.poll()?;
            add_combinations(block.rows(band.clone()), &rotation, out.reborrow().cols(0..kept.len()).rows(band));
        }
        Ok(Some(Self { spline, transform: transform.small().columns(1, width) * rotation }))
    }

    /// The values on the rows of a basis of at most `size` functions, the constant included, unless it is only a line.
    pub fn block(values: &[f64], size: usize, knots: Knots, runtime: &Runtime) -> Result<Option<Matrix>> {
        let spline = Spline::new(values, size, knots);
        let mut block = Matrix::zeros(values.len(), spline.columns())?;
        let Some(smooth) = Self::new(values, spline, block.all_mut(), runtime)? else { return Ok(None) };
        block.truncate(smooth.columns());
        Ok(Some(block))
    }

    /// The number of functions, without the constant.
    pub fn columns(&self) -> usize {
        self.transform.ncols()
    }

    pub fn evaluate(&self, x: f64, out: &mut [f64]) {
        // The constant, x, and the B-splines but the last, which those two stand in for.
        let (mut raw, count) = ([1.0; LARGEST + 1], self.spline.columns());
        raw[1] = x;
        self.spline.evaluate(x, &mut raw[2..2 + count]);
        let raw = DVectorView::from_slice(&raw[..1 + count], 1 + count);
        out.iter_mut().zip(self.transform.column_iter()).for_each(|(out, weights)| *out = weights.dot(&raw));
    }
}
