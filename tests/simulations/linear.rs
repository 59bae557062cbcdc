//! The linear model where its assumptions are strained, under correlated noise, and with `prescreen`.

use osre::{Options, fit_linear};

use crate::common::{Data, Draw, shared, vector};
use crate::{COVERS, KEEPS_LEVEL, VALID, judge, serial, simulate};

fn run(x: &Data, truth: &[f64], noise: &[f64], options: &Options) -> [f64; 3] {
    let y: Vec<f64> = x.times(truth).iter().zip(noise).map(|(mean, noise)| mean + noise).collect();
    judge(&fit_linear(&x.view(), &vector(&y), options).unwrap().table(0.95).unwrap(), truth)
}

fn strained(name: &str, noise: f64, problem: impl Fn(&mut Draw) -> (Data, Vec<f64>)) {
    simulate(name, 800, [("non-zero", 0.9..=1.0), ("zero", COVERS), ("family-wise error", KEEPS_LEVEL)], |draw| {
        let (x, truth) = problem(draw);
        run(&x, &truth, &draw.noisy(&vec![0.0; x.rows], noise), &serial())
    });
}

#[test]
fn dense_signals() {
    strained("every coefficient small", 1.0, |draw| (draw.ar(100, 300, 0.5), draw.sparse(300, 300, (-0.3, 0.3))));
    strained("every coefficient positive, equal 0.5", 1.0, |draw| {
        (draw.equicorrelated(100, 300, 0.5), draw.sparse(300, 300, (0.0, 0.3)))
    });
    strained("ten neighbours of 0.5, AR 0.8", 1.0, |draw| {
        (draw.ar(100, 300, 0.8), [vec![0.5; 10], vec![0.0; 290]].concat())
    });
}

#[test]
fn as_many_strong_coefficients_as_the_rows_can_bear() {
    for count in [20, 30, 50, 90] {
        strained(&format!("{count} strong in 100 rows"), 1.0, |draw| {
            (draw.ar(100, 300, 0.5), draw.sparse(300, count, (1.0, 2.0)))
        });
    }
}

#[test]
fn near_copies() {
    strained("AR 0.99", 1.0, |draw| (draw.ar(100, 300, 0.99), draw.sparse(300, 3, (0.0, 2.0))));
    let Some((_, x)) = shared("gasoline.csv", 1) else { return };
    for noise in [1.0, 0.2] {
        strained(&format!("gasoline, noise {noise}"), noise, |draw| {
            (x.clone().standardized(), draw.sparse(x.cols, 3, (0.0, 2.0)))
        });
    }
}

#[test]
fn forty_clusters_of_five() {
    let options = serial().with("clusters", (0..200).map(|row| row / 5).collect::<Vec<usize>>()).unwrap();
    simulate("40 clusters of 5", 300, VALID, |draw| {
        let (own, shared) = (draw.ar(200, 301, 0.5), draw.ar(40, 301, 0.5));
        let all = Data::from_fn(200, 301, |row, col| (own.at(row, col) + shared.at(row / 5, col)) / 2.0_f64.sqrt());
        let (shared_noise, truth) = (draw.normals(40), draw.sparse(301, 4, (0.0, 1.5)));
        run(&all, &truth, &(0..200).map(|row| shared_noise[row / 5] + draw.normal()).collect::<Vec<_>>(), &options)
    });
}

#[test]
fn autocorrelated_noise_and_predictors() {
    let options = serial().with("variance", "hac").unwrap();
    simulate("AR 0.6 over rows", 300, VALID, |draw| {
        let (series, truth) = (draw.ar(300, 200, 0.6), draw.sparse(300, 4, (0.0, 1.0)));
        run(&Data::from_fn(200, 300, |row, col| series.at(col, row)), &truth, &draw.ar(1, 200, 0.6).values, &options)
    });
}

#[test]
fn weighted_rows() {
    let weights: Vec<f64> = (0..150).map(|row| [0.2, 1.0, 5.0][row % 3]).collect();
    let options = serial().with("weights", weights.clone()).unwrap();
    simulate("weights", 200, VALID, |draw| {
        let (x, truth) = (draw.ar(150, 300, 0.5), draw.sparse(300, 4, (0.0, 1.0)));
        run(&x, &truth, &weights.iter().map(|weight| draw.normal() / weight.sqrt()).collect::<Vec<_>>(), &options)
    });
}

#[test]
fn prescreen_keeps_the_family_wise_error() {
    let options = serial().with("prescreen", 20).unwrap();
    for count in [0, 3] {
        simulate(&format!("prescreen, {count} of 2000"), 150, [("family-wise error", KEEPS_LEVEL)], |draw| {
            let (x, truth) = (draw.ar(200, 2000, 0.7), draw.sparse(2000, count, (0.3, 1.5)));
            [run(&x, &truth, &draw.normals(200), &options)[2]]
        });
    }
}

#[test]
fn neighbours_whose_effects_cancel() {
    for (rho, size) in [(0.5, 0.6), (0.8, 1.0)] {
        let truth = [vec![size, -size, size, -size], vec![0.0; 296]].concat();
        strained(&format!("alternating signs, AR {rho}"), 1.0, |draw| (draw.ar(100, 300, rho), truth.clone()));
    }
}
