//! An owned column-major matrix whose allocation can fail, and borrowed blocks for products.

use std::ops::Range;

use bytemuck::Pod;

use super::kernels;
use crate::error::{Error, Result};

const CACHE_LINE: usize = 64;

/// A zeroed vector, or an out-of-memory error. Anything that grows with the data is allocated here.
pub(crate) fn zeroed<T: Pod>(len: usize) -> Result<Vec<T>> {
    crate::memory::require_array(len.saturating_mul(size_of::<T>()))?;
    let mut values = bytemuck::allocation::try_zeroed_vec(len)
        .map_err(|()| Error::OutOfMemory { bytes: len.saturating_mul(size_of::<T>()) })?;
    kernels::prefer_huge_pages(&mut values);
    Ok(values)
}

/// A column-major matrix. Every column starts on a cache line.
#[derive(Debug, Default)]
pub(crate) struct Matrix<T = f64> {
    data: Vec<T>,
    start: usize,
    rows: usize,
    cols: usize,
    stride: usize,
}

impl<T: Pod> Matrix<T> {
    pub fn zeros(rows: usize, cols: usize) -> Result<Self> {
        let line = CACHE_LINE / size_of::<T>();
        let stride = rows.max(1).div_ceil(line).saturating_mul(line);
        let data: Vec<T> = zeroed(stride.saturating_mul(cols).saturating_add(line))?;
        Ok(Self { start: data.as_ptr().align_offset(CACHE_LINE), data, rows, cols, stride })
    }

    /// A matrix with these columns, each `rows` long.
    pub fn from_columns<'a>(rows: usize, columns: impl ExactSizeIterator<Item = &'a [T]>) -> Result<Self> {
        let mut matrix = Self::zeros(rows, columns.len())?;
        matrix.all_mut().columns().zip(columns).for_each(|(to, from)| to.copy_from_slice(from));
        Ok(matrix)
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn cols(&self) -> usize {
        self.cols
    }

    #[inline(always)]
    pub fn col(&self, index: usize) -> &[T] {
        &self.data[self.start + index * self.stride..][..self.rows]
    }

    #[inline(always)]
    pub fn col_mut(&mut self, index: usize) -> &mut [T] {
        &mut self.data[self.start + index * self.stride..][..self.rows]
    }

    pub fn columns(&self) -> impl ExactSizeIterator<Item = &[T]> + Clone {
        (0..self.cols).map(|index| self.col(index))
    }

    /// Forgets all but the first `cols` columns.
    pub fn truncate(&mut self, cols: usize) {
        self.cols = self.cols.min(cols);
    }

    /// Forgets all but the first `rows` rows.
    pub fn truncate_rows(&mut self, rows: usize) {
        self.rows = self.rows.min(rows);
    }

    /// Makes room for at least `size` rows and columns in a square matrix, keeping its entries.
    pub fn reserve_square(&mut self, size: usize) -> Result<()> {
        if size > self.cols {
            let size = size.max(self.cols + self.cols / 2).next_multiple_of(16);
            let mut larger = Self::zeros(size, size)?;
            larger
                .all_mut()
                .rows(0..self.rows)
                .columns()
                .zip(self.columns())
                .for_each(|(to, from)| to.copy_from_slice(from));
            *self = larger;
        }
        Ok(())
    }

    pub fn copy_column(&mut self, from: usize, to: usize) {
        let from = self.start + from * self.stride;
        self.data.copy_within(from..from + self.rows, self.start + to * self.stride);
    }

    pub fn all(&self) -> Block<'_, T> {
        Block::new(&self.data[self.start..], self.rows, self.cols, self.stride)
    }

    pub fn all_mut(&mut self) -> BlockMut<'_, T> {
        BlockMut::new(&mut self.data[self.start..], self.rows, self.cols, self.stride)
    }
}

impl Matrix {
    /// A copy for nalgebra, which does the algebra of small matrices.
    pub fn small(&self) -> nalgebra::DMatrix<f64> {
        nalgebra::DMatrix::from_fn(self.rows, self.cols, |row, col| self[(row, col)])
    }
}

impl<T> std::ops::Index<(usize, usize)> for Matrix<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, (row, col): (usize, usize)) -> &T {
        &self.data[self.start + col * self.stride + row]
    }
}

impl<T> std::ops::IndexMut<(usize, usize)> for Matrix<T> {
    #[inline(always)]
    fn index_mut(&mut self, (row, col): (usize, usize)) -> &mut T {
        &mut self.data[self.start + col * self.stride + row]
    }
}

