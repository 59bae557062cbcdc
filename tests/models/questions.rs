//! The questions that follow a fit agree with the table and with each other.

use osre::Options;

use crate::common::{Data, Draw, additive_mean, options, variance, vector};
use crate::support::{KINDS, Kind, assert_close, assert_identical, assert_same_rows, upto};

#[test]
fn unit_contrasts_and_covariances_repeat_the_table() {
    for kind in [Kind::Linear, Kind::Binary] {
        let (x, y) = kind.data(1, 90, 130);
        let model = kind.fit(&x, &y, &Options::new());
        let (table, units) = (model.table(0.9).unwrap(), Data::from_fn(130, 130, |row, col| f64::from(row == col)));
        assert_same_rows(&table, &upto(130), &model.contrasts(&units.view(), 0.9).unwrap(), 1e-9);
        let covariance = model.covariance(&[3, 4]).unwrap();
        assert_eq!(
            (&covariance["column"], &covariance["other"]),
            (&[3.0, 4.0, 3.0, 4.0][..], &[3.0, 3.0, 4.0, 4.0][..])
        );
        let [first, across, _, second] = covariance["covariance"].try_into().unwrap();
        assert_close(&[first.sqrt(), second.sqrt()], &table["std_error"][3..5], 1e-12);
        let difference = model
            .contrasts(&Data::from_fn(1, 130, |_, col| f64::from(col == 3) - f64::from(col == 4)).view(), 0.9)
            .unwrap();
        assert_close(&difference["estimate"], &[table["estimate"][3] - table["estimate"][4]], 1e-12);
        assert_close(
            &difference["std_error"],
            &[(first + second - 2.0 * across).sqrt()],
            if kind.is_binary() { 0.1 } else { 1e-12 },
        );
    }
}

#[test]
fn a_refit_is_a_fresh_fit() {
    for (kind, (rows, cols), preset) in KINDS
        .into_iter()
        .flat_map(|kind| [(kind, (80, 120), "default"), (kind, (600, 6), "default"), (kind, (50, 30), "paper")])
    {
        let ((x, y), given) = (kind.data(2, rows, cols), options([("preset", preset.into())]));
        let other: Vec<f64> = x
            .col(5)
            .iter()
            .zip(kind.data(3, rows, cols).1)
            .map(|(x, y)| if kind.is_binary() { f64::from(x + y > 0.5) } else { x + y })
            .collect();
        let refitted = kind.fit(&x, &y, &given).refit(&vector(&other), &Options::new()).unwrap();
        assert_identical(&refitted.table(0.95).unwrap(), &kind.table(&x, &other, &given));
    }
}

#[test]
fn predictions_are_the_intercept_plus_the_initial_fit() {
    let (mut x, y) = Kind::Linear.data(4, 60, 100);
    x.values.iter_mut().for_each(|value| *value = 10.0 + 3.0 * *value);
    let model = Kind::Linear.fit(&x, &y, &Options::new());
    let (diagnostics, table) = (model.diagnostics(), model.table(0.95).unwrap());
    let expected: Vec<f64> = x.times(&table["initial"]).iter().map(|sum| sum + diagnostics["intercept"][0]).collect();
    assert_close(&model.predict(&x.view()).unwrap()["prediction"], &expected, 1e-12);
    assert_eq!(
        (table["strong"][0], table["strong"][3], diagnostics["strong_terms"][0], diagnostics["converged"][0]),
        (1.0, 1.0, 2.0, 1.0)
    );
    assert!((diagnostics["noise"][0] - 1.0).abs() < 0.25 && diagnostics["penalty"][0] > 0.0);
}

#[test]
fn simultaneous_results_lie_between_plain_ones_and_holms() {
    for kind in KINDS {
        let (x, y) = kind.data(5, 100, 80);
        let model = kind.fit(&x, &y, &Options::new());
        let (plain, together) = (model.table(0.95).unwrap(), model.simultaneous(0.95, &Options::new()).unwrap());
        for row in 0..80 {
            let adjusted = together["p_westfall_young"][row];
            assert!(
                plain["p_value"][row] <= adjusted
                    && adjusted <= plain["p_holm"][row]
                    && together["upper"][row] > plain["upper"][row]
            );
        }
    }
}

/// With independent estimates the simultaneous level is Sidak's, and with near copies it is much milder.
#[test]
fn the_bootstrap_follows_the_correlation_of_the_estimates() {
    let mut draw = Draw::new(6);
    let (x, y) = (draw.ar(4000, 10, 0.0), draw.normals(4000));
    let critical = |x: &Data| {
        let table =
            Kind::Linear.fit(x, &y, &Options::new()).simultaneous(0.95, &options([("draws", 40_000.into())])).unwrap();
        (table["upper"][0] - table["estimate"][0]) / table["std_error"][0]
    };
    assert_close(&[critical(&x)], &[2.7996], 0.01);
    let twins = Data::from_fn(4000, 2, |row, col| x.at(row, 0) + 0.01 * x.at(row, col + 1));
    assert_close(&[critical(&twins)], &[1.96], 0.015);
}

