//! Intervals for a squared size, such as a smooth term's mean square or an explained variance.
//!
//! The unbiased estimate of a squared size `s` has variance `floor + slope * s`, like a scaled
//! noncentral chi-square, and is skewed like one. The bounds invert that law by a Cornish-Fisher step,
//! which is exact for one degree of freedom. Unlike the first-order formula they hold at `s = 0`.

use crate::numeric::distribution::{t_critical, t_two_sided};

#[derive(Clone, Copy)]
pub(crate) struct Size {
    /// The unbiased estimate, which may be negative.
    pub unbiased: f64,
    pub floor: f64,
    pub slope: f64,
    /// The degrees of freedom of the variance.
    pub df: f64,
}

impl Size {
    pub fn estimate(&self) -> f64 {
        self.unbiased.max(0.0)
    }

    pub fn std_error(&self) -> f64 {
        (self.floor + self.slope * self.estimate()).sqrt()
    }

    /// The unit of the noncentral chi-square, and the half-width that each unit of critical value adds at a size.
    fn shape(&self, size: f64) -> (f64, f64) {
        let least = self.slope * self.slope / 8.0;
        (self.slope / 4.0, (self.floor.max(least) + least + self.slope * size).max(0.0).sqrt())
    }

    /// The critical value at which the lower bound reaches zero.
    fn score(&self) -> f64 {
        let (unit, spread) = self.shape(self.estimate());
        let centre = (self.unbiased + unit).max(0.0);
        2.0 * centre / (spread + (spread * spread - 4.0 * unit * centre).max(0.0).sqrt()).max(f64::MIN_POSITIVE)
    }

    /// The p-value for a size of zero.
    pub fn p_value(&self) -> f64 {
        t_two_sided(self.score(), self.df)
    }

    pub fn bounds(&self, alpha: f64) -> (f64, f64) {
        // An estimate far below zero would leave no interval, so it counts as three quarters of the way to that point.
        let critical = t_critical(alpha, self.df);
        let size = self.unbiased.max(-0.75 * critical * self.floor.sqrt());
        let (unit, spread) = self.shape(size);
        let centre = size + (critical * critical + 1.0) * unit;
        let lower = if self.score() > critical { centre - critical * spread } else { 0.0 };
        (lower.clamp(0.0, self.estimate()), (centre + critical * spread).max(0.25 * critical * self.floor.sqrt()))
    }
}