/// A borrowed part of a matrix, or its transpose.
#[derive(Clone, Copy)]
pub(crate) struct Block<'a, T = f64> {
    pub(super) data: &'a [T],
    pub rows: usize,
    pub cols: usize,
    pub(super) row_stride: usize,
    pub(super) col_stride: usize,
}

impl<'a, T: Copy> Block<'a, T> {
    /// Columns of `rows` elements that start `stride` apart.
    pub fn new(data: &'a [T], rows: usize, cols: usize, stride: usize) -> Self {
        Self { data, rows, cols, row_stride: 1, col_stride: stride }
    }

    /// One column.
    pub fn vector(data: &'a [T]) -> Self {
        Self::new(data, data.len(), 1, data.len())
    }

    /// The transpose.
    pub fn t(self) -> Self {
        Self { rows: self.cols, cols: self.rows, row_stride: self.col_stride, col_stride: self.row_stride, ..self }
    }

    pub fn cols(self, range: Range<usize>) -> Self {
        assert!(range.end <= self.cols);
        Self { data: &self.data[self.data.len().min(range.start * self.col_stride)..], cols: range.len(), ..self }
    }

    pub fn rows(self, range: Range<usize>) -> Self {
        self.t().cols(range).t()
    }

    pub fn has_contiguous_columns(&self) -> bool {
        self.row_stride == 1
    }

    /// A column of a block that is not transposed.
    #[inline(always)]
    pub fn col(&self, index: usize) -> &'a [T] {
        debug_assert!(self.row_stride == 1 && index < self.cols);
        &self.data[index * self.col_stride..][..self.rows]
    }

    pub fn columns(self) -> impl ExactSizeIterator<Item = &'a [T]> + Clone {
        (0..self.cols).map(move |index| self.col(index))
    }
}

/// A part of a column-major matrix, borrowed for writing.
pub(crate) struct BlockMut<'a, T = f64> {
    pub(super) data: &'a mut [T],
    pub rows: usize,
    pub cols: usize,
    pub(super) stride: usize,
}

impl<'a, T: Copy> BlockMut<'a, T> {
    /// Columns of `rows` elements that start `stride` apart.
    pub fn new(data: &'a mut [T], rows: usize, cols: usize, stride: usize) -> Self {
        assert!(rows <= stride);
        Self { data, rows, cols, stride }
    }

    pub fn reborrow(&mut self) -> BlockMut<'_, T> {
        BlockMut { data: self.data, ..*self }
    }

    pub fn shared(&self) -> Block<'_, T> {
        Block::new(self.data, self.rows, self.cols, self.stride)
    }

    /// The first `count` columns and the rest.
    pub fn split(self, count: usize) -> (Self, Self) {
        assert!(count <= self.cols);
        let (left, right) = self.data.split_at_mut(self.data.len().min(count * self.stride));
        (Self { data: left, cols: count, ..self }, Self { data: right, cols: self.cols - count, ..self })
    }

    pub fn cols(self, range: Range<usize>) -> Self {
        self.split(range.start).1.split(range.len()).0
    }

    pub fn rows(self, range: Range<usize>) -> Self {
        assert!(range.end <= self.rows);
        let start = self.data.len().min(range.start);
        Self { data: &mut self.data[start..], rows: range.len(), ..self }
    }

    /// Consecutive blocks with the given numbers of columns, to hand to different threads.
    pub fn chunks(self, widths: impl Iterator<Item = usize>) -> Vec<Self> {
        let mut rest = Some(self);
        let next = |width| {
            let (chunk, after) = rest.take()?.split(width);
            rest = Some(after);
            Some(chunk)
        };
        widths.map_while(next).collect()
    }

    #[inline(always)]
    pub fn col(&mut self, index: usize) -> &mut [T] {
        &mut self.data[index * self.stride..][..self.rows]
    }

    pub fn columns(self) -> impl ExactSizeIterator<Item = &'a mut [T]> {
        self.data.chunks_mut(self.stride).take(self.cols).map(move |column| &mut column[..self.rows])
    }
}

/// The product `left * right`.
pub(crate) fn product(left: Block, right: Block) -> Result<Matrix> {
    let mut out = Matrix::zeros(left.rows, right.cols)?;
    kernels::gemm(1.0, left, right, 0.0, out.all_mut());
    Ok(out)
}
