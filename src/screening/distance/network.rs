//! Batcher's bitonic sort, which sorts every lane of a panel at once, and the sum over pairs that it can carry.
//!
//! For one response, with the rows in its order, `B_ij = (y_j - o_j) - (y_i + o_i)` for `i < j`. Each pair meets
//! in one merge of the sort, where running sums in the order of x give all its terms in one pass. So
//! `tr(A B)` takes `n log^2 n` steps, in the manner of Chaudhuri and Hu (2019).

use std::ops::Range;

use pulp::Simd;

use crate::error::Result;
use crate::numeric::lanes::Lanes;
use crate::runtime::Runtime;

/// Each merge of a sort of `rows` rows, depth first, as its rows and the length of its first half.
fn merges(rows: usize) -> impl Iterator<Item = (Range<usize>, usize)> {
    let ending_at =
        move |end: usize| (0..end.trailing_zeros()).map(move |level| (end - (2 << level)..end.min(rows), 1 << level));
    (2..=rows.next_power_of_two()).step_by(2).flat_map(ending_at).filter(|(range, half)| range.len() > *half)
}

#[inline(always)]
fn exchange<S: Simd, const TAGGED: bool>(simd: S, keys: &mut [S::f64s], tags: &mut [S::f64s], i: usize, j: usize) {
    let (a, b) = (Lanes(simd, keys[i]), Lanes(simd, keys[j]));
    (keys[i], keys[j]) = (a.min(b).1, a.max(b).1);
    if TAGGED {
        let (swap, first, second) = (b.lt(a), Lanes(simd, tags[i]), Lanes(simd, tags[j]));
        (tags[i], tags[j]) = (swap.select(second, first).1, swap.select(first, second).1);
    }
}

/// Merges the sorted first `half` of `keys` with the sorted rest. Tags, if there are any, move with their keys.
#[inline(always)]
fn merge<S: Simd, const TAGGED: bool>(simd: S, keys: &mut [S::f64s], tags: &mut [S::f64s], half: usize) {
    for j in half..keys.len() {
        exchange::<S, TAGGED>(simd, keys, tags, 2 * half - 1 - j, j);
    }
    let mut stride = half / 2;
    while stride > 0 {
        let mut j = stride;
        while j < keys.len() {
            exchange::<S, TAGGED>(simd, keys, tags, j - stride, j);
            j = (j + 1) | stride;
        }
        stride /= 2;
    }
}

#[inline(always)]
pub(super) fn sort<S: Simd>(simd: S, panel: &mut [S::f64s]) {
    for (range, half) in merges(panel.len()) {
        merge::<S, false>(simd, &mut panel[range], &mut [], half);
    }
}

/// Sorts a panel whose rows are in the order of the response, and returns `tr(A B)`. `terms` holds each row's part
/// of `B_ij` as the earlier and as the later of a pair. `tags` is scratch space as long as the panel.
#[inline(always)]
pub(super) fn sort_and_sum<S: Simd>(
    simd: S,
    panel: &mut [S::f64s],
    tags: &mut [S::f64s],
    terms: &[[f64; 2]],
    runtime: &Runtime,
) -> Result<Lanes<S>> {
    // A tag is 2^52 plus its row, which compares as a double and has the row in its low bits.
    let tag = |row: usize| (row as u64 + (1 << 52)) as f64;
    for (row, slot) in tags.iter_mut().enumerate() {
        *slot = Lanes::splat(simd, tag(row)).1;
    }
    let (one, mut total) = (Lanes::splat(simd, 1.0), Lanes::splat(simd, 0.0));
    for (range, half) in merges(panel.len()) {
        if half > 1 << 11 {
            runtime.poll()?;
        }
        let (keys, tags, middle) = (&mut panel[range.clone()], &mut tags[range.clone()], range.start + half);
        merge::<S, true>(simd, keys, tags, half);
        // For each half, the count and the terms of the rows passed, less half of those of all its rows.
        let (mut counts, mut sums) = ([one; 2], [one; 2]);
        for (side, rows) in [&terms[range.start..middle], &terms[middle..range.end]].into_iter().enumerate() {
            counts[side] = Lanes::splat(simd, -0.5 * rows.len() as f64);
            sums[side] = Lanes::splat(simd, -0.5 * rows.iter().map(|terms| terms[side]).sum::<f64>());
        }
        let boundary = Lanes::splat(simd, tag(middle));
        for (&key, &tag) in keys.iter().zip(tags.iter()) {
            let (tag, mut term) = (Lanes(simd, tag), one);
            for (term, tag) in term.values_mut().iter_mut().zip(tag.values()) {
                let row = tag.to_bits() as u32 as usize;
                *term = terms[row][usize::from(row >= middle)];
            }
            let earlier = tag.lt(boundary);
            let others = earlier.select(sums[1], sums[0]).plus_product(earlier.select(counts[1], counts[0]), term);
            total = total.plus_product(Lanes(simd, key), others);
            counts = [earlier.select(counts[0] + one, counts[0]), earlier.select(counts[1], counts[1] + one)];
            sums = [earlier.select(sums[0] + term, sums[0]), earlier.select(sums[1], sums[1] + term)];
        }
    }
    Ok(total * Lanes::splat(simd, 4.0))
}
