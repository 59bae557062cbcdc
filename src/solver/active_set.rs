//! The exact lasso on single columns, by an active-set method (Osborne, Presnell and Turlach, 2000).
//!
//! With the active columns and their signs fixed, the solution at threshold `t` is `T (a - t b)`,
//! where `T T'` inverts their Gram matrix, `a = T' X'y` and `b = T' signs`. The square-root lasso's
//! `t` has a closed form too. Columns enter one at a time, and leave when they reach zero. `T` is
//! updated by orthogonal steps, as in Goldfarb and Idnani (1983), so correlation does not slow it.

use super::space::Penalty;
use crate::error::Result;
use crate::numeric::factor::DEPENDENT;
use crate::numeric::kernels::{add_outer, add_scaled, combine, dot, dots};
use crate::numeric::matrix::{Block, Matrix};

/// A column that asks to enter, by its products with the active columns, itself and the target.
pub(super) struct Entrant<'a> {
    pub column: usize,
    pub factor: f64,
    pub with_active: &'a mut Vec<f64>,
    pub with_self: f64,
    pub with_target: f64,
}

#[derive(Default)]
pub(crate) struct ActiveSet {
    pub columns: Vec<usize>,
    pub coefficients: Vec<f64>,
    /// Columns that have left since this was last emptied.
    pub departed: Vec<usize>,
    pub threshold: f64,
    target_square: f64,
    /// Each active column's sign times its penalty factor.
    signs: Vec<f64>,
    root: Matrix,
    rotated_target: Vec<f64>,
    rotated_signs: Vec<f64>,
    along: Vec<f64>,
    step: Vec<f64>,
}

impl ActiveSet {
    pub fn new(target_square: f64) -> Self {
        Self { target_square, ..Self::default() }
    }

    /// The share of the target's square that least squares on the active columns would leave.
    pub fn unexplained(&self) -> f64 {
        1.0 - dot(&self.rotated_target, &self.rotated_target) / self.target_square
    }

    /// Replaces `T`. If the columns have become dependent, they all leave.
    pub fn reweigh(&mut self, root: Matrix) {
        if (0..root.cols()).any(|k| root[(k, k)] == 0.0) {
            self.departed.append(&mut self.columns);
            *self = Self { departed: std::mem::take(&mut self.departed), threshold: self.threshold, ..Self::default() };
        } else {
            dots(root.all(), |k| k, &self.signs, &mut self.rotated_signs);
            self.root = root;
        }
    }

    /// Replaces the target, given its products with the active columns and with itself. `settle` must follow.
    pub fn retarget(&mut self, with_active: &[f64], with_self: f64) {
        dots(corner(&self.root, with_active.len()), |k| k, with_active, &mut self.rotated_target);
        self.target_square = with_self;
    }

    /// Lets the column enter, and solves again, if it violates the optimality conditions.
    pub(super) fn offer(&mut self, entrant: Entrant, penalty: Penalty) -> Result<bool> {
        let score = entrant.with_target - dot(entrant.with_active, &self.coefficients);
        if score.abs() <= self.threshold * entrant.factor * (1.0 + 1e-9) + 1e-12 * self.target_square.sqrt() {
            return Ok(false);
        }
        if self.columns.capacity() == 0 {
            // Most fits stay this small, and growing each vector step by step would be a tenth of their time.
            const USUAL: usize = 16;
            self.columns.reserve(USUAL);
            let Self { coefficients, signs, rotated_target, rotated_signs, along, step, .. } = self;
            [coefficients, signs, rotated_target, rotated_signs, along, step]
                .into_iter()
                .for_each(|all| all.reserve(USUAL));
        }
        let (sign, mut coefficient) = (score.signum(), 0.0);
        let left = loop {
            let size = self.columns.len();
            let root = corner(&self.root, size);
            self.along.resize(size, 0.0);
            dots(root, |k| k, entrant.with_active, &mut self.along);
            // `step` is now minus the regression of the entrant on the active columns.
            self.step.clear();
            self.step.resize(size, 0.0);
            combine(root, size, |k| (-self.along[k], k), &mut self.step);
            let left = entrant.with_self - dot(&self.along, &self.along);
            if left > DEPENDENT * (entrant.with_self + dot(&self.step, &self.step)) {
                break left;
            }
            // The entrant lies in the active span, so it trades places at no cost in fit.
            self.step.iter_mut().for_each(|step| *step *= sign);
            let Some((blocking, length)) = self.first_to_zero(f64::INFINITY) else { return Ok(false) };
            add_scaled(&mut self.coefficients, length, &self.step);
            coefficient += sign * length;
            self.remove(blocking);
            entrant.with_active.swap_remove(blocking);
        };
        let (size, scale) = (self.columns.len(), left.sqrt().recip());
        self.root.reserve_square(size + 1)?;
        let new = self.root.col_mut(size);
        new.iter_mut().zip(&self.step).for_each(|(new, step)| *new = scale * step);
        new[size] = scale;
        self.rotated_target.push(scale * (entrant.with_target - dot(&self.along, &self.rotated_target)));
        self.rotated_signs.push(scale * (sign * entrant.factor - dot(&self.along, &self.rotated_signs)));
        self.columns.push(entrant.column);
        self.signs.push(sign * entrant.factor);
        self.coefficients.push(coefficient);
        self.settle(penalty);
        Ok(true)
    }

