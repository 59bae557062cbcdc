//! Inputs on which similar tools crashed or gave a wrong answer.

use nalgebra::{DMatrix, DVector};
use osre::{Options, Status};

use crate::common::{Data, Draw, additive_mean, options, variance};
use crate::support::{KINDS, Kind, assert_close, assert_fails, assert_identical, assert_same_rows, assert_sound, upto};

/// Sizes for a sparse fit and for a full one.
const SIZES: [(usize, usize); 2] = [(100, 150), (1500, 8)];

fn cases() -> impl Iterator<Item = (Kind, Data, Vec<f64>)> {
    KINDS
        .into_iter()
        .flat_map(|kind| SIZES.map(|(rows, cols)| (kind, kind.data(7, rows, cols))))
        .map(|(kind, (x, y))| (kind, x, y))
}

fn appended(x: &Data, columns: &[Vec<f64>]) -> Data {
    Data { values: [x.values.clone(), columns.concat()].concat(), rows: x.rows, cols: x.cols + columns.len() }
}

fn least_squares(x: &Data, y: &[f64]) -> Vec<f64> {
    let design = DMatrix::from_fn(x.rows, x.cols + 1, |row, col| if col == 0 { 1.0 } else { x.at(row, col - 1) }).qr();
    let projected = design.q().tr_mul(&DVector::from_column_slice(y));
    design.r().solve_upper_triangular(&projected).unwrap().as_slice()[1..].to_vec()
}

fn paper() -> Options {
    options([("preset", "paper".into())])
}

#[test]
fn large_offsets_change_nothing() {
    for (kind, mut x, mut y) in cases() {
        let before = kind.table(&x, &y, &Options::new());
        x.col_mut(0).iter_mut().for_each(|value| *value += 1e9);
        y.iter_mut().filter(|_| !kind.is_binary()).for_each(|value| *value += 1e9);
        assert_same_rows(&kind.table(&x, &y, &Options::new()), &upto(x.cols), &before, 1e-4);
    }
}

#[test]
fn raw_powers_give_least_squares_and_flag_the_constant() {
    let x = Data::from_fn(15, 4, |row, power| (120.0 + 40.0 * row as f64).powi(power as i32));
    let y = Draw::new(1).noisy(&x.times(&[3.0, 0.1, -1e-4, 1e-7]), 0.5);
    let table = Kind::Linear.table(&x, &y, &Options::new());
    assert_eq!(table["status"], [1.0, 0.0, 0.0, 0.0]);
    for (found, expected) in table["estimate"][1..].iter().zip(least_squares(&x.columns(&[1, 2, 3]), &y)) {
        assert_close(&[*found], &[expected], 1e-8);
    }
}

#[test]
fn constant_columns_are_flagged_and_as_if_absent() {
    for (kind, x, y) in cases() {
        let rounding = (0..x.rows).map(|row| 1.0 + f64::EPSILON * (row % 3) as f64).collect();
        let table = kind.table(&appended(&x, &[vec![0.0; x.rows], rounding]), &y, &Options::new());
        let without = kind.table(&x, &y, &Options::new());
        assert_eq!(table["status"][x.cols..], [f64::from(Status::Constant); 2]);
        assert_same_rows(&table, &upto(x.cols), &without, 0.0);
        assert_eq!(table["p_holm"][..x.cols], without["p_holm"]);
    }
    let only_constants =
        Kind::Linear.table(&Data::from_fn(9, 2, |_, _| 4.0), &Draw::new(1).normals(9), &Options::new());
    assert_eq!(only_constants["status"], [1.0, 1.0]);
}

#[test]
fn a_dummy_with_a_single_one_is_finite_also_inside_folds() {
    for (kind, x, y) in cases() {
        let x = appended(&x.columns(&upto(x.cols.min(40))), &[(0..x.rows).map(|row| f64::from(row == 5)).collect()]);
        for given in [Options::new(), paper()] {
            assert!(kind.table(&x, &y, &given)["status"].iter().all(|&status| status == 0.0), "{kind:?} {given:?}");
        }
    }
}

