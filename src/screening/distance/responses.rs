//! The centred distances B between the rows of the responses, summarized so that any strip of B can be made.

use pulp::Scalar;

use super::{Spectrum, column};
use crate::error::Result;
use crate::numeric::kernels::{dot, vectorized};
use crate::numeric::matrix::{Block, Matrix, product, zeroed};
use crate::runtime::Runtime;
use crate::screening::null::Traces;
use crate::screening::sort::ascending;

/// The rows of B that are made together.
pub(super) const STRIP: usize = 8;
/// From this many rows on, a single response is faster by sorting than by all pairs.
const LONG: usize = 128;
/// The rows from which the skewness is estimated.
const SAMPLE: usize = 256;

pub(super) struct Distances<'a> {
    pub responses: Block<'a>,
    /// Each row's mean distance less half the grand mean, so that `B_ij` is the distance less two of these.
    pub offsets: Vec<f64>,
    /// The rows in order of the response, and their terms for [`super::merges`], if there is one long one.
    pub ordered: Option<(Vec<usize>, Vec<[f64; 2]>)>,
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
}

/// Calls `visit` with each row below `end` and its distances from the strip of rows that starts at `first`.
#[inline(always)]
pub(super) fn for_distances(responses: Block, first: usize, end: usize, mut visit: impl FnMut(usize, [f64; STRIP])) {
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
