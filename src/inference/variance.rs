//! The variance of a correction `w' e`, and tests on it.
//!
//! Every estimator here is a sum of squared *scores*: `w_i e_i` with the leverage correction HC2, their
//! totals over clusters, their moving sums (which gives Bartlett's weights), or `w_i` times the noise
//! level. Degrees of freedom are Satterthwaite's.

use std::sync::Arc;

use nalgebra::{DMatrix, DVector};

use super::initial::Initial;
use super::recipe::Recipe;
use super::strong_set::EXACT_FIT;
use crate::design::terms::{Design, fill};
use crate::error::Result;
use crate::numeric::distribution::f_tail;
use crate::numeric::factor::{Triangle, gram, inverse_root, multiply_triangular};
use crate::numeric::kernels::{apply_with, dot, sums_of};
use crate::numeric::matrix::{Block, Matrix};
use crate::runtime::Runtime;
use crate::solver::loss::Loss;
use crate::solver::unpenalized::Refit;

#[derive(Clone)]
pub(crate) enum Variance {
    Classical,
    Robust,
    /// Each row's cluster, numbered from 0 without gaps, and the number of clusters.
    Cluster(Arc<[usize]>, usize),
    /// The last lag with a positive weight.
    Hac(usize),
}

impl Variance {
    /// Whether the noise of two different rows may be correlated.
    pub fn links(&self, a: usize, b: usize) -> bool {
        match self {
            Self::Classical | Self::Robust => false,
            Self::Cluster(labels, _) => labels[a] == labels[b],
            Self::Hac(lags) => a.abs_diff(b) <= *lags,
        }
    }

    /// The unit of each row, for dealing rows into folds.
    pub fn units(&self, rows: usize) -> Vec<usize> {
        if let Self::Cluster(labels, _) = self { labels.to_vec() } else { (0..rows).collect() }
    }
}

pub(crate) struct Noise {
    pub kind: Variance,
    /// The residuals with their small-sample corrections, or the noise level on every row.
    factors: Vec<f64>,
    /// The variance of a weighed residual.
    pub level: f64,
    /// The most degrees of freedom that any test has.
    pub df: f64,
    /// Whether each test's degrees of freedom are lowered to suit its direction.
    satterthwaite: bool,
    /// Whether no variance may fall below the one that the model implies.
    floored: bool,
    /// The share of each row's variance that is taken from the pooled level. In a sparse fit that level counts
    /// as 30 rows, which steadies the far tail that multiplicity corrections look at.
    pooled: f64,
}

/// The covariance of a few corrections, and what a test of them needs.
pub(crate) struct Spread {
    pub covariance: DMatrix<f64>,
    /// The degrees of freedom of one combination of them.
    pub df: f64,
    /// Makes the directions orthonormal.
    pub whitener: DMatrix<f64>,
    /// The degrees of freedom of the variance that the joint test divides by.
    joint_df: f64,
}

/// An F test. With one degree of freedom above, it is the square of a t test.
#[derive(Clone, Copy)]
pub(crate) struct Test {
    pub f: f64,
    pub numerator: f64,
    pub denominator: f64,
}

impl Test {
    pub fn p_value(&self) -> f64 {
        f_tail(self.f, self.numerator, self.denominator)
    }
}

