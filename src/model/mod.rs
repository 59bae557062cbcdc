//! The three models and the questions that they answer.

mod additive;
mod contrasts;
mod fitted;
mod functionals;
mod group_tests;
mod limits;
mod prescreen;
mod range;
mod response;
pub(crate) mod rows;
mod settings;
mod simultaneous;
mod smooth_terms;
mod study;
mod summary;

use std::sync::Arc;

use fitted::Fitted;
use prescreen::Prescreened;
use range::in_range;
use rows::alpha;
use study::Study;

use crate::design::view::{MatrixView, check_sizes};
use crate::error::{Error, Result};
use crate::inference::quadratic::Functional;
use crate::memory::{require, vector_bytes};
use crate::options::{Call, Options};
use crate::runtime::Runtime;
use crate::table::Table;

/// Fits `y = intercept + x b + noise`, with inference for every coefficient.
///
/// ```
/// use osre::{MatrixView, Options};
///
/// let (x, y) = ([1.0, 2.0, 3.0, 4.0, 5.0], [2.1, 3.9, 6.2, 7.8, 10.0]);
/// let model = osre::fit_linear(&MatrixView::vector(&x), &MatrixView::vector(&y), &Options::new())?;
/// let table = model.table(0.95)?;
/// assert!((table["estimate"][0] - 1.97).abs() < 1e-12 && table["lower"][0] > 1.5);
/// # Ok::<(), osre::Error>(())
/// ```
pub fn fit_linear(x: &MatrixView, y: &MatrixView, options: &Options) -> Result<Model> {
    Model::fit(Call::Linear, x, y, options)
}

/// Fits a response of zeros and ones, with the logit, probit or complementary log-log `link`.
pub fn fit_logistic(x: &MatrixView, y: &MatrixView, options: &Options) -> Result<Model> {
    Model::fit(Call::Logistic, x, y, options)
}

/// Fits a sum of smooth functions, one for each column. `linear_terms` makes the model partially
/// linear, and `link` makes the response binary.
pub fn fit_additive(x: &MatrixView, y: &MatrixView, options: &Options) -> Result<Model> {
    Model::fit(Call::Additive, x, y, options)
}

/// A fitted model. It is immutable, owns its data, and may be read from many threads at once.
///
/// Every answer is a [`Table`] in the units of the caller's data; docs/tables.md lists their columns.
/// A `level` is a confidence level, such as 0.95.
pub struct Model(Kind);

enum Kind {
    Whole(Box<Fitted>),
    Split(Prescreened),
}

impl std::fmt::Debug for Model {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "Model\n{}", self.diagnostics())
    }
}

impl Model {
    fn fit(call: Call, x: &MatrixView, y: &MatrixView, options: &Options) -> Result<Self> {
        options.check(call)?;
        check_sizes(x, y)?;
        let runtime = options.runtime().with_margin(vector_bytes(x.rows(), x.cols()));
        runtime.poll()?;
        Ok(Self(match options.count("prescreen") {
            Some(keep) => Kind::Split(Prescreened::new(call, x, y, options, keep, &runtime)?),
            None if options.count("splits").is_some() => return Err(Error::option("splits", "needs `prescreen`")),
            None => {
                let study = Arc::new(Study::new(call, x, options, &runtime)?);
                Kind::Whole(Box::new(Fitted::new(study, y, None, &runtime)?))
            }
        }))
    }

    fn fitted(&self) -> Result<&Fitted> {
        let cause = "a model fitted with `prescreen` is a set of partial fits, and has only a table and diagnostics";
        let Kind::Whole(fitted) = &self.0 else { return Err(Error::Unsupported(cause.into())) };
        require(fitted.margin()).map(|()| &**fitted)
    }

    /// The fit, and a runtime for a question about this many new rows. Its threads default to those of the fit.
    fn prepare(&self, call: Call, options: &Options, new_rows: usize) -> Result<(&Fitted, Runtime)> {
        options.check(call)?;
        let fitted = self.fitted()?;
        let margin = fitted.margin().saturating_add(vector_bytes(new_rows, 0));
        Ok((fitted, options.runtime_or(fitted.study.threads).with_margin(margin)))
    }

    /// One row for each column of x, or each entry of `targets`: estimate, interval and p-values.
    pub fn table(&self, level: f64) -> Result<Table> {
        match &self.0 {
            Kind::Whole(fitted) => fitted.table(alpha(level)?, &fitted.runtime()),
            Kind::Split(splits) => {
                require(vector_bytes(0, splits.columns()))?;
                splits.table(alpha(level)?)
            }
        }
        .and_then(in_range)
    }

    /// [`Self::table`] with intervals that hold for all rows at once, and Westfall-Young p-values.
    /// It takes the options `draws`, `seed` and `threads`.
    pub fn simultaneous(&self, level: f64, options: &Options) -> Result<Table> {
        let (fitted, runtime) = self.prepare(Call::Simultaneous, options, 0)?;
        let draws = options.count("draws").unwrap_or(2000);
        fitted.simultaneous(alpha(level)?, draws, options.seed(), &runtime).and_then(in_range)
    }

