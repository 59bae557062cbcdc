//! Products of a few long columns, to and from the small matrices that nalgebra works on.

use nalgebra::DMatrix;

use super::kernels::{combine, dots};
use super::matrix::{Block, BlockMut, Matrix};
use crate::error::Result;

/// `left' right`.
pub(crate) fn products(left: Block, right: Block) -> DMatrix<f64> {
    let mut products = DMatrix::zeros(left.cols, right.cols);
    for (mut out, column) in products.column_iter_mut().zip(right.columns()) {
        dots(left, |k| k, column, out.as_mut_slice());
    }
    products
}

/// `out += columns * weights`.
pub(crate) fn add_combinations(columns: Block, weights: &DMatrix<f64>, out: BlockMut) {
    for (index, out) in out.columns().enumerate() {
        combine(columns, columns.cols, |k| (weights[(k, index)], k), out);
    }
}

/// `columns * weights`.
pub(crate) fn combinations(columns: Block, weights: &DMatrix<f64>) -> Result<Matrix> {
    let mut out = Matrix::zeros(columns.rows, weights.ncols())?;
    add_combinations(columns, weights, out.all_mut());
    Ok(out)
}
