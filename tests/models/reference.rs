//! Agreement with R. reference.R holds the calls that made reference.csv, on the same generated data.

use osre::{Options, Value};

use crate::common::{Data, options};
use crate::support::{Kind, assert_close, upto};

fn r(name: &str) -> Vec<f64> {
    let line = include_str!("reference.csv").lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(','));
    line.unwrap().split(',').map(|value| value.parse().unwrap()).collect()
}

/// Park and Miller's generator.
struct Uniforms(u64);

impl Uniforms {
    fn next(&mut self) -> f64 {
        self.0 = self.0 * 16807 % 2147483647;
        self.0 as f64 / 2147483647.0
    }

    fn design(&mut self, rows: usize, cols: usize) -> Data {
        let x = Data::from_fn(rows, cols, |_, _| self.next() - 0.5);
        Data::from_fn(rows, cols, |row, col| 3.0 * (x.at(row, col) + 0.5 * x.at(row, (col + cols - 1) % cols)))
    }

    fn cases(&mut self, predictors: &[f64], shift: f64) -> Vec<f64> {
        predictors.iter().map(|eta| f64::from(self.next() < 1.0 / (1.0 + (-eta - shift).exp()))).collect()
    }
}

fn weights(rows: usize) -> (&'static str, Value) {
    ("weights", (1..=rows).map(|row| (1 + row % 3) as f64).collect::<Vec<_>>().into())
}

fn classical() -> (&'static str, Value) {
    ("variance", "classical".into())
}

/// The intercept and the coefficients of the initial fit.
fn initial(model: &osre::Model) -> Vec<f64> {
    [&model.diagnostics()["intercept"], &model.initial_fit().unwrap()["initial"]].concat()
}

#[test]
fn with_many_rows_the_linear_model_is_lm_with_sandwich_errors() {
    let mut source = Uniforms(12345);
    let x = source.design(90, 4);
    let mean = x.times(&[1.0, -0.5, 0.0, 0.2]);
    let y: Vec<f64> = (0..90).map(|i| 2.0 + mean[i] + (source.next() - 0.5) * (1.0 + x.at(i, 0).abs())).collect();
    let clusters = || ("clusters", (1..=90).map(|row| row * 7 % 13).collect::<Vec<usize>>().into());
    for (given, fit, errors) in [
        (Options::new(), "lm", "lm HC2"),
        (options([classical()]), "lm", "lm classical"),
        (options([clusters()]), "lm", "lm cluster"),
        (options([("lags", 4.into())]), "lm", "lm HAC"),
        (options([weights(90)]), "weighted", "weighted HC2"),
        (options([weights(90), classical()]), "weighted", "weighted classical"),
        (options([weights(90), clusters()]), "weighted", "weighted cluster"),
    ] {
        let table = Kind::Linear.table(&x, &y, &given);
        assert_close(&table["estimate"], &r(fit)[1..], 1e-11);
        assert_close(&table["std_error"], &r(errors), 1e-11);
        assert_close(&initial(&Kind::Linear.fit(&x, &y, &given)), &r(fit), 1e-11);
    }
    let robust = Kind::Linear.fit(&x, &y, &Options::new());
    assert_close(&robust.covariance(&upto(4)).unwrap()["covariance"], &r("lm HC2 matrix"), 1e-11);

    let model = Kind::Linear.fit(&x, &y, &options([classical()]));
    let table = model.table(0.9).unwrap();
    table["p_value"].iter().zip(r("lm p")).for_each(|(found, expected)| assert_close(&[*found], &[expected], 1e-9));
    assert_close(&table["upper"], &r("lm upper"), 1e-11);
    assert_close(&model.mean_response(&x.rows(&upto(3)).view(), 0.95).unwrap()["upper"], &r("lm mean upper"), 1e-11);
    assert_close(&model.group_tests(&[&[2, 3]], &Options::new()).unwrap()["p_value"], &r("lm group p"), 1e-9);
    assert_close(&model.explained_variance(None, 0.95).unwrap()["share"], &r("lm adjusted R2"), 1e-11);
}

