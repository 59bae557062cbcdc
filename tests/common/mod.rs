//! Simulated and real data for the tests, the benchmarks and the replication program.
#![allow(dead_code)]

use std::io::Write;
use std::path::{Path, PathBuf};

use osre::{MatrixView, Options, Value};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

/// A column-major matrix.
#[derive(Clone, Debug)]
pub struct Data {
    pub values: Vec<f64>,
    pub rows: usize,
    pub cols: usize,
}

impl Data {
    pub fn from_fn(rows: usize, cols: usize, mut entry: impl FnMut(usize, usize) -> f64) -> Self {
        Self { values: (0..rows * cols).map(|k| entry(k % rows, k / rows)).collect(), rows, cols }
    }

    pub fn view(&self) -> MatrixView<'_> {
        MatrixView::column_major(&self.values, self.rows, self.cols).unwrap()
    }

    pub fn at(&self, row: usize, col: usize) -> f64 {
        self.values[col * self.rows + row]
    }

    pub fn col(&self, col: usize) -> &[f64] {
        &self.values[col * self.rows..][..self.rows]
    }

    pub fn col_mut(&mut self, col: usize) -> &mut [f64] {
        &mut self.values[col * self.rows..][..self.rows]
    }

    pub fn columns(&self, columns: &[usize]) -> Self {
        Self::from_fn(self.rows, columns.len(), |row, k| self.at(row, columns[k]))
    }

    pub fn rows(&self, rows: &[usize]) -> Self {
        Self::from_fn(rows.len(), self.cols, |k, col| self.at(rows[k], col))
    }

    pub fn row_major(&self) -> Vec<f64> {
        (0..self.values.len()).map(|k| self.at(k / self.cols, k % self.cols)).collect()
    }

    pub fn standardized(mut self) -> Self {
        for column in self.values.chunks_mut(self.rows) {
            let (centre, spread) = (mean(column), variance(column).sqrt());
            column.iter_mut().for_each(|value| *value = (*value - centre) / spread);
        }
        self
    }

    /// The product with coefficients; any that are not given are zero.
    pub fn times(&self, coefficients: &[f64]) -> Vec<f64> {
        let used: Vec<(usize, f64)> = coefficients.iter().copied().enumerate().filter(|(_, b)| *b != 0.0).collect();
        (0..self.rows).map(|row| used.iter().map(|&(col, b)| b * self.at(row, col)).sum()).collect()
    }
}

pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

pub fn variance(values: &[f64]) -> f64 {
    let centre = mean(values);
    values.iter().map(|value| (value - centre).powi(2)).sum::<f64>() / values.len() as f64
}

pub fn vector(values: &[f64]) -> MatrixView<'_> {
    MatrixView::vector(values)
}

pub fn options<const N: usize>(pairs: [(&str, Value); N]) -> Options {
    pairs.into_iter().fold(Options::new(), |options, (name, value)| options.with(name, value).unwrap())
}

/// The path of a file in ../shared/data, or `None`, with a word of the skip.
pub fn shared_file(name: &str) -> Option<PathBuf> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/data").join(name);
    if !path.exists() {
        // Written straight to the stream, which the test runner does not capture.
        std::io::stderr().write_all(format!("\nSKIPPED: no ../shared/data/{name}\n").as_bytes()).unwrap();
    }
    path.exists().then_some(path)
}

/// The responses and the predictors of a file in ../shared/data.
pub fn shared(name: &str, responses: usize) -> Option<(Data, Data)> {
    let mut reader = csv::Reader::from_path(shared_file(name)?).unwrap();
    let rows: Vec<Vec<f64>> = reader.deserialize().map(Result::unwrap).collect();
    let part = |first: usize, cols: usize| Data::from_fn(rows.len(), cols, |row, col| rows[row][first + col]);
    Some((part(0, responses), part(responses, rows[0].len() - responses)))
}

