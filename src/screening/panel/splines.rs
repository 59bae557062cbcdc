//! The regression of every lane on cubic B-splines with several knots.
//!
//! The sums of the B-splines from each one onward follow the recurrence of Cox and de Boor too, and start as
//! ramps from 0 to 1 between neighbouring knots. So no lane has to look up the interval that its value lies in.

use pulp::Simd;

use super::solve::{add_leverage, invert, remove, squared_length, whiten};
use super::{Fits, GROUP, Targets};
use crate::design::spline::CUBIC;
use crate::error::Result;
use crate::numeric::lanes::{Lanes, Mask, apart};
use crate::screening::bitonic::sort;
use crate::screening::projection::Projection;
use crate::screening::settings::Settings;

/// The rows whose functions are held at a time.
const BAND: usize = 32;
/// The bands between two polls.
const POLLED_BANDS: usize = 256;
/// Values are surely distinct if they differ by more than this share of the column's magnitude.
const DISTINCT: f64 = 64.0 * f64::EPSILON;

type Group<S> = [Lanes<S>; GROUP];

/// Fits the full basis. `sorted` is scratch space of the size of the panel.
#[inline(always)]
pub(super) fn fit<S: Simd>(
    simd: S,
    panel: &[S::f64s],
    sorted: &mut [S::f64s],
    pass: &Projection,
    targets: &mut Targets<S>,
) -> Result<Fits<S>> {
    sorted.copy_from_slice(panel);
    sort(simd, sorted, pass.runtime, |_, _, _| {})?;
    let (zero, mut splines) = (Lanes::splat(simd, 0.0), Splines::new(simd, sorted, pass.settings));
    let (size, groups) = (splines.starts.len(), splines.groups);
    let mut overlaps = vec![[[zero; GROUP]; CUBIC]; groups];
    let mut products = vec![[zero; GROUP]; targets.columns.len().next_multiple_of(2) * groups];
    for (band, rows) in panel.chunks(BAND).enumerate() {
        if (band + 1) % POLLED_BANDS == 0 {
            pass.runtime.poll()?;
        }
        apart(
            simd,
            #[inline(always)]
            || {
                splines.evaluate(rows);
                splines.add_overlaps(&mut overlaps);
                for (pair, products) in targets.columns.chunks(2).zip(products.chunks_mut(2 * groups)) {
                    splines.add_products([&pair[0][band * BAND..], &pair[pair.len() - 1][band * BAND..]], products);
                }
            },
        );
    }

    let (mut matrix, mut lengths) = (vec![zero; size * size], vec![zero; size]);
    for a in 0..size {
        lengths[a] = overlaps[a / GROUP][0][a % GROUP];
        (0..CUBIC.min(a + 1)).for_each(|lag| matrix[a * size + a - lag] = overlaps[a / GROUP][lag][a % GROUP]);
    }
    let mut products: Vec<&mut [Lanes<S>]> = products.chunks_mut(groups).map(|line| line.as_flattened_mut()).collect();
    remove(&mut matrix, &products[0][..size]);
    let mut leverages = [zero; 3];
    if pass.judge.needs_leverages() {
        let mut inverse = matrix.clone();
        invert(&mut inverse, &lengths, splines.df);
        leverages = splines.leverages(panel, &inverse, products[0], pass)?;
    }
    for given in &products[1..targets.given] {
        remove(&mut matrix, &given[..size]);
    }
    let is_accurate = invert(&mut matrix, &lengths, splines.df) & splines.is_full;
    let count = pass.metric.components();
    for (component, line) in products[targets.given..][..count].iter_mut().enumerate() {
        whiten(&matrix, size, &mut line[..size]);
        for (group, &line) in line.as_chunks().0.iter().enumerate() {
            targets.products[group * count + component] = line;
        }
    }
    let scores = pass.metric.evaluate(simd, &targets.products[..groups * count], &mut targets.shares);
    Ok(Fits { scores, df: splines.df, leverages, is_accurate })
}

/// The B-splines that [`crate::design::spline::Spline`] would give each lane. Those that a lane lacks are zero.
struct Splines<S: Simd> {
    /// For each function, its first knot, then one over the distance to each of the next three.
    starts: Vec<[Lanes<S>; CUBIC]>,
    df: Lanes<S>,
    /// The lanes with enough distinct values for the full size. The others would have their knots elsewhere.
    is_full: Mask<S>,
    groups: usize,
    /// For each row of a band, a group of zeros and then the functions.
    values: Vec<Group<S>>,
}

