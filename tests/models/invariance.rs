//! Units, signs, order, layout and threads change nothing that they should not.

use osre::{MatrixView, Options};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::seq::SliceRandom;

use crate::common::{Data, Draw, options, vector};
use crate::support::{KINDS, Kind, assert_close, assert_identical, assert_same_rows, assert_sound, upto};

/// A model, a seed, and sizes on both sides of the switch to a full fit.
fn case() -> impl Strategy<Value = (Kind, u64, usize, usize)> {
    (prop::sample::select(&KINDS[..]), any::<u64>(), 50..140_usize, prop_oneof![1..8_usize, 20..160_usize])
}

/// Half of the seeds give a common factor.
fn data(kind: Kind, seed: u64, rows: usize, cols: usize) -> (Data, Vec<f64>) {
    if seed.is_multiple_of(2) { kind.data(seed, rows, cols) } else { kind.factor_data(seed, rows, cols) }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn estimates_follow_units_and_signs((kind, seed, rows, cols) in case(), unit in prop::sample::select(&[1000.0, 1e-12, -3.0][..])) {
        let (x, y) = data(kind, seed, rows, cols);
        let (scales, unit): (Vec<f64>, f64) = ((0..cols).map(|col| [1e8, -1.0, 1e-7][col % 3]).collect(), if kind.is_binary() { 1.0 } else { unit });
        let other_x = Data::from_fn(rows, cols, |row, col| (x.at(row, col) + 40.0) * scales[col]);
        let other_y: Vec<f64> = y.iter().map(|y| if kind.is_binary() { *y } else { (y - 7.0) * unit }).collect();
        let (before, after) = (kind.table(&x, &y, &Options::new()), kind.table(&other_x, &other_y, &Options::new()));
        assert_close(&after["p_value"], &before["p_value"], 1e-5);
        let back = |col: usize| after["estimate"][col] / if kind.is_additive() { unit * unit } else { unit / scales[col] };
        assert_close(&(0..cols).map(back).collect::<Vec<_>>(), &before["estimate"], 1e-5);
    }

    #[test]
    fn swapping_the_classes_keeps_the_p_values((_, seed, rows, cols) in case()) {
        let (x, y) = data(Kind::Binary, seed, rows, cols);
        let swapped: Vec<f64> = y.iter().map(|y| 1.0 - y).collect();
        assert_close(&Kind::Binary.table(&x, &swapped, &Options::new())["p_value"], &Kind::Binary.table(&x, &y, &Options::new())["p_value"], 1e-5);
    }

    #[test]
    fn order_only_permutes_the_rows((kind, seed, rows, cols) in case()) {
        let (x, y) = data(kind, seed, rows, cols);
        let (mut row_order, mut order, mut draw) = (upto(rows), upto(cols), Draw::new(seed));
        row_order.shuffle(&mut draw.0);
        order.shuffle(&mut draw.0);
        let shuffled_y: Vec<f64> = row_order.iter().map(|&row| y[row]).collect();
        let shuffled = kind.table(&x.columns(&order).rows(&row_order), &shuffled_y, &Options::new());
        assert_same_rows(&kind.table(&x, &y, &Options::new()), &order, &shuffled, 1e-5);
    }

    #[test]
    fn layouts_and_element_types_give_the_same_bits((kind, seed, rows, cols) in case()) {
        let (mut x, y) = data(kind, seed, rows, cols);
        x.values.iter_mut().for_each(|value| *value = (*value * 20.0).round());
        let (across, size) = (x.row_major(), (rows, cols));
        let bytes: Vec<i8> = across.iter().map(|&value| value as i8).collect();
        let reversed: Vec<f32> = x.values.iter().rev().map(|&value| value as f32).collect();
        let spaced: Vec<i32> = x.values.iter().flat_map(|&value| [value as i32, i32::MIN]).collect();
        let expected = kind.table(&x, &y, &Options::new());
        for view in [
            MatrixView::row_major(&across, rows, cols),
            MatrixView::row_major(&bytes, rows, cols),
            MatrixView::strided(&reversed, rows * cols - 1, size, (-1, -(rows as isize))),
            MatrixView::strided(&spaced, 0, size, (2, 2 * rows as isize)),
        ] {
            assert_identical(&kind.try_fit(&view?, &y, &Options::new())?.table(0.95)?, &expected);
        }
    }

    #[test]
    fn intervals_and_p_values_agree_under_every_option((kind, seed, rows, cols) in case(), level in 0.7..0.999, choice in 0..6) {
        let (x, y) = data(kind, seed, rows, cols.min(60));
        let given = options([match choice {
            0 => ("variance", "classical".into()),
            1 => ("variance", "hac".into()),
            2 => ("clusters", (0..rows).map(|row| row / 4).collect::<Vec<_>>().into()),
            3 => ("weights", (0..rows).map(|row| (row % 5) as f64).collect::<Vec<_>>().into()),
            4 => ("unpenalized", vec![0_usize].into()),
            _ => ("preset", "paper".into()),
        }]);
        let model = kind.fit(&x, &y, &given);
        let table = model.table(level)?;
        assert_sound(&table, 1.0 - level);
        assert!(table["status"].iter().all(|&status| status == 0.0), "{:?}", table["status"].to_vec());
        assert_sound(&model.explained_variance(None, level)?, 1.0 - level);
        assert_sound(&model.mean_response(&x.rows(&[0, 1]).view(), level)?, 1.0 - level);
    }
}

