//! The tables of the squared norm and the explained variance, kept in their possible ranges.

use super::fitted::Fitted;
use super::rows::{Row, tabulate};
use crate::error::Result;
use crate::inference::one_step::Finding;
use crate::inference::quadratic::{Functional, Quadratic, Sizes};
use crate::inference::size::Size;
use crate::runtime::Runtime;
use crate::solver::loss::Loss;
use crate::table::{Status, Table};

/// A share of the variance of y is high if its lower bound passes the first, or is positive while its upper bound
/// passes the second.
const HIGH_SHARE: (f64, f64) = (0.75, 0.97);

impl Fitted {
    pub(super) fn quadratic(
        &self,
        functional: Functional,
        columns: Option<&[usize]>,
        alpha: f64,
        runtime: &Runtime,
    ) -> Result<Table> {
        runtime.stage(if functional == Functional::Norm { "squared norm" } else { "explained variance" })?;
        let (design, inference) = (&self.design, &self.inference);
        let (terms, shared) = match columns {
            Some(columns) => self.terms_within("columns", columns)?,
            None => ((0..design.terms.len()).collect(), Vec::new()),
        };
        let (is_norm, paper) = (functional == Functional::Norm, self.study.recipe.paper);
        let is_whole = !is_norm && terms.len() == design.terms.len();
        let mut status = if shared.is_empty() { Status::Ok } else { Status::NotIdentifiable };
        // The default's whole explained variance needs no direction, and is identified whatever the columns are.
        for &term in terms.iter().filter(|_| paper || !is_whole) {
            let mut own = self.finding("columns", term)?.status;
            if is_norm {
                self.check_linear("columns", term)?;
                // Copies share a sum of coefficients, which has an explained variance but no norm.
                own = if own == Status::Ok { design.sources[design.terms[term].source].status } else { own };
            }
            if own != Status::Ok && !is_whole {
                status = own;
            }
        }
        if !inference.initial.converged {
            status = Status::NotConverged;
        }
        let quadratic = Quadratic { problem: self.problem(runtime), inference, functional };
        let (row, share) = match status {
            Status::Ok if paper => {
                let (estimate, variance) = quadratic.first_order(&terms);
                let row = Row::student(estimate, variance.sqrt(), inference.noise.df, alpha);
                (row, row.scaled(self.total_variance(&quadratic).recip()))
            }
            Status::Ok => self.bounded(&quadratic, quadratic.unbiased(&terms)?, is_whole, alpha),
            status => (Row::flagged(status), Row::flagged(status)),
        };
        if is_norm {
            return Ok(tabulate(Table::default(), &[row]));
        }
        let mut table = tabulate(Table::default(), &[row.scaled(self.unit()).scaled(self.unit())]);
        for (name, value) in [("share", share.estimate), ("share_lower", share.lower), ("share_upper", share.upper)] {
            table.set(name, [value]);
        }
        Ok(table)
    }

    /// Whether some strong term passes Bonferroni's test at 5%, or was no target and so went untested.
    fn names_a_predictor(&self) -> bool {
        let passes = |finding: Finding| finding.p_value * (self.design.terms.len() as f64) < 0.05;
        self.inference.initial.fit.terms.iter().any(|&term| self.inference.findings[term].is_none_or(passes))
    }

    /// The variance of the response, or of a binary one's latent variable at the fit.
    fn total_variance(&self, quadratic: &Quadratic) -> f64 {
        match self.study.recipe.loss {
            Loss::Squared => quadratic.variance_of(&self.response.values),
            Loss::Binary(link) => {
                quadratic.variance_of(&self.inference.initial.reference.predictor) + link.latent_variance()
            }
        }
    }

    /// The rows of a functional and of its share of the total, kept in the possible range.
    fn bounded(&self, quadratic: &Quadratic, sizes: Sizes, is_whole: bool, alpha: f64) -> (Row, Row) {
        let row = |size: Size| {
            let ((lower, upper), std_error, df) = (size.bounds(alpha), size.std_error(), size.df);
            let (estimate, statistic) =
                (size.estimate(), if size.unbiased == 0.0 { 0.0 } else { size.unbiased / std_error });
            Row { estimate, std_error, lower, upper, statistic, df, p_value: size.p_value(), status: Status::Ok }
        };
        let capped = |row: Row, most: f64, upper: f64| Row {
            estimate: row.estimate.min(most),
            lower: row.lower.min(most),
            upper: row.upper.min(upper),
            ..row
        };
        let (mut whole, loss, df) = (row(sizes.whole), self.study.recipe.loss, self.inference.initial.reference.df());
        // The omitted part of a binary fit's predictor hides in the latent noise, so the total stays as fitted.
        let total = self.total_variance(quadratic);
        let explained = (whole.estimate / total).min(1.0);
        let unexplained = total * (1.0 - explained);
        let floor = sizes.whole.floor + 2.0 * (explained * unexplained).powi(2) / df;
        let share = row(Size { floor, slope: sizes.whole.slope * (1.0 - explained).powi(2), ..sizes.whole })
            .scaled(total.recip());
        let mut most = f64::INFINITY;
        match loss {
            // Signal outside the strong set widens the latent noise, and so shrinks every fitted coefficient.
            Loss::Binary(link) => {
                let omitted = row(sizes.omitted);
                let restore = |omitted: f64| (1.0 - omitted / link.latent_variance()).max(0.1).recip();
                whole.lower *= restore(omitted.lower);
                whole.upper *= restore(omitted.upper);
                whole.estimate *= restore(omitted.estimate);
                whole.std_error *= restore(omitted.estimate);
            }
            // Some noise remains. The population's value may pass this sample's variance of y, but a fit is taken to
            // show that only if it names a predictor, or explains a high share.
            Loss::Squared if is_whole => {
                most = total - self.inference.initial.reference.deviance / (df * self.design.rows() as f64);
                let is_high = share.lower > HIGH_SHARE.0 || (share.lower > 0.0 && share.upper > HIGH_SHARE.1);
                let may_pass = is_high || self.names_a_predictor();
                whole = capped(whole, most, if may_pass { f64::INFINITY } else { total });
                whole.lower = whole.lower.min(row(Size { unbiased: whole.estimate, ..sizes.whole }).lower);
            }
            Loss::Squared => {}
        }
        (whole, capped(share, (most / total).min(1.0), 1.0))
    }
}
