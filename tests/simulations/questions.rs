//! Contrasts, group tests, the bootstrap, and functionals of subsets and of the other models.

use osre::{Model, Table, fit_additive, fit_linear, fit_logistic};

use crate::common::{Data, Draw, additive_mean, mean, variance, vector};
use crate::{COVERS, KEEPS_LEVEL, covers, serial, simulate};

pub fn fit(draw: &mut Draw, x: &Data, truth: &[f64], is_binary: bool) -> Model {
    let signal = x.times(truth);
    match is_binary {
        true => fit_logistic(&x.view(), &vector(&draw.binary(&signal, "logit")), &serial()).unwrap(),
        false => fit_linear(&x.view(), &vector(&draw.noisy(&signal, 1.0)), &serial()).unwrap(),
    }
}

/// Strong and weak coefficients among the first 40 of 200.
fn mixed() -> Vec<f64> {
    (0..200).map(|col| if col % 8 == 0 && col < 40 { [1.2, -0.8, 0.5, 0.3, -0.2][col / 8] } else { 0.0 }).collect()
}

pub fn coverage(table: &Table, truths: &[f64]) -> f64 {
    mean(&truths.iter().enumerate().map(|(row, &truth)| covers(table, row, truth)).collect::<Vec<_>>())
}

#[test]
fn contrasts_and_mean_responses_cover() {
    for (rows, is_binary) in [(100, false), (300, true)] {
        simulate(
            &format!("contrasts, binary {is_binary}"),
            250,
            [("differences", COVERS), ("sums", COVERS), ("mean response", COVERS)],
            |draw| {
                let (x, truth, new) = (draw.ar(rows, 200, 0.5), mixed(), draw.ar(5, 200, 0.5));
                let model = fit(draw, &x, &truth, is_binary);
                let contrast = |loadings: Data| {
                    coverage(&model.contrasts(&loadings.view(), 0.95).unwrap(), &loadings.times(&truth))
                };
                [
                    contrast(Data::from_fn(5, 200, |row, col| {
                        f64::from(col == 8 * row) - f64::from(col == 8 * row + 1)
                    })),
                    contrast(Data::from_fn(3, 200, |row, col| f64::from(col < [10, 40, 200][row]))),
                    coverage(&model.mean_response(&new.view(), 0.95).unwrap(), &new.times(&truth)),
                ]
            },
        );
    }
}

#[test]
fn group_tests_keep_their_level() {
    let groups: [Vec<usize>; 3] =
        [(1..8).collect(), (0..200).filter(|col| col % 8 != 0).collect(), (100..104).collect()];
    for (rows, is_binary) in [(100, false), (200, true)] {
        simulate(
            &format!("groups, binary {is_binary}"),
            200,
            [("beside true columns", KEEPS_LEVEL), ("175 columns", KEEPS_LEVEL), ("far away", KEEPS_LEVEL)],
            |draw| {
                let x = draw.ar(rows, 200, 0.7);
                let tests = fit(draw, &x, &mixed(), is_binary)
                    .group_tests(&groups.each_ref().map(Vec::as_slice), &serial())
                    .unwrap();
                [0, 1, 2].map(|group| f64::from(tests["p_value"][group] < 0.05))
            },
        );
    }
}

#[test]
fn the_bootstrap_keeps_its_level() {
    for rho in [0.5, 0.95] {
        simulate(
            &format!("bootstrap, AR {rho}"),
            200,
            [("family-wise error", KEEPS_LEVEL), ("all covered", COVERS)],
            |draw| {
                let (x, truth) = (draw.ar(100, 200, rho), mixed());
                let table =
                    fit(draw, &x, &truth, false).simultaneous(0.95, &serial().with("draws", 1000).unwrap()).unwrap();
                let errs = (0..200).any(|row| truth[row] == 0.0 && table["p_westfall_young"][row] < 0.05);
                [f64::from(errs), f64::from(coverage(&table, &truth) == 1.0)]
            },
        );
    }
}

