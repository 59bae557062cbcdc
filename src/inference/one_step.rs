//! The one-step estimator (Wang, Zeng, Wang and Tong): `estimate_j = initial_j + W_j' residual`.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::directions::Orthogonalizer;
use super::initial::Initial;
use super::leak::{Leaks, inflated_df};
use super::nodewise::{End, Nodewise, Residuals, Rule};
use super::noise::Noise;
use super::recipe::Recipe;
use super::wald::{Spread, Test};
use crate::design::terms::{Design, Term, columns_per_task, fill};
use crate::error::Result;
use crate::numeric::kernels::{apply, combine, dot};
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
    /// The variance of a linear term's estimate, with its inflation.
    pub variance: f64,
    /// The factor on the term's variance that allows for leaks.
    pub inflation: f64,
    pub test: Test,
    pub p_value: f64,
    pub node_penalty: f64,
}

/// What more there is to know of a smooth term.
pub(crate) struct Shape {
    /// With the allowance for leaks.
    pub spread: Spread,
    /// The p-value for the term's being linear.
    pub p_linear: f64,
}

pub(crate) struct Inference {
    pub initial: Initial,
    pub noise: Noise,
    /// The corrected coefficient of every design column of a target, and the initial one elsewhere.
    pub estimates: Vec<f64>,
    /// For each term that is a target, as all are in a full fit.
    pub findings: Vec<Option<Finding>>,
    /// For each smooth term with a test.
    pub shapes: BTreeMap<usize, Shape>,
    directions: Arc<Matrix>,
    /// The nodewise residuals, kept if they depend on x alone.
    residuals: Option<Arc<Residuals>>,
}

