//! The regression of every lane on a basis of at most a cubic with one knot, from the moments of its values.

use pulp::Simd;

use super::moments::{Basis, Gram};
use super::solve::{add_leverage, invert, remove, squared_length, whiten};
use super::summary::Summary;
use super::{Fits, GROUP, Targets};
use crate::design::spline::{CUBIC, Knots};
use crate::error::Result;
use crate::numeric::kernels::Prefetch;
use crate::numeric::lanes::{Lanes, Mask, apart};
use crate::screening::projection::Projection;

type Factor<S> = [Lanes<S>; GROUP * GROUP];

/// Fits bases of the given `sizes`, the constant included.
#[inline(always)]
pub(super) fn fit<S: Simd>(
    panel: &[S::f64s],
    summary: &Summary<S>,
    sizes: Lanes<S>,
    pass: &Projection,
    targets: &mut Targets<S>,
    ahead: Prefetch,
) -> Result<Fits<S>> {
    let basis = choose_basis(panel, summary, sizes, pass.settings.knots);
    // The moments hold the inner products with the constant, which is the first target.
    let products = &mut targets.products[1..targets.columns.len()];
    let gram = basis.moments(panel, &targets.columns[1..], products, ahead, pass.runtime)?;
    let (given, products) = products.split_at_mut(targets.given - 1);
    let (inverse, is_accurate) = factor(&gram, given, basis.df);
    for products in products.iter_mut() {
        whiten(&inverse, GROUP, products);
    }
    let mut leverages = [Lanes::splat(sizes.0, 0.0); 3];
    if pass.judge.needs_leverages() {
        let inverse = if given.is_empty() { inverse } else { factor(&gram, &[], basis.df).0 };
        leverages = match basis.has_cubes() {
            true => sum_leverages::<S, 4>(panel, &basis, gram.means, inverse),
            false => sum_leverages::<S, 2>(panel, &basis, gram.means, inverse),
        };
    }
    let scores = pass.metric.evaluate(sizes.0, products, &mut targets.shares);
    Ok(Fits { scores, df: basis.df, leverages, is_accurate })
}

/// The basis that [`crate::design::spline::Spline`] would give each lane.
#[inline(always)]
fn choose_basis<S: Simd>(panel: &[S::f64s], summary: &Summary<S>, sizes: Lanes<S>, knots: Knots) -> Basis<S> {
    let simd = sizes.0;
    let cubic = Lanes::splat(simd, CUBIC as f64);
    let mut basis = Basis { centre: summary.mean, df: sizes.min(cubic) - Lanes::splat(simd, 1.0) };
    let wanted = cubic.lt(sizes);
    if wanted.any() {
        let position = knots.position(0, 1, panel.len());
        let around = match knots {
            Knots::Uniform => [summary.low, summary.high],
            Knots::Quantile => summary.middle_values(panel, position.ranks, wanted),
        };
        let (found, stands) = position.knot(around, summary.low, [summary.low, summary.high]);
        let has_knot = wanted & stands;
        basis = Basis { centre: has_knot.select(found, basis.centre), df: has_knot.select(cubic, basis.df) };
    }
    basis
}

/// For the functions less their means and their projections on orthonormal columns. `given` holds the inner
/// products with those.
#[inline(always)]
fn factor<S: Simd>(gram: &Gram<S>, given: &[[Lanes<S>; GROUP]], df: Lanes<S>) -> (Factor<S>, Mask<S>) {
    let (mut matrix, mut lengths, mut constant) = ([df; GROUP * GROUP], [df; GROUP], gram.means);
    matrix.copy_from_slice(gram.products.as_flattened());
    for a in 0..GROUP {
        (lengths[a], constant[a]) = (gram.products[a][a], constant[a] * gram.root_of_rows);
    }
    remove(&mut matrix, &constant);
    for products in given {
        remove(&mut matrix, products);
    }
    let is_accurate = invert(&mut matrix, &lengths, df);
    (matrix, is_accurate)
}

#[inline(always)]
fn sum_leverages<S: Simd, const USED: usize>(
    panel: &[S::f64s],
    basis: &Basis<S>,
    means: [Lanes<S>; GROUP],
    inverse: Factor<S>,
) -> [Lanes<S>; 3] {
    apart(
        basis.df.0,
        #[inline(always)]
        || {
            let (floor, zero) = (basis.floor(), Lanes::splat(basis.df.0, 0.0));
            let (mut powers, mut weighted) = ([zero; 2], [zero; USED]);
            for &row in panel {
                let [a, b, c, d] = basis.functions(row, floor);
                let mut functions = [a - means[0], b - means[1], c - means[2], d - means[3]];
                whiten(&inverse, GROUP, &mut functions[..USED]);
                add_leverage(&functions[..USED], &mut powers, &mut weighted);
            }
            [powers[0], powers[1], squared_length(&weighted)]
        },
    )
}
