//! Gram and Schmidt's process, which stays accurate on nearly dependent columns and drops dependent ones.

use std::ops::Range;

use crate::error::Result;
use crate::numeric::kernels::{apply, combine, dot, dots};
use crate::numeric::matrix::{Block, Matrix};
use crate::runtime::Runtime;

/// A vector that keeps less than this share of its length after a projection lies in the span.
pub(super) const DEPENDENT: f64 = 1e-7;
/// A vector that keeps less than this share of its squared length has lost digits, and is projected again.
const CANCELLED: f64 = 0.25;
/// A projection on fewer entries than this is too quick to need a poll.
const POLLED_ENTRIES: usize = 1 << 16;

/// Takes from `vector` its projection on orthonormal columns, and returns the share of its length that is left.
pub(super) fn project_out(basis: Block, vector: &mut [f64]) -> f64 {
    let (length, mut weights) = (dot(vector, vector), vec![0.0; basis.cols]);
    let mut left = length;
    // A second round is needed only after cancellation, and a third never is (Kahan and Parlett).
    for _ in 0..2 {
        dots(basis, |k| k, vector, &mut weights);
        combine(basis, basis.cols, |k| (-weights[k], k), vector);
        left = dot(vector, vector);
        if left > CANCELLED * length {
            break;
        }
    }
    if length > 0.0 { (left / length).sqrt() } else { 0.0 }
}

/// Makes the columns in `new` orthonormal to `fixed`, to the columns before them and to each other.
/// Dependent ones are dropped and the rest close up. Returns the end of those kept.
pub(super) fn orthonormalize(
    fixed: Option<Block>,
    matrix: &mut Matrix,
    new: Range<usize>,
    runtime: &Runtime,
) -> Result<usize> {
    let mut kept = new.start;
    for index in new {
        if matrix.rows() * (kept + 1) > POLLED_ENTRIES {
            runtime.poll()?;
        }
        matrix.copy_column(index, kept);
        let (earlier, mut rest) = matrix.all_mut().split(kept);
        let vector = rest.col(0);
        let share = fixed.map_or(1.0, |fixed| project_out(fixed, vector)) * project_out(earlier.shared(), vector);
        if share > DEPENDENT {
            let scale = dot(vector, vector).sqrt().recip();
            apply(vector, |value| value * scale);
            kept += 1;
        }
    }
    Ok(kept)
}
