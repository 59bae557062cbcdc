//! Linear questions: contrasts, covariances, predictions and the mean response.

use super::fitted::Fitted;
use super::rows::{Row, tabulate};
use crate::design::smooth::LARGEST;
use crate::design::terms::columns_per_task;
use crate::design::view::{MatrixView, check_finite};
use crate::error::{Error, Result};
use crate::inference::leak::inflated_df;
use crate::inference::noise::Noise;
use crate::numeric::factor::gram;
use crate::numeric::kernels::{add_scaled, apply, dot, dots};
use crate::numeric::matrix::{Matrix, zeroed};
use crate::runtime::{Runtime, ranges};
use crate::table::{Status, Table};

impl Fitted {
    /// The result of `work` on each row of a matrix that has a column for each column of x.
    fn map_rows<T: Send>(
        &self,
        argument: &'static str,
        matrix: &MatrixView,
        (stage, runtime): (&'static str, &Runtime),
        work: impl Fn(&[f64]) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let width = self.design.sources.len();
        if matrix.cols() != width {
            return Err(Error::argument(
                argument,
                format!("has {} columns, and the fit's x has {width}", matrix.cols()),
            ));
        }
        matrix.check_limits(argument)?;
        runtime.stage(stage)?;
        let parts = runtime.map(ranges(matrix.rows(), columns_per_task(width)), |rows| {
            let mut block = Matrix::zeros(width, rows.len())?;
            matrix.transposed().copy_columns(rows.clone(), block.all_mut());
            let one = |(values, row): (&[f64], usize)| {
                check_finite(argument, values, row).map_err(Error::transposed).and_then(|()| work(values))
            };
            block.columns().zip(rows).map(one).collect::<Result<Vec<T>>>()
        })?;
        Ok(parts.into_iter().flatten().collect())
    }

    /// The row for a combination of design columns plus a further estimate with its own direction.
    fn combined(&self, loadings: &mut [f64], further: Option<(f64, &[f64])>, alpha: f64) -> Row {
        // Loadings may be of any magnitude, so their squares are kept in range.
        let largest = loadings.iter().fold(0.0, |most: f64, loading| most.max(loading.abs()));
        let scale = if further.is_some() { largest.max(1.0) } else { largest.max(f64::MIN_POSITIVE) };
        apply(loadings, |loading| loading / scale);
        let (mut estimate, mut direction) = self.inference.combination(&self.design, loadings);
        if let Some((more, its_direction)) = further {
            estimate += more / scale;
            add_scaled(&mut direction, scale.recip(), its_direction);
        }
        let variance = if further.is_some() { Noise::steadied } else { Noise::single };
        match variance(&self.inference.noise, &direction, &mut Vec::new()) {
            _ if !self.inference.initial.converged => Row::flagged(Status::NotConverged),
            (variance, df) if variance.is_finite() => {
                let total = variance + self.inference.allowance(&self.design, loadings);
                Row::student(estimate, total.sqrt(), inflated_df(df, total / variance), alpha)
                    .widened(self.inference.initial.attenuation)
                    .scaled(scale)
            }
            _ => Row::flagged(Status::NotIdentifiable),
        }
    }

    pub(super) fn contrasts(&self, loadings: &MatrixView, alpha: f64, runtime: &Runtime) -> Result<Table> {
        let rows = self.map_rows("loadings", loadings, ("contrasts", runtime), |given| {
            runtime.poll()?;
            let mut loadings = vec![0.0; self.design.x.cols()];
            for (column, loading) in given.iter().enumerate().filter(|(_, loading)| **loading != 0.0) {
                let term = match self.lookup("loadings", column)? {
                    Ok((term, _)) => self.check_linear("loadings", term).map(|()| term)?,
                    Err(status) => return Ok(Row::flagged(status)),
                };
                loadings[self.design.columns(term).start] = loading * self.slope_unit(term);
            }
            Ok(self.combined(&mut loadings, None, alpha))
        })?;
        Ok(tabulate(Table::default(), &rows))
    }

    pub(super) fn covariance(&self, columns: &[usize], runtime: &Runtime) -> Result<Table> {
        runtime.stage("covariance")?;
        let (count, mut terms, mut places) = (columns.len(), Vec::new(), Vec::new());
        let mut entries =
            [(); 3].map(|()| zeroed::<f64>(count.saturating_mul(count))).into_iter().collect::<Result<Vec<_>>>()?;
        for &column in columns {
            let found = self.lookup("columns", column)?.ok();
            places.push(found.map(|(_, finding)| (terms.len(), finding)));
            terms.extend(found.map(|(term, _)| self.check_linear("columns", term).map(|()| term)).transpose()?);
        }
        let products = gram(self.inference.scores(&self.design, &terms, runtime)?.all(), runtime)?;
        for (entry, (row, column)) in (0..count).flat_map(|column| (0..count).map(move |row| (row, column))).enumerate()
        {
            if row == 0 {
                runtime.poll()?;
            }
            let covariance = places[row].zip(places[column]).map_or(f64::NAN, |((a, finding), (b, _))| {
                let standardized = if terms[a] == terms[b] { finding.variance } else { products[(a, b)] };
                standardized * self.slope_unit(terms[a]) * self.slope_unit(terms[b])
            });
            (entries[0][entry], entries[1][entry], entries[2][entry]) =
                (columns[row] as f64, columns[column] as f64, covariance);
        }
        Table::from_columns(["column", "other", "covariance"].into_iter().zip(entries))
    }

    pub(super) fn predict(&self, x: &MatrixView, runtime: &Runtime) -> Result<Table> {
        let initial = &self.inference.initial;
        if !initial.converged {
            return Err(Error::Unsupported("the initial fit did not converge, so it cannot predict".into()));
        }
        let terms = self.design.terms.iter().map(|term| (term, &initial.sparse[term.columns.clone()]));
        let used: Vec<_> = terms.filter(|(_, coefficients)| coefficients.iter().any(|&value| value != 0.0)).collect();
        let predictors = self.map_rows("x", x, ("prediction", runtime), |row| {
            let (mut sum, mut values) = (initial.intercept, [0.0; LARGEST]);
            for (term, coefficients) in &used {
                term.evaluate(row[term.source], &mut values[..coefficients.len()]);
                sum += values.iter().zip(*coefficients).map(|(value, coefficient)| value * coefficient).sum::<f64>();
            }
            Ok(self.response.scale.undo(sum))
        })?;
        let means = predictors.iter().map(|&predictor| self.study.recipe.loss.mean(predictor)).collect();
        Table::from_columns([("prediction", means), ("linear_predictor", predictors)])
    }

    pub(super) fn mean_response(&self, x: &MatrixView, alpha: f64, runtime: &Runtime) -> Result<Table> {
        let (design, fit, loss) = (&self.design, &self.inference.initial.fit, self.study.recipe.loss);
        (0..design.terms.len()).try_for_each(|term| self.finding("x", term).map(drop))?;
        // At the weighted mean of the rows, the estimate is the weighted mean of the working response.
        let mut direction = fit.span.weighed(&vec![1.0; design.rows()]);
        let total = dot(&direction, &direction);
        apply(&mut direction, |root| root / total);
        let (shares, mut centre) = (fit.span.weighed(&direction), vec![0.0; design.x.cols()]);
        dots(design.x.all(), |k| k, &shares, &mut centre);
        let offset = self.response.scale.centre / self.unit();
        let at_centre = offset + dot(&shares, &fit.predictor) + dot(&shares, &fit.working);
        let rows = self.map_rows("x", x, ("mean response", runtime), |row| {
            runtime.poll()?;
            let mut loadings = vec![0.0; centre.len()];
            design.terms.iter().for_each(|term| term.evaluate(row[term.source], &mut loadings[term.columns.clone()]));
            add_scaled(&mut loadings, -1.0, &centre);
            Ok(self.combined(&mut loadings, Some((at_centre, &direction)), alpha).scaled(self.unit()))
        })?;
        let mut table = tabulate(Table::default(), &rows);
        for (name, from) in [("mean", "estimate"), ("mean_lower", "lower"), ("mean_upper", "upper")] {
            table.set(name, table[from].iter().map(|&predictor| loss.mean(predictor)).collect::<Vec<_>>());
        }
        Ok(table)
    }
}
