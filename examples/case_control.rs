//! Odds ratios from a CSV file whose first row has the names and whose first column is 0 or 1.
//!
//!     cargo run --release --example case_control -- colon.csv

mod dataset;

use std::error::Error;
use std::path::Path;

use dataset::Dataset;
use osre::{Options, fit_logistic};

/// The ten most significant columns, and a test of all columns together, as text.
pub fn report(file: &Path) -> Result<String, Box<dyn Error>> {
    let data = Dataset::read(file, 1)?;
    let (x, y) = data.views()?;
    let model = fit_logistic(&x, &y, &Options::new())?;
    let table = model.table(0.95)?;
    let all: Vec<usize> = (0..x.cols()).collect();
    Ok(format!(
        "{}\n{} of {} columns are flagged. That none has an effect: p = {:.1e}\n",
        table
            .top(10)
            .text(&["column", "odds_ratio", "odds_lower", "odds_upper", "p_value", "p_holm"], &data.names())?,
        table["status"].iter().filter(|&&status| status != 0.0).count(),
        x.cols(),
        model.group_tests(&[&all], &Options::new())?["p_value"][0],
    ))
}

fn main() -> Result<(), Box<dyn Error>> {
    let file = std::env::args().nth(1).ok_or("usage: case_control FILE.csv")?;
    print!("{}", report(file.as_ref())?);
    Ok(())
}
