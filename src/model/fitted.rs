//! One fit of one response: the study, the design and the inference together.

use std::sync::Arc;

use super::additive::Smoothing;
use super::limits::check_rows;
use super::response::Response;
use super::study::Study;
use crate::design::terms::Design;
use crate::design::view::MatrixView;
use crate::error::{Error, Result, check_indices};
use crate::inference::one_step::{Finding, Inference};
use crate::memory::vector_bytes;
use crate::runtime::Runtime;
use crate::solver::loss::Loss;
use crate::solver::unpenalized::Problem;
use crate::table::Status;

pub(super) struct Fitted {
    pub study: Arc<Study>,
    pub design: Arc<Design>,
    pub response: Response,
    pub inference: Inference,
    /// For each term, the number of basis sizes that its own was chosen from.
    sizes_tried: Vec<usize>,
}

impl Fitted {
    /// `earlier` is a fit of another response in the same study.
    pub fn new(study: Arc<Study>, y: &MatrixView, earlier: Option<&Self>, runtime: &Runtime) -> Result<Self> {
        let recipe = &study.recipe;
        let response = Response::new(y, recipe.loss, study.given_rows, study.kept.as_deref())?;
        // A binary response sets the weights, and any response may set the sizes of the bases.
        let earlier = earlier.filter(|_| study.smoothing.as_ref().is_none_or(Smoothing::is_fixed));
        let (design, sizes_tried) = match (earlier, &study.smoothing) {
            (Some(earlier), _) => (earlier.design.clone(), earlier.sizes_tried.clone()),
            (None, Some(smoothing)) => smoothing.design(&study.linear, recipe, &response, runtime)?,
            (None, None) => (study.linear.clone(), Vec::new()),
        };
        let problem = recipe.problem(&design, &response.values, response.scale.spread, runtime);
        check_rows(&problem, recipe)?;
        let earlier = earlier.filter(|_| recipe.loss == Loss::Squared);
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

    /// The terms of a set of columns: those that are its own, and those with a copy outside the set.
    pub fn terms_within(&self, argument: &'static str, columns: &[usize]) -> Result<(Vec<usize>, Vec<usize>)> {
        let sources = &self.design.sources;
        check_indices(argument, columns, sources.len())?;
        if columns.is_empty() {
            return Err(Error::argument(argument, "names no column"));
        }
        let (mut sorted, mut shared) = (columns.to_vec(), Vec::new());
        sorted.sort_unstable();
        if columns.iter().any(|&column| sources[column].status == Status::NotIdentifiable) {
            let outside = |column: &usize| {
                sources[*column].status == Status::NotIdentifiable && sorted.binary_search(column).is_err()
            };
            shared = self.design.terms_of((0..sources.len()).filter(outside));
        }
        Ok(self.design.terms_of(sorted).into_iter().partition(|term| shared.binary_search(term).is_err()))
    }

    /// Fails if a term is smooth.
    pub fn check_linear(&self, argument: &'static str, term: usize) -> Result<()> {
        let term = &self.design.terms[term];
        let cause =
            "is a smooth term, which has no single coefficient; ask for its curve, or list it in `linear_terms`";
        if term.smooth.is_some() { Err(Error::data(argument, None, Some(term.source), cause)) } else { Ok(()) }
    }
}
