//! The distances within a column, summarized from its sorted values in linear time.

use pulp::Simd;

use super::Spectrum;
use crate::numeric::lanes::Lanes;
use crate::screening::null::Traces;

/// Summarizes the distances of each lane of a sorted panel, and passes each row's mean distance to `visit`.
///
/// A distance is the sum of the gaps that it crosses, so the centred distances have the eigenvalues of
/// `2 n sqrt(g_i g_j) F_i (1 - F_j)`, `i <= j`, where a share `F_i` of the values lie below the gap `g_i`.
#[inline(always)]
pub(super) fn spectra<S: Simd>(simd: S, sorted: &[S::f64s], mut visit: impl FnMut(Lanes<S>)) -> Vec<Spectrum> {
    let (rows, zero) = (sorted.len() as f64, Lanes::splat(simd, 0.0));
    let (share, two, three) = (rows.recip(), Lanes::splat(simd, 2.0), Lanes::splat(simd, 3.0));
    let (mut powers, mut singles, mut pairs, mut mean) = ([zero; 3], zero, zero, zero);
    for (ends, rank) in sorted.windows(2).zip(1_u32..) {
        let gap = Lanes(simd, ends[1]) - Lanes(simd, ends[0]);
        let below = Lanes::splat(simd, f64::from(rank) * share);
        let above = Lanes::splat(simd, (rows - f64::from(rank)) * share);
        let (first, middle, last) = (gap * below * below, gap * below * above, gap * above * above);
        powers[0] = powers[0] + middle;
        powers[1] = powers[1] + last * (first + two * singles);
        powers[2] = powers[2] + last * (middle * (first + three * singles) + three * pairs);
        pairs = pairs + middle * (first + two * singles);
        (singles, mean) = (singles + first, mean + gap * above);
    }
    let (mut diagonal, mut previous) = (zero, Lanes(simd, sorted[0]));
    for (&value, rank) in sorted.iter().zip(0_u32..) {
        mean = mean + (Lanes(simd, value) - previous) * Lanes::splat(simd, (2.0 * f64::from(rank) - rows) * share);
        (diagonal, previous) = (diagonal.plus_product(mean - powers[0], mean - powers[0]), Lanes(simd, value));
        visit(mean);
    }
    let spectrum = |lane: usize| {
        let ([first, second, third], diagonal) = (powers.map(|power| power.values()[lane]), diagonal.values()[lane]);
        let traces =
            Traces { trace: 2.0 * rows * first, squares: 4.0 * rows * rows * second, diagonal: 4.0 * diagonal };
        Spectrum { traces, lopsidedness: third / (second * second.sqrt()) }
    };
    (0..S::F64_LANES).map(spectrum).collect()
}
