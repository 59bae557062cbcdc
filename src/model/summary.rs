//! The table of terms, and what describes the fit.

use super::fitted::Fitted;
use super::rows::{Row, add_odds_ratios, adjust, indexed, tabulate};
use crate::error::Result;
use crate::runtime::Runtime;
use crate::solver::loss::{Link, Loss};
use crate::table::Table;

impl Fitted {
    /// The row of a column of x, and for a smooth term the p-value for its being linear.
    pub(super) fn row(&self, column: usize, alpha: f64) -> Result<(Row, f64)> {
        match self.lookup("targets", column)? {
            Err(status) => Ok((Row::flagged(status), f64::NAN)),
            Ok((term, finding)) if self.design.terms[term].smooth.is_some() => {
                Ok(self.smooth_row(term, finding, alpha))
            }
            Ok((term, finding)) => {
                let (estimate, error) =
                    (self.inference.estimates[self.design.columns(term).start], finding.variance.sqrt());
                let row =
                    Row::tested(estimate, error, (estimate / error, finding.test.denominator, finding.p_value), alpha);
                Ok((row.widened(self.inference.initial.attenuation).scaled(self.slope_unit(term)), f64::NAN))
            }
        }
    }

    pub(super) fn table(&self, alpha: f64, runtime: &Runtime) -> Result<Table> {
        let columns = &self.study.reported;
        // Starting threads takes as long as a few hundred rows do.
        let per_task = if self.design.is_scalar() { 512 } else { 64 };
        let parts = runtime.map(columns.chunks(per_task), |columns| {
            columns.iter().map(|&column| self.row(column, alpha)).collect::<Result<Vec<_>>>()
        })?;
        let (rows, p_linear): (Vec<Row>, Vec<f64>) = parts.into_iter().flatten().unzip();
        let mut table = tabulate(indexed(columns), &rows);
        adjust(&mut table);
        self.describe_initial(&mut table, columns);
        let term = |column: &usize| self.design.sources[*column].term.map(|term| &self.design.terms[term]);
        if self.study.smoothing.is_some() {
            table.set(
                "basis_size",
                columns.iter().map(|column| term(column).map_or(f64::NAN, |term| (term.columns.len() + 1) as f64)),
            );
            table.set("p_linear", p_linear);
        }
        if self.study.recipe.loss == Loss::Binary(Link::Logit) {
            add_odds_ratios(&mut table, |row| term(&columns[row]).is_some_and(|term| term.smooth.is_none()));
        }
        Ok(table)
    }

    /// Adds `initial` and `strong`. Of a column's copies, the first carries their coefficient.
    fn describe_initial(&self, table: &mut Table, columns: &[usize]) {
        let (design, initial) = (&self.design, &self.inference.initial);
        let term = |column: &usize| design.sources[*column].term.filter(|&term| design.terms[term].source == *column);
        let value = |term: usize| match (&design.terms[term].smooth, &initial.sparse[design.columns(term)]) {
            (None, coefficient) => coefficient[0] * self.slope_unit(term),
            (Some(_), coefficients) => self.mean_square(term, coefficients),
        };
        table.set("initial", columns.iter().map(|column| term(column).map_or(0.0, value)));
        let is_strong = |column| term(column).is_some_and(|term| initial.fit.terms.binary_search(&term).is_ok());
        table.set("strong", columns.iter().map(|column| f64::from(is_strong(column))));
    }

    pub(super) fn initial_fit(&self) -> Table {
        let columns: Vec<usize> = (0..self.design.sources.len()).collect();
        let mut table = indexed(&columns);
        self.describe_initial(&mut table, &columns);
        let finding = |column: &usize| self.inference.findings[self.design.sources[*column].term?];
        table.set(
            "node_penalty",
            columns.iter().map(|column| finding(column).map_or(f64::NAN, |finding| finding.node_penalty)),
        );
        table
    }

    pub(super) fn diagnostics(&self) -> Table {
        let (design, inference, initial) = (&self.design, &self.inference, &self.inference.initial);
        let linear = design.terms.iter().filter(|term| term.smooth.is_none());
        let shift: f64 = linear.map(|term| initial.sparse[term.columns.start] * term.scale.apply(0.0)).sum();
        let is_used = |term: &usize| initial.sparse[design.columns(*term)].iter().any(|&value| value != 0.0);
        let noise =
            if self.study.recipe.loss == Loss::Squared { inference.noise.level.sqrt() * self.unit() } else { f64::NAN };
        let mut table = Table::default();
        for (name, value) in [
            ("rows", design.rows() as f64),
            ("columns", design.sources.len() as f64),
            ("intercept", self.response.scale.undo(initial.intercept + shift)),
            ("noise", noise),
            ("residual_df", initial.reference.df() - initial.selected as f64),
            ("strong_terms", initial.fit.terms.len() as f64),
            ("nonzero_terms", (0..design.terms.len()).filter(is_used).count() as f64),
            ("penalty", initial.penalty * self.unit()),
            ("full_fit", f64::from(inference.initial.is_full)),
            ("converged", f64::from(initial.converged)),
            ("factors", initial.fit.span.factors.count() as f64),
        ] {
            table.set(name, [value]);
        }
        table
    }
}
