//! Screens the predictors of a CSV file, whose first columns are the responses and whose first row has the names.
//!
//!     cargo run --release --example screen_responses -- yeast.csv 18
//!     cargo run --release --example screen_responses -- wheat.csv 4

mod dataset;

use std::error::Error;
use std::path::Path;

use dataset::Dataset;
use osre::{Options, screen_gcps};

/// The leading columns of a plain screen and of an iterative one, as text.
pub fn report(file: &Path, responses: usize) -> Result<String, Box<dyn Error>> {
    let data = Dataset::read(file, responses)?;
    let ((x, y), names) = (data.views()?, data.names());

    let plain = screen_gcps(&x, &y, &Options::new().with("fdr", 0.05)?)?;
    let iterated = screen_gcps(&x, &y, &Options::new().with("iterations", 3)?)?;
    Ok(format!(
        "{} of {} columns pass at a false discovery rate of 5%. The first ten:\n{}\nEach given those before it:\n{}",
        plain["selected"].iter().sum::<f64>(),
        names.len(),
        plain.top(10).text(&["rank", "column", "score", "df", "p_fdr"], &names)?,
        iterated.top(10).text(&["rank", "column", "score", "step"], &names)?,
    ))
}

fn main() -> Result<(), Box<dyn Error>> {
    let [_, file, responses] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: screen_responses FILE.csv NUMBER_OF_RESPONSES".into());
    };
    print!("{}", report(file.as_ref(), responses.parse()?)?);
    Ok(())
}
