//! An allowance for the bias that a term's neighbours may leak into its estimate.
//!
//! A direction `w` is exactly orthogonal only to the strong set. Another column `k` biases the estimate
//! by `w'x_k` times the part of its effect that the initial fit missed, and the residual estimates that
//! part. Subtracting so noisy a bias costs more than it gains, so it is added to the variance instead.
//! A near copy gets a large allowance, which is what stops it from being found in place of the true
//! predictor.

use std::borrow::Cow;

use nalgebra::{DMatrix, Matrix3, Vector3};

use super::nodewise::End;
use super::wald::Spread;
use crate::design::terms::{Design, columns_per_task};
use crate::error::Result;
use crate::numeric::kernels::{dot, dots};
use crate::numeric::matrix::Block;
use crate::numeric::small::products;
use crate::runtime::Runtime;
use crate::solver::span::Span;

/// A bias under this share of the standard error changes coverage by about a point, and is ignored.
const HARMLESS: f64 = 0.3;
/// How many times a strong term's visible bias counts, and the most that it adds, which doubles the standard error.
const ABSORBED_WEIGHT: f64 = 3.0;
const MOST_ABSORBED: f64 = 3.0;
/// A neighbour whose squared leak passes this is a near copy.
const NEAR_COPY: f64 = 0.7;
/// Chance gives a squared bias of this many times its mean about one time in twenty. Beyond it the allowance rises
/// by the weight, up to the most.
const MASKED_BAR: f64 = 3.75;
const MASKED_WEIGHT: f64 = 8.0;
const MOST_MASKED: f64 = 5.0;
/// The allowance rests on a few noisy numbers, and counts as this many degrees of freedom.
const ALLOWANCE_DF: f64 = 7.0;

pub(super) struct Leaks<'a> {
    design: &'a Design,
    strong: &'a Span,
    /// For each term that is some node's neighbour, its coefficients if it joined the strong set.
    effects: Vec<f64>,
    residual: &'a [f64],
}

impl<'a> Leaks<'a> {
    pub fn new(
        design: &'a Design,
        strong: &'a Span,
        residual: &'a [f64],
        ends: &[End],
        runtime: &Runtime,
    ) -> Result<Self> {
        let mut neighbours: Vec<usize> =
            ends.iter().flat_map(|end| &end.neighbours).map(|&term| term as usize).collect();
        let mut is_new = vec![true; design.terms.len()];
        neighbours.retain(|&term| std::mem::take(&mut is_new[term]));
        let parts = runtime.map(neighbours.chunks(columns_per_task(design.rows())), |terms| {
            let (mut effects, mut left) = (Vec::new(), Vec::new());
            for block in terms.iter().map(|&term| design.block(term)) {
                left.clear();
                block.columns().for_each(|column| left.extend(column));
                left.chunks_mut(block.rows).for_each(|column| strong.weigh(column));
                // This ridge leaves a term that lies in the strong span with no effect.
                let ridge = 1e-8 * dot(&left, &left) + f64::MIN_POSITIVE;
                left.chunks_mut(block.rows).for_each(|column| strong.project_out(column));
                let left = Block::new(&left, block.rows, block.cols, block.rows);
                let (mut gram, mut cross) = (products(left, left), products(left, Block::vector(residual)));
                (0..block.cols).for_each(|k| gram[(k, k)] += ridge);
                gram.cholesky().inspect(|cholesky| cholesky.solve_mut(&mut cross));
                effects.extend(cross.iter().copied());
            }
            Ok(effects)
        })?;
        let mut effects = vec![0.0; design.x.cols()];
        design
            .columns_of(&neighbours)
            .into_iter()
            .zip(parts.concat())
            .for_each(|(column, effect)| effects[column] = effect);
        Ok(Self { design, strong, effects, residual })
    }

