//! What is particular to additive models: which terms are smooth, and on what basis.

use std::sync::Arc;

use super::limits::check_rows;
use super::response::Response;
use crate::design::spline::Knots;
use crate::design::terms::Design;
use crate::error::{Error, Result};
use crate::inference::basis_size::{Chooser, largest_size, starting_size};
use crate::inference::recipe::{Recipe, effective_rows};
use crate::options::Options;
use crate::runtime::Runtime;

/// The paper's cubic splines with six knots (S8).
const PAPER_SIZE: usize = 10;
/// The size of a linear term's basis: the constant and the line.
const LINE: usize = 2;

pub(super) struct Smoothing {
    /// The size of every basis, unless it is chosen from the data.
    size: Option<usize>,
    knots: Knots,
    linear_terms: Vec<usize>,
    /// Whether mean squares are taken uniformly over each column's range, not over its rows.
    pub uniform_measure: bool,
}

impl Smoothing {
    pub fn new(options: &Options, linear: &Design) -> Result<Self> {
        let (paper, rows, largest) = (options.is_paper(), linear.rows(), largest_size(linear.rows()));
        let size = options.count("basis_size");
        if let Some(size) = size.filter(|&size| size > largest) {
            let cause =
                format!("is {size}, too large for {rows} rows: use at most {largest}, or at least {} rows", 3 * size);
            return Err(Error::option("basis_size", cause));
        }
        Ok(Self {
            size: size.or(paper.then_some(PAPER_SIZE.min(largest))),
            knots: Knots::from_options(options).unwrap_or(if paper { Knots::Uniform } else { Knots::Quantile }),
            linear_terms: linear.terms_of(options.indices("linear_terms").unwrap_or_default().iter().copied()),
            uniform_measure: options.text("measure").map_or(paper, |measure| measure == "uniform"),
        })
    }

    /// Whether the bases depend on x alone.
    pub fn is_fixed(&self) -> bool {
        self.size.is_some()
    }

    /// The design of spline blocks, and for each term the number of sizes that its basis was chosen from.
    pub fn design(
        &self,
        linear: &Design,
        recipe: &Recipe,
        response: &Response,
        runtime: &Runtime,
    ) -> Result<(Arc<Design>, Vec<usize>)> {
        runtime.stage("spline bases")?;
        let size = self.size.unwrap_or_else(|| starting_size(effective_rows(recipe.loss, &response.values)));
        let mut sizes = vec![size; linear.terms.len()];
        self.linear_terms.iter().for_each(|&term| sizes[term] = LINE);
        let (mut design, mut tried) = (linear.expand(&sizes, self.knots, runtime)?, vec![1; sizes.len()]);
        if self.size.is_none() {
            let problem = recipe.problem(&design, &response.values, response.scale.spread, runtime);
            check_rows(&problem, recipe)?;
            tried = Chooser { problem, recipe, linear, knots: self.knots }.enlarge(&mut sizes)?;
        }
        if tried.iter().any(|&sizes| sizes > 1) {
            drop(design);
            design = linear.expand(&sizes, self.knots, runtime)?;
        }
        Ok((Arc::new(design), tried))
    }
}
