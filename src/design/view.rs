//! The caller's matrix, borrowed in any layout and element type.

use std::ops::Range;

use crate::error::{Error, Result};
use crate::numeric::kernels::{Prefetch, sum_of, vectorized};
use crate::numeric::matrix::{BlockMut, Matrix};
use crate::numeric::transpose::rows_into;

/// The memory that a matrix lies in.
#[derive(Clone, Copy, Debug)]
pub enum Elements<'a> {
    /// Doubles.
    F64(&'a [f64]),
    /// Floats.
    F32(&'a [f32]),
    /// Bytes, such as genotypes or booleans.
    I8(&'a [i8]),
    /// Integers.
    I32(&'a [i32]),
}

/// An element type that osre reads in place.
pub trait Element: Copy + Into<f64> {
    /// Tags a slice with its type.
    fn elements(values: &[Self]) -> Elements<'_>;
}

macro_rules! element {
    ($($type:ty => $variant:ident),*) => {$(
        impl Element for $type {
            fn elements(values: &[Self]) -> Elements<'_> {
                Elements::$variant(values)
            }
        }
    )*};
}
element!(f64 => F64, f32 => F32, i8 => I8, i32 => I32);

/// A borrowed matrix with one row for each observation.
///
/// ```
/// let x = osre::MatrixView::row_major(&[1_i8, 0, 2, 1, 0, 2], 3, 2)?;
/// assert_eq!((x.rows(), x.cols()), (3, 2));
/// # Ok::<(), osre::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct MatrixView<'a> {
    elements: Elements<'a>,
    origin: usize,
    rows: usize,
    cols: usize,
    row_stride: isize,
    col_stride: isize,
}

impl<'a> MatrixView<'a> {
    /// A matrix whose entry (i, j) is `values[origin + i * strides.0 + j * strides.1]`.
    pub fn strided<T: Element>(
        values: &'a [T],
        origin: usize,
        (rows, cols): (usize, usize),
        strides: (isize, isize),
    ) -> Result<Self> {
        let inside = |(before, after): (usize, usize)| before <= origin && after < values.len().saturating_sub(origin);
        if rows > 0 && cols > 0 && !Self::reach((rows, cols), strides).is_some_and(inside) {
            let cause = format!("{rows} x {cols} entries do not fit in a slice of {}", values.len());
            return Err(Error::argument("matrix", cause));
        }
        Ok(Self { elements: T::elements(values), origin, rows, cols, row_stride: strides.0, col_stride: strides.1 })
    }

    /// A matrix stored column by column, as in Fortran, R and Julia.
    pub fn column_major<T: Element>(values: &'a [T], rows: usize, cols: usize) -> Result<Self> {
        Self::strided(values, 0, (rows, cols), (1, rows.try_into().unwrap_or(isize::MAX)))
    }

    /// A matrix stored row by row, as in C and NumPy.
    pub fn row_major<T: Element>(values: &'a [T], rows: usize, cols: usize) -> Result<Self> {
        Self::strided(values, 0, (rows, cols), (cols.try_into().unwrap_or(isize::MAX), 1))
    }

    /// A matrix of one column.
    pub fn vector<T: Element>(values: &'a [T]) -> Self {
        let rows = values.len();
        Self { elements: T::elements(values), origin: 0, rows, cols: 1, row_stride: 1, col_stride: rows as isize }
    }

    /// How many elements a matrix reaches before and after its first entry; `None` on overflow.
    pub(crate) fn reach((rows, cols): (usize, usize), strides: (isize, isize)) -> Option<(usize, usize)> {
        let mut reach = (0_usize, 0_usize);
        for (count, stride) in [(rows, strides.0), (cols, strides.1)] {
            let side = if stride < 0 { &mut reach.0 } else { &mut reach.1 };
            *side = side.checked_add(count.saturating_sub(1).checked_mul(stride.unsigned_abs())?)?;
        }
        Some(reach)
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of columns.
    pub fn cols(&self) -> usize {
        self.cols
    }

    /// The transpose.
    pub fn transposed(self) -> Self {
        Self { rows: self.cols, cols: self.rows, row_stride: self.col_stride, col_stride: self.row_stride, ..self }
    }

    /// The columns to copy at once, so that they stay in cache for the next pass, if the layout allows that.
    pub(crate) fn columns_per_copy(&self) -> usize {
        if self.row_stride == 1 { (2048 / self.rows).max(1) } else { self.cols }
    }

    /// Copies columns into `out` as doubles, unchecked.
    pub(crate) fn copy_columns(&self, columns: Range<usize>, out: BlockMut) {
        self.only(columns).copy_all(out);
    }

    /// Copies columns into the rows of `out` as doubles, unchecked.
    pub(crate) fn copy_across(&self, columns: Range<usize>, out: BlockMut) {
        self.only(columns).transposed().copy_all(out);
    }

    /// An address for each row. A reader that goes through a packed matrix `width` columns at a time, and asks
    /// for these while it works on `column` and its neighbours, finds later columns in cache.
    pub(crate) fn prefetch(&self, column: usize, width: usize) -> Prefetch {
        let (start, size): (*const u8, usize) = match self.elements {
            Elements::F64(values) => (values.as_ptr().cast(), 8),
            Elements::F32(values) => (values.as_ptr().cast(), 4),
            Elements::I8(values) => (values.as_ptr().cast(), 1),
            Elements::I32(values) => (values.as_ptr().cast(), 4),
        };
        let (row, column, within_burst, between_bursts) = if self.row_stride == 1 {
            (0, column + width, width * size, Prefetch::BURST * width * size)
        } else {
            // Memory serves neighbouring lines faster, so each step takes a band of the rows of several later steps.
            let steps = Prefetch::BURST * (8 / size);
            let (step, span) = (column / width % steps, steps * width);
            let row = step % Prefetch::BURST * self.rows / Prefetch::BURST;
            (row, (column / span + 1) * span, 8 * width, (self.row_stride as usize).wrapping_mul(size))
        };
        let start = start.wrapping_add(self.position(row, column.min(self.cols - 1)) * size);
        Prefetch { start, within_burst, between_bursts }
    }

    #[inline(always)]
    fn position(&self, row: usize, column: usize) -> usize {
        self.origin.wrapping_add_signed(row as isize * self.row_stride + column as isize * self.col_stride)
    }

    fn only(&self, columns: Range<usize>) -> Self {
        assert!(columns.end <= self.cols);
        Self { origin: self.position(0, columns.start), cols: columns.len(), ..*self }
    }

    fn copy_all(&self, out: BlockMut) {
        assert!(out.rows == self.rows && out.cols == self.cols);
        match self.elements {
            _ if self.rows == 0 || self.cols == 0 => {}
            Elements::F64(values) => self.copy_from(values, out),
            Elements::F32(values) => self.copy_from(values, out),
            Elements::I8(values) => self.copy_from(values, out),
            Elements::I32(values) => self.copy_from(values, out),
        }
    }

    fn copy_from<T: Element>(&self, values: &[T], mut out: BlockMut) {
        if self.row_stride == 1 {
            return vectorized(
                #[inline(always)]
                || {
                    for (column, to) in out.columns().enumerate() {
                        let from = &values[self.position(0, column)..][..self.rows];
                        if let (Ok(to), Ok(from)) = (<&mut [f64; 8]>::try_from(&mut *to), <[T; 8]>::try_from(from)) {
                            *to = from.map(Into::into);
                        } else {
                            to.iter_mut().zip(from).for_each(|(to, &from)| *to = from.into());
                        }
                    }
                },
            );
        }
        if self.col_stride == 1 {
            return rows_into(|row| &values[self.position(row, 0)..], out);
        }
        // Bands of rows keep both the reads and the writes in cache, whichever way the strides run.
        const BAND: usize = 32;
        for first in (0..self.rows).step_by(BAND) {
            for column in 0..self.cols {
                for (to, row) in out.col(column)[first..].iter_mut().zip(first..first + BAND) {
                    *to = values[self.position(row, column)].into();
                }
            }
        }
    }

    /// Copies columns into `out`, and fails on a NaN or an infinity, naming `argument`.
    pub(crate) fn read_columns(&self, argument: &'static str, columns: Range<usize>, mut out: BlockMut) -> Result<()> {
        self.copy_columns(columns.clone(), out.reborrow());
        out.shared().columns().zip(columns).try_for_each(|(values, column)| check_finite(argument, values, column))
    }

    pub(crate) fn check_limits(&self, argument: &'static str) -> Result<()> {
        let Self { rows, cols, .. } = *self;
        let past = || Error::Limit(format!("{argument}: {rows} x {cols} is past the limit of 2^31 rows or columns"));
        if rows.max(cols) > MOST_ROWS_OR_COLUMNS { Err(past()) } else { Ok(()) }
    }

    /// A checked copy of the whole matrix.
    pub(crate) fn read(&self, argument: &'static str) -> Result<Matrix> {
        let mut matrix = Matrix::zeros(self.rows, self.cols)?;
        self.read_columns(argument, 0..self.cols, matrix.all_mut()).map(|()| matrix)
    }
}

/// Fails on the first NaN or infinity in a column.
pub(crate) fn check_finite(argument: &'static str, values: &[f64], column: usize) -> Result<()> {
    // Zero times a value is NaN exactly when the value is not finite.
    if sum_of(values, |value| 0.0 * value) == 0.0 {
        return Ok(());
    }
    let row = values.iter().position(|value| !value.is_finite()).unwrap_or_default();
    let cause = if values[row].is_nan() { "the value is NaN (missing)" } else { "the value is infinite" };
    Err(Error::data(argument, Some(row), Some(column), format!("{cause}; every value must be finite")))
}

/// The most rows or columns that any call accepts.
const MOST_ROWS_OR_COLUMNS: usize = 1 << 31;

/// Checks the sizes of predictors and responses against each other and against the limits.
pub(crate) fn check_sizes(x: &MatrixView, y: &MatrixView) -> Result<()> {
    for (argument, view) in [("x", x), ("y", y)] {
        let (rows, cols) = (view.rows, view.cols);
        if rows == 0 || cols == 0 {
            return Err(Error::argument(argument, format!("is empty, with {rows} rows and {cols} columns")));
        }
        view.check_limits(argument)?;
    }
    if x.rows != y.rows {
        return Err(Error::argument("y", format!("has {} rows, and x has {}", y.rows, x.rows)));
    }
    Ok(())
}
