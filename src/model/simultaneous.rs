//! The table with intervals that hold for all rows at once, and Westfall and Young's p-values.

use super::fitted::Fitted;
use crate::error::Result;
use crate::inference::bootstrap::Bootstrap;
use crate::numeric::multiplicity::holm;
use crate::runtime::Runtime;
use crate::table::Table;

impl Fitted {
    pub(super) fn simultaneous(&self, alpha: f64, draws: usize, seed: u64, runtime: &Runtime) -> Result<Table> {
        let (mut tests, mut p_values) = (Vec::new(), vec![f64::NAN; self.study.reported.len()]);
        for (row, &column) in self.study.reported.iter().enumerate() {
            if let Ok((term, finding)) = self.lookup("targets", column)? {
                tests.push((row, (term, finding.p_value)));
                p_values[row] = finding.p_value;
            }
        }
        tests.sort_by(|a, b| b.1.1.total_cmp(&a.1.1));
        let (rows, terms): (Vec<usize>, Vec<(usize, f64)>) = tests.into_iter().unzip();
        let bootstrap = Bootstrap::new(&self.design, &self.inference, &terms, (draws, seed), runtime)?;

        // The exact values lie between the plain ones and Holm's or Bonferroni's, so simulated ones are kept there.
        let (mut adjusted, mut highest) = (holm(&p_values), 0.0_f64);
        for (&row, share) in rows.iter().zip(bootstrap.shares).rev() {
            highest = highest.max(share.clamp(p_values[row], adjusted[row]));
            adjusted[row] = highest;
        }
        let quantile = ((alpha * (draws + 1) as f64) as usize)
            .checked_sub(1)
            .map_or(0.0, |rank| bootstrap.least[rank.min(draws - 1)]);
        let mut table = self.table(quantile.clamp(alpha / rows.len().max(1) as f64, alpha), runtime)?;
        table.set("p_westfall_young", adjusted);
        Ok(table)
    }
}
