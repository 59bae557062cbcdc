//! The group lasso, by block coordinate descent on a working set's Gram matrix.
//!
//! Each step minimizes a quadratic bound, which is exact for an orthonormal block. Every few sweeps
//! Anderson extrapolation is tried, and kept if it lowers the objective.

use std::ops::Range;

use nalgebra::{DMatrix, DVector};

use super::space::Penalty;
use crate::error::Result;
use crate::numeric::kernels::{add_scaled, combine, dot};
use crate::numeric::matrix::{Block, Matrix};
use crate::runtime::Runtime;

const SWEEPS_PER_EXTRAPOLATION: usize = 10;
const MOST_SWEEPS: usize = 50_000;

struct Group {
    places: Range<usize>,
    factor: f64,
    /// An upper bound on the eigenvalues of the group's own Gram matrix.
    curvature: f64,
}

/// A term that has entered the working set stays in it, at zero if need be.
#[derive(Default)]
pub(crate) struct BlockDescent {
    pub terms: Vec<usize>,
    pub columns: Vec<usize>,
    pub coefficients: Vec<f64>,
    pub threshold: f64,
    target_square: f64,
    groups: Vec<Group>,
    gram: Matrix,
    /// The working columns' products with the target, and with the residual.
    cross: Vec<f64>,
    scores: Vec<f64>,
    change: Vec<f64>,
}

impl BlockDescent {
    pub fn new(target_square: f64) -> Self {
        Self { target_square, ..Self::default() }
    }

    /// Adds a term to the working set if it violates the optimality conditions.
    ///
    /// `products` has a column for each of the term's: its products with the working columns, then
    /// with the term's own, then with the target.
    pub fn offer(&mut self, term: usize, columns: Range<usize>, factor: f64, products: Block) -> Result<bool> {
        let places = self.columns.len()..self.columns.len() + columns.len();
        let score = |column: &[f64]| column[places.end] - dot(&column[..places.start], &self.coefficients);
        let scores: Vec<f64> = products.columns().map(score).collect();
        if dot(&scores, &scores).sqrt() <= self.threshold * factor * (1.0 + 1e-9) + 1e-12 * self.target_square.sqrt() {
            return Ok(false);
        }
        self.gram.reserve_square(places.end)?;
        for (place, column) in places.clone().zip(products.columns()) {
            for (other, &value) in column[..places.end].iter().enumerate() {
                (self.gram[(other, place)], self.gram[(place, other)]) = (value, value);
            }
            self.cross.push(column[places.end]);
        }
        self.scores.extend(scores);
        self.coefficients.resize(places.end, 0.0);
        let curvature = self.curvature(&places);
        self.terms.push(term);
        self.columns.extend(columns);
        self.groups.push(Group { places, factor, curvature });
        self.update(self.groups.len() - 1);
        Ok(true)
    }

    fn curvature(&self, places: &Range<usize>) -> f64 {
        let own = self.gram.all().rows(places.clone()).cols(places.clone());
        own.columns().map(|column| column.iter().map(|value| value.abs()).sum()).fold(0.0, f64::max)
    }

    /// Replaces the Gram matrix of the working columns.
    pub fn reweigh(&mut self, gram: Matrix) {
        self.gram = gram;
        for group in 0..self.groups.len() {
            self.groups[group].curvature = self.curvature(&self.groups[group].places);
        }
    }

    /// Replaces the target, given its products with the working columns and with itself. `settle` must follow.
    pub fn retarget(&mut self, with_working: &[f64], with_self: f64) {
        self.cross.copy_from_slice(with_working);
        self.target_square = with_self;
        self.rescore();
    }

    /// Sweeps until no score moves by more than `tolerance` times the threshold. False if it gave up.
    pub fn settle(&mut self, penalty: Penalty, tolerance: f64, runtime: &Runtime) -> Result<bool> {
        let mut history = Vec::new();
        for _ in 0..MOST_SWEEPS {
            self.threshold = penalty.threshold(self.residual_square(), self.target_square);
            let largest = (0..self.groups.len()).map(|group| self.update(group)).fold(0.0, f64::max);
            if largest <= tolerance * self.threshold + 1e-13 * self.target_square.sqrt() {
                return Ok(true);
            }
            history.push(self.coefficients.clone());
            if history.len() > SWEEPS_PER_EXTRAPOLATION {
                self.extrapolate(&history, penalty);
                history.clear();
                runtime.poll()?;
            }
        }
        Ok(false)
    }

    /// Each working term with the norm of its coefficients.
    pub fn norms(&self) -> impl Iterator<Item = (usize, f64)> {
        let own = self.groups.iter().map(|group| &self.coefficients[group.places.clone()]);
        self.terms.iter().copied().zip(own.map(|own| dot(own, own).sqrt()))
    }

    /// One step on one group; returns how far it moved the group's scores.
    fn update(&mut self, group: usize) -> f64 {
        let Group { ref places, factor, curvature } = self.groups[group];
        let (step, own) = (curvature.recip(), &mut self.coefficients[places.clone()]);
        let norm = |values: &[f64]| values.iter().map(|value| value * value).sum::<f64>().sqrt();
        self.change.clear();
        self.change.extend(own.iter().zip(&self.scores[places.clone()]).map(|(value, score)| value + step * score));
        let shrink = (1.0 - step * self.threshold * factor / norm(&self.change)).max(0.0);
        for (value, change) in own.iter_mut().zip(&mut self.change) {
            (*value, *change) = (shrink * *change, *value - shrink * *change);
        }
        let moved = norm(&self.change);
        if moved > 0.0 {
            let gram = self.gram.all().rows(0..self.columns.len());
            combine(gram, places.len(), |k| (self.change[k], places.start + k), &mut self.scores);
        }
        curvature * moved
    }

    fn rescore(&mut self) {
        let size = self.columns.len();
        self.scores.clone_from(&self.cross);
        combine(self.gram.all().rows(0..size), size, |k| (-self.coefficients[k], k), &mut self.scores);
    }

    fn residual_square(&self) -> f64 {
        self.target_square - dot(&self.coefficients, &self.cross) - dot(&self.coefficients, &self.scores)
    }

    fn objective(&self, penalty: Penalty) -> f64 {
        let size: f64 = self.norms().zip(&self.groups).map(|((_, norm), group)| norm * group.factor).sum();
        match penalty {
            Penalty::Fixed(level) => self.residual_square() / 2.0 + level * size,
            Penalty::Scaled(level) => self.residual_square().max(0.0).sqrt() + level * size,
        }
    }

    fn extrapolate(&mut self, history: &[Vec<f64>], penalty: Penalty) {
        let (size, count) = (self.columns.len(), history.len() - 1);
        let steps = DMatrix::from_fn(size, count, |row, k| history[k + 1][row] - history[k][row]);
        let Some(weights) = steps.tr_mul(&steps).lu().solve(&DVector::repeat(count, 1.0)) else { return };
        let before = (self.objective(penalty), self.coefficients.clone(), self.scores.clone());
        self.coefficients.fill(0.0);
        for (point, weight) in history[1..].iter().zip(&weights) {
            add_scaled(&mut self.coefficients, weight / weights.sum(), point);
        }
        self.rescore();
        // Near the minimum the objective is flat to rounding, and the extrapolation is still the better point.
        let better = self.objective(penalty) <= before.0 * (1.0 + 1e-14);
        if !better {
            (_, self.coefficients, self.scores) = before;
        }
    }
}
