//! The median of every lane, without sorting or moving any data.
//!
//! Counting the values below a pivot takes two instructions a row. A few counts steer the pivot to within
//! [`NEAREST`] ranks of the median, and one more pass collects the values nearest to it. Where ties make
//! the count jump over that window, bisection between values that occur takes over.

use pulp::Simd;

use super::summary::Summary;
use crate::numeric::lanes::{Lanes, Mask};

/// The values next to the pivot that the last pass keeps.
const NEAREST: usize = 4;
/// The first rows, which guide the first pivot and the first step.
const SAMPLE: usize = 12;
/// The counts before bisection takes over, and the bisections before a selection does.
const MOST_COUNTS: usize = 7;
const MOST_BISECTIONS: usize = 24;
/// About the standard deviations that a normal sample spans for each share of its rows, at its middle.
const NORMAL_SLOPE: f64 = 2.5;
/// A share of a bracket that ends just short of its top.
const NEARLY_ALL: f64 = 1.0 - 1e-9;

/// A pivot, and how many values are at most it.
#[derive(Clone, Copy)]
struct Probe<S: Simd> {
    at: Lanes<S>,
    count: Lanes<S>,
}

impl<S: Simd> Probe<S> {
    #[inline(always)]
    fn new(panel: &[S::f64s], at: Lanes<S>) -> Self {
        let (simd, (body, tail)) = (at.0, panel.as_chunks::<4>());
        let (one, mut counts) = (Lanes::splat(simd, 1.0), [Lanes::splat(simd, 0.0); 4]);
        for rows in body {
            for k in 0..4 {
                counts[k] = Lanes(simd, rows[k]).le(at).select(counts[k] + one, counts[k]);
            }
        }
        for &row in tail {
            counts[0] = Lanes(simd, row).le(at).select(counts[0] + one, counts[0]);
        }
        Self { at, count: (counts[0] + counts[1]) + (counts[2] + counts[3]) }
    }

    #[inline(always)]
    fn replace(&mut self, lanes: Mask<S>, other: Self) {
        *self = Self { at: lanes.select(other.at, self.at), count: lanes.select(other.count, self.count) };
    }

    /// The change in value for each rank between two probes.
    #[inline(always)]
    fn slope(self, other: Self) -> Lanes<S> {
        (self.at - other.at) / (self.count - other.count)
    }
}

impl<S: Simd> Summary<S> {
    /// The order statistics of two equal or consecutive ranks near the middle, in the `wanted` lanes.
    #[inline(always)]
    pub fn middle_values(&self, panel: &[S::f64s], ranks: [usize; 2], wanted: Mask<S>) -> [Lanes<S>; 2] {
        let (simd, rows) = (self.low.0, panel.len() as f64);
        let [first, last] = [Lanes::splat(simd, ranks[0] as f64), Lanes::splat(simd, ranks[1] as f64)];
        let (target, reach) =
            (Lanes::splat(simd, (ranks[0] + ranks[1] + 1) as f64 / 2.0), Lanes::splat(simd, NEAREST as f64));
        let mut under = Probe { at: self.low, count: Lanes::splat(simd, 0.0) };
        let mut over = Probe { at: self.high, count: Lanes::splat(simd, rows) };
        // Outliers mislead the mean and the spread, but seldom the inner values of the first rows.
        let (mut least, mut greatest) = ([self.high; 2], [self.low; 2]);
        for &row in panel.iter().take(SAMPLE) {
            let value = Lanes(simd, row);
            insert(&mut least, value);
            greatest = [greatest[0].max(value), greatest[1].max(greatest[0].min(value))];
        }
        let spread = least[1].lt(greatest[1]).select(self.spread.min(greatest[1] - least[1]), self.spread);
        let mut slope = spread * Lanes::splat(simd, NORMAL_SLOPE / rows);
        let mut probe = Probe::new(panel, self.mean.max(least[1]).min(greatest[1]));
        let mut open = wanted;
        for counts in 1.. {
            under.replace(probe.count.le(first), probe);
            over.replace(last.lt(probe.count), probe);
            open = open & (probe.count.le(last - reach) | (first + reach).lt(probe.count));
            if !open.any() || counts == MOST_COUNTS {
                break;
            }
            let step = probe.at.plus_product(target - probe.count, slope);
            let between = under.at.plus_product(target - under.count, over.slope(under));
            let wide = Lanes::splat(simd, rows / 4.0).lt(over.count - under.count);
            let next = (wide & under.at.lt(step) & step.lt(over.at)).select(step, between);
            let next = Probe::new(panel, open.select(next, probe.at));
            slope = (reach + reach).le((next.count - probe.count).abs()).select(next.slope(probe), slope);
            probe = next;
        }
        let near = nearest(panel, probe, [first, last]);
        if !open.any() {
            return near;
        }
        let far = self.bisect(panel, [under.at, over.at], ranks, open);
        [open.select(far[0], near[0]), open.select(far[1], near[1])]
    }

