//! Centring and scaling one column, at any magnitude that a double can hold.

use crate::numeric::kernels::{apply, fold, sum_of};

/// A column whose range is at most this share of its magnitude is constant up to rounding.
const ROUNDING: f64 = 64.0 * f64::EPSILON;

/// Whether a column with these least and greatest values is constant up to rounding.
pub(crate) fn is_constant(low: f64, high: f64) -> bool {
    high / 2.0 - low / 2.0 <= (ROUNDING / 2.0 * low.abs().max(high.abs())).max(1e-305)
}

/// The least and greatest of finite values.
pub(crate) fn extremes(values: &[f64]) -> (f64, f64) {
    let [low, high] =
        fold((values, values), f64::INFINITY, |value, _| [value, -value], |a, b| if b < a { b } else { a });
    (low, -high)
}

/// The map from a column in the caller's units to one with mean 0 and mean square 1.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Scale {
    pub centre: f64,
    pub spread: f64,
}

impl Scale {
    /// The map that changes nothing.
    pub const UNIT: Self = Self { centre: 0.0, spread: 1.0 };

    /// Standardizes finite values in place. `None`, with the values untouched, if they are constant.
    pub fn standardize(values: &mut [f64]) -> Option<Self> {
        let (low, high) = extremes(values);
        if is_constant(low, high) {
            return None;
        }
        // Mapping to [-1, 1] first keeps the squares in range, and takes a large offset away exactly.
        let (middle, half, count) = (low / 2.0 + high / 2.0, high / 2.0 - low / 2.0, values.len() as f64);
        let shrink = half.recip();
        let mean = sum_of(values, |value| (value - middle) * shrink) / count;
        let deviation = (sum_of(values, |value| ((value - middle) * shrink - mean).powi(2)) / count).sqrt();
        let stretch = deviation.recip();
        apply(values, |value| ((value - middle) * shrink - mean) * stretch);
        Some(Self { centre: middle + mean * half, spread: deviation * half })
    }

    pub fn apply(&self, value: f64) -> f64 {
        (value - self.centre) / self.spread
    }

    pub fn undo(&self, standardized: f64) -> f64 {
        self.centre + self.spread * standardized
    }
}
