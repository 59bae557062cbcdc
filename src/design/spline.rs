//! The B-spline basis of one column (de Boor, A Practical Guide to Splines), and the rule for its knots.
//!
//! A basis of `size` functions, the constant included, is a polynomial of degree `size - 1` up to the
//! cubic, and then a cubic spline with `size - 4` inner knots. The size is at most the number of
//! distinct values. Knots that tie with each other or with an end of the range are merged.

use pulp::{Scalar, Simd};

use super::scale::{extremes, is_constant};
use crate::numeric::kernels::vectorized;
use crate::numeric::lanes::{Lanes, Mask};
use crate::numeric::matrix::BlockMut;
use crate::options::Options;

/// The size of a cubic with no inner knot.
pub(crate) const CUBIC: usize = 4;

/// Where inner knots lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Knots {
    /// At evenly spaced quantiles, of R's type 7.
    Quantile,
    /// Evenly over the range.
    Uniform,
}

impl Knots {
    /// The choice made by the option `knots`, if it is set.
    pub fn from_options(options: &Options) -> Option<Self> {
        options.text("knots").map(|text| if text == "uniform" { Self::Uniform } else { Self::Quantile })
    }

    /// Where knot `index`, from 0, of `count` lies among `rows` sorted values.
    pub fn position(self, index: usize, count: usize, rows: usize) -> Position {
        let parts = count + 1;
        let (ranks, share) = match self {
            Self::Uniform => ([0, rows - 1], index + 1),
            Self::Quantile => {
                let steps = (index + 1) * (rows - 1);
                ([steps / parts, steps.div_ceil(parts)], steps % parts)
            }
        };
        Position { ranks, weights: [parts - share, share].map(|share| share as f64 / parts as f64) }
    }
}

/// A point between two order statistics.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Position {
    /// The ranks of the two, from 0.
    pub ranks: [usize; 2],
    weights: [f64; 2],
}

impl Position {
    /// The knot of each lane, given the two order statistics, and whether it stands. It does not if it merges
    /// with `previous`, which is the knot before it or the low end, or with the high end.
    #[inline(always)]
    pub fn knot<S: Simd>(
        &self,
        [below, above]: [Lanes<S>; 2],
        previous: Lanes<S>,
        [low, high]: [Lanes<S>; 2],
    ) -> (Lanes<S>, Mask<S>) {
        let between = Lanes::splat(low.0, self.weights[0]) * below + Lanes::splat(low.0, self.weights[1]) * above;
        let (knot, rounding) = (below.eq(above).select(below, between), rounding(low, high));
        (knot, rounding.lt(knot - previous) & rounding.lt(high - knot))
    }
}

/// How far apart two values of a column with this range can be and still count as one.
#[inline(always)]
fn rounding<S: Simd>(low: Lanes<S>, high: Lanes<S>) -> Lanes<S> {
    Lanes::splat(low.0, 4.0 * f64::EPSILON) * low.abs().max(high.abs())
}

fn single(value: f64) -> Lanes<Scalar> {
    Lanes(Scalar, value)
}

/// The number of distinct values, counted no further than `most`.
fn count_distinct(values: &[f64], range: (f64, f64), most: usize) -> usize {
    let (mut seen, rounding) = (Vec::with_capacity(most), rounding(single(range.0), single(range.1)).1);
    for &value in values {
        if seen.iter().fold(true, |new, &other: &f64| new & ((value - other).abs() > rounding)) {
            seen.push(value);
            if seen.len() == most {
                break;
            }
        }
    }
    seen.len()
}

/// Swaps a double's bits for an integer that sorts as the double does, or back. Integers sort faster.
fn sort_key(bits: i64) -> i64 {
    bits ^ ((bits >> 63) as u64 >> 1) as i64
}

/// Puts the order statistics of the given ascending ranks in their sorted places.
fn place_ranks(keys: &mut [i64], first: usize, ranks: &[usize]) {
    if let Some(&rank) = ranks.get(ranks.len() / 2) {
        let (before, _, after) = keys.select_nth_unstable(rank - first);
        place_ranks(before, first, &ranks[..ranks.partition_point(|&other| other < rank)]);
        place_ranks(after, rank + 1, &ranks[ranks.partition_point(|&other| other <= rank)..]);
    }
}

