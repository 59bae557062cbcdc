//! Estimates that rest on a few rows or a few clusters, however many rows there are.

use osre::{fit_additive, fit_linear, fit_logistic};

use crate::common::{Data, Draw, vector};
use crate::{KEEPS_LEVEL, VALID, judge, serial, simulate};

/// Columns of zeros with ones in 0.4% to 4% of their rows.
fn rare(draw: &mut Draw, rows: usize, cols: usize) -> Data {
    Data::from_fn(rows, cols, |_, col| f64::from(draw.uniform() < 0.004 * (1 + col % 10) as f64))
}

#[test]
fn rare_variants_with_a_response_that_is_mostly_zero() {
    for cols in [100, 400] {
        simulate(
            &format!("rare variants, 70% zeros, 1000 x {cols}"),
            150,
            [("family-wise error", KEEPS_LEVEL)],
            |draw| {
                let (x, y) =
                    (rare(draw, 1000, cols), draw.normals(1000).iter().map(|z| (z - 0.5).max(0.0)).collect::<Vec<_>>());
                [judge(&fit_linear(&x.view(), &vector(&y), &serial()).unwrap().table(0.95).unwrap(), &vec![0.0; cols])
                    [2]]
            },
        );
    }
}

#[test]
fn rare_variants_with_a_binary_response() {
    for (rows, cols, intercept) in [(2000, 40, -1.0), (4000, 20, -3.9)] {
        simulate(&format!("rare variants, binary, intercept {intercept}"), 200, VALID, |draw| {
            let (x, truth) = (rare(draw, rows, cols), draw.sparse(cols, 3, (1.0, 2.0)));
            let y = draw.binary(&x.times(&truth).iter().map(|sum| intercept + sum).collect::<Vec<_>>(), "logit");
            judge(&fit_logistic(&x.view(), &vector(&y), &serial()).unwrap().table(0.95).unwrap(), &truth)
        });
    }
}

#[test]
fn smooth_terms_with_outliers_in_x_and_y() {
    let heavy = |draw: &mut Draw| draw.normal() / (draw.normals(3).iter().map(|z| z * z).sum::<f64>() / 3.0).sqrt();
    simulate("smooth terms, t(3) columns and noise", 150, [("family-wise error", KEEPS_LEVEL)], |draw| {
        let x = Data::from_fn(200, 50, |_, _| heavy(draw));
        let y: Vec<f64> = x.col(0).iter().map(|x| x.sin() + heavy(draw)).collect();
        let table = fit_additive(&x.view(), &vector(&y), &serial()).unwrap().table(0.95).unwrap();
        [f64::from(table["p_holm"][1..].iter().any(|&p| p < 0.05))]
    });
}

#[test]
fn short_persistent_series() {
    let options = serial().with("variance", "hac").unwrap();
    for cols in [3, 10] {
        simulate(&format!("AR 0.8 over 200 rows, {cols} columns"), 400, [("coverage", 0.9..=1.0)], |draw| {
            let (series, truth) = (draw.ar(cols, 200, 0.8), vec![1.0; cols]);
            let (x, noise) = (Data::from_fn(200, cols, |row, col| series.at(col, row)), draw.ar(1, 200, 0.8).values);
            let y: Vec<f64> = x.times(&truth).iter().zip(noise).map(|(mean, noise)| mean + noise).collect();
            [judge(&fit_linear(&x.view(), &vector(&y), &options).unwrap().table(0.95).unwrap(), &truth)[0]]
        });
    }
}

#[test]
fn columns_that_can_follow_the_means_of_few_clusters() {
    for (count, cols, within) in [(12, 20, 0.5), (15, 5, 0.0), (20, 3, 0.0)] {
        let options = serial().with("clusters", (0..600).map(|row| row % count).collect::<Vec<usize>>()).unwrap();
        simulate(&format!("{count} clusters, {cols} columns"), 400, [("coverage", 0.9..=1.0)], |draw| {
            let (means, noise, truth) = (draw.ar(count, cols, 0.0), draw.normals(count), vec![1.0; cols]);
            let x = Data::from_fn(600, cols, |row, col| means.at(row % count, col) + within * draw.normal());
            let signal: Vec<f64> = x.times(&truth).iter().zip(noise.iter().cycle()).map(|(a, b)| a + b).collect();
            let model = fit_linear(&x.view(), &vector(&draw.noisy(&signal, 1.0)), &options).unwrap();
            [judge(&model.table(0.95).unwrap(), &truth)[0]]
        });
    }
}
