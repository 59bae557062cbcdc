//! Awkward and bad input.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use osre::{Error, MatrixView, Options, Status};

use crate::data::*;

#[track_caller]
fn assert_refused(x: &Data, y: &Data, options: &Options, words: &str) {
    let message = try_screen(x, y, options).unwrap_err().to_string();
    assert!(message.contains(words), "{message}");
}

#[test]
fn constant_columns_are_flagged_and_ranked_last() {
    let mut x = normal(50, 12, 1);
    x.column_mut(3).fill(0.0);
    x.column_mut(4).apply(|z| *z = 1.0 + 2e-16 * *z);
    x.column_mut(5).fill(-1e308);
    x.set_column(6, &nalgebra::DVector::from_fn(50, |i, _| f64::from(i == 7)));
    let y = responses(&x, 2);
    for options in every_screen(11) {
        let table = screen(&x, &y, &options);
        assert_eq!(
            table["status"][3..7],
            [Status::Constant, Status::Constant, Status::Constant, Status::Ok].map(f64::from)
        );
        assert_eq!(table["rank"][3..6], [10.0, 11.0, 12.0]);
        assert_eq!(selected(&table), [0, 1, 2, 6, 7, 8, 9, 10, 11]);
        assert!(
            (0..11).all(|j| ["score", "p_value"].iter().all(|name| table[name][j].is_nan() == (3..6).contains(&j)))
        );
    }
    assert!(selected(&screen(&Data::zeros(50, 3), &y, &options!(iterations = 2))).is_empty());
}

#[test]
fn a_value_that_is_not_finite_is_named() {
    let (x, y) = (normal(41, 9000, 3), normal(41, 2, 4));
    for (row, value, cause) in
        [(0, f64::NAN, "NaN"), (40, f64::INFINITY, "infinite"), (0, f64::NEG_INFINITY, "infinite")]
    {
        let (mut bad_x, mut bad_y) = (x.clone(), y.clone());
        (bad_x[(row, 77)], bad_x[(3, 8000)], bad_y[(row, 1)]) = (value, value, value);
        for options in every_screen(77) {
            assert_refused(&bad_x, &y, &options, &format!("x, row {row}, column 77: the value is {cause}"));
            assert_refused(&x, &bad_y, &options, &format!("y, row {row}, column 1: the value is {cause}"));
        }
        bad_x.column_mut(5).fill(value);
        assert_refused(&bad_x, &y, &options!(), "x, row 0, column 5");
    }
}

#[test]
fn unusable_responses_are_named() {
    let (x, y) = (normal(30, 5, 5), normal(30, 2, 6));
    let with = |third: Data| Data::from_columns(&[y.column(0), y.column(1), third.column(0)]);
    for options in every_screen(0).into_iter().chain([options!(preset = "paper")]) {
        assert_refused(&x, &Data::repeat(30, 1, 1.0), &options, "the response is constant: every value is 1");
        assert_refused(&x, &with(y.map(|z| 1.0 + 2e-16 * z)), &options, "y, column 2: the response is constant");
    }
    assert_refused(&x, &with(-2.0 * &y), &options!(preset = "paper"), "y, column 2: the response is a combination");
    assert_refused(&x, &(&y * 1e200), &options!(preset = "paper"), "y, column 0: a raw response's");
    assert_refused(
        &x,
        &x.columns(1, 1).into_owned(),
        &options!(unpenalized = 1, response = "raw"),
        "explain every response",
    );
    assert_refused(&x, &normal(30, 4097, 7), &options!(), "past the limit of 4096");
}

#[test]
fn bad_sizes_and_options_are_named() {
    let (x, y) = (normal(20, 8, 8), normal(20, 1, 9));
    assert_refused(&x, &normal(19, 1, 9), &options!(), "y: has 19 rows, and x has 20");
    assert_refused(&Data::zeros(20, 0), &y, &options!(), "x: is empty");
    assert_refused(&normal(2, 8, 8), &normal(2, 1, 9), &options!(), "needs at least 3");
    assert_refused(&x, &y, &options!(basis_size = 20), "needs at least 21");
    assert_refused(&x, &y, &options!(unpenalized = 8), "unpenalized: index 8 is out of range");
    assert_refused(&x, &y, &options!(unpenalized = vec![0_usize, 1, 2, 3]), "leave too few of the 20 rows");
    assert_refused(&x, &y, &options!(statistic = "linear", basis_size = 5), "`basis_size`");
    assert_refused(&x, &y, &options!(fdr = 0.1, iterations = 2), "`fdr`");
    for options in [
        options!(folds = 5),
        options!(weights = vec![1.0; 20]),
        options!(clusters = vec![0_usize; 20]),
        options!(penalty_factors = vec![1.0; 8]),
    ] {
        assert_refused(&x, &y, &options, "does not apply to screen");
    }
    assert!(osre::screen_gcps(&view(&x), &view(&y), &options!(statistic = "trace")).is_err());
}

