//! Adjusted p-values. A NaN stays NaN and does not count as a test.

/// The indices of the p-values that are not NaN, smallest first.
fn ascending(p_values: &[f64]) -> Vec<usize> {
    let mut order: Vec<(u64, usize)> =
        p_values.iter().enumerate().filter(|(_, p)| !p.is_nan()).map(|(index, p)| (p.abs().to_bits(), index)).collect();
    order.sort_unstable();
    order.into_iter().map(|(_, index)| index).collect()
}

/// Holm's step-down p-values, which control the family-wise error rate.
pub(crate) fn holm(p_values: &[f64]) -> Vec<f64> {
    let (order, mut adjusted, mut highest) = (ascending(p_values), p_values.to_vec(), 0.0_f64);
    for (position, &index) in order.iter().enumerate() {
        highest = highest.max(p_values[index] * (order.len() - position) as f64).min(1.0);
        adjusted[index] = highest;
    }
    adjusted
}

/// Benjamini and Hochberg's step-up p-values, which control the false discovery rate.
pub(crate) fn benjamini_hochberg(p_values: &[f64]) -> Vec<f64> {
    let (order, mut adjusted, mut lowest) = (ascending(p_values), p_values.to_vec(), 1.0_f64);
    for (position, &index) in order.iter().enumerate().rev() {
        lowest = lowest.min(p_values[index] * (order.len() as f64 / (position + 1) as f64));
        adjusted[index] = lowest;
    }
    adjusted
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `p.adjust(c(0.01, NA, 0.04, 0.03, 0.5), method)` in R.
    #[test]
    fn adjustments_match_r() {
        let p = [0.01, f64::NAN, 0.04, 0.03, 0.5];
        let third = 0.16 / 3.0;
        for (found, expected) in
            [(holm(&p), [0.04, 0.09, 0.09, 0.5]), (benjamini_hochberg(&p), [0.04, third, third, 0.5])]
        {
            assert!(found[1].is_nan());
            assert!([0, 2, 3, 4].iter().zip(expected).all(|(&k, value)| (found[k] - value).abs() < 1e-15));
        }
    }
}
