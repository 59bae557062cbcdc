//! Gram matrices and orthonormal bases, built from matrix products.

use super::kernels::{apply, combine, dot, dots, gemm};
use super::matrix::{Block, Matrix, product};
use crate::error::Result;
use crate::runtime::{Runtime, ranges};

/// A column is a combination of earlier ones if less than this share of its square is left after them.
pub(crate) const DEPENDENT: f64 = 1e-12;

/// Columns to a panel, and rows to a band, in the blocked loops.
const PANEL: usize = 64;
const BAND: usize = 512;
/// Up to this many columns, vector kernels beat a matrix product, which must pack its operands.
const NARROW: usize = 24;

/// The product of a matrix's transpose with the matrix.
pub(crate) fn gram(x: Block, runtime: &Runtime) -> Result<Matrix> {
    // Tall matrices are summed in parts, which together take less room than x.
    let parts = (x.rows / (4 * x.cols).max(8 * BAND)).clamp(1, 16);
    let mut sums = (0..parts).map(|_| Matrix::zeros(x.cols, x.cols)).collect::<Result<Vec<_>>>()?;
    let span = if parts > 1 { x.cols.max(1) } else { 4 * PANEL };
    let mut tasks = Vec::new();
    for (sum, rows) in sums.iter_mut().zip(ranges(x.rows, x.rows.div_ceil(parts).max(1))) {
        let blocks = sum.all_mut().chunks(ranges(x.cols, span).map(|columns| columns.len()));
        tasks.extend(
            blocks.into_iter().zip(ranges(x.cols, span)).map(|(block, columns)| (block, columns, rows.clone())),
        );
    }
    runtime.for_each(tasks.into_iter().rev(), |(mut out, columns, rows)| {
        for band in ranges(rows.len(), BAND) {
            let x = x.rows(rows.clone()).rows(band);
            runtime.poll()?;
            if x.cols <= NARROW && x.has_contiguous_columns() {
                for (last, out) in out.reborrow().columns().enumerate() {
                    let mut products = [0.0; NARROW];
                    dots(x, |k| k, x.col(last), &mut products[..=last]);
                    out.iter_mut().zip(products).for_each(|(out, product)| *out += product);
                }
                continue;
            }
            for panel in ranges(columns.len(), PANEL) {
                let (first, end) = (columns.start + panel.start, columns.start + panel.end);
                gemm(1.0, x.cols(0..end).t(), x.cols(first..end), 1.0, out.reborrow().cols(panel).rows(0..end));
            }
        }
        Ok(())
    })?;
    let mut total = sums.swap_remove(0);
    for column in 0..x.cols {
        for row in 0..=column {
            total[(row, column)] += sums.iter().map(|sum| sum[(row, column)]).sum::<f64>();
            total[(column, row)] = total[(row, column)];
        }
    }
    Ok(total)
}

/// An upper triangular `T` with `T' G T = I`, so that `T T'` inverts `G`.
///
/// A column that is a combination of earlier ones, or that shows `G` to be indefinite, gets a zero
/// row and column.
pub(crate) fn inverse_root(gram: &Matrix, runtime: &Runtime) -> Result<Matrix> {
    let mut root = Matrix::zeros(gram.cols(), gram.cols())?;
    for panel in ranges(gram.cols(), PANEL) {
        runtime.poll()?;
        let (done, width) = (0..panel.start, panel.len());
        let earlier = root.all().rows(done.clone()).cols(done.clone());
        let overlap = product(earlier.t(), gram.all().rows(done.clone()).cols(panel.clone()))?;
        let regression = product(earlier, overlap.all())?;
        let mut rest = Matrix::from_columns(width, gram.all().rows(panel.clone()).cols(panel.clone()).columns())?;
        gemm(-1.0, overlap.all().t(), overlap.all(), 1.0, rest.all_mut());

        let (mut own, mut along) = (Matrix::zeros(width, width)?, vec![0.0; width]);
        for k in 0..width {
            let (before, mut after) = own.all_mut().split(k);
            dots(before.shared(), |i| i, rest.col(k), &mut along[..k]);
            let left = rest[(k, k)] - dot(&along[..k], &along[..k]);
            if left > DEPENDENT * gram[(panel.start + k, panel.start + k)].abs() {
                let scale = left.sqrt().recip();
                combine(before.shared(), k, |i| (-scale * along[i], i), after.col(0));
                after.col(0)[k] = scale;
            }
        }
        gemm(-1.0, regression.all(), own.all(), 0.0, root.all_mut().cols(panel.clone()).rows(done));
        for (to, from) in root.all_mut().cols(panel.clone()).rows(panel).columns().zip(own.columns()) {
            to.copy_from_slice(from);
        }
    }
    Ok(root)
}

