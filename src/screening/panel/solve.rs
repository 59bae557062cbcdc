//! The inverse Cholesky factor of every lane's Gram matrix, which makes its basis orthonormal.

use pulp::Simd;

use crate::numeric::lanes::{Lanes, Mask};

/// The most by which the normal equations may magnify rounding. Scores then keep about ten digits.
const WORST_CONDITION: f64 = 1e5;

/// Takes `vector * vector'` from the lower triangle of a square matrix that is stored row after row.
#[inline(always)]
pub(super) fn remove<S: Simd>(matrix: &mut [Lanes<S>], vector: &[Lanes<S>]) {
    for (a, &value) in vector.iter().enumerate() {
        let negated = Lanes::splat(value.0, 0.0) - value;
        for (entry, &other) in matrix[a * vector.len()..][..a + 1].iter_mut().zip(vector) {
            *entry = entry.plus_product(negated, other);
        }
    }
}

/// Replaces such a triangle by its inverse factor, with zero rows for the functions past a lane's `df`.
///
/// Returns the lanes where that is accurate. This is judged by the trace of the inverse, scaled by the
/// squared `lengths` of the functions before anything was removed.
#[inline(always)]
pub(super) fn invert<S: Simd>(matrix: &mut [Lanes<S>], lengths: &[Lanes<S>], df: Lanes<S>) -> Mask<S> {
    let (simd, size, zero, one) = (df.0, lengths.len(), Lanes::splat(df.0, 0.0), Lanes::splat(df.0, 1.0));
    // Elimination leaves the inverse in the columns that it has cleared, and the pivots' reciprocals on the diagonal.
    for a in 0..size {
        let pivot = one / matrix[a * size + a];
        matrix[a * size + a] = pivot;
        for b in (a + 1..size).rev() {
            let multiple = zero - matrix[b * size + a] * pivot;
            for c in 0..a {
                matrix[b * size + c] = matrix[b * size + c].plus_product(multiple, matrix[a * size + c]);
            }
            for c in a + 1..b + 1 {
                matrix[b * size + c] = matrix[b * size + c].plus_product(multiple, matrix[c * size + a]);
            }
            matrix[b * size + a] = multiple;
        }
    }
    // The roots wait until here, where they overlap.
    let mut condition = zero;
    for a in 0..size {
        let (used, scale) = (Lanes::splat(simd, a as f64).lt(df), matrix[a * size + a].sqrt());
        matrix[a * size + a] = one;
        for (entry, &length) in matrix[a * size..][..a + 1].iter_mut().zip(lengths) {
            *entry = used.select(*entry * scale, zero);
            condition = condition.plus_product(*entry * *entry, length);
        }
    }
    condition.lt(Lanes::splat(simd, WORST_CONDITION))
}

/// Turns the first functions, or inner products with them, into the orthonormal ones, by a factor of `size` rows.
#[inline(always)]
pub(super) fn whiten<S: Simd>(factor: &[Lanes<S>], size: usize, functions: &mut [Lanes<S>]) {
    for a in (0..functions.len()).rev() {
        let mut sum = factor[a * size + a] * functions[a];
        for (&weight, &function) in factor[a * size..][..a].iter().zip(&*functions) {
            sum = sum.plus_product(weight, function);
        }
        functions[a] = sum;
    }
}

#[inline(always)]
pub(super) fn squared_length<S: Simd>(vector: &[Lanes<S>]) -> Lanes<S> {
    let mut sum = vector[0] * vector[0];
    for &value in &vector[1..] {
        sum = sum.plus_product(value, value);
    }
    sum
}

/// Adds a row, given its orthonormal functions, to the sums of the squares and cubes of the leverages, and to
/// the functions' inner products with the leverages.
#[inline(always)]
pub(super) fn add_leverage<S: Simd>(functions: &[Lanes<S>], powers: &mut [Lanes<S>; 2], weighted: &mut [Lanes<S>]) {
    let leverage = squared_length(functions);
    let square = leverage * leverage;
    *powers = [powers[0] + square, powers[1].plus_product(square, leverage)];
    for (weighted, &function) in weighted.iter_mut().zip(functions) {
        *weighted = weighted.plus_product(leverage, function);
    }
}
