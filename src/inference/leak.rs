//! An allowance for the bias that a linear term's neighbours may leak into its estimate.
//!
//! A direction `w` is exactly orthogonal only to the strong set. Another column `k` biases the estimate
//! by `w'x_k` times the part of its effect that the initial fit missed, and the residual estimates that
//! part. Subtracting so noisy a bias costs more than it gains, so it is added to the variance instead.
//! A near copy gets a large allowance, which is what stops it from being found in place of the true
//! predictor.

use super::initial::Initial;
use super::nodewise::End;
use crate::design::terms::{Design, columns_per_task};
use crate::error::Result;
use crate::numeric::kernels::{dot, dots};
use crate::runtime::Runtime;
use crate::solver::span::Span;

/// A bias under this share of the standard error changes coverage by about a point, and is ignored.
const HARMLESS: f64 = 0.3;

pub(super) struct Leaks<'a> {
    design: &'a Design,
    strong: &'a Span,
    /// For each design column that is some target's neighbour, its coefficient if it joined the strong set.
    effects: Vec<f64>,
}

impl<'a> Leaks<'a> {
    pub fn new(design: &'a Design, initial: &'a Initial, ends: &[End], runtime: &Runtime) -> Result<Self> {
        let (strong, residual) = (&*initial.fit.span, initial.fit.residual());
        let mut effects = vec![0.0; design.x.cols()];
        ends.iter().flat_map(|end| &end.neighbours).for_each(|&column| effects[column as usize] = 1.0);
        let per_task = columns_per_task(design.rows());
        runtime.for_each(effects.chunks_mut(per_task).enumerate(), |(task, effects)| {
            let mut left = Vec::new();
            for (effect, column) in effects.iter_mut().zip(task * per_task..).filter(|(effect, _)| **effect != 0.0) {
                design.x.col(column).clone_into(&mut left);
                strong.weigh(&mut left);
                let whole = dot(&left, &left);
                strong.project_out(&mut left);
                let square = dot(&left, &left);
                *effect = if square > 1e-10 * whole { dot(&left, &residual) / square } else { 0.0 };
            }
            Ok(())
        })?;
        Ok(Self { design, strong, effects })
    }

    /// What to add to a term's `variance`. `strong_estimate` is its estimate, if the term is strong.
    pub fn allowance(&self, neighbours: &[u32], direction: &[f64], variance: f64, strong_estimate: Option<f64>) -> f64 {
        let mut leaks = vec![0.0; neighbours.len()];
        dots(self.design.x.all(), |k| neighbours[k] as usize, &self.strong.weighed(direction), &mut leaks);
        let biases = leaks.iter().zip(neighbours).map(|(leak, &column)| leak * self.effects[column as usize]);
        let excess = |bias: f64| (bias * bias - HARMLESS * HARMLESS * variance).max(0.0);
        // The worst of many is mostly noise, so it counts by half.
        let worst = biases.clone().map(excess).fold(0.0, f64::max) / 2.0;
        match strong_estimate {
            // A strong term may have been chosen for standing in for its two closest neighbours. That
            // hides part of their effects, so what shows counts for more, up to a doubled standard error.
            Some(estimate) => {
                let absorbed = (estimate.signum() * biases.take(2).sum::<f64>()).max(0.0);
                worst.max((3.0 * excess(absorbed)).min(3.0 * variance))
            }
            // Any other term may have lost its place to a near copy, which the residual cannot show.
            None => worst + variance * leaks.iter().fold(0.0, |most: f64, leak| most.max(leak * leak - 0.6)).min(1.0),
        }
    }
}