#[test]
fn functionals_of_subsets_cover() {
    let subsets: [Vec<usize>; 3] = [(0..12).collect(), (20..60).collect(), (100..200).collect()];
    let figures = ["strong", "weak", "zero", "strong explained", "weak explained", "zero explained", "share"]
        .map(|name| (name, COVERS));
    simulate("subsets", 300, figures, |draw| {
        let (x, truth) = (draw.ar(150, 200, 0.5), mixed());
        let model = fit(draw, &x, &truth, false);
        let form = |set: &[usize], rho: f64| {
            set.iter()
                .flat_map(|&a| set.iter().map(move |&b| (a, b)))
                .map(|(a, b)| truth[a] * truth[b] * rho.powi(a.abs_diff(b) as i32))
                .sum::<f64>()
        };
        let norm = |k: usize| covers(&model.squared_norm(Some(&subsets[k]), 0.95).unwrap(), 0, form(&subsets[k], 0.0));
        let explained =
            |k: usize| covers(&model.explained_variance(Some(&subsets[k]), 0.95).unwrap(), 0, form(&subsets[k], 0.5));
        let (all, whole) = (model.explained_variance(None, 0.95).unwrap(), form(&(0..40).collect::<Vec<_>>(), 0.5));
        let share = f64::from((all["share_lower"][0]..=all["share_upper"][0]).contains(&(whole / (whole + 1.0))));
        [norm(0), norm(1), norm(2), explained(0), explained(1), explained(2), share]
    });
}

#[test]
fn functionals_of_the_other_models_cover() {
    for (count, size) in [(0, 0.0), (3, 1.0), (60, 0.2)] {
        simulate(
            &format!("binary functionals, {count} of {size}"),
            200,
            [("norm", COVERS), ("explained", COVERS)],
            |draw| {
                let (x, truth) = (draw.ar(300, 150, 0.0), draw.sparse(150, count, (size, size)));
                let model = fit(draw, &x, &truth, true);
                [model.squared_norm(None, 0.95), model.explained_variance(None, 0.95)]
                    .map(|table| covers(&table.unwrap(), 0, count as f64 * size * size))
            },
        );
    }
    simulate("additive explained variance", 150, [("explained", COVERS)], |draw| {
        let x = draw.blocks(200, 50, 5, 0.5);
        let model = fit_additive(&x.view(), &vector(&draw.noisy(&additive_mean(&x), 1.27)), &serial()).unwrap();
        [covers(&model.explained_variance(None, 0.95).unwrap(), 0, variance(&additive_mean(&x)))]
    });
    let clustered = serial().with("clusters", (0..200).map(|row| row / 5).collect::<Vec<usize>>()).unwrap();
    simulate("explained variance in clusters, no signal", 200, [("explained", COVERS)], |draw| {
        let (own, shared, noise) = (draw.ar(200, 300, 0.0), draw.ar(40, 300, 0.0), draw.normals(40));
        let x = Data::from_fn(200, 300, |row, col| own.at(row, col) + shared.at(row / 5, col));
        let y: Vec<f64> = (0..200).map(|row| noise[row / 5] + draw.normal()).collect();
        [covers(
            &fit_linear(&x.view(), &vector(&y), &clustered).unwrap().explained_variance(None, 0.95).unwrap(),
            0,
            0.0,
        )]
    });
}

#[test]
fn a_dense_signal_that_explains_most_of_y_has_its_functionals_covered() {
    simulate("150 of 300, share 0.89", 300, [("norm", 0.9..=1.0), ("share", COVERS), ("explained", COVERS)], |draw| {
        let (x, truth) = (draw.ar(200, 300, 0.0), draw.sparse(300, 150, (-0.4, 0.4)));
        let (model, norm) = (fit(draw, &x, &truth, false), truth.iter().map(|b| b * b).sum::<f64>());
        let explained = model.explained_variance(None, 0.95).unwrap();
        let share = (explained["share_lower"][0]..=explained["share_upper"][0]).contains(&(norm / (norm + 1.0)));
        [covers(&model.squared_norm(None, 0.95).unwrap(), 0, norm), share.into(), covers(&explained, 0, norm)]
    });
}

#[test]
fn positive_effects_on_every_neighbour_have_their_norm_covered() {
    simulate("300 positive, AR 0.5", 300, [("norm", COVERS)], |draw| {
        let (x, truth) = (draw.ar(100, 300, 0.5), draw.sparse(300, 300, (0.0, 0.1)));
        [covers(&fit(draw, &x, &truth, false).squared_norm(None, 0.95).unwrap(), 0, truth.iter().map(|b| b * b).sum())]
    });
}