#[test]
fn the_initial_lasso_is_glmnet_at_the_same_penalty() {
    let mut source = Uniforms(777);
    let x = source.design(50, 120);
    let predictors = x.times(&[2.0, -1.5, 1.0]);
    let y: Vec<f64> = predictors.iter().map(|mean| 5.0 + mean + 3.0 * (source.next() - 0.5)).collect();
    let cases = source.cases(&predictors, 0.0);
    let at =
        |penalty: f64| options([("preset", "paper".into()), ("penalty", penalty.into()), ("targets", upto(0).into())]);
    assert_close(&initial(&Kind::Linear.fit(&x, &y, &at(0.1))), &r("glmnet"), 1e-6);
    assert_close(&initial(&Kind::Binary.fit(&x, &cases, &at(0.04))), &r("glmnet binomial"), 1e-6);
    let factors = [&[0.0, 2.0][..], &[0.5, 1.5].repeat(59)].concat();
    let weighted = at(0.1).with("weights", weights(50).1).unwrap().with("penalty_factors", factors).unwrap();
    assert_close(&initial(&Kind::Linear.fit(&x, &y, &weighted)), &r("glmnet weighted"), 1e-6);
}

#[test]
fn binary_fits_are_glm_with_many_rows_and_firths_under_separation() {
    let mut source = Uniforms(4242);
    let x = source.design(2000, 4);
    let cases = source.cases(&x.times(&[1.0, -0.5, 0.0, 0.2]), -0.4);
    let few = x.rows(&upto(40));
    let separated: Vec<f64> = few.times(&[1.0, 0.3]).iter().map(|&value| f64::from(value > 0.0)).collect();
    for link in ["logit", "probit", "cloglog"] {
        let (given, r) = (options([("link", link.into())]), |name| r(&format!("{name} {link}")));
        let model = Kind::Binary.fit(&x, &cases, &given);
        let table = model.table(0.95).unwrap();
        assert_close(&initial(&model), &r("glm"), 1e-7);
        assert_close(&table["estimate"], &r("glm")[1..], 1e-7);
        assert_close(&table["std_error"], &r("glm HC2"), 1e-7);
        assert_close(&model.predict(&x.rows(&upto(3)).view()).unwrap()["prediction"], &r("glm fitted"), 1e-7);
        assert_eq!(table.column("odds_upper").map(|odds| odds[0]), (link == "logit").then(|| table["upper"][0].exp()));
        let by_model = Kind::Binary.table(&x, &cases, &given.clone().with("variance", "classical").unwrap());
        assert_close(&by_model["std_error"], &r("glm classical"), 1e-7);
        assert_close(&Kind::Binary.table(&few, &separated, &given)["estimate"], &r("firth")[1..], 1e-6);
    }
}

#[test]
fn with_many_rows_curves_are_least_squares_on_the_same_basis() {
    let mut source = Uniforms(99);
    let x = source.design(300, 3);
    let mean = |i| (2.0 * x.at(i, 0)).sin() + 0.1 * x.at(i, 1).powi(2) + 0.5 * x.at(i, 2);
    let y: Vec<f64> = (0..300).map(|i| mean(i) + 2.0 * (source.next() - 0.5)).collect();
    let model =
        Kind::Additive.fit(&x, &y, &options([("basis_size", 7.into()), ("linear_terms", 2.into()), classical()]));
    let (table, curve) = (model.table(0.95).unwrap(), model.curve(0, Some(&x.col(0)[..5]), 0.95).unwrap());
    assert_close(&curve["estimate"], &r("additive curve"), 1e-10);
    assert_close(&curve["std_error"], &r("additive curve error"), 1e-10);
    table["p_value"]
        .iter()
        .zip(r("additive p"))
        .for_each(|(found, expected)| assert_close(&[*found], &[expected], 1e-8));
    assert_close(&table["estimate"][2..], &r("additive slope"), 1e-10);
    assert_close(&table["p_linear"][1..2], &r("additive linear p"), 1e-8);
    assert_close(&model.predict(&x.rows(&upto(5)).view()).unwrap()["prediction"], &r("additive fitted"), 1e-10);
    assert_eq!(table["basis_size"], [7.0, 7.0, 2.0]);
}