    /// One row that describes the fit: its sizes, intercept, noise level, penalty and convergence.
    pub fn diagnostics(&self) -> Table {
        match &self.0 {
            Kind::Whole(fitted) => fitted.diagnostics(),
            Kind::Split(splits) => splits.diagnostics(),
        }
    }

    /// The sparse fit before its correction, with one row for every column of x, target or not.
    pub fn initial_fit(&self) -> Result<Table> {
        Ok(self.fitted()?.initial_fit())
    }

    /// The initial fit's prediction for each row of `x`, which is a probability for a binary response.
    pub fn predict(&self, x: &MatrixView) -> Result<Table> {
        self.predict_with(x, &Options::new())
    }

    /// [`Self::predict`] with the option `threads` and a progress callback.
    pub fn predict_with(&self, x: &MatrixView, options: &Options) -> Result<Table> {
        let (fitted, runtime) = self.prepare(Call::Predict, options, x.rows())?;
        fitted.predict(x, &runtime).and_then(in_range)
    }

    /// The corrected mean response at each row of `x`, with its interval. A row of zeros gives the intercept.
    pub fn mean_response(&self, x: &MatrixView, level: f64) -> Result<Table> {
        self.mean_response_with(x, level, &Options::new())
    }

    /// [`Self::mean_response`] with the option `threads` and a progress callback.
    pub fn mean_response_with(&self, x: &MatrixView, level: f64, options: &Options) -> Result<Table> {
        let (fitted, runtime) = self.prepare(Call::MeanResponse, options, x.rows())?;
        fitted.mean_response(x, alpha(level)?, &runtime).and_then(in_range)
    }

    /// One linear combination of the coefficients for each row of `loadings`.
    pub fn contrasts(&self, loadings: &MatrixView, level: f64) -> Result<Table> {
        self.contrasts_with(loadings, level, &Options::new())
    }

    /// [`Self::contrasts`] with the option `threads` and a progress callback.
    pub fn contrasts_with(&self, loadings: &MatrixView, level: f64, options: &Options) -> Result<Table> {
        let (fitted, runtime) = self.prepare(Call::Contrasts, options, loadings.rows())?;
        fitted.contrasts(loadings, alpha(level)?, &runtime).and_then(in_range)
    }

    /// The covariance matrix of the chosen coefficients, one row for each entry, column by column.
    pub fn covariance(&self, columns: &[usize]) -> Result<Table> {
        self.covariance_with(columns, &Options::new())
    }

    /// [`Self::covariance`] with the option `threads` and a progress callback.
    pub fn covariance_with(&self, columns: &[usize], options: &Options) -> Result<Table> {
        let (fitted, runtime) = self.prepare(Call::Covariance, options, 0)?;
        fitted.covariance(columns, &runtime).and_then(in_range)
    }

    /// The sum of the squared coefficients of `columns`, or of all.
    pub fn squared_norm(&self, columns: Option<&[usize]>, level: f64) -> Result<Table> {
        self.squared_norm_with(columns, level, &Options::new())
    }

    /// [`Self::squared_norm`] with the option `threads` and a progress callback.
    pub fn squared_norm_with(&self, columns: Option<&[usize]>, level: f64, options: &Options) -> Result<Table> {
        let (fitted, runtime) = self.prepare(Call::SquaredNorm, options, 0)?;
        fitted.quadratic(Functional::Norm, columns, alpha(level)?, &runtime).and_then(in_range)
    }

    /// The variance that `columns`, or all, explain, and its share of the total.
    pub fn explained_variance(&self, columns: Option<&[usize]>, level: f64) -> Result<Table> {
        self.explained_variance_with(columns, level, &Options::new())
    }

    /// [`Self::explained_variance`] with the option `threads` and a progress callback.
    pub fn explained_variance_with(&self, columns: Option<&[usize]>, level: f64, options: &Options) -> Result<Table> {
        let (fitted, runtime) = self.prepare(Call::ExplainedVariance, options, 0)?;
        fitted.quadratic(Functional::Explained, columns, alpha(level)?, &runtime).and_then(in_range)
    }

    /// For each group of columns, the test that none of them has an effect. It takes the option `threads`.
    pub fn group_tests(&self, groups: &[&[usize]], options: &Options) -> Result<Table> {
        let (fitted, runtime) = self.prepare(Call::GroupTests, options, 0)?;
        fitted.group_tests(groups, &runtime)
    }

    /// A column's centred effect with pointwise and simultaneous bands, at `points` or on a grid over its range.
    pub fn curve(&self, column: usize, points: Option<&[f64]>, level: f64) -> Result<Table> {
        require(vector_bytes(points.map_or(0, <[f64]>::len), 0))?;
        self.fitted()?.curve(column, points, alpha(level)?).and_then(in_range)
    }

    /// The same model for a new response, reusing the work that depends on x alone. It takes the option `threads`.
    pub fn refit(&self, y: &MatrixView, options: &Options) -> Result<Self> {
        let (fitted, runtime) = self.prepare(Call::Refit, options, 0)?;
        Ok(Self(Kind::Whole(Box::new(Fitted::new(fitted.study.clone(), y, Some(fitted), &runtime)?))))
    }
}
