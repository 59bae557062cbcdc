//! The variance of a correction `w' e`, from a fit's residuals.
//!
//! Robust variances have the leverage correction HC2, and degrees of freedom are Satterthwaite's.

use nalgebra::DVector;

use super::initial::Initial;
use super::jackknife::corrected;
use super::recipe::Recipe;
use super::variance::Variance;
use super::wald::{Spread, Test};
use crate::design::terms::fill;
use crate::error::Result;
use crate::numeric::factor::{Triangle, gram, inverse_root, multiply_triangular};
use crate::numeric::kernels::{apply, apply_with, combine, dot, sums_of};
use crate::numeric::matrix::{Block, Matrix};
use crate::runtime::Runtime;
use crate::solver::loss::Loss;
use crate::solver::unpenalized::EXACT_FIT;

/// In a sparse fit the pooled noise level counts as this many rows, which steadies the far tail that multiplicity
/// corrections look at.
const POOLED_ROWS: f64 = 40.0;

/// A direction rests on few rows if its effective number of them is under this, and under this share of all.
const FEW_ROWS: (f64, f64) = (100.0, 0.05);

/// The mean leverage past which clusters, and runs of a series, are jackknifed. Bartlett's weights lose some variance
/// by themselves, so runs bear less.
const CLUSTER_LEVERAGE: f64 = 0.25;
const RUN_LEVERAGE: f64 = 0.15;

pub(crate) struct Noise {
    pub kind: Variance,
    /// What stands for each row's noise: its residual with a small-sample correction, or the noise level.
    errors: Vec<f64>,
    /// The variance of a weighed residual.
    pub level: f64,
    /// The most degrees of freedom that any test has.
    pub df: f64,
    /// Whether each test's degrees of freedom are lowered to suit its direction.
    satterthwaite: bool,
    /// The share of the variance that the model implies below which none may fall, unless the paper is followed.
    floor: Option<f64>,
    /// The share of each row's variance that is taken from the pooled level.
    pooled: f64,
    is_binary: bool,
}

impl Noise {
    pub fn new(recipe: &Recipe, initial: &Initial, runtime: &Runtime) -> Result<Self> {
        let (fit, is_full, is_squared) = (&initial.reference, initial.is_full, recipe.loss == Loss::Squared);
        let (mut errors, rows) = (fit.residual(), fit.working.len() as f64);
        let spare = (fit.df() - initial.selected as f64).max(1.0);
        let level = if is_squared { (fit.deviance / spare).max(EXACT_FIT) } else { 1.0 };
        let kind = if level > EXACT_FIT { recipe.variance.clone() } else { Variance::Classical };
        let mut df = if is_squared && !recipe.paper { spare } else { f64::INFINITY };
        let mut pooled = 0.0;
        match kind {
            Variance::Classical => errors.fill(level.sqrt()),
            Variance::Robust if recipe.paper => {}
            Variance::Robust => {
                if is_squared && !is_full {
                    pooled = POOLED_ROWS / (POOLED_ROWS + rows);
                }
                for (error, leverage) in errors.iter_mut().zip(fit.span.leverage(runtime)?) {
                    // A row that is fitted exactly says nothing of its own noise.
                    let own = if leverage < 1.0 - 1e-9 { error.powi(2) / (1.0 - leverage) } else { level };
                    *error = ((1.0 - pooled) * own + pooled * level).sqrt();
                }
            }
            Variance::Cluster(ref labels, count) => {
                df = df.min(count as f64 - 1.0);
                let usual = count as f64 / (count as f64 - 1.0) * (rows - 1.0) / spare;
                errors = corrected(&fit.span, (labels, count), errors, (CLUSTER_LEVERAGE, usual), runtime)?;
            }
            Variance::Hac(lags) => {
                df = df.min(1.5 * rows / (lags + 1) as f64);
                // Runs of rows as long as the window are like clusters.
                let (count, length) = (errors.len().div_ceil(lags + 1), errors.len());
                let runs: Vec<usize> = (0..length).map(|row| row * count / length).collect();
                errors = corrected(&fit.span, (&runs, count), errors, (RUN_LEVERAGE, rows / spare), runtime)?;
                apply(&mut errors, |error| error / ((lags + 1) as f64).sqrt());
            }
        }
        // Where a binary model nearly separates the classes, the residuals vanish, and the sandwich with them.
        let binary_floor = if is_full { 0.5 } else { 1.0 };
        let floor = (!recipe.paper).then_some(if is_squared { 0.0 } else { binary_floor });
        let satterthwaite = match kind {
            Variance::Classical => false,
            Variance::Robust => !recipe.paper && (is_squared || is_full),
            _ => true,
        };
        Ok(Self { kind, errors, level, df, satterthwaite, floor, pooled, is_binary: !is_squared })
    }

