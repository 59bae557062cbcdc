//! Tables 2 and 3 of the supplement to Wang, Zeng, Wang and Tong, "One-Step Regularized Estimator for
//! High-Dimensional Regression Models".

use osre::{Model, Options, fit_additive, fit_logistic};

use crate::common::{Data, additive_mean, component, options, variance, vector};
use crate::figures::{HEADER, Outcome, measured, preset, published, replicate};

/// For each number of rows and each case, PSI's figures and then OSRE's.
const TABLE_2: [[f64; 5]; 16] = [
    [0.691, 1.221, 0.516, 0.884, 0.792],
    [-0.055, 0.464, 0.408, 0.932, 0.866],
    [0.731, 1.242, 0.576, 0.918, 0.842],
    [-0.005, 0.456, 0.441, 0.954, 0.910],
    [1.519, 2.803, 0.963, 0.930, 0.858],
    [-0.045, 0.472, 0.459, 0.958, 0.926],
    [6.477, 10.017, 27366.613, 0.948, 0.888],
    [-0.087, 0.470, 0.469, 0.956, 0.910],
    [0.310, 0.410, 0.268, 0.748, 0.654],
    [-0.003, 0.241, 0.203, 0.908, 0.842],
    [0.317, 0.438, 0.286, 0.746, 0.652],
    [-0.004, 0.279, 0.227, 0.910, 0.842],
    [0.428, 0.572, 0.332, 0.758, 0.634],
    [-0.010, 0.288, 0.263, 0.946, 0.894],
    [0.572, 0.780, 0.383, 0.728, 0.640],
    [-0.032, 0.310, 0.286, 0.938, 0.902],
];

/// For the slope and then the integral, each number of rows and each correlation: PSI's figures and then OSRE's.
const TABLE_3: [[f64; 5]; 16] = [
    [-0.010, 0.543, 0.505, 0.912, 0.842],
    [-0.005, 0.840, 0.769, 0.928, 0.868],
    [-0.002, 0.825, 0.702, 0.924, 0.870],
    [-0.036, 1.154, 1.055, 0.944, 0.886],
    [-0.002, 0.371, 0.351, 0.948, 0.892],
    [-0.004, 0.619, 0.597, 0.954, 0.908],
    [-0.005, 0.530, 0.500, 0.912, 0.878],
    [-0.003, 1.062, 0.965, 0.952, 0.902],
    [-0.005, 1.128, 0.873, 0.908, 0.854],
    [0.036, 1.598, 1.864, 0.960, 0.926],
    [0.021, 1.126, 0.890, 0.928, 0.884],
    [0.049, 1.775, 1.938, 0.958, 0.916],
    [0.006, 0.746, 0.615, 0.938, 0.886],
    [0.034, 1.159, 1.189, 0.964, 0.920],
    [0.007, 0.718, 0.632, 0.946, 0.884],
    [0.011, 1.236, 1.279, 0.958, 0.936],
];

/// The columns that a model's initial fit selected, with `wanted` added, and the options that refit them plainly.
fn selection(model: &Model, wanted: &[usize]) -> (Vec<usize>, Options) {
    let initial = model.initial_fit().unwrap();
    let others = (0..initial.rows()).filter(|column| initial["initial"][*column] != 0.0 && !wanted.contains(column));
    let plain = [("penalty", 0.0.into()), ("node_penalty", 0.0.into()), ("variance", "classical".into())];
    let plain = options(plain).with("preset", "paper").and_then(|options| options.with("threads", 1)).unwrap();
    (wanted.iter().copied().chain(others).collect(), plain)
}

/// Prints one setting from each run's outcomes for PSI, the paper's preset and the default.
fn print(setting: &str, figures: &[[f64; 5]], runs: &[[Outcome; 3]], unit: f64) {
    let method = |k: usize| runs.iter().map(|run| run[k]).collect::<Vec<_>>();
    published(setting, "PSI", figures[0]);
    measured("PSI, rerun", &method(0), unit);
    published("", "OSRE", figures[1]);
    measured("`preset = paper`", &method(1), unit);
    measured("default", &method(2), unit);
}