#[test]
fn copies_are_flagged_and_the_rest_is_as_with_one_of_them() {
    for (kind, x, y) in cases() {
        let copies = [x.col(0).to_vec(), x.col(5).iter().map(|value| 32.0 - 1.8 * value).collect()];
        let table = kind.table(&appended(&x, &copies), &y, &Options::new());
        let others: Vec<usize> = (1..x.cols).filter(|&column| column != 5).collect();
        assert!(
            [0, 5, x.cols, x.cols + 1]
                .iter()
                .all(|&column| table["status"][column] == f64::from(Status::NotIdentifiable))
        );
        assert_same_rows(&table, &others, &kind.table(&x, &y, &options([("targets", others.clone().into())])), 1e-6);
    }
}

#[test]
fn an_exact_combination_flags_its_columns_alone() {
    for (kind, mut x, y) in cases() {
        let difference = x.times(&[0.0, 1.0, 0.0, 0.0, 0.0, 0.0, -1.0]);
        x.col_mut(2).copy_from_slice(&difference);
        let table = kind.table(&x, &y, &Options::new());
        let flagged: Vec<usize> = (0..x.cols).filter(|&column| table["status"][column] != 0.0).collect();
        assert_eq!(flagged, [1, 2, 6], "{kind:?} with {} rows", x.rows);
    }
}

#[test]
fn a_response_without_noise_is_fitted_exactly() {
    for (seed, (rows, cols)) in (0..40).flat_map(|seed| [(18, 27), (60, 200), (50, 6)].map(|size| (seed, size))) {
        let x = Draw::new(seed).ar(rows, cols, 0.3);
        let mut truth = vec![0.0; cols];
        truth[0] = 2.0;
        truth[3] = if rows > 20 { -0.5 } else { 0.0 };
        let model = Kind::Linear.fit(&x, &x.times(&truth), &Options::new());
        let table = model.table(0.95).unwrap();
        assert_sound(&table, 0.05);
        for (column, truth) in truth.iter().enumerate() {
            assert!(
                (table["estimate"][column] - truth).abs() < 1e-9 && (table["p_holm"][column] < 0.05) == (*truth != 0.0),
                "{seed} {rows}"
            );
        }
        let explained = model.explained_variance(None, 0.95).unwrap();
        assert_close(&explained["share"], &[1.0], 1e-6);
        assert!(explained["upper"][0].is_finite() && explained["share_upper"][0] <= 1.0);
    }
    let x = Draw::new(1).ar(80, 60, 0.3);
    let cubic: Vec<f64> = x.col(1).iter().map(|value| value.powi(3)).collect();
    let table = Kind::Additive.table(&x, &cubic, &Options::new());
    assert_close(&table["estimate"][..3], &[0.0, variance(&cubic), 0.0], 1e-9);
}

#[test]
fn a_response_orthogonal_to_every_column_has_no_effects() {
    let (half, values) = (Draw::new(2).ar(20, 50, 0.5), Draw::new(3).normals(20));
    let x = Data::from_fn(40, 50, |row, col| half.at(row / 2, col));
    for (kind, given) in KINDS.into_iter().flat_map(|kind| [(kind, Options::new()), (kind, paper())]) {
        let response =
            |row: usize| if kind.is_binary() { (row % 2) as f64 } else { values[row / 2] * [1.0, -1.0][row % 2] };
        let table = kind.table(&x, &(0..40).map(response).collect::<Vec<_>>(), &given);
        assert!(table["p_value"].iter().all(|p| p.is_nan() || *p > 0.9), "{kind:?} {given:?}");
    }
}

#[test]
fn tiny_problems_work_or_say_how_many_rows_they_need() {
    for (kind, given) in KINDS.into_iter().flat_map(|kind| [(kind, Options::new()), (kind, paper())]) {
        for (rows, cols) in [(2, 1), (3, 1), (3, 2), (4, 9), (5, 15), (7, 2), (9, 40), (30, 1), (30, 2)] {
            let mut draw = Draw::new((rows * cols) as u64);
            let y: Vec<f64> =
                (0..rows).map(|row| if kind.is_binary() { (row % 2) as f64 } else { draw.normal() }).collect();
            for x in [draw.ar(rows, cols, 0.0), Data::from_fn(rows, cols, |_, _| f64::from(draw.normal() > 0.0))] {
                match kind.try_fit(&x.view(), &y, &given) {
                    Ok(model) => assert_sound(&model.table(0.95).unwrap(), 0.05),
                    Err(error) => {
                        assert!(rows < 5 && error.to_string().contains("at least"), "{kind:?} {rows} x {cols}: {error}")
                    }
                }
            }
        }
    }
}