    /// The scores of several directions, side by side.
    pub fn score_matrix(&self, directions: &[&[f64]], runtime: &Runtime) -> Result<Matrix> {
        let units = self.kind.score_count(self.errors.len());
        fill(units, directions.len(), runtime, |k, out| {
            let mut scores = Vec::new();
            self.kind.scores(directions[k], &self.errors, &mut scores);
            out.copy_from_slice(&scores);
        })
    }

    /// The variance of one correction and its degrees of freedom.
    pub fn single(&self, direction: &[f64], buffer: &mut Vec<f64>) -> (f64, f64) {
        let sums = |weight: f64, error: f64| {
            let (score, share) = ((weight * error).powi(2), weight * weight);
            [score, score * score, share, share * share]
        };
        let [mut variance, score_squares, shares, squares] = sums_of(direction, &self.errors, sums);
        let mut df = self.degrees_from(shares, squares);
        // The variance of a rare outcome rests on its few cases, however many the rows are.
        if self.is_binary {
            df = df.min(self.degrees_from(variance, score_squares / 2.0));
        }
        if let Variance::Cluster(..) | Variance::Hac(_) = self.kind {
            self.kind.scores(direction, &self.errors, buffer);
            variance = dot(buffer, buffer);
            direction.clone_into(buffer);
            apply_with(buffer, direction, |a, b| a * b);
            df = self.degrees(buffer);
        }
        (variance.max(self.least_level(shares * shares / squares) * shares), df)
    }

    /// The least noise level that a direction on this effective number of rows is taken to have. A few rows, such as
    /// those of a rare variant, can all have the commonest response by chance, so they get at least the pooled
    /// level. That fades out by twice as many rows.
    fn least_level(&self, rows: f64) -> f64 {
        let few = FEW_ROWS.0.min(FEW_ROWS.1 * self.errors.len() as f64);
        self.floor.map_or(0.0, |floor| self.level * floor.max((2.0 - rows / few).min(1.0)))
    }

    /// [`Self::single`], with a robust variance that rests on few rows drawn toward the pooled one, which counts as
    /// ten more. A curve's ends and the mean at a row of x rest on two or three rows, and their
    /// intervals would otherwise be erratic and very wide.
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

    /// The Wald test of a few corrections. If their `estimates` point along a combination that rests on far fewer rows
    /// than they do together, as when one outlying row drives them, that limits the degrees of freedom.
    pub fn test(&self, directions: Block, spread: &Spread, estimates: &[f64]) -> Test {
        let test = spread.test(estimates);
        let weights = &spread.whitener * spread.whitener.tr_mul(&DVector::from_column_slice(estimates));
        let mut direction = vec![0.0; directions.rows];
        combine(directions, directions.cols, |k| (weights[k], k), &mut direction);
        // Under even noise, a combination has at least a third of the degrees of freedom of its block.
        Test { denominator: test.denominator.min(3.0 * self.single(&direction, &mut Vec::new()).1), ..test }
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
        drop(scores);
        let (mut orthonormal, mut shares) = (Matrix::zeros(directions.rows, width)?, vec![0.0; directions.rows]);
        multiply_triangular(&mut orthonormal, Some(directions), (root.all(), Triangle::Upper), runtime)?;
        orthonormal.columns().for_each(|column| apply_with(&mut shares, column, |sum, value| sum + value * value));
        let least = self.least_level((width * width) as f64 / dot(&shares, &shares));
        if (whitener.transpose() * &covariance * &whitener).trace() < least * width as f64 {
            covariance = plain.small() * least;
        }
        let joint_df = self.degrees(&shares);
        // One combination's shares are a chi-square of one degree of freedom about those of the block.
        let df = if self.satterthwaite { joint_df * (width + 2) as f64 / (3 * width) as f64 } else { joint_df };
        Ok(Some(Spread { covariance, df: df.max(1.0), whitener, joint_df }))
    }
}
