//! Finding standardized columns that are copies of each other, up to sign.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::error::Result;
use crate::numeric::kernels::{dot, dots};
use crate::numeric::matrix::Matrix;

/// Copies differ by less than this in root mean square, which allows for single-precision storage.
const TOLERANCE: f64 = 1e-6;

/// Two fixed random directions. Copies have the same absolute products with them, so sorting brings them together.
pub(super) struct Probes(Matrix);

impl Probes {
    pub fn new(rows: usize) -> Result<Self> {
        let (mut probes, mut generator) = (Matrix::zeros(rows, 2)?, ChaCha8Rng::seed_from_u64(0));
        let scale = 1.0 / f64::from(i32::MAX) / (rows as f64).sqrt();
        probes.all_mut().columns().flatten().for_each(|value| *value = f64::from(generator.random::<i32>()) * scale);
        Ok(Self(probes))
    }

    pub fn fingerprint(&self, column: &[f64]) -> [f64; 2] {
        let mut products = [0.0; 2];
        dots(self.0.all(), |k| k, column, &mut products);
        products.map(f64::abs)
    }
}

/// For each column with a fingerprint, the first column that it is a copy of, which may be itself.
pub(super) fn originals(x: &Matrix, fingerprints: &[Option<[f64; 2]>]) -> Vec<usize> {
    let mut order: Vec<([f64; 2], usize)> =
        fingerprints.iter().enumerate().filter_map(|(column, print)| print.map(|print| (print, column))).collect();
    order.sort_unstable_by_key(|(print, column)| (print[0].to_bits(), *column));
    let are_copies = |a: &[f64], b: &[f64]| {
        let sign = dot(a, b).signum();
        a.iter().zip(b).map(|(a, b)| (a - sign * b).powi(2)).sum::<f64>() < TOLERANCE.powi(2) * a.len() as f64
    };
    let mut class: Vec<usize> = (0..fingerprints.len()).collect();
    let mut distinct: Vec<([f64; 2], usize)> = Vec::new();
    for &(print, column) in &order {
        let near = |other: &[f64; 2], k: usize| (print[k] - other[k]).abs() < 4.0 * TOLERANCE;
        let mut recent = distinct.iter().rev().take_while(|(other, _)| near(other, 0));
        match recent.find(|(other, known)| near(other, 1) && are_copies(x.col(column), x.col(*known))) {
            Some(&(_, known)) => class[column] = known,
            None => distinct.push((print, column)),
        }
    }
    let mut first = vec![usize::MAX; class.len()];
    class.iter().enumerate().for_each(|(column, &class)| first[class] = first[class].min(column));
    class.into_iter().map(|class| first[class]).collect()
}
