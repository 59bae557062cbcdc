//! The extremes, the mean and the number of distinct values of every lane.

use pulp::Simd;

use crate::numeric::lanes::Lanes;

/// The rows that usually suffice to show that a column has five distinct values.
const HEAD: usize = 8;

pub(super) struct Summary<S: Simd> {
    pub low: Lanes<S>,
    pub high: Lanes<S>,
    /// Not finite if any value is not.
    pub mean: Lanes<S>,
    /// The standard deviation, which only guides the search for the median.
    pub spread: Lanes<S>,
}

impl<S: Simd> Summary<S> {
    #[inline(always)]
    pub fn new(simd: S, panel: &[S::f64s]) -> Self {
        let (first, zero) = (Lanes(simd, panel[0]), Lanes::splat(simd, 0.0));
        let (mut low, mut high, mut sums, mut squares) = ([first; 2], [first; 2], [zero; 2], [zero; 2]);
        let (skipped, minus_one) = (panel.len() % 2, Lanes::splat(simd, std::hint::black_box(-1.0)));
        // The first row adds nothing, so it is left out if the rows are odd in number.
        for rows in panel[skipped..].as_chunks::<2>().0 {
            for k in 0..2 {
                let value = Lanes(simd, rows[k]);
                // As a product, the subtraction leaves the adders to the extremes.
                let offset = value.plus_product(first, minus_one);
                (low[k], high[k], sums[k]) = (low[k].min(value), high[k].max(value), sums[k] + offset);
                squares[k] = squares[k].plus_product(offset, offset);
            }
        }
        let share = Lanes::splat(simd, (panel.len() as f64).recip());
        let offset = (sums[0] + sums[1]) * share;
        let spread = ((squares[0] + squares[1]) * share - offset * offset).sqrt();
        Self { low: low[0].min(low[1]), high: high[0].max(high[1]), mean: first + offset, spread }
    }

    /// The number of distinct values, from 2 to 5, which stands for any more.
    #[inline(always)]
    pub fn count_distinct(&self, panel: &[S::f64s]) -> Lanes<S> {
        let least = self.distinct_with_extremes(&panel[..panel.len().min(HEAD)]);
        if least.lt(Lanes::splat(least.0, 5.0)).any() { self.distinct_with_extremes(panel) } else { least }
    }

    #[inline(always)]
    fn distinct_with_extremes(&self, rows: &[S::f64s]) -> Lanes<S> {
        let simd = self.low.0;
        let (mut second, mut penultimate) = (self.high, self.low);
        for &row in rows {
            let value = Lanes(simd, row);
            second = second.min(self.low.lt(value).select(value, self.high));
            penultimate = penultimate.max(value.lt(self.high).select(value, self.low));
        }
        let mut count = second.eq(penultimate).select(Lanes::splat(simd, 3.0), Lanes::splat(simd, 2.0));
        let four = second.lt(penultimate);
        if four.any() {
            count = four.select(Lanes::splat(simd, 4.0), count);
            for &row in rows {
                let value = Lanes(simd, row);
                count = (second.lt(value) & value.lt(penultimate)).select(Lanes::splat(simd, 5.0), count);
            }
        }
        count
    }
}
