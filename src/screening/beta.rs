//! The upper tail of a beta distribution, at a cost that a million columns can bear.

use std::f64::consts::{PI, TAU};
use std::sync::OnceLock;

use crate::numeric::distribution::f_tail;

/// The least sum of the two shapes, for moments that no beta distribution has.
const LEAST_SHAPES: f64 = 0.1;
/// Stirling's series is exact to rounding from this argument on.
const LARGE: usize = 8;
/// A smaller tail would lose too many digits as one minus the lower tail.
const LEAST_COMPLEMENT: f64 = 1e-3;

/// A beta distribution on `[bottom, top]`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Beta {
    shapes: (f64, f64),
    bottom: f64,
    top: f64,
}

impl Beta {
    #[inline(always)]
    pub fn new(mean: f64, variance: f64, bottom: f64, top: f64) -> Self {
        let scale = ((mean - bottom) * (top - mean) / variance - 1.0).max(LEAST_SHAPES) / (top - bottom);
        Self { shapes: (scale * (mean - bottom), scale * (top - mean)), bottom, top }
    }

    pub fn mean(&self) -> f64 {
        self.bottom + (self.top - self.bottom) * self.shapes.0 / (self.shapes.0 + self.shapes.1)
    }

    /// A scale on which the tail is smooth and falls like `exp(-root^2)`.
    #[inline(always)]
    fn root(&self, value: f64) -> f64 {
        (self.shapes.1 * (value - self.bottom).max(0.0) / (self.top - value).max(0.0)).sqrt()
    }

    fn tail_at_root(&self, root: f64) -> f64 {
        f_tail(root * root / self.shapes.0, 2.0 * self.shapes.0, 2.0 * self.shapes.1)
    }

    #[inline(always)]
    pub fn tail(&self, value: f64) -> f64 {
        let ((a, b), x) = (self.shapes, (value - self.bottom).max(0.0) / (self.top - self.bottom));
        let is_in_bulk = b >= LARGE as f64 && x <= 0.5 && (a + b) * x < a + REACH * (a.sqrt() + 1.0);
        let tail = if is_in_bulk { 1.0 - lower_tail(a, b, x) } else { 0.0 };
        if tail > LEAST_COMPLEMENT { tail } else { self.tail_at_root(self.root(value)) }
    }
}

/// The sum over k of `x^(a + k) (1 - x)^b Gamma(a + b + k) / (Gamma(a + k + 1) Gamma(b))`, for `b >= LARGE`.
#[inline(always)]
fn lower_tail(a: f64, b: f64, x: f64) -> f64 {
    let ratios = |first: f64| -> [f64; LARGE] { std::array::from_fn(|k| 1.0 + (b - 1.0) / (first + k as f64)) };
    // Stirling's series gives the gamma functions at `k = LARGE`, and the ratios lead back to the first term.
    let (shifted, total) = (a + LARGE as f64, a + LARGE as f64 + b);
    let logs = a * (x * total / shifted).ln() + b * ((shifted - x * total) / b).ln_1p();
    let first = (logs + stirling(total) - stirling(shifted) - stirling(b)).exp()
        * (b / (TAU * total * shifted)).sqrt()
        * (total / shifted).powi(LARGE as i32)
        / ratios(a + 1.0).iter().product::<f64>();
    let (mut term, mut sum, mut next) = (1.0, 1.0, a + 1.0);
    while term > f64::EPSILON * sum {
        for ratio in ratios(next) {
            term *= ratio * x;
            sum += term;
        }
        next += LARGE as f64;
    }
    first * sum
}

/// What Stirling's formula leaves out of `ln Gamma(z)`.
#[inline(always)]
fn stirling(z: f64) -> f64 {
    const TERMS: [f64; 6] = [1.0 / 12.0, -1.0 / 360.0, 1.0 / 1260.0, -1.0 / 1680.0, 1.0 / 1188.0, -691.0 / 360_360.0];
    let inverse = z.recip();
    inverse * TERMS.iter().rev().fold(0.0, |sum, term| term + sum * (inverse * inverse))
}

