//! The B-spline basis of one column (de Boor, A Practical Guide to Splines), and the rule for its knots.
//!
//! A basis of `size` functions, the constant included, is a polynomial of degree `size - 1` up to the
//! cubic, and then a cubic spline with `size - 4` inner knots. The size is at most the number of
//! distinct values. Knots that tie with each other or with an end of the range are merged.

use super::scale::{extremes, is_constant};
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
    /// The knot, given the two order statistics. `None` if it merges with `previous`, which is the
    /// knot before it or the low end, or with the high end.
    #[inline(always)]
    pub fn knot(&self, [below, above]: [f64; 2], previous: f64, range: (f64, f64)) -> Option<f64> {
        let knot = if below == above { below } else { self.weights[0] * below + self.weights[1] * above };
        ((knot > previous) & differ(previous, knot, range) & differ(knot, range.1, range)).then_some(knot)
    }
}

/// Whether two values of a column with this range differ by more than its rounding.
#[inline(always)]
fn differ(a: f64, b: f64, (low, high): (f64, f64)) -> bool {
    let magnitude = if high > -low { high } else { -low };
    (a / 2.0 - b / 2.0).abs() > 2.0 * f64::EPSILON * magnitude
}

/// The number of distinct values, counted no further than `most`.
fn count_distinct(values: &[f64], range: (f64, f64), most: usize) -> usize {
    let mut seen = Vec::with_capacity(most);
    for &value in values {
        if seen.iter().fold(true, |new, &other| new & differ(value, other, range)) {
            seen.push(value);
            if seen.len() == most {
                break;
            }
        }
    }
    seen.len()
}

/// Puts the order statistics of the given ascending ranks in their sorted places.
fn place_ranks(values: &mut [f64], first: usize, ranks: &[usize]) {
    if let Some(&rank) = ranks.get(ranks.len() / 2) {
        let (before, _, after) = values.select_nth_unstable_by(rank - first, f64::total_cmp);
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
            let mut placed = values.to_vec();
            place_ranks(&mut placed, 0, &ranks);
            for position in positions {
                all.extend(position.knot(position.ranks.map(|rank| placed[rank]), all[all.len() - 1], range));
            }
        }
        all.extend(std::iter::repeat_n(range.1, degree + 1));
        Self { degree, range, knots: all.into_iter().map(|knot| knot / 2.0).collect() }
    }

    /// The number of functions, without the constant.
    pub fn columns(&self) -> usize {
        self.knots.len() - self.degree - 2
    }

    /// The least and greatest of the values that the basis was made for.
    pub fn range(&self) -> (f64, f64) {
        self.range
    }

    /// Writes the [`Self::columns`] functions at `x`. They continue linearly beyond the range.
    pub fn evaluate(&self, x: f64, out: &mut [f64]) {
        assert_eq!(out.len(), self.columns());
        out.fill(0.0);
        if self.degree > 0 {
            let (first, values) = self.nonzero(x);
            for (index, value) in (first..=first + self.degree).zip(values).filter(|(index, _)| *index > 0) {
                out[index - 1] = value;
            }
        }
    }

    /// The index of the first B-spline that can be non-zero at `x`, and the values from it on.
    #[inline(always)]
    fn nonzero(&self, x: f64) -> (usize, [f64; CUBIC]) {
        let (degree, knots) = (self.degree, &self.knots[..]);
        let (x, inside) = (x / 2.0, x.clamp(self.range.0, self.range.1) / 2.0);
        let first = knots[degree + 1..knots.len() - degree - 1].partition_point(|&knot| knot <= inside);
        let span = first + degree;
        let mut values = [1.0, 0.0, 0.0, 0.0];
        for order in (1..CUBIC).take(degree) {
            let mut carried = 0.0;
            for k in 0..order {
                let (left, right) = (knots[span + 1 + k - order], knots[span + 1 + k]);
                let scale = (right - left).recip();
                (values[k], carried) =
                    (carried + (right - inside) * scale * values[k], (inside - left) * scale * values[k]);
            }
            values[order] = carried;
        }
        if x != inside {
            // Only the two outermost functions have a slope at an end.
            let rise = degree as f64 * (x - inside) / (knots[span + 1] - knots[span]);
            let falling = if x < inside { 0 } else { degree - 1 };
            values[falling] -= rise;
            values[falling + 1] += rise;
        }
        (first, values)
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
            let (low, high) = spline.range();
            for (end, step) in [(low, -1e-6), (high, 1e-6)] {
                let (inner, edge) = (at(&spline, end - step), at(&spline, end));
                let tangent: Vec<f64> =
                    edge.iter().zip(inner).map(|(edge, inner)| edge + (edge - inner) * 1e7).collect();
                assert!(close(&at(&spline, end + 1e7 * step), &tangent, 1e-4));
            }
        }
    }
}
