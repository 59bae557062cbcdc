//! The distances within one column, summarized from its sorted values in linear time.

use super::Spectrum;
use crate::design::spline::sort_key;
use crate::screening::null::Traces;

/// Each value's mean distance from all, for sorted values.
pub(super) fn mean_distances(sorted: &[f64]) -> impl Iterator<Item = f64> {
    let (rows, total, mut before) = (sorted.len() as f64, sorted.iter().sum::<f64>(), 0.0);
    let share = rows.recip();
    sorted.iter().zip(0_u32..).map(move |(&value, rank)| {
        let sum = (2.0 * f64::from(rank) - rows) * value + total - 2.0 * before;
        before += value;
        sum * share
    })
}

/// Sorts `values` and summarizes their distances.
///
/// A distance is the sum of the gaps that it crosses, so the centred distances have the eigenvalues of
/// `2 n sqrt(g_i g_j) F_i (1 - F_j)`, `i <= j`, where a share `F_i` of the values lie below the gap `g_i`.
pub(super) fn spectrum(values: &mut [f64]) -> Spectrum {
    let ordered = |bits: &mut i64| *bits = sort_key(*bits);
    let keys: &mut [i64] = bytemuck::cast_slice_mut(values);
    keys.iter_mut().for_each(ordered);
    keys.sort_unstable();
    keys.iter_mut().for_each(ordered);

    let (rows, share) = (values.len() as f64, (values.len() as f64).recip());
    let (mut powers, mut singles, mut pairs) = ([0.0; 3], 0.0, 0.0);
    for (ends, rank) in values.windows(2).zip(1_u32..) {
        let (gap, below, above) = (ends[1] - ends[0], f64::from(rank) * share, (rows - f64::from(rank)) * share);
        let (first, middle, last) = (gap * below * below, gap * below * above, gap * above * above);
        powers[0] += middle;
        powers[1] += last * (first + 2.0 * singles);
        powers[2] += last * (middle * (first + 3.0 * singles) + 3.0 * pairs);
        pairs += middle * (first + 2.0 * singles);
        singles += first;
    }
    let diagonal = mean_distances(values).map(|mean| (2.0 * (mean - powers[0])).powi(2)).sum();
    let traces = Traces { trace: 2.0 * rows * powers[0], squares: 4.0 * rows * rows * powers[1], diagonal };
    Spectrum { traces, lopsidedness: powers[2] / (powers[1] * powers[1].sqrt()) }
}
