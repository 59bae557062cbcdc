//! Gram matrices and orthonormal bases, built from matrix products.

use super::kernels::{CROSS_WIDTH, add_scaled, apply, combine, cross, dots, gemm};
use super::matrix::{Block, BlockMut, Matrix, product};
use crate::error::Result;
use crate::runtime::{Runtime, ranges};

/// A column is a combination of earlier ones if less than this share of its square is left after them.
pub(crate) const DEPENDENT: f64 = 1e-12;

/// Columns to a panel, and rows to a band, in the blocked loops.
const PANEL: usize = 64;
const BAND: usize = 512;
/// Up to this many columns, vector kernels beat a matrix product, which must pack its operands.
const NARROW: usize = 24;
/// This many doubles stay in the second-level cache.
const CACHED: usize = 7 << 14;

/// The product of a matrix's transpose with the matrix.
pub(crate) fn gram(x: Block, runtime: &Runtime) -> Result<Matrix> {
    let mut total = Matrix::zeros(x.cols, x.cols)?;
    if x.has_contiguous_columns() && x.rows * x.cols <= CACHED {
        cross_upper(x, total.all_mut());
    } else {
        add_upper_products(x, &mut total, runtime)?;
    }
    for (row, column) in (0..x.cols).flat_map(|column| (0..column).map(move |row| (row, column))) {
        total[(column, row)] = total[(row, column)];
    }
    Ok(total)
}

/// Writes the upper triangle of `x'x`, and a little below it.
fn cross_upper(x: Block, mut out: BlockMut) {
    for tile in ranges(x.cols, CROSS_WIDTH) {
        cross(|k| x.col(k), |k| x.col(tile.start + k), out.reborrow().cols(tile.clone()).rows(0..tile.end));
    }
}

/// Adds the upper triangle of `x'x` to `total`, in bands of rows and on all threads.
fn add_upper_products(x: Block, total: &mut Matrix, runtime: &Runtime) -> Result<()> {
    // Tall matrices are summed in parts, which together take less room than x.
    let parts = (x.rows / (4 * x.cols).max(8 * BAND)).clamp(1, 16);
    let mut others = (1..parts).map(|_| Matrix::zeros(x.cols, x.cols)).collect::<Result<Vec<_>>>()?;
    let span = if parts > 1 { x.cols.max(1) } else { 4 * PANEL };
    let mut tasks = Vec::new();
    for (sum, rows) in [&mut *total].into_iter().chain(&mut others).zip(ranges(x.rows, x.rows.div_ceil(parts).max(1))) {
        let blocks = sum.all_mut().chunks(ranges(x.cols, span).map(|columns| columns.len()));
        tasks.extend(
            blocks.into_iter().zip(ranges(x.cols, span)).map(|(block, columns)| (block, columns, rows.clone())),
        );
    }
    let is_narrow = x.has_contiguous_columns() && x.cols <= span && BAND * x.cols <= CACHED;
    runtime.for_each(tasks.into_iter().rev(), |(mut out, columns, rows)| {
        let mut own = if is_narrow { Matrix::zeros(x.cols, x.cols)? } else { Matrix::default() };
        for band in ranges(rows.len(), BAND) {
            let x = x.rows(rows.clone()).rows(band);
            runtime.poll()?;
            if is_narrow {
                cross_upper(x, own.all_mut());
                out.reborrow().columns().zip(own.columns()).for_each(|(sum, own)| add_scaled(sum, 1.0, own));
                continue;
            }
            for panel in ranges(columns.len(), PANEL) {
                let (first, end) = (columns.start + panel.start, columns.start + panel.end);
                gemm(1.0, x.cols(0..end).t(), x.cols(first..end), 1.0, out.reborrow().cols(panel).rows(0..end));
            }
        }
        Ok(())
    })?;
    for other in &others {
        total.all_mut().columns().zip(other.columns()).for_each(|(sum, other)| add_scaled(sum, 1.0, other));
    }
    Ok(())
}

/// The product `left * right`, on all threads.
pub(crate) fn multiply(left: Block, right: Block, runtime: &Runtime) -> Result<Matrix> {
    let (mut out, panels) = (Matrix::zeros(left.rows, right.cols)?, ranges(right.cols, 4 * PANEL));
    let blocks = out.all_mut().chunks(panels.clone().map(|panel| panel.len()));
    runtime.for_each(blocks.into_iter().zip(panels), |(mut out, panel)| {
        ranges(left.cols, BAND).try_for_each(|band| {
            gemm(1.0, left.cols(band.clone()), right.cols(panel.clone()).rows(band), 1.0, out.reborrow());
            runtime.poll()
        })
    })?;
    Ok(out)
}

/// An upper triangular `T` with `T' G T = I`, so that `T T'` inverts `G`.
///
/// A column that is a combination of earlier ones, or that shows `G` to be indefinite, gets a zero
/// row and column.
pub(crate) fn inverse_root(gram: &Matrix, runtime: &Runtime) -> Result<Matrix> {
    let mut root = Matrix::zeros(gram.cols(), gram.cols())?;
    for panel in ranges(gram.cols(), PANEL) {
        let (done, width) = (0..panel.start, panel.len());
        let (own, square) = (gram.all().rows(panel.clone()).cols(panel.clone()), |k| gram[(k, k)]);
        if done.is_empty() {
            panel_root(own, square, root.all_mut().cols(panel.clone()).rows(panel));
            continue;
        }
        runtime.poll()?;
        let earlier = root.all().rows(done.clone()).cols(done.clone());
        let overlap = product(earlier.t(), gram.all().rows(done.clone()).cols(panel.clone()))?;
        let regression = product(earlier, overlap.all())?;
        let mut rest = Matrix::from_columns(width, own.columns())?;
        gemm(-1.0, overlap.all().t(), overlap.all(), 1.0, rest.all_mut());
        panel_root(rest.all(), |k| square(panel.start + k), root.all_mut().cols(panel.clone()).rows(panel.clone()));
        let own = Matrix::from_columns(width, root.all().cols(panel.clone()).rows(panel.clone()).columns())?;
        gemm(-1.0, regression.all(), own.all(), 0.0, root.all_mut().cols(panel).rows(done));
    }
    Ok(root)
}

/// [`inverse_root`] of one panel, into zeros. `square` gives each column's square before any was taken out of it.
fn panel_root(gram: Block, square: impl Fn(usize) -> f64, mut root: BlockMut) {
    let mut along = [0.0; PANEL];
    for k in 0..gram.cols {
        let (before, mut after) = root.reborrow().split(k);
        dots(before.shared(), |i| i, gram.col(k), &mut along[..k]);
        let left = gram.col(k)[k] - along[..k].iter().map(|along| along * along).sum::<f64>();
        if left > DEPENDENT * square(k).abs() {
            let scale = left.sqrt().recip();
            combine(before.shared(), k, |i| (-scale * along[i], i), after.col(0));
            after.col(0)[k] = scale;
        }
    }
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