impl<S: Simd> Splines<S> {
    #[inline(always)]
    fn new(simd: S, sorted: &[S::f64s], settings: &Settings) -> Self {
        let (rows, size, zero, one) =
            (sorted.len(), settings.basis_size, Lanes::splat(simd, 0.0), Lanes::splat(simd, 1.0));
        let (low, high) = (Lanes(simd, sorted[0]), Lanes(simd, sorted[rows - 1]));
        let (least_gap, mut distinct) = (Lanes::splat(simd, DISTINCT) * low.abs().max(high.abs()), one);
        for pair in sorted.windows(2) {
            distinct = least_gap.lt(Lanes(simd, pair[1]) - Lanes(simd, pair[0])).select(distinct + one, distinct);
        }
        // A lane's knots close up, so that the functions it lacks are the last.
        let (mut knots, mut previous) = (vec![high; size + CUBIC - 2], low);
        let mut df = Lanes::splat(simd, (CUBIC - 1) as f64);
        knots[..CUBIC - 1].fill(low);
        for index in 0..size - CUBIC {
            let position = settings.knots.position(index, size - CUBIC, rows);
            let around = [Lanes(simd, sorted[position.ranks[0]]), Lanes(simd, sorted[position.ranks[1]])];
            let (knot, stands) = position.knot(around, previous, [low, high]);
            for (lane, &value) in stands.select(knot, high).values().iter().enumerate() {
                knots[df.values()[lane] as usize].values_mut()[lane] = value;
            }
            (previous, df) = (stands.select(knot, previous), stands.select(df + one, df));
        }
        let mut starts = vec![[zero; CUBIC]; size - 1];
        for (start, knots) in starts.iter_mut().zip(knots.windows(CUBIC)) {
            start[0] = knots[0];
            for k in 1..CUBIC {
                start[k] = knots[0].lt(knots[k]).select(one / (knots[k] - knots[0]), zero);
            }
        }
        let (is_full, groups) = (Lanes::splat(simd, size as f64).le(distinct), starts.len().div_ceil(GROUP));
        Self { starts, df, is_full, groups, values: Vec::new() }
    }

    #[inline(always)]
    fn evaluate(&mut self, rows: &[S::f64s]) {
        let (simd, zero, one) = (self.df.0, Lanes::splat(self.df.0, 0.0), Lanes::splat(self.df.0, 1.0));
        self.values.resize(rows.len() * (1 + self.groups), [zero; GROUP]);
        for (&row, values) in rows.iter().zip(self.values.chunks_exact_mut(1 + self.groups)) {
            let mut later = [zero; 3];
            for (a, (start, value)) in self.starts.iter().zip(values[1..].as_flattened_mut()).enumerate().rev() {
                let offset = Lanes(simd, row) - start[0];
                // The first two ramps start and end at the least value.
                let ramp = if a < 2 { one } else { (offset * start[1]).max(zero).min(one) };
                let quadratic = later[0].plus_product(offset * start[2], ramp - later[0]);
                let cubic = later[1].plus_product(offset * start[3], quadratic - later[1]);
                (*value, later) = (cubic - later[2], [ramp, quadratic, cubic]);
            }
        }
    }

    /// Adds the band's inner products of each function with itself and with the three earlier ones that it overlaps.
    #[inline(always)]
    fn add_overlaps(&self, overlaps: &mut [[Group<S>; CUBIC]]) {
        for (group, overlaps) in overlaps.iter_mut().enumerate() {
            let mut sums = *overlaps;
            for row in self.values.chunks_exact(1 + self.groups) {
                let both = row[group..group + 2].as_flattened();
                for (lag, sums) in sums.iter_mut().enumerate() {
                    for a in 0..GROUP {
                        sums[a] = sums[a].plus_product(both[GROUP + a], both[GROUP + a - lag]);
                    }
                }
            }
            *overlaps = sums;
        }
    }

    /// Adds the band's inner products with two targets, one after the other.
    #[inline(always)]
    fn add_products(&self, targets: [&[f64]; 2], products: &mut [Group<S>]) {
        for group in 0..self.groups {
            let mut sums = [products[group], products[self.groups + group]];
            for (row, (&first, &second)) in
                self.values.chunks_exact(1 + self.groups).zip(targets[0].iter().zip(targets[1]))
            {
                for (a, &value) in row[1 + group].iter().enumerate() {
                    sums[0][a] = sums[0][a].plus_product(value, Lanes::splat(value.0, first));
                    sums[1][a] = sums[1][a].plus_product(value, Lanes::splat(value.0, second));
                }
            }
            [products[group], products[self.groups + group]] = sums;
        }
    }

    /// `constant` holds the inner products with the constant of unit length.
    #[inline(always)]
    fn leverages(
        &mut self,
        panel: &[S::f64s],
        inverse: &[Lanes<S>],
        constant: &[Lanes<S>],
        pass: &Projection,
    ) -> Result<[Lanes<S>; 3]> {
        let (size, zero) = (self.starts.len(), Lanes::splat(self.df.0, 0.0));
        let share = Lanes::splat(zero.0, -(panel.len() as f64).sqrt().recip());
        let (mut powers, mut weighted) = ([zero; 2], vec![zero; size]);
        for (band, rows) in panel.chunks(BAND).enumerate() {
            if (band + 1) % POLLED_BANDS == 0 {
                pass.runtime.poll()?;
            }
            self.evaluate(rows);
            for row in self.values.chunks_exact_mut(1 + self.groups) {
                let functions = &mut row[1..].as_flattened_mut()[..size];
                for (function, &product) in functions.iter_mut().zip(constant) {
                    *function = function.plus_product(product, share);
                }
                whiten(inverse, size, functions);
                add_leverage(functions, &mut powers, &mut weighted);
            }
        }
        Ok([powers[0], powers[1], squared_length(&weighted)])
    }
}
