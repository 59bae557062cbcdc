//! Small effects that add up along a factor which many columns share, as ancestry and batches do.

use osre::{fit_additive, fit_linear};

use crate::common::{Data, Draw, vector};
use crate::questions::{coverage, fit};
use crate::{COVERS, KEEPS_LEVEL, VALID, covers, judge, serial, simulate};

/// One strong coefficient, 100 small ones among the next 199 columns, and 100 zeros.
fn polygenic(draw: &mut Draw, most: f64) -> Vec<f64> {
    [vec![1.0], draw.sparse(199, 100, (0.0, most)), vec![0.0; 100]].concat()
}

#[test]
fn no_column_is_found_in_place_of_the_factor() {
    for (rows, rho, is_binary) in [(100, 0.2, false), (100, 0.8, false), (300, 0.3, true)] {
        simulate(&format!("one factor, equal {rho}, binary {is_binary}"), 300, VALID, |draw| {
            let (x, truth) = (draw.equicorrelated(rows, 300, rho), polygenic(draw, 0.05));
            judge(&fit(draw, &x, &truth, is_binary).table(0.95).unwrap(), &truth)
        });
    }
}

#[test]
fn no_smooth_term_is_found_in_place_of_the_factor() {
    simulate("one factor, additive", 150, [("family-wise error", KEEPS_LEVEL)], |draw| {
        let x = draw.equicorrelated(200, 100, 0.3);
        let y = draw.noisy(&x.times(&[0.05; 50]), 1.0);
        let table = fit_additive(&x.view(), &vector(&y), &serial()).unwrap().table(0.95).unwrap();
        [f64::from(table["p_holm"][50..].iter().any(|&p| p < 0.05))]
    });
}

/// Four populations differ in every column's mean and in the response's, and the fit is not told of them.
#[test]
fn hidden_populations_bring_no_false_discovery() {
    simulate("four hidden populations", 300, VALID, |draw| {
        let (own, means, truth) = (draw.ar(200, 600, 0.3), draw.ar(4, 600, 0.0), draw.sparse(600, 3, (0.5, 1.0)));
        let x = Data::from_fn(200, 600, |row, col| own.at(row, col) + 0.5 * means.at(row % 4, col));
        let signal: Vec<f64> =
            x.times(&truth).iter().zip([-1.5, 0.0, 0.5, 1.5].iter().cycle()).map(|(a, b)| a + b).collect();
        let y = draw.noisy(&signal, 1.0);
        judge(&fit_linear(&x.view(), &vector(&y), &serial()).unwrap().table(0.95).unwrap(), &truth)
    });
}

#[test]
fn questions_hold_along_the_factor() {
    let figures = ["sums", "mean response", "norm", "explained", "explained by half"].map(|name| (name, COVERS));
    let [a, b, c, d, e] = figures;
    simulate("questions, one factor", 300, [a, b, c, d, e, ("group", KEEPS_LEVEL)], |draw| {
        let (x, new, truth) =
            (draw.equicorrelated(100, 300, 0.2), draw.equicorrelated(5, 300, 0.2), polygenic(draw, 0.05));
        let (model, sums) =
            (fit(draw, &x, &truth, false), Data::from_fn(3, 300, |row, col| f64::from(col < [10, 100, 300][row])));
        let norm = |count: usize| truth[..count].iter().map(|b| b * b).sum::<f64>();
        let explained = |count: usize| 0.8 * norm(count) + 0.2 * truth[..count].iter().sum::<f64>().powi(2);
        let (half, zeros): (Vec<usize>, Vec<usize>) = ((0..150).collect(), (200..230).collect());
        [
            coverage(&model.contrasts(&sums.view(), 0.95).unwrap(), &sums.times(&truth)),
            coverage(&model.mean_response(&new.view(), 0.95).unwrap(), &new.times(&truth)),
            covers(&model.squared_norm(None, 0.95).unwrap(), 0, norm(300)),
            covers(&model.explained_variance(None, 0.95).unwrap(), 0, explained(300)),
            covers(&model.explained_variance(Some(&half), 0.95).unwrap(), 0, explained(150)),
            f64::from(model.group_tests(&[&zeros], &serial()).unwrap()["p_value"][0] < 0.05),
        ]
    });
}

#[test]
fn a_group_that_is_the_factor_is_found_and_its_neighbour_is_not() {
    let (pathway, other): (Vec<usize>, Vec<usize>) = ((0..60).collect(), (60..120).collect());
    simulate("a pathway's own factor", 200, [("found", 0.85..=1.0), ("other", KEEPS_LEVEL)], |draw| {
        let (own, shared) = (draw.ar(100, 400, 0.0), draw.ar(100, 2, 0.3));
        let x = Data::from_fn(100, 400, |row, col| {
            own.at(row, col) + if col < 120 { shared.at(row, col / 60) } else { 0.0 }
        });
        let tests = fit(draw, &x, &[0.015; 60], false).group_tests(&[&pathway, &other], &serial()).unwrap();
        [0, 1].map(|group| f64::from(tests["p_value"][group] < 0.05))
    });
}
