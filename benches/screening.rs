//! Times screening against one summing pass over x: `cargo bench --bench screening [-- FILTER]`.
//!
//! Each figure is the least of several runs, which alternate with runs of the summing pass.

use std::hint::black_box;
use std::time::Instant;

use osre::{MatrixView, Options, Result, screen};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

const RESPONSES: usize = 3;
const RUNS: usize = 15;

fn seconds<T>(work: impl FnOnce() -> T) -> f64 {
    let start = Instant::now();
    black_box(work());
    start.elapsed().as_secs_f64()
}

/// The sum, with the widest vectors that the machine has.
fn summing_pass(values: &[f64]) -> f64 {
    pulp::Arch::new().dispatch(
        #[inline(always)]
        || {
            let mut sums = [0.0; 32];
            for chunk in values.as_chunks::<32>().0 {
                sums.iter_mut().zip(chunk).for_each(|(sum, value)| *sum += value);
            }
            sums.iter().sum()
        },
    )
}

fn main() -> Result<()> {
    let filter = std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    println!("| Case | Size | ms | ns an entry | Summing passes over doubles |\n|---|---|---|---|---|");
    for (rows, cols) in [(200, 100_000), (2_000, 20_000)] {
        let mut random = ChaCha8Rng::seed_from_u64(1);
        let mut normal = |count: usize| (0..count).map(|_| random.sample(StandardNormal)).collect::<Vec<f64>>();
        let (x, y) = (normal(rows * cols), normal(rows * RESPONSES));
        let mapped = |map: fn(f64) -> f64| x.iter().map(|&value| map(value)).collect::<Vec<f64>>();
        let (skewed, sparse) = (mapped(f64::exp), mapped(|value| (value - 0.5).max(0.0)));
        let (counts, heavy) = (mapped(|value| (3.0 * value).round()), mapped(f64::recip));
        let floats: Vec<f32> = x.iter().map(|&value| value as f32).collect();
        let genotypes: Vec<i8> = x.iter().map(|&value| i8::from(value > 0.0) + i8::from(value > 1.0)).collect();
        let cases: Vec<f64> = y[..rows].iter().map(|&value| f64::from(value > 1.0)).collect();

        let (y, cases) = (MatrixView::column_major(&y, rows, RESPONSES)?, MatrixView::vector(&cases));
        let by_column = |values| MatrixView::column_major(values, rows, cols);
        let (one, doubles) = (Options::new().with("threads", 1)?, by_column(&x)?);
        let with = |name: &str, value: osre::Value| one.clone().with(name, value);
        let few = MatrixView::column_major(&x, rows, cols / 50)?;
        let runs = [
            ("column-major doubles", doubles, y, one.clone()),
            ("row-major doubles", MatrixView::row_major(&x, rows, cols)?, y, one.clone()),
            ("two threads", doubles, y, with("threads", 2.into())?),
            ("column-major floats", MatrixView::column_major(&floats, rows, cols)?, y, one.clone()),
            ("column-major int8", MatrixView::column_major(&genotypes, rows, cols)?, y, one.clone()),
            ("row-major int8", MatrixView::row_major(&genotypes, rows, cols)?, y, one.clone()),
            ("lognormal columns", by_column(&skewed)?, y, one.clone()),
            ("70% zeros", by_column(&sparse)?, y, one.clone()),
            ("rounded columns", by_column(&counts)?, y, one.clone()),
            ("Cauchy-tailed columns", by_column(&heavy)?, y, one.clone()),
            ("binary response", doubles, cases, one.clone()),
            ("row-major int8, binary response", MatrixView::row_major(&genotypes, rows, cols)?, cases, one.clone()),
            ("5 given columns", doubles, y, with("unpenalized", vec![0_usize, 1, 2, 3, 4].into())?),
            ("preset = paper", doubles, y, with("preset", "paper".into())?),
            ("trace", doubles, y, with("statistic", "trace".into())?),
            ("linear", doubles, y, with("statistic", "linear".into())?),
            ("basis_size = 8", MatrixView::column_major(&x, rows, cols / 5)?, y, with("basis_size", 8.into())?),
            ("distance", few, y, with("statistic", "distance".into())?),
        ];
        for (name, view, y, options) in runs.iter().filter(|run| run.0.contains(&filter)) {
            let (mut pass, mut time) = (f64::INFINITY, f64::INFINITY);
            screen(view, y, options)?;
            for _ in 0..RUNS {
                pass = pass.min(seconds(|| summing_pass(black_box(&x))) / x.len() as f64);
                time = time.min(seconds(|| screen(view, y, options)));
            }
            let (entry, cols) = (time / (rows * view.cols()) as f64, view.cols());
            println!("| {name} | {rows} x {cols} | {:.1} | {:.2} | {:.1} |", 1e3 * time, 1e9 * entry, entry / pass);
        }
    }
    Ok(())
}
