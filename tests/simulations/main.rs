//! Coverage and error rates on data with a known truth, beyond the cells of the scorecard.
//! `cargo test --test simulations -- --nocapture` prints the figures.

mod binary;
#[path = "../common/mod.rs"]
mod common;
mod factors;
mod few_rows;
mod linear;
mod questions;
mod smooth;

use std::ops::RangeInclusive;

use common::{Draw, mean};
use osre::{Options, Table};

/// A 95% interval must cover this often, and a 5% test may err this often.
const COVERS: RangeInclusive<f64> = 0.92..=1.0;
const KEEPS_LEVEL: RangeInclusive<f64> = 0.0..=0.08;

/// Runs seeded replications, prints the mean of each figure, and checks it against its bounds.
fn simulate<const N: usize>(
    name: &str,
    replications: u64,
    figures: [(&str, RangeInclusive<f64>); N],
    replicate: impl Fn(&mut Draw) -> [f64; N],
) {
    let runs: Vec<[f64; N]> = (0..replications).map(|seed| replicate(&mut Draw::new(seed))).collect();
    let means: [f64; N] = std::array::from_fn(|k| mean(&runs.iter().map(|run| run[k]).collect::<Vec<_>>()));
    let report: Vec<String> =
        figures.iter().zip(means).map(|((figure, _), mean)| format!("{figure} {mean:.3}")).collect();
    println!("{name}, {replications} runs: {}", report.join(", "));
    assert!(figures.iter().zip(means).all(|((_, bounds), mean)| bounds.contains(&mean)), "{name}: {report:?}");
}

/// The tests already run side by side.
fn serial() -> Options {
    Options::new().with("threads", 1).unwrap()
}

fn covers(table: &Table, row: usize, truth: f64) -> f64 {
    f64::from(table["lower"][row] <= truth && truth <= table["upper"][row])
}

/// Coverage of the non-zero and of the zero coefficients, and whether Holm's procedure made a false discovery.
fn judge(table: &Table, truth: &[f64]) -> [f64; 3] {
    let rows = |active: bool| (0..truth.len()).filter(move |&row| (truth[row] != 0.0) == active);
    let coverage = |active| {
        let covered: Vec<f64> = rows(active).map(|row| covers(table, row, truth[row])).collect();
        if covered.is_empty() { 1.0 } else { mean(&covered) }
    };
    [coverage(true), coverage(false), f64::from(rows(false).any(|row| table["p_holm"][row] < 0.05))]
}

const VALID: [(&str, RangeInclusive<f64>); 3] =
    [("non-zero", COVERS), ("zero", COVERS), ("family-wise error", KEEPS_LEVEL)];