    /// Narrows a bracket around the two order statistics until its ends are they.
    #[inline(always)]
    fn bisect(&self, panel: &[S::f64s], bracket: [Lanes<S>; 2], ranks: [usize; 2], mut open: Mask<S>) -> [Lanes<S>; 2] {
        let ([mut low, mut high], simd) = (bracket, self.low.0);
        let (first, last) = (Lanes::splat(simd, ranks[0] as f64), Lanes::splat(simd, ranks[1] as f64));
        for round in 0..MOST_BISECTIONS {
            let mut pivot = low.plus_product(high - low, Lanes::splat(simd, 0.5));
            if round == 0 {
                // A bracket that still ends at an extreme suggests that most values are tied there.
                let below_high = low.plus_product(high - low, Lanes::splat(simd, NEARLY_ALL));
                pivot = low.eq(self.low).select(low, high.eq(self.high).select(below_high, pivot));
            }
            let (mut count, mut below, mut above) = (Lanes::splat(simd, 0.0), self.low, self.high);
            for &row in panel {
                let value = Lanes(simd, row);
                let within = value.le(pivot);
                count = within.select(count + Lanes::splat(simd, 1.0), count);
                (below, above) =
                    (below.max(within.select(value, self.low)), above.min(within.select(self.high, value)));
            }
            let (too_low, too_high) = (count.le(first), last.lt(count));
            low = (open & !too_high).select(too_low.select(above, below), low);
            high = (open & !too_low).select(too_high.select(below, above), high);
            open = open & (too_low | too_high) & low.lt(high);
            if !open.any() {
                return [low, high];
            }
        }
        for lane in (0..S::F64_LANES).filter(|&lane| open.at(lane)) {
            let mut values: Vec<f64> = panel.iter().map(|&row| Lanes(simd, row).values()[lane]).collect();
            low.values_mut()[lane] = *values.select_nth_unstable_by(ranks[0], f64::total_cmp).1;
            high.values_mut()[lane] = *values.select_nth_unstable_by(ranks[1], f64::total_cmp).1;
        }
        [low, high]
    }
}

