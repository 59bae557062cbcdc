//! The initial fits meet the lasso's optimality conditions, and the correction has the right sign and size.

use nalgebra::{DMatrix, DVector};
use osre::{Options, Value};

use crate::common::{Data, Draw, additive_mean, mean, options, variance};
use crate::support::{Kind, assert_close, upto};

fn lasso(penalty: f64) -> Options {
    options([("preset", "paper".into()), ("penalty", penalty.into()), ("targets", upto(0).into())])
}

fn residuals(model: &osre::Model, x: &Data, y: &[f64]) -> Vec<f64> {
    y.iter().zip(&model.predict(&x.view()).unwrap()["prediction"]).map(|(y, fitted)| y - fitted).collect()
}

#[test]
fn every_column_meets_the_conditions_at_any_penalty() {
    let mut draw = Draw::new(1);
    let designs = [
        draw.ar(40, 150, 0.0),
        draw.ar(40, 150, 0.999),
        draw.equicorrelated(60, 90, 0.95),
        draw.genotypes(30, 200),
        draw.ar(200, 30, 0.9),
    ];
    for (x, kind) in designs.iter().flat_map(|x| [(x, Kind::Linear), (x, Kind::Binary)]) {
        let signal = x.clone().standardized().times(&[1.0, 0.0, -1.0, 0.5]);
        let y = if kind.is_binary() { draw.binary(&signal, "logit") } else { draw.noisy(&signal, 1.0) };
        for penalty in [0.2, 0.02, 1e-3, if kind.is_binary() { 1e-4 } else { 1e-7 }] {
            let model = kind.fit(x, &y, &lasso(penalty));
            let (residual, coefficients) = (residuals(&model, x, &y), model.initial_fit().unwrap()["initial"].to_vec());
            assert!(mean(&residual).abs() < 1e-8);
            for column in (0..x.cols).filter(|&column| variance(x.col(column)) > 0.0) {
                let products: Vec<f64> = x.col(column).iter().zip(&residual).map(|(x, r)| x * r).collect();
                let score = mean(&products) / variance(x.col(column)).sqrt() / penalty;
                let holds = if coefficients[column] == 0.0 {
                    score.abs() < 1.001
                } else {
                    (score - coefficients[column].signum()).abs() < 1e-3
                };
                assert!(
                    holds,
                    "{kind:?} at {penalty}, column {column}: score {score}, coefficient {}",
                    coefficients[column]
                );
            }
        }
    }
}

/// With cubic bases, each term's projection of the residual is at most the penalty times the root of 3,
/// and where the term is in the fit it is that long and along the fitted curve.
#[test]
fn every_group_meets_the_conditions() {
    let mut draw = Draw::new(2);
    let x = draw.blocks(80, 60, 10, 1.5);
    let y = draw.noisy(&additive_mean(&x), 1.0);
    for penalty in [0.2, 0.02] {
        let given = lasso(penalty).with("basis_size", 4).unwrap().with("measure", "sample").unwrap();
        let model = Kind::Additive.fit(&x, &y, &given);
        let (residual, sizes) =
            (DVector::from_vec(residuals(&model, &x, &y)), model.initial_fit().unwrap()["initial"].to_vec());
        let fitted = model.predict(&x.view()).unwrap()["prediction"].to_vec();
        let mut rebuilt = DVector::repeat(80, mean(&y));
        for (column, size) in sizes.into_iter().enumerate() {
            let basis = DMatrix::from_fn(80, 4, |row, power| x.at(row, column).powi(power as i32)).qr().q();
            let projection = &basis * basis.tr_mul(&residual);
            let length = (projection.norm_squared() / 80.0).sqrt();
            let score = length / (penalty * 3.0_f64.sqrt());
            assert!(score < 1.0 + 1e-5 && (size == 0.0 || score > 1.0 - 1e-5), "column {column}: {score}");
            rebuilt += projection * size.sqrt() / length;
        }
        assert_close(rebuilt.as_slice(), &fitted, 1e-5);
    }
}

/// With this many columns the fit starts from conjugate gradients.
#[test]
fn a_tall_binary_fit_solves_the_likelihood_equations() {
    let (x, y) = Kind::Binary.data(6, 4000, 24);
    let residual = DVector::from_vec(residuals(&Kind::Binary.fit(&x, &y, &Options::new()), &x, &y));
    assert!(residual.sum().abs() < 1e-6 && DMatrix::from_vec(4000, 24, x.values).tr_mul(&residual).amax() < 1e-6);
}

/// Exact directions undo all of the lasso's shrinkage, whatever its penalty.
#[test]
fn exact_directions_give_least_squares() {
    let (x, y) = Kind::Linear.data(3, 60, 8);
    let expected = Kind::Linear.table(&x, &y, &Options::new());
    let centred = DMatrix::from_fn(60, 8, |row, col| x.at(row, col) - mean(x.col(col)));
    let precision = (centred.tr_mul(&centred) / 60.0).try_inverse().unwrap();
    let precision = Value::Matrix { rows: 8, values: precision.as_slice().to_vec() };
    for preset in ["default", "paper"] {
        for direction in [("node_penalty", 0.0.into()), ("precision", precision.clone())] {
            let table =
                Kind::Linear.table(&x, &y, &options([("preset", preset.into()), ("penalty", 0.05.into()), direction]));
            assert_close(&table["estimate"], &expected["estimate"], 1e-9);
            assert!(table["initial"].contains(&0.0));
        }
    }
}

/// One Newton step from a lasso that is off by `d` lands within about `d^2` of maximum likelihood.
#[test]
fn the_binary_correction_is_a_newton_step() {
    let (x, y) = Kind::Binary.data(4, 2000, 5);
    let likelihood = Kind::Binary.table(&x, &y, &Options::new());
    let given = options([("preset", "paper".into()), ("penalty", 0.005.into()), ("node_penalty", 0.0.into())]);
    let table = Kind::Binary.table(&x, &y, &given);
    let off = |name: &str| (table[name][0] - likelihood["estimate"][0]).abs();
    assert!(
        off("initial") > 0.05 && off("estimate") < off("initial").powi(2),
        "{} {}",
        off("initial"),
        off("estimate")
    );
}

#[test]
fn the_published_norm_is_the_first_order_formula() {
    let (x, y) = Kind::Linear.data(5, 50, 80);
    let model = Kind::Linear.fit(&x, &y, &options([("preset", "paper".into())]));
    let table = model.table(0.95).unwrap();
    let expected: f64 =
        table["initial"].iter().zip(&table["estimate"]).map(|(b, corrected)| b * b + 2.0 * b * (corrected - b)).sum();
    assert_close(&model.squared_norm(None, 0.95).unwrap()["estimate"], &[expected], 1e-10);
}
