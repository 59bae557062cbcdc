//! The columns that a screen is conditional on, as an orthonormal basis.

use super::orthogonal::orthonormalize;
use super::read_column;
use super::settings::Settings;
use crate::design::spline::Spline;
use crate::design::view::MatrixView;
use crate::error::{Error, Result};
use crate::numeric::matrix::{Block, Matrix};
use crate::runtime::Runtime;

/// Writes the basis of `values` in the columns of `matrix` from `first` on, and returns where it ends.
pub(super) fn write_basis(values: &[f64], settings: &Settings, matrix: &mut Matrix, first: usize) -> usize {
    let spline = Spline::new(values, settings.basis_size, settings.knots);
    spline.evaluate_all(values, matrix.all_mut().cols(first..first + spline.columns()));
    first + spline.columns()
}

/// A matrix whose first column is the constant of unit length.
pub(super) fn with_constant(rows: usize, cols: usize) -> Result<Matrix> {
    let mut matrix = Matrix::zeros(rows, cols)?;
    matrix.col_mut(0).fill((rows as f64).sqrt().recip());
    Ok(matrix)
}

/// The constant, then the basis of each given column.
pub(super) struct Given {
    basis: Matrix,
    columns: Vec<usize>,
}

impl Given {
    pub fn new(x: &MatrixView, columns: &[usize], settings: &Settings, runtime: &Runtime) -> Result<Self> {
        let mut columns = columns.to_vec();
        columns.sort_unstable();
        columns.dedup();
        Self { basis: with_constant(x.rows(), 1)?, columns: Vec::new() }.and(x, &columns, settings, runtime)
    }

    /// This basis with that of further columns.
    pub fn and(&self, x: &MatrixView, columns: &[usize], settings: &Settings, runtime: &Runtime) -> Result<Self> {
        let (rows, size, mut width) = (x.rows(), settings.basis_size, self.basis.cols());
        let mut basis = Matrix::zeros(rows, rows.min(width + columns.len() * (size - 1)))?;
        basis.all_mut().columns().zip(self.basis.columns()).for_each(|(to, from)| to.copy_from_slice(from));
        let mut values = Matrix::zeros(rows, 1)?;
        for &column in columns {
            let end = write_basis(read_column(x, column, &mut values)?, settings, &mut basis, width);
            width = orthonormalize(None, &mut basis, width..end, runtime)?;
            if width + size > rows {
                let cause = format!(
                    "{} columns with up to {} basis functions each leave too few of the {rows} rows to screen with; \
                     give fewer, or a smaller `basis_size`",
                    columns.len(),
                    size - 1
                );
                return Err(Error::argument("unpenalized", cause));
            }
        }
        basis.truncate(width);
        Ok(Self { basis, columns: [&self.columns, columns].concat() })
    }

    pub fn basis(&self) -> Block<'_> {
        self.basis.all()
    }

    pub fn columns(&self) -> &[usize] {
        &self.columns
    }

    /// The residual degrees of freedom.
    pub fn free(&self) -> usize {
        self.basis.rows() - self.basis.cols()
    }
}
