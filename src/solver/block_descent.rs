//! The group lasso with one or many responses, by block coordinate descent on a working set's Gram matrix.
//!
//! Each step minimizes a quadratic bound, which is exact for an orthonormal block. Every few sweeps
//! Anderson extrapolation (Bertrand and Massias, 2021) is tried, and kept if it lowers the objective.

use std::ops::Range;

use nalgebra::{DMatrix, DVector};

use super::space::Penalty;
use crate::error::Result;
use crate::numeric::kernels::{add_scaled, combine, dot};
use crate::numeric::matrix::{Block, Matrix};
use crate::runtime::Runtime;

const SWEEPS_PER_EXTRAPOLATION: usize = 5;
const MOST_SWEEPS: usize = 20_000;

struct Group {
    places: Range<usize>,
    factor: f64,
    /// An upper bound on the eigenvalues of the group's own Gram matrix.
    curvature: f64,
}

/// Vectors over the working columns are kept one for each response.
pub(super) struct BlockDescent {
    pub terms: Vec<usize>,
    pub columns: Vec<usize>,
    pub coefficients: Vec<Vec<f64>>,
    pub threshold: f64,
    target_square: f64,
    groups: Vec<Group>,
    gram: Matrix,
    cross: Vec<Vec<f64>>,
    scores: Vec<Vec<f64>>,
    change: Vec<f64>,
}

impl BlockDescent {
    /// `target_square` is the mean over the responses.
    pub fn new(responses: usize, target_square: f64) -> Self {
        let empty = vec![Vec::new(); responses];
        Self {
            terms: Vec::new(),
            columns: Vec::new(),
            coefficients: empty.clone(),
            threshold: 0.0,
            target_square,
            groups: Vec::new(),
            gram: Matrix::default(),
            cross: empty.clone(),
            scores: empty,
            change: Vec::new(),
        }
    }

    /// Adds a term to the working set if it violates the optimality conditions.
    ///
    /// `products` has a column for each of the term's: its products with the working columns, then
    /// with the term's own, then with the responses.
    pub fn offer(&mut self, term: usize, columns: Range<usize>, factor: f64, products: Block) -> Result<bool> {
        let places = self.columns.len()..self.columns.len() + columns.len();
        let score = |column: &[f64], response: usize| {
            column[places.end + response] - dot(&column[..places.start], &self.coefficients[response])
        };
        let responses = 0..self.cross.len();
        let scores: Vec<f64> = responses.flat_map(|k| products.columns().map(move |column| score(column, k))).collect();
        if dot(&scores, &scores).sqrt() <= self.threshold * factor * (1.0 + 1e-9) + 1e-12 * self.target_square.sqrt() {
            return Ok(false);
        }
        self.gram.reserve_square(places.end)?;
        for (place, column) in places.clone().zip(products.columns()) {
            for (other, &value) in column[..places.end].iter().enumerate() {
                (self.gram[(other, place)], self.gram[(place, other)]) = (value, value);
            }
            self.cross.iter_mut().zip(&column[places.end..]).for_each(|(cross, &value)| cross.push(value));
        }
        self.scores.iter_mut().zip(scores.chunks(columns.len())).for_each(|(all, new)| all.extend(new));
        self.coefficients.iter_mut().for_each(|coefficients| coefficients.resize(places.end, 0.0));
        let absolute_sum = |column: &[f64]| column[places.clone()].iter().map(|value| value.abs()).sum::<f64>();
        let curvature = products.columns().map(absolute_sum).fold(0.0, f64::max);
        self.terms.push(term);
        self.columns.extend(columns);
        self.groups.push(Group { places, factor, curvature });
        self.update(self.groups.len() - 1);
        Ok(true)
    }

    /// Sweeps until no score moves by more than `tolerance` times the threshold. False if it gave up.
    pub fn settle(&mut self, penalty: Penalty, tolerance: f64, runtime: &Runtime) -> Result<bool> {
        let mut history = Vec::new();
        for sweep in 1..=MOST_SWEEPS {
            self.threshold = penalty.threshold(self.residual_square(), self.target_square);
            let largest = (0..self.groups.len()).map(|group| self.update(group)).fold(0.0, f64::max);
            if largest <= tolerance * self.threshold + 1e-13 * self.target_square.sqrt() {
                return Ok(true);
            }
            history.push(self.coefficients.concat());
            if history.len() > SWEEPS_PER_EXTRAPOLATION {
                self.extrapolate(&history, penalty);
                history.clear();
            }
            if sweep % 16 == 0 {
                runtime.poll()?;
            }
        }
        Ok(false)
    }