/// Which triangle of a square matrix holds its entries.
#[derive(Clone, Copy)]
pub(crate) enum Triangle {
    Upper,
    Lower,
}

/// Replaces `x` by `x * right`, or by `source * right` if there is a source, for a triangular `right`.
pub(crate) fn multiply_triangular(
    x: &mut Matrix,
    source: Option<Block>,
    (right, triangle): (Block, Triangle),
    runtime: &Runtime,
) -> Result<()> {
    let (rows, cols) = (x.rows(), x.cols());
    if let (None, Triangle::Upper, true) = (source, triangle, cols <= NARROW && rows <= 8 * BAND) {
        for last in (0..cols).rev() {
            let (before, mut rest) = x.all_mut().split(last);
            let weights = right.col(last);
            apply(rest.col(0), |value| value * weights[last]);
            combine(before.shared(), last, |k| (weights[k], k), rest.col(0));
        }
        return Ok(());
    }
    // A band writes to every column, so fresh memory is touched here first, where progress can be reported.
    if source.is_some() && rows > 64 * BAND {
        runtime.for_each(x.all_mut().columns().collect::<Vec<_>>().into_iter(), |column| {
            column.iter_mut().step_by(512).for_each(|value| *value = 1.0);
            Ok(())
        })?;
    }
    let mut bands: Vec<Vec<&mut [f64]>> = ranges(rows, BAND).map(|_| Vec::with_capacity(cols)).collect();
    for column in x.all_mut().columns() {
        bands.iter_mut().zip(column.chunks_mut(BAND)).for_each(|(band, piece)| band.push(piece));
    }
    let buffers = || Ok((Matrix::zeros(BAND.min(rows), cols)?, Matrix::zeros(BAND.min(rows), PANEL.min(cols))?));
    runtime.for_each_with(bands.into_iter().zip(ranges(rows, BAND)), buffers, |(copy, out), (mut band, rows)| {
        let height = rows.len();
        for (k, to) in copy.all_mut().rows(0..height).columns().enumerate().filter(|_| source.is_none()) {
            to.copy_from_slice(band[k]);
        }
        let from = source.map_or(copy.all().rows(0..height), |source| source.rows(rows));
        for panel in ranges(cols, PANEL) {
            let used = match triangle {
                Triangle::Upper => 0..panel.end,
                Triangle::Lower => panel.start..cols,
            };
            let mut out = out.all_mut().rows(0..height).cols(0..panel.len());
            gemm(1.0, from.cols(used.clone()), right.rows(used).cols(panel.clone()), 0.0, out.reborrow());
            band[panel].iter_mut().zip(out.columns()).for_each(|(to, from)| to.copy_from_slice(from));
            runtime.poll()?;
        }
        Ok(())
    })
}

/// How a matrix was made orthonormal.
pub(crate) struct Orthonormal {
    /// The upper triangular matrix that the original was multiplied by.
    pub transform: Matrix,
    /// The columns that take part in an exact dependence. The last of each dependence is now zero.
    pub dependent: Vec<usize>,
}

/// Makes the columns orthonormal in order, by Cholesky QR, repeated if the first round was ill-conditioned.
pub(crate) fn orthonormalize(x: &mut Matrix, runtime: &Runtime) -> Result<Orthonormal> {
    let products = gram(x.all(), runtime)?;
    let mut transform = inverse_root(&products, runtime)?;
    multiply_triangular(x, None, (transform.all(), Triangle::Upper), runtime)?;
    let cols = x.cols();
    if (0..cols).any(|k| transform[(k, k)].powi(2) * products[(k, k)] > 1e4) {
        let again = inverse_root(&gram(x.all(), runtime)?, runtime)?;
        multiply_triangular(x, None, (again.all(), Triangle::Upper), runtime)?;
        multiply_triangular(&mut transform, None, (again.all(), Triangle::Upper), runtime)?;
    }
    let (mut involved, mut along) = (vec![false; cols], vec![0.0; cols]);
    for last in (0..cols).filter(|&k| transform[(k, k)] == 0.0) {
        let mut coefficients = vec![0.0; cols];
        dots(transform.all(), |k| k, products.col(last), &mut along[..last]);
        combine(transform.all(), last, |k| (along[k], k), &mut coefficients);
        for (k, coefficient) in coefficients.into_iter().enumerate() {
            involved[k] |= k == last || coefficient.powi(2) * products[(k, k)] > 1e-10 * products[(last, last)];
        }
    }
    Ok(Orthonormal { transform, dependent: (0..cols).filter(|&k| involved[k]).collect() })
}