pub fn binary(replications: u64) {
    println!("### Table 2: the first coefficient of a logistic model\n\n{replications} runs.\n\n| Setting | {HEADER}");
    let settings = [100, 200]
        .into_iter()
        .flat_map(|rows| [('a', 2, 3), ('b', 4, 3), ('c', 4, 4), ('d', 4, 5)].map(|case| (rows, case)));
    for ((rows, (case, block, count)), figures) in settings.zip(TABLE_2.chunks(2)) {
        let runs = replicate(replications, |draw| {
            let x = draw.blocks(rows, 100, block, 0.5).standardized();
            let y = draw.binary(&x.times(&vec![1.0; count]), "logit");
            let fit = |name| fit_logistic(&x.view(), &vector(&y), &preset(name).with("targets", 0).unwrap()).unwrap();
            let paper = fit("paper");
            let (columns, plain) = selection(&paper, &[0]);
            let refit =
                fit_logistic(&x.columns(&columns).view(), &vector(&y), &plain.with("targets", 0).unwrap()).unwrap();
            [refit, paper, fit("default")].map(|model| Outcome::new(&model, 0, 1.0))
        });
        print(&format!("n = {rows}, ({case})"), figures, &runs, 1.0);
    }
}

pub fn partially_linear(replications: u64) {
    println!(
        "\n### Table 3: the partially linear model\n\n{replications} runs. The bias is relative.\n\n| Setting | {HEADER}"
    );
    let settings = [(200, 0.0), (200, 0.2), (400, 0.0), (400, 0.2)];
    let runs = settings.map(|(rows, correlation)| {
        replicate(replications, |draw| {
            let x = draw.blocks(rows, 100, 5, if correlation > 0.0 { 0.5 } else { 0.0 });
            let y = draw.noisy(&additive_mean(&x), 2.0);
            let fit = |x: &Data, mut options: Options, targets: [usize; 2]| {
                options
                    .set("targets", &targets[..])
                    .and(options.set("linear_terms", 0))
                    .and(options.set("measure", "uniform"))
                    .unwrap();
                fit_additive(&x.view(), &vector(&y), &options).unwrap()
            };
            let paper = fit(&x, preset("paper"), [0, 3]);
            let (columns, plain) = selection(&paper, &[0, 3]);
            let refit = fit(
                &x.columns(&columns),
                plain.with("unpenalized", (0..columns.len()).collect::<Vec<_>>()).unwrap(),
                [0, 1],
            );
            let (low, high) = x.col(3).iter().fold((1.0_f64, 0.0_f64), |(low, high), &x| (low.min(x), high.max(x)));
            let curve: Vec<f64> =
                (0..1000).map(|k| component(3, low + (high - low) * (f64::from(k) + 0.5) / 1000.0)).collect();
            let (models, integral) = ([refit, paper, fit(&x, preset("default"), [0, 3])], variance(&curve));
            (
                [(0, 5.0), (1, integral)]
                    .map(|(row, truth)| models.each_ref().map(|model| Outcome::new(model, row, truth))),
                integral,
            )
        })
    });
    let mut figures = TABLE_3.chunks(2);
    for (row, name) in ["slope", "integral"].into_iter().enumerate() {
        for ((rows, correlation), runs) in settings.iter().zip(&runs) {
            let unit = if row == 0 { 5.0 } else { runs.iter().map(|run| run.1).sum::<f64>() / runs.len() as f64 };
            let outcomes: Vec<_> = runs.iter().map(|run| run.0[row]).collect();
            print(&format!("{name}, n = {rows}, ρ = {correlation}"), figures.next().unwrap(), &outcomes, unit);
        }
    }
}
