//! From a column's regression to its p-value and its adjusted score.

use std::sync::OnceLock;

use super::beta::{Beta, Tail};
use super::fairness::{Quantiles, typical_leverages};
use super::metric::Metric;
use super::null::Leverages;
use super::scores::Score;
use super::settings::{Response, Settings};
use crate::error::Result;
use crate::numeric::matrix::Matrix;
use crate::runtime::Runtime;

/// The normal scores of fewer rows than this have clearly shorter tails than a normal sample.
const FEW_ROWS: usize = 80;
/// Kurtosis and skewness count if they are this many standard errors from normal,
const STANDARD_ERRORS: f64 = 3.0;
/// and, for each component, large enough to move a tail.
const LEAST_DEPARTURE: f64 = 0.2;

/// A column's regression.
pub(super) struct Fit {
    pub score: f64,
    pub trace: f64,
    pub df: usize,
    /// Filled in if [`Judge::needs_leverages`].
    pub leverages: Leverages,
}

/// The null distributions of one pass.
pub(super) struct Judge {
    rows: usize,
    free: usize,
    permuted: Option<Permuted>,
    /// For each size of basis.
    normal: Vec<Normal>,
    /// Those of the score of a full basis.
    full: OnceLock<Quantiles>,
}

/// What is kept of responses that are far from normal.
struct Permuted {
    /// Those of the components that enter the trace.
    leverages: Leverages,
    /// The null distribution behind the score of a normal column.
    typical: Beta,
}

/// What a basis would give with normal responses. Each part is made when a column first needs it.
#[derive(Default)]
struct Normal {
    tail: OnceLock<Tail>,
    traces: OnceLock<Quantiles>,
    scores: OnceLock<Quantiles>,
}

impl Judge {
    pub fn new(
        metric: &Metric,
        components: &Matrix,
        free: usize,
        settings: &Settings,
        runtime: &Runtime,
    ) -> Result<Self> {
        let leading = |count: usize| Leverages::new(components.all().cols(0..count));
        let (rows, leverages) = (components.rows(), leading(metric.tested)?);
        let is_short_tailed = settings.response == Response::Scores && rows < FEW_ROWS;
        let permuted = if is_short_tailed || is_far_from_normal(&leverages, metric.tested, rows as f64) {
            let (ranks, column) =
                ([settings.basis_size - 1, metric.scored(free)], typical_leverages(rows, settings, runtime)?);
            Some(Permuted { leverages, typical: Beta::permuted(ranks, [&column, &leading(ranks[1])?], free, rows) })
        } else {
            None
        };
        let normal = (0..settings.basis_size).map(|_| Normal::default()).collect();
        Ok(Self { rows, free, permuted, normal, full: OnceLock::new() })
    }

    /// Whether the responses are so far from normal that p-values must allow for each column's leverages.
    pub fn needs_leverages(&self) -> bool {
        self.permuted.is_some()
    }

    #[inline(always)]
    pub fn score(&self, fit: Fit, metric: &Metric) -> Score {
        let (ranks, normal) = ([fit.df, metric.tested], &self.normal[fit.df]);
        let own = self
            .permuted
            .as_ref()
            .map(|kept| Beta::permuted(ranks, [&fit.leverages, &kept.leverages], self.free, self.rows));
        let p_value = match own {
            Some(own) => own.tail(fit.trace),
            None => normal.tail.get_or_init(|| Tail::new(Beta::normal(ranks, self.free))).at(fit.trace),
        };
        let is_full = fit.df == self.normal.len() - 1;
        let adjusted = if is_full { fit.score } else { self.adjust(&fit, own, p_value, metric) };
        Score { score: fit.score, adjusted, df: fit.df as f64, p_value }
    }

    /// The score of a reduced basis on the scale of a full one.
    #[inline]
    fn adjust(&self, fit: &Fit, own: Option<Beta>, p_value: f64, metric: &Metric) -> f64 {
        let (normal, full) = (&self.normal[fit.df], self.normal.len() - 1);
        let null = |df: usize| Beta::normal([df, metric.scored(self.free)], self.free);
        let from = normal.scores.get_or_init(|| Quantiles::of_score(metric, fit.df, self.free, null(fit.df)));
        let to = self.full.get_or_init(|| {
            Quantiles::of_score(
                metric,
                full,
                self.free,
                self.permuted.as_ref().map_or_else(|| null(full), |kept| kept.typical),
            )
        });
        let mut value = if metric.is_trace { fit.score } else { fit.score.sqrt() };
        if let Some(own) = own {
            let traces =
                normal.traces.get_or_init(|| Quantiles::of_trace(Beta::normal([fit.df, metric.tested], self.free)));
            value *= traces.stretch(fit.trace, p_value, &own);
        }
        let carried = from.carry(value, to);
        if metric.is_trace { carried } else { carried * carried }
    }
}

/// Judges Mardia's kurtosis and skewness, whose variance and mean for normal data are 8 and 2 times `unit`.
fn is_far_from_normal(leverages: &Leverages, rank: usize, rows: f64) -> bool {
    let (kurtosis, skewness) = (rows * leverages.traces(rank).excess(rows), rows * leverages.skew);
    let (unit, least) = ((rank * (rank + 2)) as f64 / rows, LEAST_DEPARTURE * rank as f64);
    kurtosis.abs() > (STANDARD_ERRORS * (8.0 * unit).sqrt()).max(least)
        || skewness > (STANDARD_ERRORS.powi(2) * 2.0 * unit).max(least)
}