/// The four test functions of Huang, Horowitz and Wei (2010), on [0, 1].
pub fn component(which: usize, x: f64) -> f64 {
    let (sin, cos) = (std::f64::consts::TAU * x).sin_cos();
    match which {
        0 => 5.0 * x,
        1 => 3.0 * (2.0 * x - 1.0).powi(2),
        2 => 4.0 * sin / (2.0 - sin),
        3 => 6.0 * (0.1 * sin + 0.2 * cos + 0.3 * sin.powi(2) + 0.4 * cos.powi(3) + 0.5 * sin.powi(3)),
        _ => 0.0,
    }
}

/// The sum of the four test functions on the first four columns.
pub fn additive_mean(x: &Data) -> Vec<f64> {
    (0..x.rows).map(|row| (0..4).map(|col| component(col, x.at(row, col))).sum()).collect()
}

/// A seeded source of designs and responses.
pub struct Draw(pub ChaCha8Rng);

impl Draw {
    pub fn new(seed: u64) -> Self {
        Self(ChaCha8Rng::seed_from_u64(seed))
    }

    pub fn normal(&mut self) -> f64 {
        self.0.sample(StandardNormal)
    }

    pub fn uniform(&mut self) -> f64 {
        self.0.random()
    }

    pub fn normals(&mut self, count: usize) -> Vec<f64> {
        (0..count).map(|_| self.normal()).collect()
    }

    /// Normal columns whose correlation is `rho` to the power of their distance.
    pub fn ar(&mut self, rows: usize, cols: usize, rho: f64) -> Data {
        let mut values = self.normals(rows * cols);
        (rows..values.len()).for_each(|k| values[k] = rho * values[k - rows] + (1.0 - rho * rho).sqrt() * values[k]);
        Data { values, rows, cols }
    }

    /// Normal columns that all correlate at `rho`.
    pub fn equicorrelated(&mut self, rows: usize, cols: usize, rho: f64) -> Data {
        let common = self.normals(rows);
        Data::from_fn(rows, cols, |row, _| rho.sqrt() * common[row] + (1.0 - rho).sqrt() * self.normal())
    }

    /// Columns on [0, 1] in blocks of `size` that share a uniform factor of weight `t`.
    pub fn blocks(&mut self, rows: usize, cols: usize, size: usize, t: f64) -> Data {
        let common = Data::from_fn(rows, cols.div_ceil(size), |_, _| self.uniform());
        Data::from_fn(rows, cols, |row, col| (self.uniform() + t * common.at(row, col / size)) / (1.0 + t))
    }

    /// Counts of 0, 1 or 2, correlated along the columns as linked markers are.
    pub fn genotypes(&mut self, rows: usize, cols: usize) -> Data {
        let (first, second) = (self.ar(rows, cols, 0.8), self.ar(rows, cols, 0.8));
        let cuts: Vec<f64> = (0..cols).map(|_| 1.3 * self.uniform()).collect();
        Data::from_fn(rows, cols, |row, col| {
            f64::from(first.at(row, col) > cuts[col]) + f64::from(second.at(row, col) > cuts[col])
        })
    }

    /// Coefficients of which `count`, at random places, are uniform between the bounds.
    pub fn sparse(&mut self, cols: usize, count: usize, (low, high): (f64, f64)) -> Vec<f64> {
        let mut coefficients = vec![0.0; cols];
        while coefficients.iter().filter(|&&b| b != 0.0).count() < count {
            coefficients[self.0.random_range(0..cols)] = low + (high - low) * self.uniform();
        }
        coefficients
    }

    pub fn noisy(&mut self, means: &[f64], noise: f64) -> Vec<f64> {
        means.iter().map(|mean| mean + noise * self.normal()).collect()
    }

    /// Zeros and ones under the named link.
    pub fn binary(&mut self, predictors: &[f64], link: &str) -> Vec<f64> {
        let mut latent = || match (link, self.uniform()) {
            ("probit", _) => self.normal(),
            ("cloglog", u) => (-u.ln()).ln(),
            (_, u) => (u / (1.0 - u)).ln(),
        };
        predictors.iter().map(|&predictor| f64::from(latent() < predictor)).collect()
    }
}
