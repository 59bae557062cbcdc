//! The matrix struct and its checked conversion to a view.

use std::ffi::c_void;

use super::guard::{required, slice};
use crate::{Element, Error, MatrixView, Result};

/// Elements are `double`.
pub const OSRE_F64: i32 = 0;
/// Elements are `float`.
pub const OSRE_F32: i32 = 1;
/// Elements are `int8_t`.
pub const OSRE_I8: i32 = 2;
/// Elements are `int32_t`.
pub const OSRE_I32: i32 = 3;

/// A matrix, borrowed for the call. Strides count elements and may be negative. Both 0 means packed
/// column-major, so `osre_matrix x = {data, n, p};` is a Fortran, R or Julia matrix of doubles.
#[repr(C)]
pub struct osre_matrix {
    /// The entry in row 0 and column 0.
    pub data: *const c_void,
    /// The number of rows.
    pub rows: usize,
    /// The number of columns.
    pub cols: usize,
    /// The step from an entry to the one below it.
    pub row_stride: isize,
    /// The step from an entry to the one on its right.
    pub col_stride: isize,
    /// `OSRE_F64`, `OSRE_F32`, `OSRE_I8` or `OSRE_I32`.
    pub element: i32,
}

/// The caller's matrix as a view.
pub(super) unsafe fn view<'a>(argument: &'static str, matrix: Option<&osre_matrix>) -> Result<MatrixView<'a>> {
    let matrix = required(argument, matrix)?;
    let typed = match matrix.element {
        OSRE_F64 => typed::<f64>,
        OSRE_F32 => typed::<f32>,
        OSRE_I8 => typed::<i8>,
        OSRE_I32 => typed::<i32>,
        other => {
            let cause = format!("element type {other} is none of OSRE_F64, OSRE_F32, OSRE_I8 and OSRE_I32");
            return Err(Error::argument(argument, cause));
        }
    };
    // SAFETY: the caller vouches for the memory, and the type is the one that it named.
    unsafe { typed(argument, matrix) }
}

unsafe fn typed<'a, T: Element + 'a>(argument: &'static str, matrix: &osre_matrix) -> Result<MatrixView<'a>> {
    let size = (matrix.rows, matrix.cols);
    let strides = match (matrix.row_stride, matrix.col_stride) {
        (0, 0) => (1, matrix.rows.try_into().unwrap_or(isize::MAX)),
        strides => strides,
    };
    if matrix.rows == 0 || matrix.cols == 0 {
        return MatrixView::strided::<T>(&[], 0, size, strides);
    }
    if matrix.data.is_null() {
        return Err(Error::argument(argument, "its data pointer is NULL"));
    }
    let (before, after) = MatrixView::reach(size, strides)
        .filter(|(before, _)| before.checked_mul(size_of::<T>()).is_some_and(|bytes| bytes < matrix.data.addr()))
        .ok_or_else(|| Error::argument(argument, "its sizes and strides overflow the address space"))?;
    let count = before.saturating_add(after).saturating_add(1);
    // SAFETY: the caller vouches for every entry, and these are the first and the last in memory.
    let values = unsafe { slice(argument, matrix.data.cast::<T>().wrapping_sub(before), count) }?;
    MatrixView::strided(values, before, size, strides)
}
