//! The sums behind the normal equations of every lane.
//!
//! With `t` the distance from the knot, the functions `t`, `t^2`, `max(t, 0)^3` and `min(t, 0)^3` span the
//! cubic splines. Without a knot, `t` is the distance from the mean and the third function is `t^3`.

use pulp::Simd;

use super::GROUP;
use crate::error::Result;
use crate::numeric::kernels::Prefetch;
use crate::numeric::lanes::{Lanes, apart};
use crate::runtime::Runtime;

/// A pass over fewer rows than this is too quick to need a poll.
const POLLED_ROWS: usize = 1 << 12;

pub(super) struct Basis<S: Simd> {
    pub centre: Lanes<S>,
    /// How many of the functions each lane uses.
    pub df: Lanes<S>,
}

/// The functions' means, and the lower triangle of their inner products before centring.
pub(super) struct Gram<S: Simd> {
    pub root_of_rows: Lanes<S>,
    pub means: [Lanes<S>; GROUP],
    pub products: [[Lanes<S>; GROUP]; GROUP],
}

/// The running sums of `t` and `t^2`, then of the right and the left cube times 1, `t`, `t^2` and itself.
type Sums<S> = [Lanes<S>; 10];

impl<S: Simd> Basis<S> {
    /// Whether any lane uses more than two functions. If none does, loops skip the others, and every sum that
    /// is used comes out the same, bit for bit.
    #[inline(always)]
    pub fn has_cubes(&self) -> bool {
        Lanes::splat(self.df.0, 2.0).lt(self.df).any()
    }

    /// Where the third function is cut off.
    #[inline(always)]
    pub fn floor(&self) -> Lanes<S> {
        let simd = self.df.0;
        self.df.eq(Lanes::splat(simd, 4.0)).select(Lanes::splat(simd, 0.0), Lanes::splat(simd, f64::NEG_INFINITY))
    }

    #[inline(always)]
    pub fn functions(&self, row: S::f64s, floor: Lanes<S>) -> [Lanes<S>; GROUP] {
        let t = Lanes(floor.0, row) - self.centre;
        let square = t * t;
        let cube = square * t;
        let right = cube.max(floor);
        [t, square, right, cube - right]
    }

    /// The Gram matrix, with the functions' inner products with each target left in `products`.
    #[inline(always)]
    pub fn moments(
        &self,
        panel: &[S::f64s],
        targets: &[&[f64]],
        products: &mut [[Lanes<S>; GROUP]],
        ahead: Prefetch,
        runtime: &Runtime,
    ) -> Result<Gram<S>> {
        let simd = self.df.0;
        let sums = if self.has_cubes() {
            self.passes::<4>(panel, targets, products, ahead, runtime)
        } else {
            self.passes::<2>(panel, targets, products, ahead, runtime)
        };
        let [t, square, right, right_t, right_square, right_right, left, left_t, left_square, left_left] = sums?;
        let (zero, share) = (Lanes::splat(simd, 0.0), Lanes::splat(simd, (panel.len() as f64).recip()));
        Ok(Gram {
            root_of_rows: Lanes::splat(simd, (panel.len() as f64).sqrt()),
            means: [t * share, square * share, right * share, left * share],
            products: [
                [square, zero, zero, zero],
                [right + left, right_t + left_t, zero, zero],
                [right_t, right_square, right_right, zero],
                [left_t, left_square, zero, left_left],
            ],
        })
    }

    /// Takes as many targets in each pass as the registers hold.
    #[inline(always)]
    fn passes<const USED: usize>(
        &self,
        panel: &[S::f64s],
        targets: &[&[f64]],
        products: &mut [[Lanes<S>; GROUP]],
        ahead: Prefetch,
        runtime: &Runtime,
    ) -> Result<Sums<S>> {
        let (first, later) = if S::REGISTER_COUNT >= 32 { (targets.len().min(3), 5) } else { (0, 2) };
        let sums = match first {
            0 => self.pass::<USED, true, 0>(panel, targets, products, ahead),
            1 => self.pass::<USED, true, 1>(panel, targets, products, ahead),
            2 => self.pass::<USED, true, 2>(panel, targets, products, ahead),
            _ => self.pass::<USED, true, 3>(panel, targets, products, ahead),
        };
        for (targets, products) in targets[first..].chunks(later).zip(products[first..].chunks_mut(later)) {
            if panel.len() > POLLED_ROWS {
                runtime.poll()?;
            }
            match targets.len() {
                1 => self.pass::<USED, false, 1>(panel, targets, products, ahead),
                2 => self.pass::<USED, false, 2>(panel, targets, products, ahead),
                3 => self.pass::<USED, false, 3>(panel, targets, products, ahead),
                4 => self.pass::<USED, false, 4>(panel, targets, products, ahead),
                _ => self.pass::<USED, false, 5>(panel, targets, products, ahead),
            };
        }
        Ok(sums)
    }

    /// One pass for the first `USED` functions and `N` targets, and for the Gram matrix if `GRAM`.
    #[inline(always)]
    fn pass<const USED: usize, const GRAM: bool, const N: usize>(
        &self,
        panel: &[S::f64s],
        targets: &[&[f64]],
        products: &mut [[Lanes<S>; GROUP]],
        ahead: Prefetch,
    ) -> Sums<S> {
        apart(
            self.df.0,
            #[inline(always)]
            || {
                let (simd, floor) = (self.df.0, self.floor());
                let zero = Lanes::splat(simd, 0.0);
                let (mut sums, mut crossed, mut columns) = ([zero; 10], [[zero; GROUP]; N], [&[][..]; N]);
                for k in 0..N {
                    columns[k] = &targets[k][..panel.len()];
                }
                for (index, &row) in panel.iter().enumerate() {
                    let functions = self.functions(row, floor);
                    if GRAM {
                        ahead.fetch(index);
                        let [t, square, right, left] = functions;
                        (sums[0], sums[1]) = (sums[0] + t, sums[1] + square);
                        (sums[2], sums[3]) = (sums[2] + right, sums[3].plus_product(right, t));
                        if USED > 2 {
                            (sums[4], sums[5]) =
                                (sums[4].plus_product(right, square), sums[5].plus_product(right, right));
                            (sums[6], sums[7]) = (sums[6] + left, sums[7].plus_product(left, t));
                            (sums[8], sums[9]) = (sums[8].plus_product(left, square), sums[9].plus_product(left, left));
                        }
                    }
                    for k in 0..N {
                        let target = Lanes::splat(simd, columns[k][index]);
                        for a in 0..USED {
                            crossed[k][a] = crossed[k][a].plus_product(functions[a], target);
                        }
                    }
                }
                products[..N].copy_from_slice(&crossed);
                sums
            },
        )
    }
}
