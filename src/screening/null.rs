//! The null distribution of `tr(A B)`, where A belongs to a column and B to the responses.
//!
//! Its mean and variance over all permutations of the rows are exact (Kazi-Aoual, Hitier, Sabatier and
//! Lebreton, 1995). Pillai's trace, where both are projections, is referred to the beta distribution with
//! those moments (Muller, 1998). For one normal response, or a basis of one function, that is the F test.
//! For responses far from normal, the lower end of the beta moves so as to match the third cumulant too, to
//! first order in the fourth and sixth cumulants and the skewness of both sides.

use super::beta::Beta;
use crate::error::Result;
use crate::numeric::kernels::{apply_with, dot, sum_of};
use crate::numeric::matrix::{Block, zeroed};

/// The variance over all permutations is taken to be at least this share of that for normal data.
const LEAST_VARIANCE: f64 = 0.01;
/// The most by which the expansion may multiply the third cumulant that the first two moments imply.
const MOST_LENGTHENING: f64 = 4.0;

/// What the moments need to know of a symmetric matrix whose rows sum to zero.
#[derive(Clone, Copy, Debug)]
pub(super) struct Traces {
    pub trace: f64,
    /// The sum of the squares of all entries.
    pub squares: f64,
    /// The sum of the squares of the diagonal.
    pub diagonal: f64,
}

impl Traces {
    /// How far the diagonal is more uneven than normal data would make it. It is Mardia's excess kurtosis over n.
    pub fn excess(&self, rows: f64) -> f64 {
        self.diagonal - (rows - 1.0) * (self.trace * self.trace + 2.0 * self.squares) / (rows * (rows + 1.0))
    }

    /// The mean and variance of the product's trace with `free` degrees of freedom, for normal data.
    pub fn moments(&self, other: &Self, free: f64) -> (f64, f64) {
        let spread = |matrix: &Self| (matrix.squares - matrix.trace * matrix.trace / free).max(0.0);
        (self.trace * other.trace / free, 2.0 * spread(self) * spread(other) / ((free + 2.0) * (free - 1.0)))
    }

    /// What uneven diagonals add to the variance.
    pub fn extra_variance(&self, other: &Self, rows: f64) -> f64 {
        let factor = rows * (rows + 1.0) / ((rows - 1.0) * (rows - 2.0) * (rows - 3.0));
        if rows > 3.0 { factor * self.excess(rows) * other.excess(rows) } else { 0.0 }
    }
}

/// Sums over the leverages `h` of a projection `P`.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Leverages {
    pub squares: f64,
    pub cubes: f64,
    /// `h' P h`. It also stands in for the sum of the cubes of all entries, which it equals at rank 1.
    pub skew: f64,
}

impl Leverages {
    /// Those of the projection on orthonormal columns.
    pub fn new(basis: Block) -> Result<Self> {
        let mut leverages = zeroed::<f64>(basis.rows)?;
        basis.columns().for_each(|column| apply_with(&mut leverages, column, |sum, value| sum + value * value));
        let skew = basis.columns().map(|column| dot(column, &leverages).powi(2)).sum();
        Ok(Self { squares: dot(&leverages, &leverages), cubes: sum_of(&leverages, |h| h * h * h), skew })
    }

    pub fn traces(&self, rank: usize) -> Traces {
        Traces { trace: rank as f64, squares: rank as f64, diagonal: self.squares }
    }

    /// Those of `copies` copies of every row.
    pub fn repeated(self, copies: f64) -> Self {
        Self { squares: self.squares / copies, cubes: self.cubes / (copies * copies), skew: self.skew / copies }
    }

    /// The sixth cumulant over n^2, as [`Traces::excess`] is the fourth over n.
    fn sixth(&self, rank: usize, rows: f64) -> f64 {
        let (rank, excess) = (rank as f64, self.traces(rank).excess(rows));
        let normal = rank * (rank + 2.0) * (rank + 4.0) * (rows - 1.0) / (rows * rows * (rows + 5.0));
        self.cubes - (3.0 * (rank + 4.0) * excess + 10.0 * self.skew) / rows - normal
    }
}

impl Beta {
    /// The null distribution of the trace of the product of two projections of these ranks, for normal data.
    pub fn normal(ranks: [usize; 2], free: usize) -> Self {
        let (mean, variance, top) = Self::normal_moments(ranks, free);
        Self::new(mean, variance, 0.0, top)
    }

    /// The same over all permutations of the rows.
    #[inline(always)]
    pub fn permuted(ranks: [usize; 2], [x, y]: [&Leverages; 2], free: usize, rows: usize) -> Self {
        let ((mean, normal, top), rows) = (Self::normal_moments(ranks, free), rows as f64);
        let extra = x.traces(ranks[0]).extra_variance(&y.traces(ranks[1]), rows);
        // Given columns mix the rows, so less of a shortfall in variance can be relied on.
        let extra = extra.max(extra * (free as f64 / (rows - 1.0)).powi(4));
        let variance = (normal + extra).max(LEAST_VARIANCE * normal);
        let third = |variance: f64| 2.0 * variance * variance * (top - 2.0 * mean) / (mean * (top - mean) + variance);
        let higher = x.sixth(ranks[0], rows) * y.sixth(ranks[1], rows) + 10.0 * x.skew * y.skew / rows;
        // The expansion may lengthen the tail that the first two moments imply, within bounds, but never shorten it.
        let ratio = ((third(normal) + (12.0 * extra + higher) / rows) / third(variance)).clamp(1.0, MOST_LENGTHENING);
        let (cumulant, room) = (ratio * third(variance), top - mean);
        let below = variance * (2.0 * room * variance - cumulant) / (cumulant * room + 2.0 * variance * variance);
        let is_sound = 4.0 * mean < top && below * room > 2.0 * variance;
        Self::new(mean, variance, if is_sound { mean - below } else { 0.0 }, top)
    }

    /// The mean, the variance and the greatest value.
    fn normal_moments(ranks: [usize; 2], free: usize) -> (f64, f64, f64) {
        let [x, y] = ranks.map(|rank| Leverages::default().traces(rank));
        let (mean, variance) = x.moments(&y, free as f64);
        (mean, variance, x.trace.min(y.trace))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn moments_are_those_of_all_permutations() {
        let (a, b) = ([-4.0, -1.0, 0.0, 2.0, 3.0], [-1.0, -1.0, -1.0, -2.0, 5.0]);
        let traces = |v: [f64; 5]| {
            let trace: f64 = v.iter().map(|v| v * v).sum();
            Traces { trace, squares: trace * trace, diagonal: v.iter().map(|v| v.powi(4)).sum() }
        };
        let orders = (0..3125).map(|code| [1, 5, 25, 125, 625].map(|place| code / place % 5));
        let products: Vec<f64> = orders
            .filter(|order| (0..5).all(|row| order.contains(&row)))
            .map(|order| (0..5).map(|row| a[row] * b[order[row]]).sum::<f64>().powi(2))
            .collect();
        let (mean, variance) = traces(a).moments(&traces(b), 4.0);
        let variance = variance + traces(a).extra_variance(&traces(b), 5.0);
        assert!((products.iter().sum::<f64>() / 120.0 / mean - 1.0).abs() < 1e-12);
        assert!((products.iter().map(|v| (v - mean).powi(2)).sum::<f64>() / 120.0 / variance - 1.0).abs() < 1e-12);
    }
}
