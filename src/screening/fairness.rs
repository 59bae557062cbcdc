//! Puts the scores of columns with a reduced basis on the scale of a full one.
//!
//! More basis functions fit more noise, so raw scores would rank a 0/1 column below a continuous one.
//! The adjusted score is the full-basis score with the same chance of being exceeded under the null.
//!
//! There the inner products with the responses have a length, whose square is Pillai's trace, and an
//! independent uniform direction. The root of GCPS is the trace times a factor that depends on the
//! direction alone, so its tail is a mean of beta tails over a fixed sample of directions.

use pulp::Scalar;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rand_distr::{Distribution, StandardNormal};

use super::metric::{GROUP, Metric};
use super::null::{Beta, Tail};
use crate::numeric::distribution::{increasing_root, normal_quantile};
use crate::numeric::lanes::Lanes;

/// The normal deviates at which the null quantiles are matched.
const LEVELS: [f64; 15] = [-3.0, -2.0, -1.5, -1.0, -0.5, 0.0, 0.5, 1.0, 1.5, 2.0, 2.5, 3.0, 4.0, 5.0, 6.0];
/// The sampled factors are averaged in this many bins.
const BINS: usize = 32;

/// Null quantiles of the trace, or of the root of GCPS, after a first entry of 0.
pub(super) struct Quantiles([f64; LEVELS.len() + 1]);

impl Quantiles {
    pub fn new(metric: &Metric, df: usize, free: usize) -> Self {
        let (rank, factors) =
            if metric.is_trace { (metric.tested, vec![1.0]) } else { (metric.components(), factors(metric, df)) };
        let tail = Tail::new(Beta::normal([df, rank.min(free - 1)], free));
        let deviate = |value: f64| {
            normal_quantile(factors.iter().map(|factor| tail.at(value / factor)).sum::<f64>() / factors.len() as f64)
        };
        let typical = factors[factors.len() / 2] * (df * rank) as f64 / free as f64;
        let mut quantiles = [0.0; LEVELS.len() + 1];
        for (quantile, level) in quantiles[1..].iter_mut().zip(LEVELS) {
            *quantile = increasing_root(|value| deviate(value) - level, typical);
        }
        Self(quantiles)
    }

    /// The score that is as far into `full` as `score` is into this distribution. Past the last level
    /// the two stay a fixed distance apart, so strong columns are ranked by the size of their effect.
    #[inline]
    pub fn carry(&self, score: f64, full: &Self, metric: &Metric) -> f64 {
        let (from, to, value) = (&self.0, &full.0, if metric.is_trace { score } else { score.sqrt() });
        let below = from[1..].iter().filter(|&&quantile| quantile <= value).count();
        let slope =
            if below < LEVELS.len() { (to[below + 1] - to[below]) / (from[below + 1] - from[below]) } else { 1.0 };
        let carried = to[below] + slope * (value - from[below]);
        if metric.is_trace { carried } else { carried * carried }
    }
}

/// Equally likely values of the root of the score over the squared length of the inner products.
fn factors(metric: &Metric, df: usize) -> Vec<f64> {
    // The more responses there are, the less the factor varies and the fewer draws it needs.
    let draws = ((1 << 14) / (metric.components() * metric.responses()).isqrt()).clamp(8, 4096).next_power_of_two();
    let (zero, mut random) = (Lanes(Scalar, 0.0), ChaCha8Rng::seed_from_u64(0));
    let mut products = vec![[zero; GROUP]; df.div_ceil(GROUP) * metric.components()];
    let mut shares = vec![zero; metric.responses()];
    let mut draw = || {
        let mut length = 0.0;
        for (function, component) in (0..df).flat_map(|a| (0..metric.components()).map(move |i| (a, i))) {
            let value: f64 = StandardNormal.sample(&mut random);
            products[function / GROUP * metric.components() + component][function % GROUP].1 = value;
            length += value * value;
        }
        metric.evaluate(Scalar, &products, &mut shares)[0].1.sqrt() / length
    };
    let mut sample: Vec<f64> = (0..draws).map(|_| draw()).collect();
    sample.sort_unstable_by(f64::total_cmp);
    sample.chunks(draws.div_ceil(BINS)).map(|bin| bin.iter().sum::<f64>() / bin.len() as f64).collect()
}