#[test]
fn ten_thousand_rows_and_fifty_columns_give_least_squares() {
    let (x, y) = Kind::Linear.data(8, 10_000, 50);
    assert_close(&Kind::Linear.table(&x, &y, &Options::new())["estimate"], &least_squares(&x, &y), 1e-10);
}

#[test]
fn a_factor_of_zero_is_unpenalized_and_infinity_is_absent() {
    for (kind, x, y) in cases() {
        let mut factors = vec![1.0; x.cols];
        (factors[2], factors[x.cols - 1]) = (0.0, f64::INFINITY);
        let table = kind.table(&x, &y, &options([("penalty_factors", factors.into())]));
        let kept = upto(x.cols - 1);
        assert_same_rows(
            &table,
            &kept,
            &kind.table(&x.columns(&kept), &y, &options([("unpenalized", 2.into())])),
            1e-9,
        );
        assert_eq!((table["strong"][2], table["status"][x.cols - 1]), (1.0, Status::Excluded.into()));
    }
}

#[test]
fn highly_correlated_unpenalized_columns_converge() {
    for (kind, mut x, y) in cases() {
        let near = x.times(&[0.0, 0.0, 0.0, 0.0, 1.0, 1e-4]);
        x.col_mut(5).copy_from_slice(&near);
        let mut given = options([("unpenalized", vec![4_usize, 5].into())]);
        if kind.is_additive() {
            given.set("linear_terms", vec![4_usize, 5]).unwrap();
        }
        let table = kind.table(&x, &y, &given);
        assert!(table["status"].iter().all(|&status| status == 0.0) && table["std_error"][4] > 50.0, "{kind:?}");
    }
}

#[test]
fn rare_classes_and_separation_stay_finite() {
    for (kind, given) in
        [Kind::Binary, Kind::BinaryAdditive].into_iter().flat_map(|kind| [(kind, Options::new()), (kind, paper())])
    {
        let two_in_thirteen: Vec<f64> = (0..13).map(|row| f64::from(row < 2)).collect();
        assert!(
            kind.table(&Draw::new(4).ar(13, 20, 0.0), &two_in_thirteen, &given)["status"].contains(&0.0),
            "{kind:?} {given:?}"
        );
        for (rows, cols) in [(60, 80), (3000, 3)] {
            let x = Draw::new(5).ar(rows, cols, 0.0);
            let table =
                kind.table(&x, &x.col(0).iter().map(|&value| f64::from(value > 0.0)).collect::<Vec<_>>(), &given);
            assert!(
                table["status"][0] == 0.0 && table["estimate"][0] > 1.0,
                "{kind:?} {given:?} {rows}\n{}",
                table.top(3)
            );
        }
    }
}

#[test]
fn weights_are_relative_and_zero_drops_the_row() {
    for (kind, x, y) in cases() {
        let weighted = |weight: &dyn Fn(usize) -> f64| {
            kind.table(&x, &y, &options([("weights", (0..x.rows).map(weight).collect::<Vec<_>>().into())]))
        };
        assert_identical(&weighted(&|_| 1.0), &kind.table(&x, &y, &Options::new()));
        assert_same_rows(
            &weighted(&|row| (1 + row % 3) as f64),
            &upto(x.cols),
            &weighted(&|row| 1e-9 * (1 + row % 3) as f64),
            1e-6,
        );
        let kept: Vec<usize> = (0..x.rows).filter(|row| row % 7 != 0).collect();
        let kept_y: Vec<f64> = kept.iter().map(|&row| y[row]).collect();
        assert_identical(
            &weighted(&|row| f64::from(row % 7 != 0)),
            &kind.table(&x.rows(&kept), &kept_y, &Options::new()),
        );
    }
}

#[test]
fn cluster_labels_may_be_in_any_order_with_gaps() {
    for (kind, x, y) in cases() {
        let x = x.columns(&upto(x.cols.min(40)));
        let labelled = |label: fn(usize) -> usize| {
            kind.table(
                &x,
                &y,
                &paper().with("clusters", (0..x.rows).map(|row| label(row % 20)).collect::<Vec<_>>()).unwrap(),
            )
        };
        assert_identical(&labelled(|cluster| usize::MAX - cluster * 7919 % 101), &labelled(|cluster| cluster));
    }
}