#[test]
fn tiny_problems_work() {
    let shapes = (3..14).flat_map(|rows| [(rows, 1, 1), (rows, 2, 2), (rows, 15, 3), (rows, 15, 20)]);
    for (seed, (rows, cols, count)) in (0..).zip(shapes.chain([(5, 50_000, 1)])) {
        let y = normal(rows, count, 1000 + seed);
        for x in [mixed(rows, cols, 8, seed), normal(rows, cols, seed).map(|z| f64::from(z > 0.0))] {
            for (index, options) in every_screen(0).into_iter().enumerate() {
                let table = match try_screen(&x, &y, &options) {
                    Ok(table) => table,
                    Err(error) => {
                        assert!(index > 3 && error.to_string().contains(" rows"), "{options:?}: {error}");
                        continue;
                    }
                };
                for j in (0..cols).filter(|&j| table["status"][j] == 0.0) {
                    let (adjusted, p_value) = (table["adjusted_score"][j], table["p_value"][j]);
                    assert!((0.0..1e4).contains(&adjusted) && (0.0..=1.0).contains(&p_value), "{options:?}\n{table}");
                }
            }
        }
    }
}

#[test]
fn exact_and_absent_relations_are_exact() {
    let x = Data::from_fn(15, 4, |i, power| (i as f64 * 680.0 / 14.0).powi(power as i32));
    let exact = screen(&x, &x.columns(3, 1).into_owned(), &options!(statistic = "trace", response = "raw"));
    assert_close(&[exact["score"][1], exact["score"][3]], &[1.0; 2], 1e-10);
    assert!(exact["status"][0] == f64::from(Status::Constant) && exact["p_value"][1] < 1e-40);

    let x = normal(100, 30, 9);
    for options in every_screen(0) {
        let table = screen(&x, &x.columns(7, 1).into_owned(), &options.with("response", "raw").unwrap());
        assert!(table["rank"][7] == 1.0 && table["p_value"][7] < 1e-15, "{table}");
        assert!(table["p_value"][1..].iter().all(|p| (0.0..=1.0).contains(p)), "{table}");
    }

    let (x, y) =
        (Data::from_fn(40, 3, |i, j| ((i / 2) % (j * j + 2)) as f64), Data::from_fn(40, 1, |i, _| (i % 2) as f64));
    for options in every_statistic() {
        let absent = screen(&x, &y, &options);
        assert!((0..3).all(|j| absent["score"][j] < 1e-6 && absent["p_value"][j] > 0.999), "{absent}");
    }
}

#[test]
fn a_binary_response_finds_its_predictors() {
    let x = mixed(300, 2000, 4, 10);
    let y = (normal(300, 1, 11) + x.columns(0, 1).abs() + x.columns(2, 1)).map(|latent| f64::from(latent > 2.0));
    assert_eq!(selected(&screen(&x, &y, &options!(keep = 2))), [0, 2]);
}

#[test]
fn rare_cases_and_perfect_separation_are_scored() {
    for (rows, cases) in [(13, 2), (60, 1), (60, 30), (400, 8)] {
        let (mut x, y) = (mixed(rows, 40, 8, 17), Data::from_fn(rows, 1, |i, _| f64::from(i < cases)));
        x.set_column(9, &y.column(0));
        for options in every_screen(1) {
            let Ok(table) = try_screen(&x, &y, &options) else {
                assert_eq!(rows, 13);
                continue;
            };
            for j in (0..40).filter(|&j| table["status"][j] == 0.0) {
                assert!(
                    table["adjusted_score"][j].is_finite() && (0.0..=1.0).contains(&table["p_value"][j]),
                    "{table}"
                );
            }
            assert!(table["rank"][9] == 1.0, "{options:?}\n{table}");
        }
    }
}

#[test]
fn a_tall_matrix_is_read_in_place() {
    let (rows, cols) = (1_000_000, 12);
    let values = normal(rows + cols, 1, 18);
    let x = MatrixView::strided(values.as_slice(), 0, (rows, cols), (1, 1)).unwrap();
    let y = values.rows(5, rows) * 0.02 + normal(rows, 1, 19);
    for options in every_statistic().into_iter().chain([options!(unpenalized = 0, iterations = 2)]) {
        let table = osre::screen(&x, &view(&y), &options).unwrap();
        assert!(table["rank"][5] == 1.0 && (1e-150..1e-40).contains(&table["p_value"][5]), "{options:?}\n{table}");
    }
}

#[test]
fn more_than_two_billion_entries_are_read_in_place() {
    // Each column is a window of one buffer, so the matrix takes no memory.
    let (rows, cols) = (44_000, 50_000);
    let values: Vec<i8> = normal(rows + cols, 1, 12).iter().map(|&z| i8::from(z > 0.0)).collect();
    let x = MatrixView::strided(&values, 0, (rows, cols), (1, 1)).unwrap();
    let table = osre::screen_gcps(&x, &MatrixView::vector(&values[49_990..][..rows]), &options!()).unwrap();
    assert_eq!(table.top(1)["column"], [49_990.0]);
}

#[test]
fn distance_correlation_takes_many_rows() {
    let x = normal(25_000, 3, 13);
    for count in [1, 2] {
        let y = normal(25_000, count, 14).map_with_location(|i, _, noise| noise + x[(i, 1)].abs());
        let table = screen(&x, &y, &options!(statistic = "distance"));
        assert!(table["p_value"][1] < 1e-40 && table["p_value"][0].min(table["p_value"][2]) > 1e-3);
    }
}

#[test]
fn the_callback_can_cancel() {
    let (x, y) = (normal(100, 100, 15), normal(100, 2, 16));
    for mut options in every_statistic() {
        let calls = Arc::new(AtomicUsize::new(0));
        let seen = calls.clone();
        options.set_progress(move |_, _| seen.fetch_add(1, Relaxed) > 0);
        assert_eq!(try_screen(&x, &y, &options), Err(Error::Cancelled));
        assert_eq!(calls.load(Relaxed), 1);
    }
}
