//! A start for a binary fit of every column, by conjugate gradients (Polak and Ribière).
//!
//! Fisher scoring factorizes the weighted design at each step. Here the plain Gram matrix is factorized
//! once, as a preconditioner, and a step is two passes over the design.

use super::unpenalized::{CONVERGED, Problem};
use crate::error::Result;
use crate::numeric::factor::{gram, inverse_root};
use crate::numeric::kernels::{add_scaled, apply_with, combine, dot, dots, sum_of, sums_of};
use crate::runtime::ranges;

/// With fewer columns, a factorization costs little more than a step does.
const FEWEST_COLUMNS: usize = 16;
const MOST_STEPS: usize = 60;
/// Entries of the design in one task's band of rows.
const BAND_ENTRIES: usize = 1 << 20;

impl Problem<'_> {
    /// The intercept and the coefficients of maximum likelihood, or zeros if that is not soon reached.
    pub(super) fn approach(&self) -> Result<Vec<f64>> {
        let (x, runtime) = (self.design.x.all(), self.runtime);
        let (rows, zeros) = (x.rows as f64, vec![0.0; x.cols + 1]);
        if x.cols < FEWEST_COLUMNS {
            return Ok(zeros);
        }
        let (root, band) = (inverse_root(&gram(x, runtime)?, runtime)?, (BAND_ENTRIES / x.cols).max(512));
        let (mut coefficients, mut direction, mut last) = (zeros.clone(), zeros.clone(), None::<(Vec<f64>, f64)>);
        let [mut predictor, mut weights, mut change] = [(); 3].map(|()| vec![0.0; x.rows]);
        for _ in 0..MOST_STEPS {
            let parts = runtime.map(weights.chunks_mut(band).zip(ranges(x.rows, band)), |(weights, rows)| {
                let mut residuals = Vec::with_capacity(rows.len());
                for (weight, row) in weights.iter_mut().zip(rows.clone()) {
                    let working = self.loss.working(self.response[row], predictor[row]);
                    *weight = working.weight * self.weights.map_or(1.0, |weights| weights[row]);
                    residuals.push(*weight * working.residual);
                }
                let mut score = vec![sum_of(&residuals, |residual| residual); x.cols + 1];
                dots(x.rows(rows), |k| k, &residuals, &mut score[1..]);
                Ok(score)
            })?;
            let (mut score, mut along, mut ascent) = (zeros.clone(), vec![0.0; x.cols], zeros.clone());
            parts.iter().for_each(|part| add_scaled(&mut score, 1.0, part));
            // The columns are centred, so the intercept stands apart in their Gram matrix.
            ascent[0] = score[0] / rows;
            dots(root.all(), |k| k, &score[1..], &mut along);
            combine(root.all(), x.cols, |k| (along[k], k), &mut ascent[1..]);
            let size = dot(&ascent, &score);
            if size < 0.1 * CONVERGED * sum_of(&weights, |weight| weight) / rows {
                return Ok(coefficients);
            }
            let keep = last.map_or(0.0, |(score, before)| ((size - dot(&ascent, &score)) / before).max(0.0));
            apply_with(&mut direction, &ascent, |direction, ascent| ascent + keep * direction);
            runtime.for_each(change.chunks_mut(band).zip(ranges(x.rows, band)), |(change, rows)| {
                change.fill(direction[0]);
                combine(x.rows(rows), x.cols, |k| (direction[k + 1], k), change);
                Ok(())
            })?;
            let [curvature] = sums_of(&change, &weights, |change, weight| [weight * change * change]);
            let length = dot(&direction, &score) / curvature;
            add_scaled(&mut coefficients, length, &direction);
            add_scaled(&mut predictor, length, &change);
            last = Some((score, size));
        }
        Ok(zeros)
    }
}