/// The order statistics of the two ranks, in lanes whose probe is within [`NEAREST`] of both.
#[inline(always)]
fn nearest<S: Simd>(panel: &[S::f64s], probe: Probe<S>, ranks: [Lanes<S>; 2]) -> [Lanes<S>; 2] {
    let simd = probe.at.0;
    let (one, infinity) = (Lanes::splat(simd, 1.0), Lanes::splat(simd, f64::INFINITY));
    // Lanes that must look below the pivot are negated, so that all keep the least values beyond it.
    let downward = ranks[1].lt(probe.count);
    let sign = downward.select(Lanes::splat(simd, -1.0), one);
    let (mut least, mut behind) = ([infinity; NEAREST], [Lanes::splat(simd, f64::NEG_INFINITY); 2]);
    let mut runners_up = [infinity; NEAREST / 2];
    // Of the greater values of pairs of rows, only half as many can be among the least.
    let (pairs, odd) = panel.as_chunks::<2>();
    for rows in pairs {
        let mut beyond = [infinity; 2];
        for k in 0..2 {
            beyond[k] = split(Lanes(simd, rows[k]), probe.at, downward, sign, &mut behind[k]);
        }
        insert(&mut least, beyond[0].min(beyond[1]));
        insert(&mut runners_up, beyond[0].max(beyond[1]));
    }
    for &row in odd {
        insert(&mut least, split(Lanes(simd, row), probe.at, downward, sign, &mut behind[0]));
    }
    for value in runners_up {
        insert(&mut least, value);
    }
    let behind = behind[0].max(behind[1]);
    let mut found = [behind; 2];
    for (found, rank) in found.iter_mut().zip(ranks) {
        let offset = downward.select(probe.count - one - rank, rank - probe.count);
        for (k, &least) in least.iter().enumerate() {
            *found = offset.eq(Lanes::splat(simd, k as f64)).select(least * sign, *found);
        }
    }
    found
}

/// `value * sign` if it lies beyond the pivot, and infinity if not. `behind` keeps the greatest value up to the pivot.
#[inline(always)]
fn split<S: Simd>(
    value: Lanes<S>,
    pivot: Lanes<S>,
    downward: Mask<S>,
    sign: Lanes<S>,
    behind: &mut Lanes<S>,
) -> Lanes<S> {
    let within = value.le(pivot);
    *behind = within.select(behind.max(value), *behind);
    (within ^ downward).select(Lanes::splat(value.0, f64::INFINITY), value * sign)
}

/// Keeps the least values seen, in ascending order.
#[inline(always)]
fn insert<S: Simd>(least: &mut [Lanes<S>], mut value: Lanes<S>) {
    for least in least {
        (*least, value) = (least.min(value), least.max(value));
    }
}

#[cfg(test)]
mod tests {
    use pulp::WithSimd;
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::numeric::matrix::Matrix;
    use crate::numeric::transpose::instruction_sets;

    struct Check(u64);

    impl WithSimd for Check {
        type Output = ();
        fn with_simd<S: Simd>(self, simd: S) {
            let shapes: [fn(f64) -> f64; 9] = [
                |u| u,
                |u| (3.0 * u).floor(),
                |u| (4.0 * u).floor(),
                |u| (9.0 * u * u).floor(),
                |u| (u - 0.6).max(0.0),
                |u| u.min(0.45),
                |u| (u - 0.7).max(0.0) + (u - 0.3).min(0.0),
                |u| (600.0 * u).exp(),
                |u| u + 1e6 * u.round(),
            ];
            let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(self.0);
            let (rows, width) = (random.random_range(3..300), S::F64_LANES);
            let mut matrix = Matrix::zeros(rows * width, 1).unwrap();
            for (index, value) in matrix.col_mut(0).iter_mut().enumerate() {
                *value = shapes[(index % width + self.0 as usize) % shapes.len()](random.random());
            }
            let (panel, ranks) = (S::as_simd_f64s(matrix.col(0)).0, [(rows - 1) / 2, rows / 2]);
            let summary = Summary::new(simd, panel);
            let found = summary.middle_values(panel, ranks, summary.low.le(summary.high));
            for lane in 0..width {
                let mut sorted: Vec<f64> = matrix.col(0).iter().skip(lane).step_by(width).copied().collect();
                sorted.sort_by(f64::total_cmp);
                assert_eq!(found.map(|found| found.values()[lane]), ranks.map(|rank| sorted[rank]), "seed {}", self.0);
                sorted.dedup();
                if sorted.len() > 1 {
                    assert_eq!(summary.count_distinct(panel).values()[lane], sorted.len().min(5) as f64);
                }
            }
        }
    }

    #[test]
    fn medians_and_distinct_values_match_sorting() {
        for arch in instruction_sets() {
            (0..500).for_each(|seed| arch.dispatch(Check(seed)));
        }
    }
}
