//! Running replications, and summarizing them with their Monte Carlo errors.

use osre::{Model, Options};
use rayon::prelude::*;

use crate::common::{Draw, mean, options, variance};

pub fn preset(name: &str) -> Options {
    options([("preset", name.into()), ("threads", 1.into())])
}

/// The results of seeded replications, run side by side.
pub fn replicate<T: Send>(count: u64, run: impl Fn(&mut Draw) -> T + Sync) -> Vec<T> {
    (0..count).into_par_iter().map(|seed| run(&mut Draw::new(seed))).collect()
}

/// A mean and its standard error.
pub fn with_error(values: &[f64], decimals: usize) -> String {
    format!("{:.decimals$} ± {:.decimals$}", mean(values), (variance(values) / values.len() as f64).sqrt())
}

fn median(mut values: Vec<f64>) -> f64 {
    let middle = values.len() / 2;
    *values.select_nth_unstable_by(middle, f64::total_cmp).1
}

/// How one row of one fit did against the truth.
#[derive(Clone, Copy)]
pub struct Outcome {
    error: f64,
    std_error: f64,
    /// At 95% and at 90%.
    covered: [bool; 2],
}

impl Outcome {
    /// A fit that diverged counts as having an infinite estimate and interval.
    pub fn new(model: &Model, row: usize, truth: f64) -> Self {
        let tables = [0.95, 0.9].map(|level| model.table(level).unwrap());
        if tables[0]["status"][row] != 0.0 {
            return Self { error: f64::INFINITY, std_error: f64::INFINITY, covered: [true; 2] };
        }
        let covered = tables.each_ref().map(|table| table["lower"][row] <= truth && truth <= table["upper"][row]);
        Self { error: tables[0]["estimate"][row] - truth, std_error: tables[0]["std_error"][row], covered }
    }
}

pub const HEADER: &str =
    "Method | Bias | SE | Estimated SE | 95% coverage | 90% coverage |\n|---|---|--:|--:|--:|--:|--:|";

/// Prints a published row: bias, SE, estimated SE, and coverage at 95% and 90%.
pub fn published(setting: &str, method: &str, figures: [f64; 5]) {
    println!("| {setting} | {method}, published | {} |", figures.map(|figure| format!("{figure:.3}")).join(" | "));
}

/// Prints the same figures from outcomes, by medians, with the bias in multiples of `unit`.
pub fn measured(method: &str, outcomes: &[Outcome], unit: f64) {
    let all = |figure: &dyn Fn(&Outcome) -> f64| outcomes.iter().map(figure).collect::<Vec<f64>>();
    let bias = median(all(&|outcome| outcome.error));
    let spread = 1.4826 * median(all(&|outcome| (outcome.error - bias).abs()));
    // For normal errors, a median varies by 1.25 and this spread by 1.17 times the spread over the root of the count.
    let noise = spread / (outcomes.len() as f64).sqrt();
    let coverage = [0, 1].map(|level| with_error(&all(&|outcome| outcome.covered[level].into()), 3)).join(" | ");
    if !spread.is_finite() {
        return println!("| | {method} | most runs diverge | | | {coverage} |");
    }
    let (bias, bias_error, estimated) = (bias / unit, 1.25 * noise / unit, median(all(&|outcome| outcome.std_error)));
    println!(
        "| | {method} | {bias:.3} ± {bias_error:.3} | {spread:.3} ± {:.3} | {estimated:.3} | {coverage} |",
        1.17 * noise
    );
}
