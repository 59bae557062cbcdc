//! The centred distances B between the rows of the responses, and `tr(A B)` for a block of columns.
//!
//! The rows of B sum to zero and `|a - b| = 2 max(a, b) - a - b`, so `tr(A B)` is twice the sum of
//! `max(x_i, x_j) B_ij`. B is made a strip at a time, and each strip serves the whole block. A single
//! response needs no pass over all pairs: see [`network`].

use pulp::{Arch, Scalar, Simd, WithSimd};

use super::{Spectrum, column, network};
use crate::error::Result;
use crate::numeric::kernels::{dot, vectorized};
use crate::numeric::lanes::Lanes;
use crate::numeric::matrix::{Block, BlockMut, Matrix, product, zeroed};
use crate::numeric::transpose::rows_into;
use crate::runtime::{Runtime, ranges};
use crate::screening::null::Traces;
use crate::screening::responses::ascending;

/// The rows of B that are made together.
const STRIP: usize = 8;
/// From this many rows on, a single response is faster by sorting than by all pairs.
const LONG: usize = 256;
/// The rows from which the skewness is estimated.
const SAMPLE: usize = 256;

pub(super) struct Distances<'a> {
    responses: Block<'a>,
    /// Each row's mean distance less half the grand mean, so that `B_ij` is the distance less two of these.
    offsets: Vec<f64>,
    /// The rows in order of the response, and their terms for [`network::sort_and_sum`], if there is one long one.
    ordered: Option<(Vec<usize>, Vec<[f64; 2]>)>,
    pub spectrum: Spectrum,
}

impl<'a> Distances<'a> {
    pub fn new(responses: Block<'a>, runtime: &Runtime) -> Result<Self> {
        let (rows, mut offsets) = (responses.rows, zeroed::<f64>(responses.rows)?);
        let centre = |means: &mut [f64]| {
            let half = means.iter().sum::<f64>() / (2 * rows) as f64;
            means.iter_mut().for_each(|mean| *mean -= half);
        };
        if responses.cols == 1 {
            let (values, order, mut sorted) = (responses.col(0), ascending(responses.col(0))?, zeroed(rows)?);
            sorted.iter_mut().zip(&order).for_each(|(slot, &row)| *slot = values[row]);
            let mut rank = 0;
            let spectrum =
                column::spectra(Scalar, &sorted, |mean| (offsets[order[rank]], rank) = (mean.1, rank + 1))[0];
            centre(&mut offsets);
            let mut terms = zeroed::<[f64; 2]>(rows)?;
            for (terms, &row) in terms.iter_mut().zip(&order) {
                *terms = [-values[row] - offsets[row], values[row] - offsets[row]];
            }
            return Ok(Self { responses, offsets, ordered: (rows >= LONG).then_some((order, terms)), spectrum });
        }
        runtime.for_each(offsets.chunks_mut(STRIP).enumerate(), |(index, means)| {
            let mut sums = [0.0; STRIP];
            for_distances(responses, index * STRIP, rows, |_, distances| {
                (0..STRIP).for_each(|k| sums[k] += distances[k])
            });
            means.iter_mut().zip(sums).for_each(|(mean, sum)| *mean = sum / rows as f64);
            Ok(())
        })?;
        centre(&mut offsets);
        // The responses are centred, so their squared distances sum to 2 n times their squares.
        let (count, total, offset_squares) = (rows as f64, offsets.iter().sum::<f64>(), dot(&offsets, &offsets));
        let squared_distances = 2.0 * count * responses.columns().map(|values| dot(values, values)).sum::<f64>();
        let squares = squared_distances - 2.0 * count * offset_squares - 2.0 * total * total;
        let traces = Traces { trace: 2.0 * total, squares, diagonal: 4.0 * offset_squares };
        let spectrum = Spectrum { traces, lopsidedness: lopsidedness(responses, &offsets)? };
        Ok(Self { responses, offsets, ordered: None, spectrum })
    }

    /// How many columns of x to take together.
    pub fn block_width(&self) -> usize {
        if self.ordered.is_some() { 8 } else { ((1 << 20) / self.responses.rows).clamp(16, 128).next_multiple_of(8) }
    }

    /// `tr(A B)` and the spectrum of A for each centred column.
    pub fn products(&self, block: Block, runtime: &Runtime) -> Result<Vec<(f64, Spectrum)>> {
        Arch::new().dispatch(Products { distances: self, block, runtime })
    }
}

/// Calls `visit` with each row below `end` and its distances from the strip of rows that starts at `first`.
#[inline(always)]
fn for_distances(responses: Block, first: usize, end: usize, mut visit: impl FnMut(usize, [f64; STRIP])) {
    let padded = |values: &[f64]| std::array::from_fn(|k| values.get(first + k).copied().unwrap_or_default());
    let columns: Vec<(&[f64], [f64; STRIP])> = responses.columns().map(|values| (values, padded(values))).collect();
    vectorized(
        #[inline(always)]
        || {
            for row in 0..end {
                let mut squares = [0.0; STRIP];
                for (values, strip) in &columns {
                    let value = values[row];
                    (0..STRIP).for_each(|k| squares[k] += (strip[k] - value) * (strip[k] - value));
                }
                squares.iter_mut().for_each(|square| *square = square.sqrt());
                visit(row, squares);
            }
        },
    );
}

