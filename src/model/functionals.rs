//! Questions about sets of columns: the squared norm, the explained variance and group tests.

use super::fitted::Fitted;
use super::rows::{Row, adjust, tabulate};
use crate::error::{Error, Result, check_indices};
use crate::inference::groups::GroupTester;
use crate::inference::one_step::Finding;
use crate::inference::quadratic::{Functional, Quadratic, Sizes};
use crate::inference::size::Size;
use crate::runtime::Runtime;
use crate::solver::loss::Loss;
use crate::table::{Status, Table};

impl Fitted {
    /// The terms of a set of columns: those that are its own, and those with a copy outside the set.
    fn terms_within(&self, argument: &'static str, columns: &[usize]) -> Result<(Vec<usize>, Vec<usize>)> {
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
            // Some noise remains. The population's value may pass this sample's variance of y, but a fit
            // that cannot name one predictor is not taken to show that.
            Loss::Squared if is_whole => {
                most = total - self.inference.initial.reference.deviance / (df * self.design.rows() as f64);
                whole = capped(whole, most, if self.names_a_predictor() { f64::INFINITY } else { total });
                whole.lower = whole.lower.min(row(Size { unbiased: whole.estimate, ..sizes.whole }).lower);
            }
            Loss::Squared => {}
        }
        (whole, capped(share, (most / total).min(1.0), 1.0))
    }

    pub(super) fn group_tests(&self, groups: &[&[usize]], runtime: &Runtime) -> Result<Table> {
        runtime.stage("group tests")?;
        let tester = GroupTester::new(self.problem(runtime), &self.inference)?;
        let rows = runtime.map(groups.iter(), |columns| {
            let (terms, shared) = self.terms_within("groups", columns)?;
            let choices = terms.iter().map(|&term| self.choices(term)).fold(1.0, f64::max);
            let untested = |status: Status| Ok([f64::NAN, f64::NAN, f64::NAN, f64::NAN, status.into()]);
            if !self.inference.initial.converged {
                return untested(Status::NotConverged);
            }
            if terms.is_empty() {
                return untested(if shared.is_empty() {
                    self.design.sources[columns[0]].status
                } else {
                    Status::NotIdentifiable
                });
            }
            let Some((test, p_value)) = tester.test(&terms)? else { return untested(Status::NotIdentifiable) };
            Ok([test.f, test.numerator, test.denominator, (p_value * choices).min(1.0), Status::Ok.into()])
        })?;
        let mut table = Table::default();
        table.set("size", groups.iter().map(|columns| columns.len() as f64));
        for (k, name) in ["statistic", "numerator_df", "df", "p_value", "status"].into_iter().enumerate() {
            table.set(name, rows.iter().map(|row| row[k]));
        }
        adjust(&mut table);
        Ok(table)
    }
}
