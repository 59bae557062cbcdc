//! Wald tests of a few corrections together.

use nalgebra::{DMatrix, DVector};

use crate::numeric::distribution::f_tail;

/// The covariance of a few corrections, and what a test of them needs.
pub(crate) struct Spread {
    pub covariance: DMatrix<f64>,
    /// The degrees of freedom of one combination of them.
    pub df: f64,
    /// Makes the directions orthonormal.
    pub whitener: DMatrix<f64>,
    /// The degrees of freedom of the variance that the joint test divides by.
    pub joint_df: f64,
}

/// An F test. With one degree of freedom above, it is the square of a t test.
#[derive(Clone, Copy)]
pub(crate) struct Test {
    pub f: f64,
    pub numerator: f64,
    pub denominator: f64,
}

impl Test {
    pub fn p_value(&self) -> f64 {
        f_tail(self.f, self.numerator, self.denominator)
    }
}

impl Spread {
    pub fn inflated(self, by: f64) -> Self {
        Self { covariance: self.covariance * by, ..self }
    }

    /// The covariance of the corrections along orthonormal directions.
    fn relative(&self) -> DMatrix<f64> {
        self.whitener.tr_mul(&self.covariance) * &self.whitener
    }

    /// The F statistic of each column of `estimates`.
    pub fn statistics(&self, estimates: &DMatrix<f64>) -> Vec<f64> {
        let expected = self.relative().trace();
        self.whitener.tr_mul(estimates).column_iter().map(|column| column.norm_squared() / expected).collect()
    }

    /// The Wald test that all are zero, with Rao and Scott's second-order correction (1984).
    ///
    /// It measures the estimates as even noise would, and takes only the null distribution from the
    /// sandwich, which is too noisy to invert. Under even noise it is the usual F test.
    pub fn test(&self, estimates: &[f64]) -> Test {
        let relative = self.relative();
        let size = self.whitener.tr_mul(&DVector::from_column_slice(estimates)).norm_squared();
        // Noise in the sandwich makes it look more uneven than it is, by a known amount.
        let unevenness = relative.norm_squared() / relative.trace().powi(2) - 2.0 / self.joint_df;
        let numerator = unevenness.max((estimates.len() as f64).recip()).recip();
        Test { f: size / relative.trace(), numerator, denominator: self.joint_df }
    }
}
