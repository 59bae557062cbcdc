//! Upper tails and their inverses, accurate far into the tail.

use std::f64::consts::SQRT_2;

use statrs::function::{beta, erf, gamma};

/// `P(Z > z)` for a standard normal.
pub(crate) fn normal_tail(z: f64) -> f64 {
    0.5 * libm::erfc(z / SQRT_2)
}

/// The `z` with `P(Z > z) = tail`.
pub(crate) fn normal_quantile(tail: f64) -> f64 {
    SQRT_2 * erf::erfc_inv(2.0 * tail)
}

/// `P(X > x)` for a chi-square variable.
pub(crate) fn chi_square_tail(x: f64, df: f64) -> f64 {
    match x {
        f64::INFINITY => 0.0,
        _ if x <= 0.0 => 1.0,
        _ => gamma::checked_gamma_ur(df / 2.0, x / 2.0).unwrap_or(f64::NAN),
    }
}

/// The `x` with `P(X > x) = tail` for a chi-square variable.
pub(crate) fn chi_square_quantile(tail: f64, df: f64) -> f64 {
    let excess = |root: f64| normal_quantile(chi_square_tail(root * root, df)) - normal_quantile(tail);
    increasing_root(excess, df.sqrt()).powi(2)
}

/// `P(X > f)` for an F variable. `denominator` may be infinite.
pub(crate) fn f_tail(f: f64, numerator: f64, denominator: f64) -> f64 {
    let (a, b, x) = (numerator / 2.0, denominator / 2.0, f * numerator);
    // With this many degrees of freedom, the incomplete beta function is less accurate than its limit.
    if denominator > 1e8 || x <= 0.0 {
        return chi_square_tail(x, numerator);
    }
    // Pass the smaller of the two complementary shares, unless that would cancel a small tail away.
    let tail = if f < 1.0 && x < denominator {
        beta::checked_beta_reg(a, b, x / (denominator + x)).map(|lower| 1.0 - lower)
    } else {
        beta::checked_beta_reg(b, a, denominator / (denominator + x))
    };
    tail.unwrap_or(f64::NAN)
}

/// `P(|T| > |t|)` for Student's t. `df` may be infinite.
pub(crate) fn t_two_sided(t: f64, df: f64) -> f64 {
    if df == f64::INFINITY { 2.0 * normal_tail(t.abs()) } else { f_tail(t * t, 1.0, df) }
}

/// The `t` with `P(|T| > t) = tails`.
pub(crate) fn t_critical(tails: f64, df: f64) -> f64 {
    // The Cornish-Fisher expansion in powers of 1 / df, then Newton's method on log t.
    let z = normal_quantile(tails / 2.0);
    let s = z * z;
    let terms = [
        (s + 1.0) / 4.0,
        ((5.0 * s + 16.0) * s + 3.0) / 96.0,
        (((3.0 * s + 19.0) * s + 17.0) * s - 15.0) / 384.0,
        ((((79.0 * s + 776.0) * s + 1482.0) * s - 1920.0) * s - 945.0) / 92160.0,
        (((((27.0 * s + 339.0) * s + 930.0) * s - 1782.0) * s - 765.0) * s + 17955.0) / 368640.0,
    ];
    let mut t = z * (1.0 + terms.iter().rev().fold(0.0, |sum, term| (sum + term) / df));
    // From here on the expansion is good to nine digits.
    if df > 6.0 * (2.0 + s).max(5.0) || !(t > 0.0 && t.is_finite()) {
        return t;
    }
    let log_constant = libm::lgamma((df + 1.0) / 2.0) - libm::lgamma(df / 2.0) - (df * std::f64::consts::PI).ln() / 2.0;
    for _ in 0..100 {
        let tail = t_two_sided(t, df);
        let density = (log_constant - (df + 1.0) / 2.0 * (t * t / df).ln_1p()).exp();
        let step = ((tail / tails).ln() * tail / (2.0 * density * t)).clamp(-2.0, 2.0);
        t *= step.exp();
        if step.abs() < 1e-6 {
            break;
        }
    }
    t
}

/// The root on `[0, infinity)` of an increasing function, or 0 if it starts above zero.
/// `guess` sets the scale of the search, which is regula falsi with the Illinois rule.
pub(crate) fn increasing_root(function: impl Fn(f64) -> f64, guess: f64) -> f64 {
    let (mut low, mut high) = ((0.0, function(0.0)), (guess, function(guess)));
    if low.1 >= 0.0 {
        return 0.0;
    }
    while high.1 < 0.0 && high.0.is_finite() {
        (low, high) = (high, (2.0 * high.0, function(2.0 * high.0)));
    }
    let (mut root, mut last_was_low) = (high.0, None);
    for _ in 0..200 {
        let secant = (low.0 * high.1 - high.0 * low.1) / (high.1 - low.1);
        root = if secant > low.0 && secant < high.0 { secant } else { (low.0 + high.0) / 2.0 };
        let value = function(root);
        if value.abs() < 1e-11 || high.0 - low.0 <= 1e-13 * root {
            break;
        }
        let is_low = value < 0.0;
        let (moved, kept) = if is_low { (&mut low, &mut high) } else { (&mut high, &mut low) };
        *moved = (root, value);
        if last_was_low.replace(is_low) == Some(is_low) {
            kept.1 /= 2.0;
        }
    }
    root
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tails_and_quantiles_match_r() {
        let cases = [
            ("pnorm(-37)", normal_tail(37.0), 5.725571222524577e-300),
            ("-qnorm(1e-300)", normal_quantile(1e-300), 37.0470962993612),
            ("2 * pt(-2.1, 7.5)", t_two_sided(2.1, 7.5), 7.123707145807805e-2),
            ("2 * pt(-40, 60)", t_two_sided(40.0, 60.0), 5.755480486627368e-45),
            ("2 * pt(-37, 1e6)", t_two_sided(37.0, 1e6), 1.82997308618009e-299),
            ("2 * pt(-1e-3, 1e7)", t_two_sided(1e-3, 1e7), 0.999202115592125),
            ("2 * pt(-0.8, 3e14)", t_two_sided(0.8, 3e14), 0.4237107971667942),
            ("-qt(0.025, 1)", t_critical(0.05, 1.0), 12.70620473617471),
            ("-qt(0.025, 2.3)", t_critical(0.05, 2.3), 3.807163208232132),
            ("-qt(1e-9, 4)", t_critical(2e-9, 4.0), 234.027610406119),
            ("-qt(0.025, 36)", t_critical(0.05, 36.0), 2.028094000980451),
            ("-qt(0.005, 500)", t_critical(0.01, 500.0), 2.585697835141942),
            ("pf(3, 4, 20.5, lower = FALSE)", f_tail(3.0, 4.0, 20.5), 4.25127949621561e-2),
            ("pf(900, 12, 400, lower = FALSE)", f_tail(900.0, 12.0, 400.0), 8.872967195741189e-281),
            ("pchisq(1300, 5, lower = FALSE)", chi_square_tail(1300.0, 5.0), 6.387375234473711e-279),
            ("qchisq(1e-6, 25, lower = FALSE)", chi_square_quantile(1e-6, 25.0), 73.8945386228681),
            ("qchisq(0.8, 3, lower = FALSE)", chi_square_quantile(0.8, 3.0), 1.005174013052349),
        ];
        for (call, found, expected) in cases {
            assert!((found / expected - 1.0).abs() < 1e-8, "{call}: {found} against {expected}");
        }
    }
}