impl Inference {
    /// `earlier` is a least-squares fit of another response on the same design, whose work on x is reused.
    pub fn new(problem: Problem, recipe: &Recipe, earlier: Option<&Self>) -> Result<Self> {
        let initial = Initial::new(problem, recipe, earlier.map(|earlier| &earlier.initial.fit))?;
        let mut inference = Self {
            noise: Noise::new(recipe, &initial, problem.runtime)?,
            estimates: initial.coefficients.clone(),
            findings: vec![None; problem.design.terms.len()],
            initial,
            shapes: BTreeMap::new(),
            directions: Arc::default(),
            residuals: None,
        };
        problem.runtime.stage("directions")?;
        match inference.initial.is_full {
            true => inference.least_squares(problem, earlier)?,
            false if recipe.targets.is_empty() => {}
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

    /// The allowance for leaks in a combination of design columns, whose leaks are taken to be unrelated.
    pub fn allowance(&self, design: &Design, loadings: &[f64]) -> f64 {
        let own = |(term, finding): (&Term, &Option<Finding>)| {
            let finding = finding.filter(|finding| finding.variance.is_finite())?;
            Some(finding.variance * (1.0 - finding.inflation.recip()) * loadings[term.columns.start].powi(2))
        };
        design.terms.iter().zip(&self.findings).filter_map(own).sum()
    }

    /// The directions of several target terms, side by side.
    pub fn directions(&self, design: &Design, terms: &[usize], runtime: &Runtime) -> Result<Matrix> {
        let columns: Vec<&[f64]> = terms.iter().flat_map(|&term| self.direction(design, term).columns()).collect();
        fill(design.rows(), columns.len(), runtime, |k, out| out.copy_from_slice(columns[k]))
    }

    /// The scores of several target terms, side by side.
    pub fn scores(&self, design: &Design, terms: &[usize], runtime: &Runtime) -> Result<Matrix> {
        let columns: Vec<&[f64]> = terms.iter().flat_map(|&term| self.direction(design, term).columns()).collect();
        self.noise.score_matrix(&columns, runtime)
    }

    /// Whether a term has a usable result.
    pub fn is_usable(&self, term: usize) -> bool {
        self.findings[term].is_some_and(|finding| finding.status == Status::Ok)
    }

    fn least_squares(&mut self, problem: Problem, earlier: Option<&Self>) -> Result<()> {
        let Problem { design, runtime, .. } = problem;
        self.directions = match earlier {
            Some(earlier) => earlier.directions.clone(),
            None => self.initial.fit.span.dual(runtime)?,
        };
        self.findings = design.terms.iter().map(|term| Some(Finding::new(term.columns.start + 1))).collect();
        self.conclude(design, &self.initial.fit.terms.clone(), None, runtime)
    }

    fn nodewise(&mut self, problem: Problem, recipe: &Recipe, earlier: Option<&Self>) -> Result<()> {
        let Problem { design, runtime, .. } = problem;
        let residuals = match earlier.and_then(|earlier| earlier.residuals.clone()) {
            Some(residuals) => residuals,
            None => {
                let folds = if recipe.paper { recipe.fold_of_rows(problem.response) } else { Vec::new() };
                let nodewise = Nodewise::new(design, self.initial.fit.span.root.as_deref(), runtime)?;
                Arc::new(nodewise.of_terms(&recipe.targets, Rule::of(recipe, design, &folds))?)
            }
        };
        let mut first = 0;
        for (&term, end) in recipe.targets.iter().zip(&residuals.ends) {
            self.findings[term] =
                Some(Finding { status: end.status, node_penalty: end.penalty, ..Finding::new(first) });
            first += design.columns(term).len();
        }
        runtime.stage("estimates")?;
        self.directions = Arc::new(if recipe.paper && recipe.precision.is_some() && recipe.unpenalized.is_empty() {
            // As published, the direction is X Omega / n with no normalization.
            let mut directions = Matrix::from_columns(design.rows(), residuals.matrix.columns())?;
            directions.all_mut().columns().for_each(|column| apply(column, |value| value / design.rows() as f64));
            directions
        } else {
            self.direct(design, &recipe.targets, &residuals, runtime)?
        });
        self.conclude(design, &recipe.targets, (!recipe.paper).then_some(&residuals.ends), runtime)?;
        self.residuals = (problem.loss == Loss::Squared && design.is_scalar()).then_some(residuals);
        Ok(())
    }

    /// Turns the nodewise residuals of `terms` into their directions.
    fn direct(&mut self, design: &Design, terms: &[usize], residuals: &Residuals, runtime: &Runtime) -> Result<Matrix> {
        let orthogonalizer = Orthogonalizer::new(design, &self.initial.fit.span, runtime)?;
        let mut directions = Matrix::zeros(design.rows(), residuals.matrix.cols())?;
        let blocks = directions.all_mut().chunks(terms.iter().map(|&term| design.columns(term).len()));
        let findings = self.findings.iter_mut().flatten();
        let mut jobs: Vec<_> = terms.iter().zip(findings).zip(blocks).collect();
        runtime.for_each(jobs.chunks_mut(columns_per_task(design.rows())), |jobs| {
            let mut buffer = Vec::new();
            for ((term, finding), out) in jobs.iter_mut().filter(|((_, finding), _)| finding.status == Status::Ok) {
                let residual = residuals.matrix.all().cols(finding.first..finding.first + out.cols);
                if !orthogonalizer.direct(**term, residual, out.reborrow(), &mut buffer)? {
                    finding.status = Status::NotIdentifiable;
                }
            }
            Ok(())
        })?;
        Ok(directions)
    }

    /// Corrects and tests `terms`, allowing for leaks if the ends of their nodewise fits are given.
    fn conclude(&mut self, design: &Design, terms: &[usize], ends: Option<&[End]>, runtime: &Runtime) -> Result<()> {
        let (fit, residual) = (&self.initial.fit, self.initial.fit.residual());
        let leaks = ends.map(|ends| Leaks::new(design, &fit.span, &residual, ends, runtime)).transpose()?;
        let parts = runtime.map(ranges(terms.len(), ((1 << 15) / design.rows()).clamp(1, 128)), |part| {
            let (mut buffer, mut findings, mut estimates) = (Vec::new(), Vec::new(), Vec::new());
            for (index, &term) in part.clone().zip(&terms[part]) {
                let (direction, initial) =
                    (self.direction(design, term), &self.initial.coefficients[design.columns(term)]);
                estimates.extend(direction.columns().zip(initial).map(|(w, initial)| initial + dot(w, &residual)));
                let own = &estimates[estimates.len() - direction.cols..];
                let leaks = leaks.as_ref().zip(ends.map(|ends| &ends[index].neighbours[..]));
                findings.push(self.test(design, term, own, leaks, &mut buffer, runtime)?);
            }
            Ok((findings, estimates))
        })?;
        let (findings, estimates): (Vec<_>, Vec<_>) = parts.into_iter().unzip();
        for (&term, (finding, shape)) in terms.iter().zip(findings.into_iter().flatten()) {
            self.findings[term] = Some(finding);
            self.shapes.extend(shape.map(|shape| (term, shape)));
        }
        let columns = design.columns_of(terms).into_iter();
        columns.zip(estimates.concat()).for_each(|(column, value)| self.estimates[column] = value);
        Ok(())
    }

    /// Tests a term at its corrected `estimates`, allowing for leaks from its neighbours if they are given.
    fn test(
        &self,
        design: &Design,
        term: usize,
        estimates: &[f64],
        leaks: Option<(&Leaks, &[u32])>,
        buffer: &mut Vec<f64>,
        runtime: &Runtime,
    ) -> Result<(Finding, Option<Shape>)> {
        let (fit, direction) = (&self.initial.fit, self.direction(design, term));
        let (mut finding, mut shape) = (self.findings[term].expect("a target"), None);
        if let [estimate] = *estimates {
            let (variance, df) = self.noise.single(direction.col(0), buffer);
            let strong = fit.terms.binary_search(&term).is_ok().then_some(estimate);
            finding.inflation =
                leaks.map_or(1.0, |(leaks, near)| leaks.inflation(term, near, direction.col(0), variance, strong));
            finding.variance = variance * finding.inflation;
            let (f, denominator) = (estimate * estimate / finding.variance, inflated_df(df, finding.inflation));
            finding.test = Test { f, numerator: 1.0, denominator };
        } else if let Some(spread) = self.noise.spread(direction, runtime)? {
            finding.inflation = leaks.map_or(1.0, |(leaks, near)| leaks.joint_inflation(near, direction, &spread));
            let spread = spread.inflated(finding.inflation);
            finding.test = self.noise.test(direction, &spread, estimates);
            // The basis starts with the linear function, and the rest is orthogonal to it.
            let bends = direction.cols(1..direction.cols);
            let test = |spread: Spread| self.noise.test(bends, &spread.inflated(finding.inflation), &estimates[1..]);
            let p_linear = self.noise.spread(bends, runtime)?.map_or(f64::NAN, |spread| test(spread).p_value());
            shape = Some(Shape { spread, p_linear });
        }
        finding.p_value = finding.test.p_value();
        let is_dependent = design.columns(term).any(|column| fit.span.dependent.contains(&column));
        if !self.initial.converged {
            finding.status = Status::NotConverged;
        } else if finding.status == Status::Ok && (is_dependent || !finding.test.f.is_finite()) {
            finding.status = Status::NotIdentifiable;
        }
        Ok((finding, shape))
    }
}

impl Finding {
    fn new(first: usize) -> Self {
        let test = Test { f: f64::NAN, numerator: 1.0, denominator: f64::NAN };
        Self {
            status: Status::Ok,
            first,
            variance: f64::NAN,
            inflation: 1.0,
            test,
            p_value: f64::NAN,
            node_penalty: 0.0,
        }
    }
}
