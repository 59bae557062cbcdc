//! Batcher's bitonic sort, which sorts every lane of a panel at once.

use std::ops::Range;

use pulp::Simd;

use crate::error::Result;
use crate::numeric::lanes::{Lanes, apart};
use crate::runtime::Runtime;

/// A merge takes this many rows at a time, in registers.
const TILE: usize = 8;
/// A merge of shorter halves than this is too quick to need a poll.
const POLLED_HALF: usize = 1 << 12;

/// Sorts by merges, and passes `merged` the rows of each merge of more than [`TILE`] rows, their range,
/// and the length of the first half.
#[inline(always)]
pub(super) fn sort<S: Simd>(
    simd: S,
    panel: &mut [S::f64s],
    runtime: &Runtime,
    mut merged: impl FnMut(&[S::f64s], Range<usize>, usize),
) -> Result<()> {
    let rows = panel.len();
    // Depth first, so that all but the last merges stay in cache.
    for end in (TILE..rows.next_power_of_two().max(TILE) + 1).step_by(TILE) {
        if let Some(keys) = panel.get_mut(end - TILE..end.min(rows)) {
            in_tile(simd, keys, &[1, 3, 1, 7, 2, 1]);
        }
        for half in (TILE.ilog2()..end.trailing_zeros()).map(|level| 1 << level) {
            let range = end - 2 * half..end.min(rows);
            if half >= POLLED_HALF {
                runtime.poll()?;
            }
            if range.len() > half {
                let keys = &mut panel[range.clone()];
                apart(
                    simd,
                    #[inline(always)]
                    || merge(simd, keys, half),
                );
                merged(keys, range, half);
            }
        }
    }
    Ok(())
}

/// Merges the sorted first `half` of `keys` with the sorted rest.
#[inline(always)]
fn merge<S: Simd>(simd: S, keys: &mut [S::f64s], half: usize) {
    let (first, second) = keys.split_at_mut(half);
    for (low, high) in first.iter_mut().rev().zip(second) {
        (*low, *high) = ordered(simd, *low, *high);
    }
    for level in (TILE.ilog2()..half.ilog2()).rev() {
        for block in keys.chunks_mut(2 << level) {
            let (first, second) = block.split_at_mut(block.len().min(1 << level));
            for (low, high) in first.iter_mut().zip(second) {
                (*low, *high) = ordered(simd, *low, *high);
            }
        }
    }
    for tile in keys.chunks_mut(TILE) {
        in_tile(simd, tile, &[4, 2, 1]);
    }
}

/// For each mask in turn, orders the pairs of rows whose indices differ in its bits. There are at most [`TILE`] rows.
#[inline(always)]
fn in_tile<S: Simd, const N: usize>(simd: S, keys: &mut [S::f64s], masks: &[usize; N]) {
    if let Ok(keys) = <&mut [S::f64s; TILE]>::try_from(&mut *keys) {
        let mut held = *keys;
        exchange(simd, &mut held, masks);
        *keys = held;
    } else {
        exchange(simd, keys, masks);
    }
}

#[inline(always)]
fn exchange<S: Simd, const N: usize>(simd: S, keys: &mut [S::f64s], masks: &[usize; N]) {
    for mask in masks {
        for j in 0..keys.len() {
            let i = j ^ mask;
            if i < j {
                (keys[i], keys[j]) = ordered(simd, keys[i], keys[j]);
            }
        }
    }
}

#[inline(always)]
fn ordered<S: Simd>(simd: S, a: S::f64s, b: S::f64s) -> (S::f64s, S::f64s) {
    (Lanes(simd, a).min(Lanes(simd, b)).1, Lanes(simd, a).max(Lanes(simd, b)).1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_length_is_sorted() {
        for rows in 1..300 {
            let mut values: Vec<f64> =
                (0..rows).map(|i| (40.0 * f64::from(i * i + rows).sin()).round() + 0.0).collect();
            let mut expected = values.clone();
            expected.sort_by(f64::total_cmp);
            sort(pulp::Scalar, &mut values, &Runtime::new(1, None), |_, _, _| {}).unwrap();
            assert_eq!(values, expected);
        }
    }
}
