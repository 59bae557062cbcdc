//! The inverse Cholesky factor of every lane's Gram matrix, which makes its basis orthonormal.

use pulp::Simd;

use super::GROUP;
use super::moments::{Basis, Gram};
use crate::numeric::lanes::Lanes;

/// The most by which the normal equations may magnify rounding. Scores then keep about ten digits.
const WORST_CONDITION: f64 = 1e5;

pub(super) struct Factor<S: Simd> {
    /// Lower triangular, with zero rows for the functions that a lane does not use.
    inverse: [[Lanes<S>; GROUP]; GROUP],
    /// The trace of the inverse of the Gram matrix, scaled by its diagonal before centring. NaN if it is singular.
    condition: Lanes<S>,
}

impl<S: Simd> Factor<S> {
    /// For the functions less their means and their projections on orthonormal columns, given their
    /// inner products with those.
    #[inline(always)]
    pub fn new(gram: &Gram<S>, given: &[[Lanes<S>; GROUP]], df: Lanes<S>) -> Self {
        let (simd, zero, one) = (df.0, Lanes::splat(df.0, 0.0), Lanes::splat(df.0, 1.0));
        let mut explained = [[zero; GROUP]; GROUP];
        add_outer(&mut explained, gram.means, gram.rows);
        for &products in given {
            add_outer(&mut explained, products, one);
        }
        let (mut lower, mut inverse, mut condition) = ([[zero; GROUP]; GROUP], [[zero; GROUP]; GROUP], zero);
        for a in 0..GROUP {
            let used = Lanes::splat(simd, a as f64).lt(df);
            if !used.any() {
                break;
            }
            for b in 0..=a {
                let mut rest = gram.products[a][b] - explained[a][b];
                for (&left, &right) in lower[a][..b].iter().zip(&lower[b]) {
                    rest = rest - left * right;
                }
                lower[a][b] = if b < a { rest * inverse[b][b] } else { rest.sqrt() };
            }
            let pivot = one / lower[a][a];
            let mut row = [zero; GROUP];
            row[a] = one;
            for (b, entry) in row.iter_mut().enumerate().take(a + 1) {
                for k in b..a {
                    *entry = *entry - lower[a][k] * inverse[k][b];
                }
                *entry = used.select(*entry * pivot, zero);
                condition = condition.plus_product(*entry * *entry, gram.products[b][b]);
            }
            inverse[a] = row;
        }
        Self { inverse, condition }
    }

    #[inline(always)]
    pub fn is_accurate(&self, lane: usize) -> bool {
        self.condition.values()[lane] < WORST_CONDITION
    }

    /// From the functions, or inner products with them, to the orthonormal functions.
    #[inline(always)]
    pub fn apply(&self, functions: [Lanes<S>; GROUP]) -> [Lanes<S>; GROUP] {
        let mut out = functions;
        for (a, (out, row)) in out.iter_mut().zip(&self.inverse).enumerate() {
            *out = row[0] * functions[0];
            for b in 1..=a {
                *out = out.plus_product(row[b], functions[b]);
            }
        }
        out
    }

    /// The sum over the rows of the squared leverage.
    #[inline(always)]
    pub fn leverage_squares(&self, basis: &Basis<S>, gram: &Gram<S>, panel: &[S::f64s]) -> Lanes<S> {
        let (floor, zero) = (basis.floor(), Lanes::splat(basis.df.0, 0.0));
        let mut sum = zero;
        for &row in panel {
            let mut functions = basis.functions(row, floor);
            for (function, &mean) in functions.iter_mut().zip(&gram.means) {
                *function = *function - mean;
            }
            let mut leverage = zero;
            for value in self.apply(functions) {
                leverage = leverage.plus_product(value, value);
            }
            sum = sum.plus_product(leverage, leverage);
        }
        sum
    }
}

/// Adds `weight * vector * vector'` to a lower triangle.
#[inline(always)]
fn add_outer<S: Simd>(triangle: &mut [[Lanes<S>; GROUP]; GROUP], vector: [Lanes<S>; GROUP], weight: Lanes<S>) {
    for a in 0..GROUP {
        for b in 0..=a {
            triangle[a][b] = triangle[a][b].plus_product(vector[a] * weight, vector[b]);
        }
    }
}
