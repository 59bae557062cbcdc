//! Products of a few long columns, to and from the small matrices that nalgebra works on.

use nalgebra::DMatrix;

use super::kernels::{apply, combine, cross};
use super::matrix::{Block, BlockMut, Matrix};
use crate::error::Result;

/// `left' right`.
pub(crate) fn products(left: Block, right: Block) -> DMatrix<f64> {
    let mut products = DMatrix::zeros(left.cols, right.cols);
    let out = BlockMut::new(products.as_mut_slice(), left.cols, right.cols, left.cols);
    cross(|k| left.col(k), |k| right.col(k), out);
    products
}

/// `out += columns * weights`.
pub(crate) fn add_combinations(columns: Block, weights: &DMatrix<f64>, out: BlockMut) {
    for (index, out) in out.columns().enumerate() {
        combine(columns, columns.cols, |k| (weights[(k, index)], k), out);
    }
}

/// Replaces `columns` by `columns * weights`, for square `weights`.
pub(crate) fn recombine(mut columns: BlockMut, weights: &DMatrix<f64>) -> Result<()> {
    if columns.cols == 1 {
        apply(columns.col(0), |value| value * weights[0]);
        return Ok(());
    }
    let before = Matrix::from_columns(columns.rows, columns.shared().columns())?;
    columns.reborrow().columns().for_each(|column| column.fill(0.0));
    add_combinations(before.all(), weights, columns);
    Ok(())
}
