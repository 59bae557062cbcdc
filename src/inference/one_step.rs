//! The one-step estimator (Wang, Zeng, Wang and Tong): `estimate_j = initial_j + W_j' residual`.

use std::sync::Arc;

use super::directions::Orthogonalizer;
use super::initial::{Initial, has_plenty_of_rows};
use super::nodewise::{Nodewise, Residuals, Rule};
use super::recipe::Recipe;
use super::variance::{Noise, Test};
use crate::design::terms::{Design, columns_per_task};
use crate::error::Result;
use crate::numeric::kernels::{apply_with, combine, dot};
use crate::numeric::matrix::{Block, Matrix};
use crate::runtime::{Runtime, ranges};
use crate::solver::loss::Loss;
use crate::solver::unpenalized::Problem;
use crate::table::Status;

/// The result for one target term.
#[derive(Clone, Copy)]
pub(crate) struct Finding {
    pub status: Status,
    /// The term's first column among the directions.
    first: usize,
    /// The variance of a linear term's estimate.
    pub variance: f64,
    pub test: Test,
    pub p_value: f64,
    pub node_penalty: f64,
}

pub(crate) struct Inference {
    pub initial: Initial,
    pub noise: Noise,
    /// Whether every term was fitted without a penalty.
    pub is_full: bool,
    /// The corrected coefficient of every design column of a target, and the initial one elsewhere.
    pub estimates: Vec<f64>,
    /// For each term that is a target, as all are in a full fit.
    pub findings: Vec<Option<Finding>>,
    directions: Arc<Matrix>,
    /// The nodewise residuals, kept if they depend on x alone.
    residuals: Option<Arc<Residuals>>,
}

impl Inference {
    /// `earlier` is a least-squares fit of another response on the same design, whose work on x is reused.
    pub fn new(problem: Problem, recipe: &Recipe, earlier: Option<&Self>) -> Result<Self> {
        let initial = Initial::new(problem, recipe, earlier.map(|earlier| &earlier.initial.fit))?;
        let is_full = has_plenty_of_rows(&problem, recipe);
        let mut inference = Self {
            noise: Noise::new(recipe, &initial, is_full),
            estimates: initial.coefficients.clone(),
            findings: vec![None; problem.design.terms.len()],
            initial,
            is_full,
            directions: Arc::default(),
            residuals: None,
        };
        problem.runtime.stage("directions")?;
        match is_full {
            true => inference.least_squares(problem, earlier)?,
            false => inference.nodewise(problem, recipe, earlier)?,
        }
        Ok(inference)
    }

