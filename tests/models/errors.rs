//! Bad input gets an error that names the argument and the cause.

use std::sync::{Arc, Mutex};

use osre::{Error, MatrixView, Options, Value, fit_linear};

use crate::common::{Data, options, vector};
use crate::support::{KINDS, Kind, assert_fails, upto};

#[test]
fn bad_responses() {
    for kind in KINDS {
        let (x, mut y) = kind.data(1, 30, 4);
        let fit = |y: &[f64]| kind.try_fit(&x.view(), y, &Options::new());
        assert_fails(fit(&y[..29]), &["y", "29 rows", "30"]);
        assert_fails(
            fit(&[1.0; 30]),
            if kind.is_binary() { &["0 rows of class 0", "30 of class 1"] } else { &["y", "constant"] },
        );
        if kind.is_binary() {
            y[7] = 2.0;
            assert_fails(fit(&y), &["y, row 7", "is 2", "0 or 1"]);
            assert_fails(fit(&y).map_err(Error::counted_from_one), &["y, row 8"]);
        }
    }
    let (x, y) = Kind::Linear.data(1, 30, 4);
    assert_fails(fit_linear(&x.view(), &x.view(), &Options::new()), &["y", "4 columns"]);
    assert_fails(fit_linear(&x.columns(&[]).view(), &vector(&y), &Options::new()), &["x", "empty"]);
}

#[test]
fn bad_options() {
    assert_fails(Options::new().with("treads", 2), &["treads", "unknown", "threads"]);
    assert_fails(Options::new().with("variance", "hc9"), &["variance", "robust", "hc9"]);
    assert_fails(Options::new().with("penalty", f64::NAN), &["penalty", "NaN"]);
    assert_fails(Options::new().with("threads", "two"), &["threads", "integer"]);
    let (x, y) = Kind::Linear.data(1, 30, 2);
    let matrix = |values: [f64; 4]| Value::Matrix { rows: 2, values: values.to_vec() };
    let cases: [(&str, Value, &[&str]); 14] = [
        ("link", "probit".into(), &["link", "does not apply", "targets"]),
        ("targets", vec![0_usize, 2].into(), &["targets", "index 2", "0 to 1"]),
        ("weights", vec![1.0; 29].into(), &["weights", "29", "30 rows"]),
        ("weights", [vec![1.0; 29], vec![-1.0]].concat().into(), &["weights, row 29", "negative"]),
        ("weights", vec![0.0; 30].into(), &["0 usable rows"]),
        ("clusters", vec![5_usize; 30].into(), &["clusters", "single cluster"]),
        ("variance", "cluster".into(), &["variance", "needs `clusters`"]),
        ("lags", 30.into(), &["lags", "30 rows"]),
        ("penalty_factors", vec![1.0, -1.0].into(), &["penalty_factors, column 1"]),
        ("precision", matrix([1.0, 0.5, 0.2, 1.0]), &["precision", "symmetric"]),
        ("precision", matrix([1.0, 2.0, 2.0, 1.0]), &["precision", "positive definite"]),
        ("precision", matrix([1.0, 0.0, 0.0, f64::NAN]), &["precision, row 1, column 1"]),
        ("precision", Value::Matrix { rows: 1, values: vec![1.0] }, &["precision", "1 x 1", "2 columns"]),
        ("splits", 3.into(), &["splits", "prescreen"]),
    ];
    for (name, value, words) in cases {
        assert_fails(Kind::Linear.try_fit(&x.view(), &y, &options([(name, value)])), words);
    }
    assert_fails(
        Kind::Additive.try_fit(&x.view(), &y, &options([("basis_size", 20.into())])),
        &["basis_size", "at most 10", "60 rows"],
    );
    let (x, y) = Kind::Linear.data(1, 10, 40);
    assert_fails(
        Kind::Linear.try_fit(&x.view(), &y, &options([("unpenalized", upto(9).into())])),
        &["`unpenalized`", "at least 14"],
    );
}

#[test]
fn bad_questions() {
    let (x, y) = Kind::Linear.data(1, 40, 60);
    let model = Kind::Linear.fit(&x, &y, &options([("targets", upto(5).into())]));
    assert_fails(model.table(95.0), &["level", "0.95"]);
    assert_fails(model.contrasts(&Data::from_fn(1, 59, |_, _| 1.0).view(), 0.95), &["loadings", "59", "60"]);
    assert_fails(model.contrasts(&Data::from_fn(1, 60, |_, _| 1.0).view(), 0.95), &["loadings, column 5", "targets"]);
    assert_fails(model.covariance(&[60]), &["columns", "index 60"]);
    assert_fails(model.squared_norm(None, 0.95), &["targets"]);
    assert_fails(model.explained_variance(Some(&[]), 0.95), &["columns", "no column"]);
    assert_fails(model.group_tests(&[&[1], &[99]], &Options::new()), &["groups", "index 99"]);
    assert_fails(model.refit(&vector(&y[1..]), &Options::new()), &["y", "39 rows"]);
    assert_fails(model.refit(&vector(&y), &options([("preset", "paper".into())])), &["preset", "refit"]);
    let additive = Kind::Additive.fit(&x, &y, &Options::new());
    assert_fails(additive.squared_norm(None, 0.95), &["smooth term"]);
    assert_fails(additive.covariance(&[0]), &["column 0", "smooth term"]);
}

#[test]
fn sizes_past_the_limits_are_refused_before_any_work() {
    let huge = |rows, cols| MatrixView::strided(&[1_i8], 0, (rows, cols), (0, 0)).unwrap();
    assert!(matches!(fit_linear(&huge(1 << 20, 1 << 20), &huge(1 << 20, 1), &Options::new()), Err(Error::Limit(_))));
    assert!(matches!(fit_linear(&huge(3, 1 << 40), &huge(3, 1), &Options::new()), Err(Error::Limit(_))));
}

#[test]
fn progress_is_reported_on_the_calling_thread_and_can_cancel() {
    for kind in KINDS {
        let (x, y) = kind.data(1, 80, 600);
        let (seen, mut given) = (Arc::new(Mutex::new(Vec::new())), options([("threads", 3.into())]));
        let record = seen.clone();
        given.set_progress(move |_, fraction| {
            record.lock().unwrap().push((std::thread::current().id(), fraction));
            // A report is due again as soon as this one returns.
            std::thread::sleep(std::time::Duration::from_millis(55));
            record.lock().unwrap().len() < 6
        });
        assert_eq!(kind.try_fit(&x.view(), &y, &given).unwrap_err(), Error::Cancelled);
        let seen = seen.lock().unwrap();
        assert!(
            seen.len() == 6
                && seen.iter().all(|(id, part)| *id == std::thread::current().id() && (0.0..=1.0).contains(part))
        );
    }
}
