//! One fit of one response: the study, the design and the inference together.

use std::sync::Arc;

use super::response::Response;
use super::study::Study;
use crate::design::terms::Design;
use crate::design::view::MatrixView;
use crate::error::{Error, Result, check_indices};
use crate::inference::initial::has_plenty_of_rows;
use crate::inference::one_step::{Finding, Inference};
use crate::inference::recipe::Recipe;
use crate::memory::vector_bytes;
use crate::runtime::Runtime;
use crate::solver::loss::Loss;
use crate::solver::unpenalized::Problem;
use crate::table::Status;

/// Rows times columns times targets. This much work takes several hours on one core.
const MOST_WORK: f64 = 1e15;

pub(super) struct Fitted {
    pub study: Arc<Study>,
    pub design: Arc<Design>,
    pub response: Response,
    pub inference: Inference,
    /// For each term, the number of basis sizes that its own was chosen from.
    sizes_tried: Vec<usize>,
}

/// Checks that the problem has enough rows, and is not past the limit on work.
pub(super) fn check_rows(problem: &Problem, recipe: &Recipe) -> Result<()> {
    let (design, is_full) = (problem.design, has_plenty_of_rows(problem, recipe));
    let (rows, columns, fixed) = (design.rows(), design.x.cols(), design.columns_of(&recipe.unpenalized).len());
    let needed = fixed + if is_full { 2 } else { 5 };
    if rows < needed {
        let unpenalized = if fixed > 0 { format!(", {fixed} of them `unpenalized`,") } else { String::new() };
        let cause = format!(
            "has {rows} usable rows, and a fit of {columns} design columns{unpenalized} needs at least {needed}"
        );
        return Err(Error::data("x", None, None, cause));
    }
    let targets = if is_full { columns } else { design.columns_of(&recipe.targets).len() };
    if rows as f64 * columns as f64 * targets as f64 > MOST_WORK {
        let sizes = format!("{rows} rows times {columns} columns times {targets} targets");
        return Err(Error::Limit(format!("x: {sizes} is past the limit of 10^15; use `targets` or `prescreen`")));
    }
    Ok(())
}

impl Fitted {
    /// `earlier` is a fit of another response in the same study.
    pub fn new(study: Arc<Study>, y: &MatrixView, earlier: Option<&Self>, runtime: &Runtime) -> Result<Self> {
        let recipe = &study.recipe;
        let response = Response::new(y, recipe.loss, study.given_rows, study.kept.as_deref())?;
        let (design, sizes_tried) = match &study.smoothing {
            Some(smoothing) => smoothing.design(&study, &response, runtime)?,
            None => (study.linear.clone(), Vec::new()),
        };
        let problem = recipe.problem(&design, &response.values, response.scale.spread, runtime);
        check_rows(&problem, recipe)?;
        // A binary response sets the weights, and an additive one the bases, so only the standardized x carries over.
        let earlier = earlier.filter(|_| recipe.loss == Loss::Squared && study.smoothing.is_none());
        let inference = Inference::new(problem, recipe, earlier.map(|earlier| &earlier.inference))?;
        Ok(Self { study, design, response, inference, sizes_tried })
    }

    pub fn problem<'a>(&'a self, runtime: &'a Runtime) -> Problem<'a> {
        self.study.recipe.problem(&self.design, &self.response.values, self.unit(), runtime)
    }

    /// Threads for a query that takes no options.
    pub fn runtime(&self) -> Runtime {
        Runtime::new(self.study.threads, None).with_margin(self.margin())
    }

    /// The memory that a question must keep free.
    pub fn margin(&self) -> usize {
        vector_bytes(self.study.given_rows, self.design.sources.len())
    }

    /// What the response was divided by.
    pub fn unit(&self) -> f64 {
        self.response.scale.spread
    }

    /// From a linear term's standardized coefficient to the caller's units.
    pub fn slope_unit(&self, term: usize) -> f64 {
        self.unit() / self.design.terms[term].scale.spread
    }

    /// The factor on a term's p-values that allows for the choice of its basis.
    pub fn choices(&self, term: usize) -> f64 {
        self.sizes_tried.get(term).map_or(1.0, |&sizes| sizes as f64)
    }

    /// The term and the finding of a column of x, or why it has none. Fails if the column was no target.
    pub fn lookup(
        &self,
        argument: &'static str,
        column: usize,
    ) -> Result<std::result::Result<(usize, Finding), Status>> {
        check_indices(argument, &[column], self.design.sources.len())?;
        let source = self.design.sources[column];
        let Some(term) = source.term.filter(|_| source.status == Status::Ok) else { return Ok(Err(source.status)) };
        let mut finding = self.finding(argument, term)?;
        finding.p_value = (finding.p_value * self.choices(term)).min(1.0);
        Ok(if finding.status == Status::Ok { Ok((term, finding)) } else { Err(finding.status) })
    }

    pub fn finding(&self, argument: &'static str, term: usize) -> Result<Finding> {
        let column = self.design.terms[term].source;
        self.inference.findings[term]
            .ok_or_else(|| Error::data(argument, None, Some(column), "is not among the fit's `targets`"))
    }

    /// Fails if a term is smooth.
    pub fn check_linear(&self, argument: &'static str, term: usize) -> Result<()> {
        let term = &self.design.terms[term];
        let cause =
            "is a smooth term, which has no single coefficient; ask for its curve, or list it in `linear_terms`";
        if term.smooth.is_some() { Err(Error::data(argument, None, Some(term.source), cause)) } else { Ok(()) }
    }
}