impl Noise {
    pub fn new(recipe: &Recipe, initial: &Initial, is_full: bool) -> Self {
        let (fit, is_squared) = (&initial.reference, recipe.loss == Loss::Squared);
        let (mut factors, rows) = (fit.residual(), fit.working.len() as f64);
        let spare = (fit.df() - initial.selected as f64).max(1.0);
        let level = if is_squared { (fit.deviance / spare).max(EXACT_FIT) } else { 1.0 };
        let kind = if level > EXACT_FIT { recipe.variance.clone() } else { Variance::Classical };
        let mut df = if is_squared && !recipe.paper { spare } else { f64::INFINITY };
        let mut pooled = 0.0;
        let mut scale = |by: f64| factors.iter_mut().for_each(|factor| *factor *= by.sqrt());
        match kind {
            Variance::Classical => factors.fill(level.sqrt()),
            Variance::Robust if recipe.paper => {}
            Variance::Robust => {
                if is_squared && !is_full {
                    pooled = 30.0 / (30.0 + rows);
                }
                for (factor, leverage) in factors.iter_mut().zip(fit.span.leverage()) {
                    // A row that is fitted exactly says nothing of its own noise.
                    let own = if leverage < 1.0 - 1e-9 { factor.powi(2) / (1.0 - leverage) } else { level };
                    *factor = ((1.0 - pooled) * own + pooled * level).sqrt();
                }
            }
            Variance::Cluster(_, count) => {
                df = df.min(count as f64 - 1.0);
                scale(count as f64 / (count as f64 - 1.0) * (rows - 1.0) / spare);
            }
            Variance::Hac(lags) => {
                df = df.min(1.5 * rows / (lags + 1) as f64);
                scale(rows / spare / (lags + 1) as f64);
            }
        }
        let floored = !is_squared && !recipe.paper && !is_full;
        let satterthwaite = match kind {
            Variance::Classical => false,
            Variance::Robust => !recipe.paper && !floored,
            _ => true,
        };
        Self { kind, factors, level, df, satterthwaite, floored, pooled }
    }

    /// How many times more the score of a typical column varies than it would with independent rows, or 1.
    pub fn inflation(kind: &Variance, design: &Design, fit: &Refit) -> f64 {
        let window = match kind {
            Variance::Classical | Variance::Robust => return 1.0,
            Variance::Cluster(..) => 1.0,
            Variance::Hac(lags) => (lags + 1) as f64,
        };
        let factors = fit.span.weighed(&fit.residual());
        let noise = |kind| Self {
            kind,
            factors: factors.clone(),
            level: 1.0,
            df: 1.0,
            satterthwaite: false,
            floored: false,
            pooled: 0.0,
        };
        let total = |noise: Self| {
            let sample = design.x.columns().step_by(design.x.cols().div_ceil(512));
            sample.map(|column| noise.single(column, &mut Vec::new()).0).sum::<f64>()
        };
        (total(noise(kind.clone())) / window / total(noise(Variance::Robust))).max(1.0)
    }

    /// The scores of a direction: the covariance of two corrections is the product of theirs.
    pub fn scores(&self, direction: &[f64], out: &mut Vec<f64>) {
        let rows = direction.iter().zip(&self.factors).map(|(weight, factor)| weight * factor);
        out.clear();
        match &self.kind {
            Variance::Classical | Variance::Robust => {
                out.extend_from_slice(direction);
                apply_with(out, &self.factors, |weight, factor| weight * factor);
            }
            Variance::Cluster(labels, count) => {
                out.resize(*count, 0.0);
                labels.iter().zip(rows).for_each(|(&label, score)| out[label] += score);
            }
            Variance::Hac(lags) => {
                out.extend(rows.chain(std::iter::repeat_n(0.0, *lags)).scan(0.0, |sum, score| {
                    *sum += score;
                    Some(*sum)
                }));
                (lags + 1..out.len()).rev().for_each(|end| out[end] -= out[end - lags - 1]);
            }
        }
    }

    /// The scores of several directions, side by side.
    pub fn score_matrix(&self, directions: &[&[f64]], runtime: &Runtime) -> Result<Matrix> {
        let units = match self.kind {
            Variance::Classical | Variance::Robust => self.factors.len(),
            Variance::Cluster(_, count) => count,
            Variance::Hac(lags) => self.factors.len() + lags,
        };
        fill(units, directions.len(), runtime, |k, out| {
            let mut scores = Vec::new();
            self.scores(directions[k], &mut scores);
            out.copy_from_slice(&scores);
        })
    }

    /// The variance of one correction and its degrees of freedom.
    pub fn single(&self, direction: &[f64], buffer: &mut Vec<f64>) -> (f64, f64) {
        if let Variance::Classical | Variance::Robust = self.kind {
            let sums = |weight: f64, factor: f64| [(weight * factor).powi(2), weight * weight, weight.powi(4)];
            let [variance, shares, squares] = sums_of(direction, &self.factors, sums);
            return (variance.max(if self.floored { shares } else { 0.0 }), self.degrees_from(shares, squares));
        }
        self.scores(direction, buffer);
        let variance = dot(buffer, buffer).max(if self.floored { dot(direction, direction) } else { 0.0 });
        buffer.clear();
        buffer.extend_from_slice(direction);
        apply_with(buffer, direction, |a, b| a * b);
        (variance, self.degrees(buffer))
    }

