//! The inverse Cholesky factor of every lane's Gram matrix, which makes its basis orthonormal.

use pulp::Simd;

use super::GROUP;
use super::moments::{Basis, Gram};
use crate::numeric::lanes::{Lanes, apart};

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
        // Elimination on the matrix and the identity together. The roots wait until the end, where they overlap.
        let (mut rest, mut inverse, mut pivots) = (gram.products, [[zero; GROUP]; GROUP], [zero; GROUP]);
        for a in 0..GROUP {
            inverse[a][a] = one;
            for (rest, explained) in rest[a].iter_mut().zip(explained[a]) {
                *rest = *rest - explained;
            }
        }
        for a in 0..GROUP {
            pivots[a] = one / rest[a][a];
            for b in a + 1..GROUP {
                let multiple = zero - rest[b][a] * pivots[a];
                for c in 0..b + 1 {
                    if c <= a {
                        inverse[b][c] = inverse[b][c].plus_product(multiple, inverse[a][c]);
                    } else {
                        rest[b][c] = rest[b][c].plus_product(multiple, rest[c][a]);
                    }
                }
            }
        }
        let mut condition = zero;
        for (a, row) in inverse.iter_mut().enumerate() {
            let (used, scale) = (Lanes::splat(simd, a as f64).lt(df), pivots[a].sqrt());
            for (b, entry) in row[..a + 1].iter_mut().enumerate() {
                *entry = used.select(*entry * scale, zero);
                condition = condition.plus_product(*entry * *entry, gram.products[b][b]);
            }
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

    /// The fields of [`crate::screening::null::Leverages`] for every lane.
    #[inline(always)]
    pub fn leverages(&self, basis: &Basis<S>, gram: &Gram<S>, panel: &[S::f64s]) -> [Lanes<S>; 3] {
        apart(
            basis.df.0,
            #[inline(always)]
            || {
                let (floor, zero) = (basis.floor(), Lanes::splat(basis.df.0, 0.0));
                let (mut squares, mut cubes, mut weighted) = (zero, zero, [zero; GROUP]);
                for &row in panel {
                    let mut functions = basis.functions(row, floor);
                    for (function, &mean) in functions.iter_mut().zip(&gram.means) {
                        *function = *function - mean;
                    }
                    let functions = self.apply(functions);
                    let leverage = squared_length(functions);
                    let square = leverage * leverage;
                    (squares, cubes) = (squares + square, cubes.plus_product(square, leverage));
                    for (weighted, function) in weighted.iter_mut().zip(functions) {
                        *weighted = weighted.plus_product(leverage, function);
                    }
                }
                [squares, cubes, squared_length(weighted)]
            },
        )
    }
}

#[inline(always)]
fn squared_length<S: Simd>([a, b, c, d]: [Lanes<S>; GROUP]) -> Lanes<S> {
    (a * a).plus_product(b, b) + (c * c).plus_product(d, d)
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
