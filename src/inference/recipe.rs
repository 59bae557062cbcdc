//! Everything that is decided before the response is seen, in terms of the design.

use super::variance::Variance;
use crate::design::terms::Design;
use crate::numeric::matrix::Matrix;
use crate::runtime::Runtime;
use crate::solver::loss::Loss;
use crate::solver::tuning::deal;
use crate::solver::unpenalized::Problem;

pub(crate) struct Recipe {
    pub loss: Loss,
    /// Whether to follow the published procedure.
    pub paper: bool,
    pub variance: Variance,
    /// Positive row weights with mean 1.
    pub weights: Option<Vec<f64>>,
    pub penalty: Option<f64>,
    pub node_penalty: Option<f64>,
    /// The user's factor on each term's penalty.
    pub factors: Vec<f64>,
    /// Terms, in ascending order.
    pub unpenalized: Vec<usize>,
    pub targets: Vec<usize>,
    /// The known precision matrix of the standardized columns.
    pub precision: Option<Matrix>,
    pub folds: usize,
    pub seed: u64,
}

impl Recipe {
    pub fn problem<'a>(
        &'a self,
        design: &'a Design,
        response: &'a [f64],
        unit: f64,
        runtime: &'a Runtime,
    ) -> Problem<'a> {
        let firth = self.loss != Loss::Squared && (!self.paper || !self.unpenalized.is_empty());
        Problem {
            design,
            response,
            unit,
            weights: self.weights.as_deref(),
            factors: None,
            loss: self.loss,
            firth,
            runtime,
        }
    }

    /// The fold of each row. Clusters stay whole, and a binary response is stratified.
    pub fn fold_of_rows(&self, response: &[f64]) -> Vec<usize> {
        let strata = (self.loss != Loss::Squared).then_some(response);
        deal(&self.variance.units(response.len()), strata, self.folds, self.seed)
    }
}

/// The rows that a response is worth: all of them, or twice the rarer class.
pub(crate) fn effective_rows(loss: Loss, response: &[f64]) -> usize {
    let ones = || response.iter().filter(|&&value| value == 1.0).count();
    if loss == Loss::Squared { response.len() } else { 2 * ones().min(response.len() - ones()) }
}
