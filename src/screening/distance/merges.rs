//! `tr(A B)` for one response, summed while the column is sorted.
//!
//! With the rows in the order of the response, `B_ij = (y_j - o_j) - (y_i + o_i)` for `i < j`. Each pair meets
//! in one merge of the sort, where running sums in the order of x give all its terms in one pass. So
//! `tr(A B)` takes `n log^2 n` steps, in the manner of Chaudhuri and Hu (2019).

use pulp::Simd;

use crate::error::Result;
use crate::numeric::lanes::{Lanes, apart};
use crate::numeric::matrix::zeroed;
use crate::runtime::Runtime;
use crate::screening::bitonic::sort;

/// Without this a zero would become a subnormal number, which a host may have set the processor to flush.
const NUDGE: f64 = 1e-100;
/// The pairs within a run of this many rows are summed one by one, which is faster than merge by merge.
const RUN: usize = 16;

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
    let mut total = apart(
        simd,
        #[inline(always)]
        || within_runs(simd, panel, terms),
    );
    let mut current = zeroed::<f64>(panel.len().next_power_of_two())?;
    let value_bits = bits(simd, !(current.len() - 1));
    for (row, key) in panel.iter_mut().enumerate() {
        *key = simd.or_f64s(simd.and_f64s(simd.add_f64s(*key, simd.splat_f64s(NUDGE)), value_bits), bits(simd, row));
    }
    sort(
        simd,
        panel,
        runtime,
        #[inline(always)]
        |keys, range, half| {
            if half < RUN {
                return;
            }
            let middle = range.start + half;
            let mut halves = [(0.0, 0.0); 2];
            for (side, rows) in [range.start..middle, middle..range.end].into_iter().enumerate() {
                let own = &mut current[rows.clone()];
                own.iter_mut().zip(&terms[rows]).for_each(|(slot, terms)| *slot = terms[side]);
                halves[side] = (own.len() as f64, own.iter().sum());
            }
            total = total
                + apart(
                    simd,
                    #[inline(always)]
                    || across_halves(simd, keys, &current, middle, halves),
                );
        },
    )?;
    panel.iter_mut().for_each(|key| *key = simd.and_f64s(*key, value_bits));
    Ok(total + total)
}

#[inline(always)]
fn bits<S: Simd>(simd: S, bits: usize) -> S::f64s {
    simd.splat_f64s(f64::from_bits(bits as u64))
}

/// The sum of `|x_i - x_j| B_ij` over the pairs that share a run.
#[inline(always)]
fn within_runs<S: Simd>(simd: S, panel: &[S::f64s], terms: &[[f64; 2]]) -> Lanes<S> {
    let mut total = Lanes::splat(simd, 0.0);
    for (run, terms) in panel.chunks(RUN).zip(terms.chunks(RUN)) {
        for (j, (&later, &[_, own])) in run.iter().zip(terms).enumerate() {
            let mut sum = Lanes::splat(simd, 0.0);
            for (&earlier, &[other, _]) in run[..j].iter().zip(terms) {
                let distance = (Lanes(simd, later) - Lanes(simd, earlier)).abs();
                sum = sum.plus_product(distance, Lanes::splat(simd, other + own));
            }
            total = total + sum;
        }
    }
    total
}

/// The same over the pairs of merged `keys` with a row on each side of `middle`. `terms` has a power of two for
/// its length, and `halves` the count and the sum of each side's terms.
#[inline(always)]
fn across_halves<S: Simd>(
    simd: S,
    keys: &[S::f64s],
    terms: &[f64],
    middle: usize,
    halves: [(f64, f64); 2],
) -> Lanes<S> {
    let (mask, one, mut total) = (terms.len() - 1, Lanes::splat(simd, 1.0), Lanes::splat(simd, 0.0));
    let (terms, boundary) = (&terms[..mask + 1], Lanes(simd, simd.or_f64s(one.1, bits(simd, middle))));
    // For each half, the count and the terms of the rows passed, less half of those of all its rows.
    let mut counts = [Lanes::splat(simd, -0.5 * halves[0].0), Lanes::splat(simd, -0.5 * halves[1].0)];
    let mut sums = [Lanes::splat(simd, -0.5 * halves[0].1), Lanes::splat(simd, -0.5 * halves[1].1)];
    for key in keys {
        let (rows, mut term): (&[u64], _) = (bytemuck::cast_slice(std::slice::from_ref(key)), one);
        for (term, &row) in term.values_mut().iter_mut().zip(rows) {
            *term = terms[row as usize & mask];
        }
        let earlier = Lanes(simd, simd.or_f64s(simd.and_f64s(*key, bits(simd, mask)), one.1)).lt(boundary);
        let others = earlier.select(sums[1], sums[0]).plus_product(earlier.select(counts[1], counts[0]), term);
        total = total.plus_product(Lanes(simd, simd.and_f64s(*key, bits(simd, !mask))), others);
        counts = [earlier.select(counts[0] + one, counts[0]), earlier.select(counts[1], counts[1] + one)];
        sums = [earlier.select(sums[0] + term, sums[0]), earlier.select(sums[1], sums[1] + term)];
    }
    total + total
}