const NODES: usize = 8;
const PIECES_PER_UNIT: f64 = 16.0;
/// The pieces reach this far past the bulk on the scale of [`Beta::root`], and no further than `LAST_ROOT`.
const REACH: f64 = 4.0;
const LAST_ROOT: f64 = 256.0;

/// [`Beta::tail`] for a million calls: polynomial pieces, each fitted when first needed, good to about 1e-10.
pub(super) struct Tail {
    beta: Beta,
    pieces: Vec<OnceLock<[f64; NODES]>>,
}

impl Tail {
    pub fn new(beta: Beta) -> Self {
        Self {
            beta,
            pieces: vec![OnceLock::new(); ((beta.shapes.0.sqrt() + REACH).min(LAST_ROOT) * PIECES_PER_UNIT) as usize],
        }
    }

    #[inline(always)]
    pub fn at(&self, value: f64) -> f64 {
        let root = self.beta.root(value);
        let index = (root * PIECES_PER_UNIT) as u32;
        match self.pieces.get(index as usize).filter(|_| index > 1) {
            Some(piece) => {
                let (c, u) = (piece.get_or_init(|| self.fit(index)), root * PIECES_PER_UNIT - f64::from(index) - 0.5);
                let square = u * u;
                let (low, high) =
                    (c[0] + c[1] * u + (c[2] + c[3] * u) * square, c[4] + c[5] * u + (c[6] + c[7] * u) * square);
                (low + high * (square * square)).min(1.0)
            }
            None => self.beta.tail_at_root(root),
        }
    }

    /// The coefficients of the polynomial through the tail at Chebyshev's nodes, about the piece's middle.
    #[cold]
    fn fit(&self, index: u32) -> [f64; NODES] {
        let nodes: [f64; NODES] = std::array::from_fn(|k| 0.5 * (PI * (k as f64 + 0.5) / NODES as f64).cos());
        let mut terms = nodes.map(|node| self.beta.tail_at_root((f64::from(index) + 0.5 + node) / PIECES_PER_UNIT));
        // Divided differences, then Newton's form multiplied out (Bjorck and Pereyra, 1970).
        for order in 1..NODES {
            (order..NODES).rev().for_each(|k| terms[k] = (terms[k] - terms[k - 1]) / (nodes[k] - nodes[k - order]));
        }
        for order in (0..NODES - 1).rev() {
            (order..NODES - 1).for_each(|k| terms[k] -= nodes[order] * terms[k + 1]);
        }
        terms
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_series_matches_the_f_distribution() {
        let sizes = [0.07, 0.5, 2.0, 7.9, 8.0, 99.3, 567.0, 4000.5];
        for shapes in sizes.into_iter().flat_map(|a| sizes[1..].iter().map(move |&b| (a, b))) {
            let beta = Beta { shapes, bottom: 0.25, top: 3.0 };
            for value in (0..=2000).map(|step| 0.2 + 2.8 * (f64::from(step) / 2000.0).powi(2)) {
                let expected = beta.tail_at_root(beta.root(value));
                assert!((beta.tail(value) - expected).abs() <= 1e-8 * expected, "{beta:?} at {value}");
            }
        }
    }

    #[test]
    fn pieces_match_the_beta_tail() {
        for (df, rank, free) in [(1, 1, 2), (4, 1, 199), (2, 3, 20), (4, 3, 1999), (63, 18, 541), (4, 500, 1000)] {
            let beta = Beta::normal([df, rank], free);
            let tail = Tail::new(beta);
            for value in (0..=2000).map(|step| beta.top * (f64::from(step) / 2000.0).powi(3)) {
                assert!((tail.at(value) - beta.tail(value)).abs() <= 1e-9 * beta.tail(value), "{beta:?} at {value}");
            }
        }
    }
}
