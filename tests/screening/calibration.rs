//! What happens under the null, and how often true predictors are kept.

use osre::Options;

use crate::data::*;

const COLUMNS: usize = 4000;

/// For each of five kinds of column, the share of rows of `field` that are at most each level, over the level.
fn null_ratios<const N: usize>(
    rows: usize,
    response: fn(Data) -> Data,
    options: &Options,
    (field, unit): (&str, f64),
    levels: [f64; N],
) -> [[f64; N]; 5] {
    let (x, mut ratios, runs) = (mixed(rows, COLUMNS, 5, 1), [[0.0; N]; 5], 40);
    for seed in 0..runs {
        for (j, value) in screen(&x, &response(normal(rows, 3, 100 + seed)), options)[field].iter().enumerate() {
            for (ratio, level) in ratios[j % 5].iter_mut().zip(levels) {
                *ratio += f64::from(value / unit <= level) / level / (runs as usize * COLUMNS / 5) as f64;
            }
        }
    }
    ratios
}

fn correlated(z: Data) -> Data {
    z.map_with_location(|i, k, value| (value + z[(i, 0)] * [0.0, 1.0, -0.5][k]).exp())
}

#[track_caller]
fn assert_uniform(rows: usize, response: fn(Data) -> Data, options: &Options, slack: f64) {
    // The share at 1% has a standard error of 6% of itself.
    for [half, twentieth, hundredth] in null_ratios(rows, response, options, ("p_value", 1.0), [0.5, 0.05, 0.01]) {
        let within = |ratio: f64, bound: f64| (ratio - 1.0).abs() < bound * slack;
        assert!(
            within(half, 0.05) && within(twentieth, 0.12) && within(hundredth, 0.25),
            "{half} {twentieth} {hundredth}"
        );
    }
}

#[test]
fn null_p_values_are_uniform_for_every_kind_of_column() {
    assert_uniform(200, correlated, &options!(), 1.0);
    assert_uniform(40, correlated, &options!(), 1.0);
    assert_uniform(200, |z| z.columns(0, 1).into_owned(), &options!(), 1.0);
    assert_uniform(200, correlated, &options!(statistic = "linear"), 1.0);
    assert_uniform(200, |z| z, &options!(preset = "paper", unpenalized = vec![0_usize, 1, 2]), 1.0);
}

#[test]
fn null_p_values_are_near_uniform_for_distances_and_for_tied_responses() {
    assert_uniform(100, correlated, &options!(statistic = "distance"), 1.6);
    assert_uniform(200, |z| z.columns(0, 1).map(|z| f64::from(z > 0.8)), &options!(), 1.6);
    assert_uniform(200, |z| z.map(|z| z.round().max(0.0)), &options!(), 1.0);
}

#[test]
fn every_kind_of_column_has_its_share_of_the_top_ranks() {
    for options in [options!(), options!(statistic = "trace")] {
        for [tenth, hundredth] in null_ratios(200, correlated, &options, ("rank", COLUMNS as f64), [0.1, 0.01]) {
            assert!((tenth - 1.0).abs() < 0.1 && (hundredth - 1.0).abs() < 0.3, "{tenth} {hundredth}");
        }
    }
}

#[test]
fn reduced_bases_have_their_share_of_the_top_ranks_with_rare_cases() {
    let (x, mut counts) = (mixed(200, COLUMNS, 4, 2), [0; 4]);
    for seed in 0..40 {
        let y = normal(200, 1, 100 + seed).map(|z| f64::from(z > 1.6));
        selected(&screen(&x, &y, &options!(keep = 40))).into_iter().for_each(|j| counts[j % 4] += 1);
    }
    assert!(counts.iter().all(|count| (300..500).contains(count)), "{counts:?}");
}

/// Example 7(a) of the paper, where the published shares of x3 and x5 are 0.89 and 0.11.
#[test]
fn normal_scores_keep_predictors_that_the_published_score_loses() {
    let mut kept = [[0; 5]; 2];
    for seed in 0..60 {
        let (common, noise) = (normal(200, 1, 3 * seed), normal(200, 3, 3 * seed + 1));
        let x = normal(200, 2000, 3 * seed + 2)
            .map_with_location(|i, _, z| 0.8_f64.sqrt() * z + 0.2_f64.sqrt() * common[i]);
        let y = noise.map_with_location(|i, k, noise| {
            let [a, b, c, d, e] = [0, 1, 2, 3, 4].map(|j| x[(i, j)]);
            let (sin, cos) = (2.0 * b * c * d).sin_cos();
            let wave = sin + 2.0 * cos + 3.0 * sin.powi(2) + 4.0 * cos.powi(3) + 5.0 * sin.powi(3);
            [a * a + 5.0 * (a * b * b).sin() + noise, (c + 0.5 * d + 0.1 * e + noise).exp(), wave + e * e + noise][k]
        });
        for (kept, options) in kept.iter_mut().zip([options!(preset = "paper"), options!()]) {
            selected(&screen(&x, &y, &options)).into_iter().filter(|&j| j < 5).for_each(|j| kept[j] += 1);
        }
    }
    assert!((45..=59).contains(&kept[0][2]) && kept[0][4] <= 15, "{kept:?}");
    assert!([0, 2, 3, 4].iter().all(|&j| kept[1][j] >= 50), "{kept:?}");
}