/// The B-splines of a column, less the first: with the constant, they span the whole basis.
#[derive(Clone, Debug)]
pub(crate) struct Spline {
    degree: usize,
    range: (f64, f64),
    /// Each end `degree + 1` times, around the inner knots. They are halved, so that no difference overflows.
    knots: Vec<f64>,
    /// For each knot, one over its distance from each of the next three, or 0 if they coincide.
    reciprocals: Vec<[f64; CUBIC - 1]>,
}

impl Spline {
    /// The basis of at most `size` functions for finite values. A constant column gets no columns.
    pub fn new(values: &[f64], size: usize, knots: Knots) -> Self {
        let range = extremes(values);
        let size = if is_constant(range.0, range.1) { 1 } else { count_distinct(values, range, size) };
        let (degree, count) = (size.min(CUBIC) - 1, size.saturating_sub(CUBIC));
        let mut all = vec![range.0; degree + 1];
        if count > 0 {
            let positions: Vec<Position> = (0..count).map(|index| knots.position(index, count, values.len())).collect();
            let mut ranks: Vec<usize> = positions.iter().flat_map(|position| position.ranks).collect();
            ranks.sort_unstable();
            let mut placed: Vec<i64> = values.iter().map(|value| sort_key(value.to_bits() as i64)).collect();
            place_ranks(&mut placed, 0, &ranks);
            for position in positions {
                let around = position.ranks.map(|rank| single(f64::from_bits(sort_key(placed[rank]) as u64)));
                let (knot, stands) = position.knot(around, single(all[all.len() - 1]), [range.0, range.1].map(single));
                all.extend(stands.any().then_some(knot.1));
            }
        }
        all.extend(std::iter::repeat_n(range.1, degree + 1));
        let knots: Vec<f64> = all.into_iter().map(|knot| knot / 2.0).collect();
        let reciprocal = |from: usize, to: usize| {
            knots.get(to).filter(|&&to| to > knots[from]).map_or(0.0, |to| (to - knots[from]).recip())
        };
        let reciprocals = (0..knots.len()).map(|from| [1, 2, 3].map(|step| reciprocal(from, from + step))).collect();
        Self { degree, range, knots, reciprocals }
    }

    /// The number of functions, without the constant.
    pub fn columns(&self) -> usize {
        self.knots.len() - self.degree - 2
    }

    /// Writes the [`Self::columns`] functions at `x`. They continue linearly beyond the range.
    pub fn evaluate(&self, x: f64, out: &mut [f64]) {
        let (inside, last) = (x.clamp(self.range.0, self.range.1), self.columns());
        self.evaluate_all(&[inside], BlockMut::new(out, 1, last, 1));
        if x != inside && last > 0 {
            // Only the two outermost functions have a slope at an end.
            let span = if x < inside { 0 } else { last - self.degree };
            let rise = self.degree as f64 * ((x / 2.0 - inside / 2.0) * self.reciprocals[self.degree + span][0]);
            let rising = if x < inside { 0 } else { last - 1 };
            out[rising] += rise;
            out[..rising].last_mut().into_iter().for_each(|falling| *falling -= rise);
        }
    }

    /// The functions at values inside the range, into the rows of `out`.
    pub fn evaluate_all(&self, values: &[f64], mut out: BlockMut) {
        const LANES: usize = 16;
        assert!(out.rows == values.len() && out.cols == self.columns());
        if values.len() < LANES {
            return values.iter().enumerate().for_each(|(row, &x)| self.write(row, [x], &mut out));
        }
        vectorized(
            #[inline(always)]
            || {
                // The last rows overlap those before them.
                for row in (0..values.len()).step_by(LANES).map(|row| row.min(values.len() - LANES)) {
                    self.write(row, values[row..].as_chunks::<LANES>().0[0], &mut out);
                }
            },
        );
    }

