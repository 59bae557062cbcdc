//! Seeded data, and short ways to screen it.

use nalgebra::DMatrix;
use osre::{MatrixView, Options, Result, Table};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

pub type Data = DMatrix<f64>;

macro_rules! options {
    ($($name:ident = $value:expr),*) => {
        osre::Options::new()$(.with(stringify!($name), $value).unwrap())*
    };
}
pub(crate) use options;

/// Maps from a normal value to the kinds of column that users have.
pub const KINDS: [fn(f64) -> f64; 8] = [
    |z| z,
    |z| f64::from(z > 0.4),
    |z| f64::from(z > 0.0) + f64::from(z > 1.0),
    |z| (z - 0.5).max(0.0),
    f64::exp,
    |z| z.round().clamp(-1.0, 2.0),
    |z| (2.0 * z).round(),
    f64::recip,
];

pub fn normal(rows: usize, cols: usize, seed: u64) -> Data {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    Data::from_fn(rows, cols, |_, _| random.sample(rand_distr::StandardNormal))
}

/// Column j is of kind `j % kinds`.
pub fn mixed(rows: usize, cols: usize, kinds: usize, seed: u64) -> Data {
    normal(rows, cols, seed).map_with_location(|_, j, z| KINDS[j % kinds](z))
}

/// Three positively correlated responses that depend on columns 0, 1 and 2.
pub fn responses(x: &Data, seed: u64) -> Data {
    normal(x.nrows(), 3, seed).map_with_location(|i, k, noise| x[(i, 0)].powi(2) + 2.0 * x[(i, k)] + noise)
}

pub fn view(data: &Data) -> MatrixView<'_> {
    MatrixView::column_major(data.as_slice(), data.nrows(), data.ncols()).unwrap()
}

pub fn try_screen(x: &Data, y: &Data, options: &Options) -> Result<Table> {
    osre::screen(&view(x), &view(y), options)
}

pub fn screen(x: &Data, y: &Data, options: &Options) -> Table {
    try_screen(x, y, options).unwrap()
}

pub fn every_statistic() -> [Options; 5] {
    [
        options!(),
        options!(statistic = "trace"),
        options!(statistic = "linear"),
        options!(statistic = "distance"),
        options!(basis_size = 7),
    ]
}

/// Every statistic alone, given one column, and iterated.
pub fn every_screen(given: i64) -> Vec<Options> {
    let with = |name, value| every_statistic().map(|options| options.with(name, value).unwrap());
    [every_statistic(), with("unpenalized", given), with("iterations", 3)].concat()
}

pub fn selected(table: &Table) -> Vec<usize> {
    (0..table.rows()).filter(|&row| table["selected"][row] == 1.0).collect()
}

pub fn bits(values: &[f64]) -> Vec<u64> {
    values.iter().map(|value| value.to_bits()).collect()
}

#[track_caller]
pub fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(found.len(), expected.len());
    for (index, (found, expected)) in found.iter().zip(expected).enumerate() {
        let is_close = (found - expected).abs() <= tolerance * expected.abs() || (found.is_nan() && expected.is_nan());
        assert!(is_close, "entry {index}: {found:e}, not {expected:e}");
    }
}
