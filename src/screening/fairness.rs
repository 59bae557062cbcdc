//! Puts the scores of columns with a reduced basis on the scale of a full one.
//!
//! More basis functions fit more noise, so raw scores would rank a 0/1 column below a continuous one.
//! The adjusted score is the full-basis score with the same chance of being exceeded under the null.
//!
//! There the inner products with the responses have a length, whose square is Pillai's trace, and a
//! direction. The root of GCPS is the trace times a factor that depends on the direction alone, so its tail
//! is a mean of beta tails over a fixed sample of directions. With few rows the two are not quite independent,
//! so the sample is of the directions that reach the top ranks.
//!
//! With responses far from normal, the null depends on the column's values too. Its trace is then first
//! replaced by the one that has the same p-value for normal responses, and the full basis is a normal column's.

use pulp::Scalar;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::{ChiSquared, StandardNormal};

use super::beta::{Beta, Tail};
use super::given::{with_constant, write_basis};
use super::metric::{GROUP, Metric};
use super::null::Leverages;
use super::orthogonal::{orthonormalize, project_out};
use super::settings::Settings;
use crate::error::Result;
use crate::numeric::distribution::{increasing_root, normal_quantile};
use crate::numeric::kernels::dot;
use crate::numeric::lanes::Lanes;
use crate::numeric::matrix::Block;
use crate::runtime::Runtime;

/// The normal deviates at which the null quantiles are matched.
const LEVELS: [f64; 15] = [-3.0, -2.0, -1.5, -1.0, -0.5, 0.0, 0.5, 1.0, 1.5, 2.0, 2.5, 3.0, 4.0, 5.0, 6.0];
/// The sampled factors are averaged in this many bins.
const BINS: usize = 32;
/// The more inner products there are, the less the factor varies: the draws are this many over their number,
/// within bounds.
const DRAWN_PRODUCTS: usize = 1 << 16;
const FEWEST_DRAWS: usize = 8;
const MOST_DRAWS: usize = 1024;
/// The factors are sampled where the squared length is this many standard deviations above its mean.
const FAR_OUT: f64 = 3.5;
/// A longer normal column is taken to repeat this many values.
const MOST_TYPICAL_ROWS: usize = 2048;

/// Null quantiles of the trace, or of the root of GCPS, after a first entry of 0.
pub(super) struct Quantiles([f64; LEVELS.len() + 1]);

impl Quantiles {
    pub fn of_trace(null: Beta) -> Self {
        Self::new(null, &[1.0])
    }

    /// `null` is the distribution of the squared length.
    pub fn of_score(metric: &Metric, df: usize, free: usize, null: Beta) -> Self {
        if metric.is_trace { Self::of_trace(null) } else { Self::new(null, &factors(metric, df, free)) }
    }

    fn new(null: Beta, factors: &[f64]) -> Self {
        let pieces = Tail::new(null);
        let tail =
            |value: f64| factors.iter().map(|factor| pieces.at(value / factor)).sum::<f64>() / factors.len() as f64;
        let mut quantiles = [0.0; LEVELS.len() + 1];
        for (slot, level) in quantiles[1..].iter_mut().zip(LEVELS) {
            *slot = quantile(tail, level, factors[factors.len() / 2] * null.mean());
        }
        Self(quantiles)
    }

    /// The value that is as far into `full` as `value` is into this distribution. Past the last level
    /// the two stay a fixed distance apart, so strong columns are ranked by the size of their effect.
    #[inline]
    pub fn carry(&self, value: f64, full: &Self) -> f64 {
        let (from, to) = (&self.0, &full.0);
        let below = from[1..].iter().filter(|&&quantile| quantile <= value).count();
        let slope =
            if below < LEVELS.len() { (to[below + 1] - to[below]) / (from[below + 1] - from[below]) } else { 1.0 };
        to[below] + slope * (value - from[below])
    }

