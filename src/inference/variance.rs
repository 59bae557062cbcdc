//! The kinds of variance: which rows' noise may be correlated, and how their parts are summed.
//!
//! Each kind makes the variance of a correction `w' e` a sum of squared *scores*: the rows' own `w_i e_i`, their
//! totals over clusters, or their moving sums, which gives Bartlett's weights.

use std::sync::Arc;

use crate::design::terms::Design;
use crate::numeric::kernels::{apply_with, dot};
use crate::solver::unpenalized::Refit;

/// The most columns that stand for a typical one.
const SAMPLE: usize = 512;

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

    /// The number of scores of a direction.
    pub fn score_count(&self, rows: usize) -> usize {
        match *self {
            Self::Classical | Self::Robust => rows,
            Self::Cluster(_, count) => count,
            Self::Hac(lags) => rows + lags,
        }
    }

    /// The scores of a direction, given what stands for the noise of each row. The covariance of two
    /// corrections is the product of theirs.
    pub fn scores(&self, direction: &[f64], errors: &[f64], out: &mut Vec<f64>) {
        let rows = direction.iter().zip(errors).map(|(weight, error)| weight * error);
        out.clear();
        match self {
            Self::Classical | Self::Robust => {
                out.extend_from_slice(direction);
                apply_with(out, errors, |weight, error| weight * error);
            }
            Self::Cluster(labels, count) => {
                out.resize(*count, 0.0);
                labels.iter().zip(rows).for_each(|(&label, score)| out[label] += score);
            }
            Self::Hac(lags) => {
                out.extend(rows.chain(std::iter::repeat_n(0.0, *lags)).scan(0.0, |sum, score| {
                    *sum += score;
                    Some(*sum)
                }));
                (lags + 1..out.len()).rev().for_each(|end| out[end] -= out[end - lags - 1]);
            }
        }
    }

    /// How many times more the score of a typical column varies than it would with independent rows, or 1.
    pub fn inflation(&self, design: &Design, fit: &Refit) -> f64 {
        let window = match self {
            Self::Classical | Self::Robust => return 1.0,
            Self::Cluster(..) => 1.0,
            Self::Hac(lags) => (lags + 1) as f64,
        };
        let errors = fit.span.weighed(&fit.residual());
        let total = |kind: &Self| {
            let (sample, mut scores) = (design.x.columns().step_by(design.x.cols().div_ceil(SAMPLE)), Vec::new());
            let variance = |column| {
                kind.scores(column, &errors, &mut scores);
                dot(&scores, &scores)
            };
            sample.map(variance).sum::<f64>()
        };
        (total(self) / window / total(&Self::Robust)).max(1.0)
    }
}