/// [`Spectrum::lopsidedness`], from rows spread evenly between the most central and the most remote.
fn lopsidedness(responses: Block, offsets: &[f64]) -> Result<f64> {
    let (order, count) = (ascending(offsets)?, offsets.len().min(SAMPLE));
    let sample: Vec<usize> = (0..count).map(|k| order[(2 * k + 1) * order.len() / (2 * count)]).collect();
    let mut centred = Matrix::zeros(count, count)?;
    for (column, &j) in centred.all_mut().columns().zip(&sample) {
        for (entry, &i) in column.iter_mut().zip(&sample) {
            let square: f64 = responses.columns().map(|values| (values[i] - values[j]).powi(2)).sum();
            *entry = offsets[i] + offsets[j] - square.sqrt();
        }
    }
    let squared = product(centred.all(), centred.all())?;
    let trace_with = |other: &Matrix| centred.columns().zip(other.columns()).map(|(a, b)| dot(a, b)).sum::<f64>();
    Ok(trace_with(&squared) / trace_with(&centred).powf(1.5))
}

struct Products<'a> {
    distances: &'a Distances<'a>,
    block: Block<'a>,
    runtime: &'a Runtime,
}

impl WithSimd for Products<'_> {
    type Output = Result<Vec<(f64, Spectrum)>>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        let Self { distances, block, runtime } = self;
        let (rows, width) = (block.rows, S::F64_LANES);
        let mut panels = Matrix::zeros(rows.next_multiple_of(STRIP) * width, block.cols.div_ceil(width))?;
        for (panel, columns) in panels.all_mut().columns().zip(ranges(block.cols, width)) {
            rows_into(|k| block.col(columns.start + k), BlockMut::new(panel, columns.len(), rows, width));
        }
        let mut totals =
            if distances.ordered.is_none() { distances.all_pairs(simd, &panels, runtime)? } else { Vec::new() };
        let (mut spare, mut spectra) = (Matrix::zeros(rows * width, 1)?, Vec::new());
        for panel in panels.all_mut().columns() {
            let (panel, sorted) = (&mut S::as_mut_simd_f64s(panel).0[..rows], S::as_mut_simd_f64s(spare.col_mut(0)).0);
            if let Some((order, terms)) = &distances.ordered {
                sorted.iter_mut().zip(order).for_each(|(slot, &row)| *slot = panel[row]);
                totals.push(network::sort_and_sum(simd, sorted, terms, runtime)?);
            } else {
                sorted.copy_from_slice(panel);
                network::sort(simd, sorted);
            }
            spectra.extend(column::spectra(simd, sorted, |_| {}));
        }
        Ok(totals.iter().flat_map(Lanes::values).copied().zip(spectra).take(block.cols).collect())
    }
}

impl Distances<'_> {
    /// `tr(A B)` for each panel, whose rows are padded to whole strips.
    #[inline(always)]
    fn all_pairs<S: Simd>(&self, simd: S, panels: &Matrix, runtime: &Runtime) -> Result<Vec<Lanes<S>>> {
        let (rows, offsets, zero) = (self.responses.rows, &self.offsets, Lanes::splat(simd, 0.0));
        let (mut strip, mut totals) = (zeroed::<[f64; STRIP]>(rows)?, vec![zero; panels.cols()]);
        for range in ranges(rows, STRIP) {
            runtime.poll()?;
            let (mut own, mut present) = ([0.0; STRIP], [0.0; STRIP]);
            own[..range.len()].copy_from_slice(&offsets[range.clone()]);
            present[..range.len()].fill(1.0);
            for_distances(
                self.responses,
                range.start,
                range.end,
                #[inline(always)]
                |row, distances| {
                    // A pair left of the diagonal tile stands for its mirror image too.
                    let (weight, offset) = (if row < range.start { 4.0 } else { 2.0 }, offsets[row]);
                    strip[row] = std::array::from_fn(|k| (distances[k] - own[k] - offset) * present[k] * weight);
                },
            );
            for (panel, total) in panels.columns().zip(&mut totals) {
                let (panel, mut sums) = (S::as_simd_f64s(panel).0, [zero; STRIP]);
                let own = panel.as_chunks::<STRIP>().0[range.start / STRIP];
                for (&row, weights) in panel.iter().zip(&strip[..range.end]) {
                    for k in 0..STRIP {
                        let larger = Lanes(simd, row).max(Lanes(simd, own[k]));
                        sums[k] = sums[k].plus_product(larger, Lanes::splat(simd, weights[k]));
                    }
                }
                for sum in sums {
                    *total = *total + sum;
                }
            }
        }
        Ok(totals)
    }
}