#[test]
fn threads_give_the_same_bits() {
    for (kind, rows, cols, preset) in KINDS
        .into_iter()
        .flat_map(|kind| [(kind, 90, 700, "default"), (kind, 20_000, 9, "default"), (kind, 50, 30, "paper")])
    {
        let (x, y) = kind.data(1, rows, cols);
        let answers = |threads: i32| {
            let model = kind.fit(&x, &y, &options([("threads", threads.into()), ("preset", preset.into())]));
            let groups = model.group_tests(&[&[0, 1, 2], &[4, 5]], &Options::new());
            [model.simultaneous(0.9, &Options::new()), model.explained_variance(None, 0.9), groups].map(Result::unwrap)
        };
        answers(3).iter().zip(&answers(1)).for_each(|(found, expected)| assert_identical(found, expected));
    }
}

#[test]
fn a_fit_with_a_factor_is_the_same_by_every_route_and_predicts_sparsely() {
    for kind in KINDS {
        let (x, y) = kind.factor_data(1, 300, 2000);
        let targets = options([("targets", upto(40).into())]);
        let model = kind.fit(&x, &y, &targets.clone().with("threads", 3).unwrap());
        let (table, described) = (model.table(0.95).unwrap(), model.diagnostics());
        assert!(described["factors"][0] >= 1.0 && described["nonzero_terms"][0] < 100.0, "{kind:?} {described}");
        assert_identical(&kind.table(&x, &y, &targets.clone().with("threads", 1).unwrap()), &table);
        let other = kind.fit(&x, &kind.data(2, 300, 4).1, &targets);
        assert_identical(&other.refit(&vector(&y), &Options::new()).unwrap().table(0.95).unwrap(), &table);
        assert_same_rows(&table, &upto(5), &kind.table(&x, &y, &options([("targets", upto(5).into())])), 1e-6);
        if !kind.is_additive() {
            let sums = x.times(&model.initial_fit().unwrap()["initial"]);
            let expected: Vec<f64> = sums.iter().map(|sum| sum + described["intercept"][0]).collect();
            assert_close(&model.predict(&x.view()).unwrap()["linear_predictor"], &expected, 1e-10);
        }
    }
}

#[test]
fn a_refit_on_fixed_bases_is_a_fresh_fit() {
    for (kind, cols) in [Kind::Additive, Kind::BinaryAdditive].into_iter().flat_map(|kind| [(kind, 3), (kind, 60)]) {
        let ((x, y), given) = (kind.data(1, 200, cols), options([("basis_size", 5.into())]));
        let other = kind.fit(&x, &kind.data(2, 200, 4).1, &given);
        assert_identical(
            &other.refit(&vector(&y), &Options::new()).unwrap().table(0.95).unwrap(),
            &kind.table(&x, &y, &given),
        );
    }
}