    fn weighed<'v>(&self, vector: &'v [f64]) -> Cow<'v, [f64]> {
        if self.strong.root.is_some() { self.strong.weighed(vector).into() } else { vector.into() }
    }

    /// Each neighbour's bias in the correction along `direction`, and the leak of each of their columns.
    fn biases(&self, neighbours: &[u32], direction: &[f64]) -> (Vec<f64>, Vec<f64>) {
        let own = |&term: &u32| self.design.columns(term as usize);
        let mut columns = Vec::with_capacity(neighbours.len());
        columns.extend(neighbours.iter().flat_map(own));
        let mut leaks = vec![0.0; columns.len()];
        dots(self.design.x.all(), |k| columns[k], &self.weighed(direction), &mut leaks);
        let mut rest = leaks.iter();
        let bias = |term| self.effects[own(term)].iter().zip(rest.by_ref()).map(|(effect, leak)| effect * leak).sum();
        (neighbours.iter().map(bias).collect(), leaks)
    }

    /// The factor on the covariance of several corrections.
    pub fn joint_inflation(&self, neighbours: &[u32], directions: Block, spread: &Spread) -> f64 {
        let biases: Vec<Vec<f64>> =
            directions.columns().map(|direction| self.biases(neighbours, direction).0).collect();
        let biases = DMatrix::from_fn(directions.cols, neighbours.len(), |direction, k| biases[direction][k]);
        1.0 + worst(spread.statistics(&biases).into_iter())
    }

    /// The factor on a linear term's `variance`. `strong_estimate` is its estimate, if the term is strong.
    pub fn inflation(
        &self,
        term: usize,
        neighbours: &[u32],
        direction: &[f64],
        variance: f64,
        strong_estimate: Option<f64>,
    ) -> f64 {
        let (biases, leaks) = self.biases(neighbours, direction);
        let worst = worst(biases.iter().map(|bias| bias * bias / variance));
        // A strong term may have been chosen for standing in for its two closest neighbours. That hides
        // part of their effects, so what shows counts for more.
        let absorbed = strong_estimate.map_or(0.0, |estimate| estimate.signum() * biases.iter().take(2).sum::<f64>());
        let absorbed = (ABSORBED_WEIGHT * excess(absorbed.max(0.0).powi(2) / variance)).min(MOST_ABSORBED);
        // A near copy may have taken the term's place or lent it its effect, which the residual cannot show.
        let rivalry = leaks.iter().fold(0.0, |most: f64, leak| most.max(leak * leak - NEAR_COPY)).min(1.0);
        let may_be_masked = self.design.is_scalar() && strong_estimate.is_none();
        let masked = if may_be_masked { self.masked(term, neighbours, &leaks, direction, variance) } else { 0.0 };
        1.0 + worst.max(absorbed).max(masked) + rivalry
    }

    /// The allowance for the two closest neighbours when they are fitted together with the term, since effects of
    /// opposite signs hide each other until then.
    fn masked(&self, term: usize, neighbours: &[u32], leaks: &[f64], direction: &[f64], variance: f64) -> f64 {
        let [first, second, ..] = *neighbours else { return 0.0 };
        let columns = [term, first as usize, second as usize].map(|column| self.weighed(self.design.x.col(column)));
        let Some(gram) = Matrix3::from_fn(|a, b| dot(&columns[a], &columns[b])).cholesky() else { return 0.0 };
        let leaks = Vector3::new(0.0, leaks[0], leaks[1]);
        let weights = gram.solve(&leaks);
        let bias = weights.dot(&Vector3::from_fn(|k, _| dot(&columns[k], self.residual)));
        let by_chance = weights.dot(&leaks) / dot(direction, direction);
        (MASKED_WEIGHT * (bias * bias / variance - MASKED_BAR * by_chance)).clamp(0.0, MOST_MASKED)
    }
}

/// The degrees of freedom of a variance after its inflation.
pub(crate) fn inflated_df(df: f64, inflation: f64) -> f64 {
    df.min(ALLOWANCE_DF / (1.0 - inflation.recip()).powi(2))
}

/// How far a squared bias, as a share of the variance, exceeds a harmless one.
fn excess(share: f64) -> f64 {
    (share - HARMLESS * HARMLESS).max(0.0)
}

/// The worst of many biases is mostly noise, so it counts by half.
fn worst(shares: impl Iterator<Item = f64>) -> f64 {
    excess(shares.fold(0.0, f64::max)) / 2.0
}