    /// Each working term with the norm of its coefficients.
    pub fn norms(&self) -> impl Iterator<Item = (usize, f64)> {
        let norm = |group: &Group| {
            self.coefficients.iter().flat_map(|all| &all[group.places.clone()]).map(|b| b * b).sum::<f64>().sqrt()
        };
        self.terms.iter().copied().zip(self.groups.iter().map(norm))
    }

    /// One step on one group; returns how far it moved the group's scores.
    fn update(&mut self, group: usize) -> f64 {
        let Group { ref places, factor, curvature } = self.groups[group];
        let step = curvature.recip();
        self.change.clear();
        for (coefficients, scores) in self.coefficients.iter().zip(&self.scores) {
            let pairs = coefficients[places.clone()].iter().zip(&scores[places.clone()]);
            self.change.extend(pairs.map(|(coefficient, score)| coefficient + step * score));
        }
        let shrink = (1.0 - step * self.threshold * factor / dot(&self.change, &self.change).sqrt()).max(0.0);
        for (coefficients, change) in self.coefficients.iter_mut().zip(self.change.chunks_mut(places.len())) {
            for (coefficient, change) in coefficients[places.clone()].iter_mut().zip(change) {
                (*coefficient, *change) = (shrink * *change, *coefficient - shrink * *change);
            }
        }
        let moved = dot(&self.change, &self.change).sqrt();
        if moved > 0.0 {
            let gram = self.gram.all().rows(0..self.columns.len());
            for (scores, change) in self.scores.iter_mut().zip(self.change.chunks(places.len())) {
                combine(gram, change.len(), |k| (change[k], places.start + k), scores);
            }
        }
        curvature * moved
    }

    fn residual_square(&self) -> f64 {
        let parts = self.coefficients.iter().zip(&self.cross).zip(&self.scores);
        let explained: f64 = parts.map(|((b, cross), scores)| dot(b, cross) + dot(b, scores)).sum();
        self.target_square - explained / self.cross.len() as f64
    }

    fn objective(&self, penalty: Penalty) -> f64 {
        let size: f64 = self.norms().zip(&self.groups).map(|((_, norm), group)| norm * group.factor).sum();
        let (responses, square) = (self.cross.len() as f64, self.residual_square());
        match penalty {
            Penalty::Fixed(level) => responses * square / 2.0 + level * size,
            Penalty::Scaled(level) => responses * square.max(0.0).sqrt() + level * size,
        }
    }

    fn extrapolate(&mut self, history: &[Vec<f64>], penalty: Penalty) {
        let (size, count) = (self.columns.len(), history.len() - 1);
        let steps = DMatrix::from_fn(history[0].len(), count, |row, k| history[k + 1][row] - history[k][row]);
        let Some(weights) = steps.tr_mul(&steps).lu().solve(&DVector::repeat(count, 1.0)) else { return };
        let mut mixed = vec![0.0; history[0].len()];
        history[1..]
            .iter()
            .zip(&weights)
            .for_each(|(point, weight)| add_scaled(&mut mixed, weight / weights.sum(), point));

        let before = (self.objective(penalty), self.coefficients.clone(), self.scores.clone());
        self.coefficients = mixed.chunks(size).map(<[f64]>::to_vec).collect();
        self.scores.clone_from(&self.cross);
        for (scores, coefficients) in self.scores.iter_mut().zip(&self.coefficients) {
            combine(self.gram.all().rows(0..size), size, |k| (-coefficients[k], k), scores);
        }
        // Near the minimum the objective is flat to rounding, and the extrapolation is still the better point.
        let better = self.objective(penalty) <= before.0 * (1.0 + 1e-14);
        if !better {
            (_, self.coefficients, self.scores) = before;
        }
    }
}
