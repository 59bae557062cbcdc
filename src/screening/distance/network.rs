//! Batcher's bitonic sort, which sorts every lane of a panel at once, and the sum over pairs that it can carry.
//!
//! For one response, with the rows in its order, `B_ij = (y_j - o_j) - (y_i + o_i)` for `i < j`. Each pair meets
//! in one merge of the sort, where running sums in the order of x give all its terms in one pass. So
//! `tr(A B)` takes `n log^2 n` steps, in the manner of Chaudhuri and Hu (2019).

use std::ops::Range;

use pulp::Simd;

use crate::error::Result;
use crate::numeric::lanes::Lanes;
use crate::numeric::matrix::zeroed;
use crate::runtime::Runtime;

/// Each merge of a sort of `rows` rows, depth first, as its rows and the length of its first half.
fn merges(rows: usize) -> impl Iterator<Item = (Range<usize>, usize)> {
    let ending_at =
        move |end: usize| (0..end.trailing_zeros()).map(move |level| (end - (2 << level)..end.min(rows), 1 << level));
    (2..=rows.next_power_of_two()).step_by(2).flat_map(ending_at).filter(|(range, half)| range.len() > *half)
}

#[inline(always)]
fn exchange<S: Simd>(simd: S, keys: &mut [S::f64s], i: usize, j: usize) {
    let (a, b) = (Lanes(simd, keys[i]), Lanes(simd, keys[j]));
    (keys[i], keys[j]) = (a.min(b).1, a.max(b).1);
}

/// The last steps of a merge take this many rows at a time, in registers.
const TILE: usize = 8;

/// Merges the sorted first `half` of `keys` with the sorted rest.
#[inline(always)]
fn merge<S: Simd>(simd: S, keys: &mut [S::f64s], half: usize) {
    for j in half..keys.len() {
        exchange(simd, keys, 2 * half - 1 - j, j);
    }
    if half < TILE {
        return steps(simd, keys, half / 2, 1);
    }
    steps(simd, keys, half / 2, TILE);
    let (tiles, rest) = keys.as_chunks_mut::<TILE>();
    for tile in tiles {
        let mut held = *tile;
        for stride in [4, 2, 1] {
            for j in 0..TILE {
                if j & stride != 0 {
                    exchange(simd, &mut held, j - stride, j);
                }
            }
        }
        *tile = held;
    }
    steps(simd, rest, TILE / 2, 1);
}

/// Orders the pairs of rows that are `stride` apart, and so on by halves down to `least`.
#[inline(always)]
fn steps<S: Simd>(simd: S, keys: &mut [S::f64s], mut stride: usize, least: usize) {
    while stride >= least {
        let mut j = stride;
        while j < keys.len() {
            exchange(simd, keys, j - stride, j);
            j = (j + 1) | stride;
        }
        stride /= 2;
    }
}

#[inline(always)]
pub(super) fn sort<S: Simd>(simd: S, panel: &mut [S::f64s]) {
    for (range, half) in merges(panel.len()) {
        merge(simd, &mut panel[range], half);
    }
}

/// Sorts a panel whose rows are in the order of the response, and returns `tr(A B)`. `terms` holds each row's part
/// of `B_ij` as the earlier and as the later of a pair.
///
/// Each value carries its row in its last bits, which rounds it by at most `n` times the machine epsilon.
#[inline(always)]
pub(super) fn sort_and_sum<S: Simd>(
    simd: S,
    panel: &mut [S::f64s],
    terms: &[[f64; 2]],
    runtime: &Runtime,
) -> Result<Lanes<S>> {
    let mask = panel.len().next_power_of_two() - 1;
    let (row_bits, value_bits) =
        (simd.splat_f64s(f64::from_bits(mask as u64)), simd.splat_f64s(f64::from_bits(!(mask as u64))));
    for (row, key) in panel.iter_mut().enumerate() {
        // A zero would become a subnormal number, which a host may have set the processor to flush.
        let value = simd.and_f64s(simd.add_f64s(*key, simd.splat_f64s(1e-100)), value_bits);
        *key = simd.or_f64s(value, simd.splat_f64s(f64::from_bits(row as u64)));
    }
    let (one, mut total) = (Lanes::splat(simd, 1.0), Lanes::splat(simd, 0.0));
    let mut current = zeroed::<f64>(mask + 1)?;
    let current = &mut current[..mask + 1];
    for (range, half) in merges(panel.len()) {
        if half > 1 << 11 {
            runtime.poll()?;
        }
        let (keys, middle) = (&mut panel[range.clone()], range.start + half);
        merge(simd, keys, half);
        // For each half, the count and the terms of the rows passed, less half of those of all its rows.
        let (mut counts, mut sums) = ([one; 2], [one; 2]);
        for (side, rows) in [range.start..middle, middle..range.end].into_iter().enumerate() {
            let mut sum = 0.0;
            for (slot, terms) in current[rows.clone()].iter_mut().zip(&terms[rows.clone()]) {
                (*slot, sum) = (terms[side], sum + terms[side]);
            }
            (counts[side], sums[side]) = (Lanes::splat(simd, -0.5 * rows.len() as f64), Lanes::splat(simd, -0.5 * sum));
        }
        let boundary = Lanes::splat(simd, f64::from_bits(1.0_f64.to_bits() | middle as u64));
        for key in keys.iter() {
            let (bits, mut term): (&[u64], _) = (bytemuck::cast_slice(std::slice::from_ref(key)), one);
            for (term, &bits) in term.values_mut().iter_mut().zip(bits) {
                *term = current[bits as usize & mask];
            }
            let earlier = Lanes(simd, simd.or_f64s(simd.and_f64s(*key, row_bits), one.1)).lt(boundary);
            let others = earlier.select(sums[1], sums[0]).plus_product(earlier.select(counts[1], counts[0]), term);
            total = total.plus_product(Lanes(simd, simd.and_f64s(*key, value_bits)), others);
            counts = [earlier.select(counts[0] + one, counts[0]), earlier.select(counts[1], counts[1] + one)];
            sums = [earlier.select(sums[0] + term, sums[0]), earlier.select(sums[1], sums[1] + term)];
        }
    }
    panel.iter_mut().for_each(|key| *key = simd.and_f64s(*key, value_bits));
    Ok(total * Lanes::splat(simd, 4.0))
}
