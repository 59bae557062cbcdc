//! Bands, the linearity test, skewed columns, and smooth terms with a binary response.

use osre::{Table, fit_additive};

use crate::common::{additive_mean, component, mean, variance, vector};
use crate::{COVERS, KEEPS_LEVEL, covers, serial, simulate};

/// The share of the terms from `first` on that the test rejects, and whether Holm's procedure rejects any.
fn errors(table: &Table, first: usize) -> [f64; 2] {
    let rejected: Vec<f64> = table["p_value"][first..].iter().map(|&p| f64::from(p < 0.05)).collect();
    [mean(&rejected), f64::from(table["p_holm"][first..].iter().any(|&p| p < 0.05))]
}

#[test]
fn bands_hold_whole_curves_and_the_linearity_test_keeps_its_level() {
    let figures = [
        ("line", COVERS),
        ("parabola", COVERS),
        ("peak", COVERS),
        ("waves", COVERS),
        ("zero", COVERS),
        ("line called bent", KEEPS_LEVEL),
        ("parabola called bent", 0.9..=1.0),
    ];
    simulate("bands, 200 x 60", 300, figures, |draw| {
        let x = draw.blocks(200, 60, 5, 0.2);
        let model = fit_additive(&x.view(), &vector(&draw.noisy(&additive_mean(&x), 1.27)), &serial()).unwrap();
        let holds = |term: usize| {
            let (curve, centre) = (
                model.curve(term, None, 0.95).unwrap(),
                mean(&x.col(term).iter().map(|&x| component(term, x)).collect::<Vec<_>>()),
            );
            let inside = |k: usize| {
                (curve["band_lower"][k]..=curve["band_upper"][k]).contains(&(component(term, curve["x"][k]) - centre))
            };
            f64::from((0..curve.rows()).all(inside))
        };
        let bent = model.table(0.95).unwrap()["p_linear"].iter().map(|&p| f64::from(p < 0.05)).collect::<Vec<_>>();
        [holds(0), holds(1), holds(2), holds(3), holds(4), bent[0], bent[1]]
    });
}

#[test]
fn correlated_normal_columns() {
    simulate(
        "smooth terms, AR 0.7",
        200,
        [("size", COVERS), ("rejected", KEEPS_LEVEL), ("family-wise error", KEEPS_LEVEL)],
        |draw| {
            let x = draw.ar(200, 80, 0.7);
            let effect: Vec<f64> = x.col(0).iter().map(|x| (1.5 * x).sin() + 0.3 * x * x).collect();
            let table =
                fit_additive(&x.view(), &vector(&draw.noisy(&effect, 1.0)), &serial()).unwrap().table(0.95).unwrap();
            let [rejected, any] = errors(&table, 1);
            [covers(&table, 0, variance(&effect)), rejected, any]
        },
    );
}

#[test]
fn a_binary_response_keeps_its_error_rates() {
    let options = serial().with("link", "logit").unwrap();
    for (scale, found) in [(0.0, 0.0), (0.7, 0.8)] {
        simulate(
            &format!("binary smooth terms times {scale}"),
            150,
            [("rejected", KEEPS_LEVEL), ("family-wise error", KEEPS_LEVEL), ("waves found", found..=1.0)],
            |draw| {
                let x = draw.blocks(400, 50, 5, 0.2);
                let sums = additive_mean(&x);
                let centre = mean(&sums);
                let y = draw.binary(&sums.iter().map(|sum| scale * (sum - centre)).collect::<Vec<_>>(), "logit");
                let table = fit_additive(&x.view(), &vector(&y), &options).unwrap().table(0.95).unwrap();
                let [rejected, any] = errors(&table, 4);
                [rejected, any, f64::from(table["p_holm"][3] < 0.05)]
            },
        );
    }
}