    /// [`Self::single`], with a robust variance that rests on few rows drawn toward the pooled one, which counts as
    /// ten more. A curve's ends and the mean at a row of x rest on two or three rows, and their intervals would otherwise be erratic and very wide.
    pub fn steadied(&self, direction: &[f64], buffer: &mut Vec<f64>) -> (f64, f64) {
        const POOLED_DF: f64 = 10.0;
        let (variance, df) = self.single(direction, buffer);
        if !(matches!(self.kind, Variance::Robust) && self.satterthwaite) {
            return (variance, df);
        }
        let share = POOLED_DF / (df + POOLED_DF);
        ((1.0 - share) * variance + share * self.level * dot(direction, direction), (df + POOLED_DF).min(self.df))
    }

    /// The degrees of freedom of a variance in which the rows have these shares.
    fn degrees(&self, shares: &[f64]) -> f64 {
        let (mut totals, mut shares) = (Vec::new(), shares);
        if let Variance::Cluster(labels, count) = &self.kind {
            totals.resize(*count, 0.0);
            labels.iter().zip(shares).for_each(|(&label, share)| totals[label] += share);
            shares = &totals;
        }
        let [sum, squares] = sums_of(shares, shares, |share, _| [share, share * share]);
        self.degrees_from(sum, squares)
    }

    /// The same, from the sum of the shares of independent units and the sum of their squares.
    fn degrees_from(&self, sum: f64, squares: f64) -> f64 {
        if self.satterthwaite { (sum * sum / squares / (1.0 - self.pooled).powi(2)).min(self.df) } else { self.df }
    }

    /// The joint spread of a few corrections. `None` if their directions are dependent.
    pub fn spread(&self, directions: Block, runtime: &Runtime) -> Result<Option<Spread>> {
        let (width, plain) = (directions.cols, gram(directions, runtime)?);
        let root = inverse_root(&plain, runtime)?;
        if (0..width).any(|k| root[(k, k)] == 0.0) {
            return Ok(None);
        }
        let scores = self.score_matrix(&directions.columns().collect::<Vec<_>>(), runtime)?;
        let (mut covariance, whitener) = (gram(scores.all(), runtime)?.small(), root.small());
        if self.floored && (whitener.transpose() * &covariance * &whitener).trace() < width as f64 {
            covariance = plain.small();
        }
        drop(scores);
        let (mut orthonormal, mut shares) = (Matrix::zeros(directions.rows, width)?, vec![0.0; directions.rows]);
        multiply_triangular(&mut orthonormal, Some(directions), (root.all(), Triangle::Upper), runtime)?;
        orthonormal.columns().for_each(|column| apply_with(&mut shares, column, |sum, value| sum + value * value));
        let joint_df = self.degrees(&shares);
        // One combination's shares are a chi-square of one degree of freedom about those of the block.
        let df = if self.satterthwaite { joint_df * (width + 2) as f64 / (3 * width) as f64 } else { joint_df };
        Ok(Some(Spread { covariance, df: df.max(1.0), whitener, joint_df }))
    }
}

impl Spread {
    pub fn inflated(self, by: f64) -> Self {
        Self { covariance: self.covariance * by, ..self }
    }

    /// The Wald test that all are zero, with Rao and Scott's second-order correction (1984).
    ///
    /// It measures the estimates as even noise would, and takes only the null distribution from the
    /// sandwich, which is too noisy to invert. Under even noise it is the usual F test.
    pub fn test(&self, estimates: &[f64]) -> Test {
        let relative = self.whitener.transpose() * &self.covariance * &self.whitener;
        let size = (self.whitener.transpose() * DVector::from_column_slice(estimates)).norm_squared();
        // Noise in the sandwich makes it look more uneven than it is, by a known amount.
        let unevenness = relative.norm_squared() / relative.trace().powi(2) - 2.0 / self.joint_df;
        let numerator = unevenness.max((estimates.len() as f64).recip()).recip();
        Test { f: size / relative.trace(), numerator, denominator: self.joint_df }
    }
}