#[test]
fn columns_with_few_values_get_smaller_bases() {
    let mut draw = Draw::new(6);
    let mut x = draw.blocks(200, 30, 5, 0.0);
    x.col_mut(10).iter_mut().for_each(|value| *value = (*value - 0.7).max(0.0));
    x.col_mut(11).iter_mut().for_each(|value| *value = (*value * 3.0).floor());
    x.col_mut(12).iter_mut().for_each(|value| *value = value.round());
    let mean: Vec<f64> = additive_mean(&x).iter().zip(x.col(12)).map(|(mean, dummy)| mean - 2.0 * dummy).collect();
    let table = Kind::Additive.table(&x, &draw.noisy(&mean, 0.5), &Options::new());
    assert_eq!(table["basis_size"][9..13], [6.0, 4.0, 3.0, 2.0]);
    assert!(table["status"].iter().all(|&status| status == 0.0) && (table["estimate"][12] + 2.0).abs() < 0.3);
}

#[test]
fn a_prediction_depends_on_its_row_alone_and_is_linear_beyond_the_range() {
    let mut draw = Draw::new(7);
    let x = draw.blocks(200, 20, 5, 0.0);
    let model = Kind::Additive.fit(&x, &draw.noisy(&additive_mean(&x), 0.5), &Options::new());
    let predict = |x: &Data| model.predict(&x.view()).unwrap()["prediction"].to_vec();
    assert_eq!(predict(&x.rows(&[17]))[0], predict(&x)[17]);
    let end = x.col(1).iter().copied().fold(0.0, f64::max);
    let moved =
        predict(&Data::from_fn(5, 20, |row, col| if col == 1 { end + [-1e-7, 0.0, 1.0, 2.0, 50.0][row] } else { 0.5 }));
    let slope = moved[2] - moved[1];
    assert_close(&[(moved[1] - moved[0]) / 1e-7, moved[3] - moved[2], (moved[4] - moved[1]) / 50.0], &[slope; 3], 1e-4);
    assert!(slope > 1.0);
}

#[test]
fn no_signal_gives_a_real_interval_for_the_explained_variance() {
    for (kind, seed, (rows, cols)) in
        KINDS.into_iter().flat_map(|kind| (0..10).map(move |seed| (kind, seed, SIZES[seed as usize % 2])))
    {
        let mut draw = Draw::new(seed);
        let y = if kind.is_binary() { draw.binary(&vec![0.0; rows], "logit") } else { draw.normals(rows) };
        let table = kind.fit(&draw.ar(rows, cols, 0.5), &y, &Options::new()).explained_variance(None, 0.95).unwrap();
        assert_sound(&table, 0.05);
        assert!(table["lower"][0] >= 0.0 && table["upper"][0] > table["lower"][0] && table["share_upper"][0] <= 1.0);
        assert!(kind.is_binary() || table["upper"][0] <= variance(&y) * (1.0 + 1e-12));
    }
}

#[test]
fn tiny_p_values_are_not_rounded_to_zero() {
    for kind in KINDS {
        let (x, y) = kind.data(9, if kind.is_binary() { 1500 } else { 400 }, 5);
        let p_value = kind.table(&x, &y, &options([("variance", "classical".into())]))["p_value"][0];
        assert!(p_value > 0.0 && p_value < 1e-35, "{kind:?}: {p_value}");
    }
}

#[test]
fn values_that_are_not_finite_are_named_by_place() {
    for ((kind, mut x, mut y), bad) in cases().zip([f64::NAN, f64::INFINITY, f64::NEG_INFINITY].into_iter().cycle()) {
        let model = kind.fit(&x, &y, &Options::new());
        y[4] = bad;
        assert_fails(kind.try_fit(&x.view(), &y, &Options::new()), &["y, row 4"]);
        y[4] = 1.0;
        (x.col_mut(6)[31], x.col_mut(7)[2]) = (bad, bad);
        assert_fails(kind.try_fit(&x.view(), &y, &Options::new()), &["x, row 31, column 6"]);
        assert_fails(model.predict(&x.view()), &["x, row 2, column 7"]);
    }
}
