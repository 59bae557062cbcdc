//! A pass over x for the statistics that project the responses on each column's basis.

use std::sync::OnceLock;

use pulp::Arch;

use super::direct::Direct;
use super::fairness::Quantiles;
use super::given::Given;
use super::metric::Metric;
use super::null::{Beta, Leverages, Tail};
use super::panel::{MOST_LANES, Panels};
use super::responses::Residuals;
use super::scores::{Score, Scores};
use super::settings::{Response, Settings};
use crate::design::view::MatrixView;
use crate::error::Result;
use crate::numeric::matrix::Matrix;
use crate::runtime::Runtime;

/// About how many entries of x make a task.
const TASK_ENTRIES: usize = 1 << 18;
/// The normal scores of fewer rows than this have clearly shorter tails than a normal sample.
const FEW_ROWS: usize = 80;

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
    /// Those of the components that enter the trace.
    leverages: Leverages,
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
    /// Filled in if [`Projection::needs_leverages`].
    pub leverages: Leverages,
}

impl<'a> Projection<'a> {
    pub fn new(
        mut residuals: Residuals,
        given: &'a Given,
        settings: &'a Settings,
        runtime: &'a Runtime,
    ) -> Result<Self> {
        let (metric, components) = Metric::new(&mut residuals, given.free(), settings, runtime)?;
        let leverages = Leverages::new(components.all().cols(0..metric.tested))?;
        // Kurtosis and skewness count if they are 3 standard errors from normal, and large enough to move a tail.
        let (rows, rank) = (components.rows() as f64, metric.tested as f64);
        let (kurtosis, skewness) = (rows * leverages.traces(metric.tested).excess(rows), rows * leverages.skew);
        let unit = rank * (rank + 2.0) / rows;
        Ok(Self {
            needs_leverages: kurtosis.abs() > (3.0 * (8.0 * unit).sqrt()).max(0.2 * rank)
                || skewness > (18.0 * unit).max(0.2 * rank)
                || (settings.response == Response::Scores && components.rows() < FEW_ROWS),
            variances: residuals.spreads.iter().map(|spread| spread * spread).collect(),
            tails: (0..settings.basis_size).map(|_| OnceLock::new()).collect(),
            quantiles: (0..settings.basis_size).map(|_| OnceLock::new()).collect(),
            settings,
            runtime,
            given,
            metric,
            components,
            leverages,
        })
    }

    pub fn scan(&self, x: &MatrixView) -> Result<Scores> {
        self.scan_on(Arch::new(), x)
    }

    fn scan_on(&self, arch: Arch, x: &MatrixView) -> Result<Scores> {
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
        let ranks = [fit.df, self.metric.tested];
        let p_value = if self.needs_leverages {
            Beta::permuted(ranks, [&fit.leverages, &self.leverages], free, self.components.rows()).tail(fit.trace)
        } else {
            self.tails[fit.df].get_or_init(|| Tail::new(Beta::normal(ranks, free))).at(fit.trace)
        };
        let quantiles = |df: usize| self.quantiles[df].get_or_init(|| Quantiles::new(&self.metric, df, free));
        let adjusted =
            if fit.df == full { fit.score } else { quantiles(fit.df).carry(fit.score, quantiles(full), &self.metric) };
        Score { score: fit.score, adjusted, df: fit.df as f64, p_value }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::transpose::instruction_sets;
    use crate::options::Options;
    use crate::screening::responses::Transformed;

    #[test]
    fn panels_on_every_instruction_set_match_the_direct_path() {
        let (rows, cols) = (77, 21);
        let kinds: [fn(f64) -> f64; 5] = [|u| u, f64::round, f64::signum, |u| u.max(0.2), |u| (4.0 * u).exp()];
        let values: Vec<f64> = (0..rows * (cols + 9)).map(|i| kinds[i / rows % 5](((i * i) as f64).sin())).collect();
        let x = MatrixView::column_major(&values, rows, cols).unwrap();
        let y = MatrixView::column_major(&values[rows * cols..], rows, 9).unwrap();
        let (settings, runtime) = (Settings::new(&x, &y, &Options::new()).unwrap(), Runtime::new(1, None));
        let given = Given::new(&x, &[20], &settings, &runtime).unwrap();
        let residuals = Transformed::new(&y, settings.response, &runtime).unwrap().less(&given, &runtime).unwrap();
        let pass = Projection::new(residuals, &given, &settings, &runtime).unwrap();
        let (mut expected, mut direct) = (Scores::new(cols, 0).unwrap(), Direct::new(&pass).unwrap());
        expected.parts(1).for_each(|mut part| direct.score(&pass, &x, part.columns.start, &mut part).unwrap());
        for found in instruction_sets().into_iter().map(|arch| pass.scan_on(arch, &x).unwrap()) {
            for (found, expected) in (0..20).flat_map(|j| found.row(j).into_iter().zip(expected.row(j))) {
                assert!((found - expected).abs() <= 1e-9 * expected, "{found} against {expected}");
            }
        }
    }
}