    /// The direction of a target term, on weighed rows.
    pub fn direction(&self, design: &Design, term: usize) -> Block<'_> {
        let first = self.findings[term].expect("only targets have directions").first;
        self.directions.all().cols(first..first + design.columns(term).len())
    }

    /// The corrected estimate of a combination of design columns, and its direction.
    pub fn combination(&self, design: &Design, loadings: &[f64]) -> (f64, Vec<f64>) {
        let mut terms = Vec::new();
        for (term, finding) in design.terms.iter().zip(&self.findings) {
            let own = loadings[term.columns.clone()].iter().copied();
            terms.extend(
                finding.iter().flat_map(|finding| own.clone().zip(finding.first..)).filter(|term| term.0 != 0.0),
            );
        }
        let mut direction = vec![0.0; design.rows()];
        combine(self.directions.all(), terms.len(), |k| terms[k], &mut direction);
        (dot(loadings, &self.estimates), direction)
    }

    /// The directions of several target terms, side by side.
    pub fn directions(&self, design: &Design, terms: &[usize]) -> Result<Matrix> {
        let columns: Vec<&[f64]> = terms.iter().flat_map(|&term| self.direction(design, term).columns()).collect();
        Matrix::from_columns(design.rows(), columns.into_iter())
    }

    /// Whether a term has a usable result.
    pub fn is_usable(&self, term: usize) -> bool {
        self.findings[term].is_some_and(|finding| finding.status == Status::Ok)
    }

    fn least_squares(&mut self, problem: Problem, earlier: Option<&Self>) -> Result<()> {
        let Problem { design, runtime, .. } = problem;
        self.directions = match earlier {
            Some(earlier) => earlier.directions.clone(),
            None => Arc::new(self.initial.fit.span.dual(runtime)?),
        };
        self.findings = design.terms.iter().map(|term| Some(Finding::new(term.columns.start + 1))).collect();
        self.conclude(design, &self.initial.fit.terms.clone(), runtime)
    }

    fn nodewise(&mut self, problem: Problem, recipe: &Recipe, earlier: Option<&Self>) -> Result<()> {
        let Problem { design, runtime, .. } = problem;
        let strong = self.initial.fit.span.clone();
        let folds = if recipe.paper { recipe.fold_of_rows(problem.response) } else { Vec::new() };
        let (nodewise, rule) =
            (Nodewise::new(design, strong.root.as_deref(), runtime)?, Rule::of(recipe, design, &folds));
        let residuals = match earlier.and_then(|earlier| earlier.residuals.clone()) {
            Some(residuals) => residuals,
            None => Arc::new(nodewise.of_terms(&recipe.targets, rule)?),
        };
        let mut first = 0;
        for &term in &recipe.targets {
            self.findings[term] = Some(Finding::new(first));
            first += design.columns(term).len();
        }
        runtime.stage("estimates")?;
        self.directions = Arc::new(Matrix::zeros(design.rows(), first)?);
        if recipe.paper && recipe.precision.is_some() && recipe.unpenalized.is_empty() {
            // As published, the direction is X Omega / n with no normalization.
            let (directions, scale) =
                (Arc::get_mut(&mut self.directions).expect("just made"), (design.rows() as f64).recip());
            directions
                .all_mut()
                .columns()
                .zip(residuals.matrix.columns())
                .for_each(|(to, from)| apply_with(to, from, |_, z| z * scale));
        } else {
            self.direct(design, &recipe.targets, &residuals, runtime)?;
        }
        self.conclude(design, &recipe.targets, runtime)?;

        // A neighbour of a true predictor can borrow its effect. The few terms that look significant and
        // have neighbours get a lower nodewise penalty, and so less bias.
        if let Rule::Chance(_) = rule {
            let is_notable = |&term: &usize| {
                let (finding, direction) = (self.findings[term].expect("a target"), self.direction(design, term));
                let inflation = || {
                    let square: f64 = direction.columns().map(|column| dot(column, column)).sum();
                    square * design.rows() as f64 * nodewise.spreads[term].powi(2) / direction.cols as f64
                };
                let stands_out = match direction.cols {
                    1 => finding.test.f > 9.0,
                    _ => finding.p_value < 0.0027,
                };
                finding.status == Status::Ok
                    && (stands_out || self.initial.fit.terms.contains(&term))
                    && inflation() > 2.0
            };
            let notable: Vec<usize> = recipe.targets.iter().copied().filter(is_notable).collect();
            self.direct(design, &notable, &nodewise.of_terms(&notable, Rule::careful(design.rows()))?, runtime)?;
            self.conclude(design, &notable, runtime)?;
        }
        self.residuals = (problem.loss == Loss::Squared && design.is_scalar()).then_some(residuals);
        Ok(())
    }

    /// Turns the nodewise residuals of `terms` into their directions.
    fn direct(&mut self, design: &Design, terms: &[usize], residuals: &Residuals, runtime: &Runtime) -> Result<()> {
        let orthogonalizer = Orthogonalizer::new(design, &self.initial.fit.span, runtime)?;
        let mut rest = Arc::get_mut(&mut self.directions).expect("not shared before the fit ends").all_mut();
        let (mut passed, mut read, mut jobs) = (0, 0, Vec::with_capacity(terms.len()));
        for (&term, &status) in terms.iter().zip(&residuals.status) {
            let (first, width) = (self.findings[term].expect("a target").first, design.columns(term).len());
            let out;
            (out, rest) = rest.split(first - passed).1.split(width);
            jobs.push((term, status, residuals.matrix.all().cols(read..read + width), out));
            (passed, read) = (first + width, read + width);
        }
        runtime.for_each(jobs.chunks_mut(columns_per_task(design.rows())), |jobs| {
            let mut buffer = Vec::new();
            for (term, status, residual, out) in jobs {
                if *status != Status::Ok {
                    out.reborrow().columns().for_each(|column| column.fill(0.0));
                } else if !orthogonalizer.direct(*term, *residual, out.reborrow(), &mut buffer)? {
                    *status = Status::NotIdentifiable;
                }
            }
            Ok(())
        })?;
        for ((term, status, ..), &node_penalty) in jobs.into_iter().zip(&residuals.penalties) {
            self.findings[term] = self.findings[term].map(|finding| Finding { status, node_penalty, ..finding });
        }
        Ok(())
    }

    /// Corrects and tests `terms`.
    fn conclude(&mut self, design: &Design, terms: &[usize], runtime: &Runtime) -> Result<()> {
        let (residual, dependent) = (self.initial.fit.residual(), &self.initial.fit.span.dependent);
        let parts = runtime.map(ranges(terms.len(), columns_per_task(design.rows()).min(128)), |part| {
            let (mut buffer, mut findings, mut estimates) = (Vec::new(), Vec::new(), Vec::new());
            for &term in &terms[part] {
                let (mut finding, direction) = (self.findings[term].expect("a target"), self.direction(design, term));
                let initial = &self.initial.coefficients[design.columns(term)];
                estimates.extend(direction.columns().zip(initial).map(|(w, initial)| initial + dot(w, &residual)));
                let own = &estimates[estimates.len() - direction.cols..];
                if direction.cols == 1 {
                    let (variance, df) = self.noise.single(direction.col(0), &mut buffer);
                    (finding.variance, finding.test) =
                        (variance, Test { f: own[0] * own[0] / variance, numerator: 1.0, denominator: df });
                } else if let Some(spread) = self.noise.spread(direction)? {
                    finding.test = spread.test(own);
                }
                finding.p_value = finding.test.p_value();
                if !self.initial.converged {
                    finding.status = Status::NotConverged;
                } else if finding.status == Status::Ok
                    && (!finding.test.f.is_finite() || design.columns(term).any(|column| dependent.contains(&column)))
                {
                    finding.status = Status::NotIdentifiable;
                }
                findings.push(finding);
            }
            Ok((findings, estimates))
        })?;
        let (findings, estimates): (Vec<_>, Vec<_>) = parts.into_iter().unzip();
        terms.iter().zip(findings.concat()).for_each(|(&term, finding)| self.findings[term] = Some(finding));
        design
            .columns_of(terms)
            .into_iter()
            .zip(estimates.concat())
            .for_each(|(column, value)| self.estimates[column] = value);
        Ok(())
    }
}

impl Finding {
    fn new(first: usize) -> Self {
        let test = Test { f: f64::NAN, numerator: 1.0, denominator: f64::NAN };
        Self { status: Status::Ok, first, variance: f64::NAN, test, p_value: f64::NAN, node_penalty: 0.0 }
    }
}