#[test]
fn a_group_finds_correlated_columns_that_no_single_test_does() {
    let mut draw = Draw::new(7);
    let (mut x, common) = (draw.ar(80, 300, 0.0), draw.normals(80));
    (0..120).for_each(|col| {
        x.col_mut(col).iter_mut().zip(&common).for_each(|(value, common)| *value = common + 0.1 * *value)
    });
    let model = Kind::Linear.fit(&x, &draw.noisy(&x.times(&[0.01; 120]), 1.0), &Options::new());
    assert!(model.table(0.95).unwrap()["p_holm"].iter().all(|&p| p > 0.05));
    let tests = model.group_tests(&[&upto(120), &(120..300).collect::<Vec<_>>()], &Options::new()).unwrap();
    assert!(tests["p_value"][0] < 1e-5 && tests["p_value"][1] > 0.05, "{tests}");
}

#[test]
fn a_factor_is_tested_whole_although_its_dummies_sum_to_one() {
    for (rows, cols) in [(150, 200), (300, 8)] {
        let (mut x, noise) = (Draw::new(8).ar(rows, cols, 0.0), Draw::new(9).normals(rows));
        (0..3).for_each(|level| {
            x.col_mut(level).iter_mut().enumerate().for_each(|(row, value)| *value = f64::from(row % 3 == level))
        });
        let y: Vec<f64> = noise.iter().zip(x.col(1)).map(|(noise, dummy)| noise + 1.5 * dummy).collect();
        let tests = Kind::Linear.fit(&x, &y, &Options::new()).group_tests(&[&[0, 1, 2]], &Options::new()).unwrap();
        assert!(tests["p_value"][0] < 1e-6 && (1.5..=2.0).contains(&tests["numerator_df"][0]), "{tests}");
    }
}

#[test]
fn the_measure_is_the_sample_or_the_range() {
    let mut draw = Draw::new(10);
    let mut x = draw.blocks(3000, 4, 1, 0.0);
    x.col_mut(0).iter_mut().for_each(|value| *value = value.powi(4));
    let y = draw.noisy(&additive_mean(&x), 0.1);
    let size = |measure: &str| Kind::Additive.table(&x, &y, &options([("measure", measure.into())]))["estimate"][0];
    assert_close(&[size("sample"), size("uniform")], &[25.0 * variance(x.col(0)), 25.0 / 12.0], 0.02);
}

#[test]
fn a_wiggly_effect_gets_a_larger_basis() {
    let mut draw = Draw::new(11);
    let x = draw.blocks(400, 100, 5, 0.0);
    let wiggle: Vec<f64> = x.col(7).iter().map(|value| (26.0 * value).sin()).collect();
    let table = Kind::Additive.table(&x, &draw.noisy(&wiggle, 0.5), &Options::new());
    assert!(table["basis_size"][7] >= 17.0 && table["basis_size"][8] == 6.0 && table["p_holm"][7] < 1e-6);
    assert!(table["lower"][7] < variance(&wiggle) && variance(&wiggle) < table["upper"][7]);
}

/// CR3 is the spread of the estimates over fits that each leave one cluster out.
#[test]
fn clusters_of_high_leverage_get_the_jackknife() {
    let (mut draw, labels) = (Draw::new(11), (0..120).map(|row| row % 8).collect::<Vec<usize>>());
    let means = draw.ar(8, 4, 0.0);
    let x = Data::from_fn(120, 4, |row, col| means.at(row % 8, col) + 0.3 * draw.normal());
    let y: Vec<f64> = (0..120).map(|row| 5.0 * (row as f64 % 8.0).sin() + draw.normal()).collect();
    let table = Kind::Linear.table(&x, &y, &options([("clusters", labels.into())]));
    let mut squares = [0.0; 4];
    for cluster in 0..8 {
        let rows: Vec<usize> = (0..120).filter(|row| row % 8 != cluster).collect();
        let own: Vec<f64> = rows.iter().map(|&row| y[row]).collect();
        let without = Kind::Linear.table(&x.rows(&rows), &own, &Options::new());
        (0..4).for_each(|k| squares[k] += (without["estimate"][k] - table["estimate"][k]).powi(2));
    }
    assert_close(&table["std_error"], &squares.map(f64::sqrt), 1e-8);
}
