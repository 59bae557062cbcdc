//! A pass over x for the statistics that project the responses on each column's basis.

use pulp::Arch;

use super::direct::Direct;
use super::given::Given;
use super::judge::Judge;
use super::metric::Metric;
use super::panel::Panels;
use super::responses::Residuals;
use super::scores::Scores;
use super::settings::Settings;
use crate::design::view::MatrixView;
use crate::error::Result;
use crate::numeric::lanes::MOST_LANES;
use crate::numeric::matrix::Matrix;
use crate::runtime::Runtime;

/// About how many entries of x make a task.
const TASK_ENTRIES: usize = 1 << 18;
const MOST_TASK_COLUMNS: usize = 2048;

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
    pub judge: Judge,
}

impl<'a> Projection<'a> {
    pub fn new(
        mut residuals: Residuals,
        given: &'a Given,
        settings: &'a Settings,
        runtime: &'a Runtime,
    ) -> Result<Self> {
        let (metric, components) = Metric::new(&mut residuals, given.free(), settings, runtime)?;
        Ok(Self {
            judge: Judge::new(&metric, &components, given.free(), settings, runtime)?,
            variances: residuals.spreads.iter().map(|spread| spread * spread).collect(),
            settings,
            runtime,
            given,
            metric,
            components,
        })
    }

    pub fn scan(&self, x: &MatrixView) -> Result<Scores> {
        self.scan_on(Arch::new(), x)
    }

    fn scan_on(&self, arch: Arch, x: &MatrixView) -> Result<Scores> {
        let mut scores = Scores::new(x.cols(), if self.settings.per_response { self.variances.len() } else { 0 })?;
        let size = (TASK_ENTRIES / x.rows()).clamp(1, MOST_TASK_COLUMNS).next_multiple_of(MOST_LANES);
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
        let cases: Vec<f64> = values[rows * cols..][..rows].iter().map(|&value| f64::from(value > 0.5)).collect();
        for (y, size) in [y, MatrixView::vector(&cases)].into_iter().flat_map(|y| [(y, 5), (y, 6), (y, 10)]) {
            let (options, runtime) = (Options::new().with("basis_size", size).unwrap(), Runtime::new(1, None));
            let settings = Settings::new(&x, &y, &options).unwrap();
            let given = Given::new(&x, &[20], &settings, &runtime).unwrap();
            let residuals = Transformed::new(&y, settings.response, &runtime).unwrap().less(&given, &runtime).unwrap();
            let pass = Projection::new(residuals, &given, &settings, &runtime).unwrap();
            let (mut expected, mut direct) = (Scores::new(cols, 0).unwrap(), Direct::new(&pass).unwrap());
            expected.parts(1).for_each(|mut part| direct.score(&pass, &x, part.columns.start, &mut part).unwrap());
            for found in instruction_sets().into_iter().map(|arch| pass.scan_on(arch, &x).unwrap()) {
                for (found, expected) in (0..20).flat_map(|j| found.row(j).into_iter().zip(expected.row(j))) {
                    assert!((found - expected).abs() <= 1e-9 * expected, "size {size}: {found} against {expected}");
                }
            }
        }
    }
}