    /// Moves to the minimum over the active columns, dropping each that reaches zero on the way.
    pub fn settle(&mut self, penalty: Penalty) {
        loop {
            let size = self.columns.len();
            let threshold = self.threshold_with_these_signs(penalty);
            // Without a minimum for these signs, the objective falls for ever as the threshold grows.
            let (fit, shrink, limit) = threshold.map_or((0.0, 1.0, f64::INFINITY), |threshold| (1.0, threshold, 1.0));
            self.step.clear();
            self.step.extend(self.coefficients.iter().map(|coefficient| -fit * coefficient));
            let weight = |k: usize| (fit * self.rotated_target[k] - shrink * self.rotated_signs[k], k);
            combine(corner(&self.root, size), size, weight, &mut self.step);
            let blocked = self.first_to_zero(limit);
            add_scaled(&mut self.coefficients, blocked.map_or(fit, |(_, length)| length), &self.step);
            match blocked {
                Some((blocking, _)) => self.remove(blocking),
                None => return self.threshold = threshold.unwrap_or(self.threshold),
            }
        }
    }

    fn threshold_with_these_signs(&self, penalty: Penalty) -> Option<f64> {
        let Penalty::Scaled(level) = penalty else { return Some(penalty.threshold(0.0, 0.0)) };
        let room = 1.0 - level * level * dot(&self.rotated_signs, &self.rotated_signs);
        let least = self.target_square - dot(&self.rotated_target, &self.rotated_target);
        (room > 0.0).then(|| penalty.threshold(least / room, self.target_square))
    }

    /// The coefficient that `step` takes to zero first, and at what length, if that is below `limit`.
    fn first_to_zero(&self, limit: f64) -> Option<(usize, f64)> {
        let (mut first, mut shortest) = (None, limit);
        for (k, ((coefficient, step), sign)) in self.coefficients.iter().zip(&self.step).zip(&self.signs).enumerate() {
            // This is `room / speed < shortest` for a positive speed, without a branch on its sign.
            let (room, speed) = ((coefficient * sign).max(0.0), -step * sign);
            if room < shortest * speed {
                (first, shortest) = (Some(k), room / speed);
            }
        }
        first.map(|first| (first, shortest))
    }

    /// Reflects the columns of `T` so that only the last involves this coefficient, then drops both.
    fn remove(&mut self, leaving: usize) {
        let (size, last) = (self.columns.len(), self.columns.len() - 1);
        let (mirror, image) = (&mut self.along, &mut self.step);
        mirror.clear();
        mirror.extend((0..size).map(|k| self.root[(leaving, k)]));
        mirror[last] += dot(mirror, mirror).sqrt().copysign(mirror[last]);
        let scale = -2.0 / dot(mirror, mirror);
        image.clear();
        image.resize(size, 0.0);
        combine(corner(&self.root, size), size, |k| (scale * mirror[k], k), image);
        add_outer(self.root.all_mut().rows(0..size).cols(0..last), image, mirror);
        for k in 0..last {
            self.root[(leaving, k)] = self.root[(last, k)];
            self.root[(last, k)] = 0.0;
        }
        for rotated in [&mut self.rotated_target, &mut self.rotated_signs] {
            let weight = scale * dot(mirror, rotated);
            add_scaled(rotated, weight, mirror);
            rotated.pop();
        }
        self.departed.push(self.columns.swap_remove(leaving));
        self.signs.swap_remove(leaving);
        self.coefficients.swap_remove(leaving);
    }
}

#[inline(always)]
fn corner(matrix: &Matrix, size: usize) -> Block<'_> {
    matrix.all().rows(0..size).cols(0..size)
}