    /// The factor that carries a trace, with this p-value in its `own` null distribution, into this one.
    #[inline]
    pub fn stretch(&self, trace: f64, p_value: f64, own: &Beta) -> f64 {
        let (deviate, last) = (normal_quantile(p_value), LEVELS.len());
        match LEVELS.iter().filter(|&&level| level <= deviate).count() {
            0 => (self.0[1] / trace).min(1.0),
            below if below == last => {
                1.0 + (self.0[last] - quantile(|value| own.tail(value), LEVELS[last - 1], self.0[last])) / trace
            }
            below => {
                // The root of a quantile is close to linear in the deviate.
                let share = (deviate - LEVELS[below - 1]) / (LEVELS[below] - LEVELS[below - 1]);
                ((1.0 - share) * self.0[below].sqrt() + share * self.0[below + 1].sqrt()).powi(2) / trace
            }
        }
    }
}

/// The value whose tail is that of a normal deviate. `guess` sets the scale of the search.
fn quantile(tail: impl Fn(f64) -> f64, deviate: f64, guess: f64) -> f64 {
    increasing_root(|value| normal_quantile(tail(value)) - deviate, guess)
}

/// The leverages of the full basis of a normal column.
pub(super) fn typical_leverages(rows: usize, settings: &Settings, runtime: &Runtime) -> Result<Leverages> {
    let count = rows.min(MOST_TYPICAL_ROWS);
    let values: Vec<f64> = (0..count).map(|rank| normal_quantile((rank as f64 + 0.5) / count as f64)).collect();
    let mut basis = with_constant(count, settings.basis_size)?;
    let end = write_basis(&values, settings, &mut basis, 1);
    let end = orthonormalize(None, &mut basis, 1..end, runtime)?;
    Ok(Leverages::new(basis.all().cols(1..end))?.repeated(rows as f64 / count as f64))
}

/// Equally likely values of the root of the score over the squared length of the inner products, where that is large.
fn factors(metric: &Metric, df: usize, free: usize) -> Vec<f64> {
    let (count, zero, mut random) = (metric.components(), Lanes(Scalar, 0.0), ChaCha8Rng::seed_from_u64(0));
    let draws = (DRAWN_PRODUCTS / (df * (count * metric.responses()).isqrt())).clamp(FEWEST_DRAWS, MOST_DRAWS);
    let draws = if count == 1 { 1 } else { draws.next_power_of_two() };
    let stretch = (1.0 + FAR_OUT * (2.0 / (df * count) as f64).sqrt()).sqrt();
    // The dimensions outside the responses' span shrink to a triangle (Bartlett's decomposition).
    let outside: Vec<_> = (0..df).map_while(|a| ChiSquared::new(free as f64 - (count + a) as f64).ok()).collect();
    let (mut functions, length) = (vec![0.0; df * (count + df)], count + df);
    let (mut products, mut shares) = (vec![[zero; GROUP]; df.div_ceil(GROUP) * count], vec![zero; metric.responses()]);
    let mut draw = || {
        let mut trace = 0.0;
        for a in 0..df {
            let (earlier, rest) = functions.split_at_mut(a * length);
            let function = &mut rest[..length];
            function.fill(0.0);
            for (i, value) in function[..count + a.min(outside.len())].iter_mut().enumerate() {
                *value = random.sample::<f64, _>(StandardNormal) * if i < count { stretch } else { 1.0 };
            }
            function[count + a] = outside.get(a).map_or(0.0, |square| random.sample(square).sqrt());
            project_out(Block::new(earlier, length, a, length), function);
            let scale = dot(function, function).sqrt().recip();
            function.iter_mut().for_each(|value| *value *= scale);
            for (products, &value) in products[a / GROUP * count..].iter_mut().zip(&function[..count]) {
                (products[a % GROUP].1, trace) = (value, trace + value * value);
            }
        }
        metric.evaluate(Scalar, &products, &mut shares)[0].1.sqrt() / trace
    };
    let mut sample: Vec<f64> = (0..draws).map(|_| draw()).collect();
    sample.sort_unstable_by(f64::total_cmp);
    sample.chunks(draws.div_ceil(BINS)).map(|bin| bin.iter().sum::<f64>() / bin.len() as f64).collect()
}
