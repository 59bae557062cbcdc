//! The table of group tests.

use super::fitted::Fitted;
use super::rows::adjust;
use crate::error::Result;
use crate::inference::groups::GroupTester;
use crate::runtime::Runtime;
use crate::table::{Status, Table};

impl Fitted {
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