    /// Writes the functions at `N` values, from `row` on, by the recurrence of Cox and de Boor. It starts from the
    /// hat functions, and works out every B-spline, so that nothing branches on where a value lies.
    #[inline(always)]
    fn write<const N: usize>(&self, row: usize, values: [f64; N], out: &mut BlockMut) {
        // What the next B-splines of degrees 1 and 2 pass on to this one of a degree more.
        let mut falling = [[0.0; N]; 2];
        for index in (1..=self.columns()).rev() {
            let knots = [0, 2, 3].map(|step| self.knots[(index + step).min(self.knots.len() - 1)]);
            let ([up, second, third], down) = (self.reciprocals[index], self.reciprocals[index + 1][0]);
            // A hat at an end of the range has one side only.
            let (no_up, no_down, mut function) = (f64::from(up == 0.0), f64::from(down == 0.0), [0.0; N]);
            for lane in 0..N {
                let x = values[lane] / 2.0;
                let (rise, fall) = ((x - knots[0]) * up + no_up, (knots[1] - x) * down + no_down);
                let hat = if rise < fall { rise } else { fall };
                let hat = if hat > 0.0 { hat } else { 0.0 };
                let quadratic = (x - knots[0]) * second * hat + falling[0][lane];
                let cubic = (x - knots[0]) * third * quadratic + falling[1][lane];
                falling[0][lane] = (knots[1] - x) * second * hat;
                falling[1][lane] = (knots[2] - x) * third * quadratic;
                function[lane] = if self.degree == 3 {
                    cubic
                } else if self.degree == 2 {
                    quadratic
                } else {
                    hat
                };
            }
            out.col(index - 1)[row..row + N].copy_from_slice(&function);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(spline: &Spline, x: f64) -> Vec<f64> {
        let mut out = vec![0.0; spline.columns()];
        spline.evaluate(x, &mut out);
        out
    }

    fn close(found: &[f64], expected: &[f64], tolerance: f64) -> bool {
        found.len() == expected.len() && found.iter().zip(expected).all(|(a, b)| (a - b).abs() < tolerance)
    }

    fn squares() -> Vec<f64> {
        (0..12).map(|i| f64::from((i * 5 % 12) * (i * 5 % 12))).collect()
    }

    /// `predict(splines::bs((0:11)^2, df = 5), c(7, 30, 121))` in R.
    #[test]
    fn values_match_r() {
        let spline = Spline::new(&squares(), 6, Knots::Quantile);
        assert!(close(&at(&spline, 7.0), &[0.727352462290, 0.152731539876, 0.003841071469, 0.0, 0.0], 1e-11));
        assert!(close(
            &at(&spline, 30.0),
            &[0.117539026630, 0.653750948217, 0.219332437626, 0.009377587527, 0.0],
            1e-11
        ));
        assert!(close(&at(&spline, 121.0), &[0.0, 0.0, 0.0, 0.0, 1.0], 1e-11));
    }

    #[test]
    fn few_values_and_tied_knots_reduce_the_basis() {
        let columns = |value: fn(usize) -> usize, size| {
            Spline::new(&(0..100).map(|i| value(i) as f64).collect::<Vec<_>>(), size, Knots::Quantile).columns()
        };
        assert_eq!([columns(|_| 3, 9), columns(|i| i % 2, 9), columns(|i| i % 3, 9)], [0, 1, 2]);
        assert_eq!([columns(|i| i.saturating_sub(70), 5), columns(|i| i.saturating_sub(70), 9)], [3, 4]);
        assert_eq!([2, 3, 4, 5, 64].map(|size| columns(|i| i, size)), [1, 2, 3, 4, 63]);
        assert_eq!(Spline::new(&[0.3, 0.1 + 0.2, 1.0, 1.0], 5, Knots::Quantile).columns(), 1);
    }

    #[test]
    fn the_basis_follows_shifts_scales_and_signs() {
        for (size, knots) in (2..10).flat_map(|size| [(size, Knots::Quantile), (size, Knots::Uniform)]) {
            let spline = Spline::new(&squares(), size, knots);
            for (shift, scale) in [(1e9, 1.0), (0.0, 1e-200), (0.0, 1e306), (5.0, -3.0)] {
                let moved: Vec<f64> = squares().iter().map(|x| shift + scale * x).collect();
                for x in [-4.0, 0.0, 17.0, 121.0, 130.0] {
                    let mut found = at(&Spline::new(&moved, size, knots), shift + scale * x);
                    if scale < 0.0 {
                        found.insert(0, 1.0 - found.iter().sum::<f64>());
                        found.pop();
                        found.reverse();
                    }
                    assert!(close(&found, &at(&spline, x), 1e-6), "size {size}, scale {scale}, x {x}");
                }
            }
        }
    }

    #[test]
    fn functions_continue_along_their_tangents() {
        for size in 2..9 {
            let spline = Spline::new(&squares(), size, Knots::Quantile);
            let (low, high) = spline.range;
            for (end, step) in [(low, -1e-6), (high, 1e-6)] {
                let (inner, edge) = (at(&spline, end - step), at(&spline, end));
                let tangent: Vec<f64> =
                    edge.iter().zip(inner).map(|(edge, inner)| edge + (edge - inner) * 1e7).collect();
                assert!(close(&at(&spline, end + 1e7 * step), &tangent, 1e-4));
            }
        }
    }
}
