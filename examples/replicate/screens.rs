//! Tables 1 and 2 of the supplement to Liu, Li and Zhang, "Ultrahigh Dimensional Feature Screening for
//! Additive Model with Multivariate Response".

use osre::{Table, screen};

use crate::common::{Data, Draw, variance};
use crate::figures::{preset, replicate, with_error};

const METHODS: [&str; 7] = ["DC-SIS", "Naive-SIS1", "Naive-SIS2", "PS", "Naive-GCS1", "Naive-GCS2", "GCPS"];
const KEPT: f64 = 37.0;

/// For each kind of error and each method, the mean ranks of the five predictors, and the shares of runs that
/// keep them.
const PUBLISHED: [[([f64; 5], [f64; 5]); 7]; 2] = [
    [
        ([11.19, 290.4, 1.040, 13.51, 294.9], [0.96, 0.17, 1.00, 0.93, 0.21]),
        ([399.4, 1002.0, 1.320, 88.78, 674.7], [0.19, 0.02, 1.00, 0.71, 0.05]),
        ([10.45, 914.4, 2.250, 130.7, 741.9], [0.94, 0.02, 1.00, 0.56, 0.04]),
        ([10.25, 913.1, 2.010, 127.5, 748.1], [0.94, 0.02, 1.00, 0.58, 0.02]),
        ([320.3, 676.3, 13.77, 121.8, 480.0], [0.22, 0.04, 0.89, 0.34, 0.07]),
        ([56.05, 425.9, 13.50, 91.26, 276.3], [0.64, 0.05, 0.89, 0.39, 0.11]),
        ([58.31, 419.2, 13.54, 89.08, 267.0], [0.64, 0.05, 0.89, 0.40, 0.11]),
    ],
    [
        ([294.6, 686.9, 186.0, 361.4, 718.0], [0.36, 0.02, 0.64, 0.38, 0.06]),
        ([828.6, 1046.0, 431.5, 720.5, 1050.0], [0.01, 0.00, 0.33, 0.17, 0.02]),
        ([53.94, 945.0, 532.7, 645.4, 981.0], [0.88, 0.03, 0.30, 0.13, 0.02]),
        ([54.14, 946.6, 537.0, 648.5, 982.9], [0.88, 0.04, 0.31, 0.14, 0.02]),
        ([836.3, 967.3, 485.3, 712.0, 901.6], [0.03, 0.01, 0.18, 0.04, 0.04]),
        ([528.8, 801.6, 466.1, 667.9, 775.7], [0.11, 0.01, 0.18, 0.04, 0.04]),
        ([532.2, 799.0, 465.9, 667.0, 773.1], [0.10, 0.01, 0.18, 0.04, 0.04]),
    ],
];

fn responses(draw: &mut Draw, x: &Data, is_heavy: bool) -> Data {
    Data::from_fn(x.rows, 3, |row, response| {
        let [x1, x2, x3, x4, x5] = std::array::from_fn(|column| x.at(row, column));
        let scale = if is_heavy { (draw.normals(3).iter().map(|z| z * z).sum::<f64>() / 3.0).sqrt() } else { 1.0 };
        let (error, (sin, cos)) = (draw.normal() / scale, (2.0 * x2 * x3 * x4).sin_cos());
        match response {
            0 => x1 * x1 + 5.0 * (x1 * x2 * x2).sin() + error,
            1 => (x3 + 0.5 * x4 + 0.1 * x5 + error).exp(),
            _ => sin + 2.0 * cos + 3.0 * sin.powi(2) + 4.0 * cos.powi(3) + 5.0 * sin.powi(3) + x5 * x5 + error,
        }
    })
}

/// The ranks of the five true predictors under each published method, and then under the default.
fn ranks(x: &Data, y: &Data) -> [[f64; 5]; 8] {
    let run = |name: &str, statistic: &str, response: &str| {
        let options = preset(name).with("statistic", statistic).and_then(|options| options.with("response", response));
        screen(
            &x.view(),
            &y.view(),
            &options.and_then(|options| options.with("per_response", statistic != "distance")).unwrap(),
        )
        .unwrap()
    };
    let whole = |table: &Table| table["score"].to_vec();
    let summed =
        |table: &Table| (0..x.cols).map(|column| (1..=3).map(|k| table[&format!("score_{k}")][column]).sum()).collect();
    let (linear, gcps) = (run("paper", "linear", "raw"), run("paper", "gcps", "raw"));
    let term = |column: usize, k: usize| gcps[&format!("score_{}", k + 1)][column].powi(2) / variance(y.col(k));
    let scores: [Vec<f64>; 8] = [
        whole(&run("paper", "distance", "raw")),
        summed(&linear),
        summed(&run("paper", "linear", "standardized")),
        whole(&linear),
        summed(&gcps),
        // The published rows of this method and of GCPS nearly coincide, as they do if it leaves out only the
        // correlations.
        (0..x.cols).map(|column| (0..3).map(|k| term(column, k)).sum()).collect(),
        whole(&gcps),
        whole(&run("default", "gcps", "scores")),
    ];
    scores.map(|scores| {
        std::array::from_fn(|column| scores.iter().filter(|&&score| score >= scores[column]).count() as f64)
    })
}

pub fn example_seven(replications: u64) {
    for (is_heavy, published) in [false, true].into_iter().zip(PUBLISHED) {
        let runs = replicate(replications, |draw| {
            let x = draw.equicorrelated(200, 2000, 0.2);
            ranks(&x, &responses(draw, &x, is_heavy))
        });
        println!("\n### Screening, Example 7 with {} errors\n", if is_heavy { "t(3)" } else { "normal" });
        println!(
            "{replications} runs here and 100 published. A cell has the share of runs that keep the predictor, and its mean rank.\n"
        );
        println!("| Method | x1 | x2 | x3 | x4 | x5 |\n|---|--:|--:|--:|--:|--:|");
        let measured = |name: &str, method: usize| {
            let cell = |column: usize| {
                let of =
                    |figure: fn(f64) -> f64| runs.iter().map(|run| figure(run[method][column])).collect::<Vec<f64>>();
                format!("{}; {}", with_error(&of(|rank| f64::from(rank <= KEPT)), 2), with_error(&of(|rank| rank), 0))
            };
            println!("| {name} | {} |", (0..5).map(cell).collect::<Vec<_>>().join(" | "));
        };
        for (method, (name, (ranks, shares))) in METHODS.into_iter().zip(published).enumerate() {
            let cells: Vec<String> =
                shares.iter().zip(ranks).map(|(share, rank)| format!("{share:.2}; {rank:.0}")).collect();
            println!("| {name}, published | {} |", cells.join(" | "));
            measured(&format!("{name}, `preset = paper`"), method);
        }
        measured("GCPS, default", METHODS.len());
    }
}
