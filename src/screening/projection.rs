//! A pass over x for the statistics that project the responses on each column's basis.

use std::sync::OnceLock;

use pulp::Arch;

use super::direct::Direct;
use super::fairness::Quantiles;
use super::given::Given;
use super::metric::Metric;
use super::null::{Beta, Tail, Traces};
use super::panel::{MOST_LANES, Panels};
use super::responses::Residuals;
use super::scores::{Score, Scores};
use super::settings::Settings;
use crate::design::view::MatrixView;
use crate::error::Result;
use crate::numeric::matrix::Matrix;
use crate::runtime::Runtime;

/// About how many entries of x make a task.
const TASK_ENTRIES: usize = 1 << 18;

/// Everything about a pass that does not depend on the column.
pub(super) struct Projection<'a> {
    pub settings: &'a Settings,
    pub runtime: &'a Runtime,
    pub given: &'a Given,
    pub metric: Metric,
    /// The orthonormal principal components of the responses.
    pub components: Matrix,
    /// The mean square of each response, in the units of its own score.
    pub variances: Vec<f64>,
    tested: Traces,
    /// Whether the responses are so far from normal that p-values must allow for each column's leverages.
    pub needs_leverages: bool,
    /// For each size of basis, made when a column first has it.
    tails: Vec<OnceLock<Tail>>,
    quantiles: Vec<OnceLock<Quantiles>>,
}

/// A column's regression.
pub(super) struct Fit {
    pub score: f64,
    pub trace: f64,
    pub df: usize,
    /// The sum of the squared leverages, if [`Projection::needs_leverages`].
    pub leverage_squares: f64,
}

impl<'a> Projection<'a> {
    pub fn new(
        mut residuals: Residuals,
        given: &'a Given,
        settings: &'a Settings,
        runtime: &'a Runtime,
    ) -> Result<Self> {
        let (metric, components) = Metric::new(&mut residuals, given.free(), settings, runtime)?;
        let tested = Traces::of_span(components.all().cols(0..metric.tested))?;
        // Kurtosis counts if it is 3 standard errors from normal, and could move a variance by a tenth.
        let (rows, rank) = (components.rows() as f64, tested.trace);
        let threshold = (3.0 * (8.0 * rank * (rank + 2.0) / rows).sqrt()).max(0.2 * rank);
        Ok(Self {
            needs_leverages: rows * tested.excess(rows).abs() > threshold,
            variances: residuals.spreads.iter().map(|spread| spread * spread).collect(),
            tails: (0..settings.basis_size).map(|_| OnceLock::new()).collect(),
            quantiles: (0..settings.basis_size).map(|_| OnceLock::new()).collect(),
            settings,
            runtime,
            given,
            metric,
            components,
            tested,
        })
    }

    pub fn scan(&self, x: &MatrixView) -> Result<Scores> {
        self.scan_on(Arch::new(), x)
    }

    pub fn scan_on(&self, arch: Arch, x: &MatrixView) -> Result<Scores> {
        let mut scores = Scores::new(x.cols(), if self.settings.per_response { self.variances.len() } else { 0 })?;
        let size = (TASK_ENTRIES / x.rows()).clamp(1, 2048).next_multiple_of(MOST_LANES);
        self.runtime.for_each_with(
            scores.parts(size),
            || Ok((Panels::default(), None)),
            |(panels, direct), mut part| {
                for column in panels.score(arch, self, x, &mut part)? {
                    let direct = match direct {
                        Some(direct) => direct,
                        None => direct.insert(Direct::new(self)?),
                    };
                    self.runtime.poll()?;
                    direct.score(self, x, column, &mut part)?;
                }
                Ok(())
            },
        )?;
        Ok(scores)
    }

    /// Adds the p-value and the adjusted score.
    #[inline(always)]
    pub fn judge(&self, fit: Fit) -> Score {
        let (free, full) = (self.given.free(), self.settings.basis_size - 1);
        let column = Traces::projection(fit.df, fit.leverage_squares);
        let beta = |extra_variance| Beta::of_trace(&column, &self.tested, free, extra_variance);
        let p_value = if self.needs_leverages {
            beta(column.extra_variance(&self.tested, self.components.rows() as f64)).tail(fit.trace)
        } else {
            self.tails[fit.df].get_or_init(|| Tail::new(beta(0.0))).at(fit.trace)
        };
        let quantiles = |df: usize| self.quantiles[df].get_or_init(|| Quantiles::new(&self.metric, df, free));
        let adjusted =
            if fit.df == full { fit.score } else { quantiles(fit.df).carry(fit.score, quantiles(full), &self.metric) };
        Score { score: fit.score, adjusted, df: fit.df as f64, p_value }
    }
}
