//! Every option's name, type, default, range and calls. Validation and docs/options.md come from here.

/// An entry point that takes options.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Call {
    Linear,
    Logistic,
    Additive,
    Gcps,
    Screen,
    Refit,
    GroupTests,
    Simultaneous,
    Predict,
    MeanResponse,
    Contrasts,
    Covariance,
    SquaredNorm,
    ExplainedVariance,
}

impl Call {
    pub fn name(self) -> &'static str {
        match self {
            Self::Linear => "fit_linear",
            Self::Logistic => "fit_logistic",
            Self::Additive => "fit_additive",
            Self::Gcps => "screen_gcps",
            Self::Screen => "screen",
            Self::Refit => "refit",
            Self::GroupTests => "group_tests",
            Self::Simultaneous => "simultaneous",
            Self::Predict => "predict",
            Self::MeanResponse => "mean_response",
            Self::Contrasts => "contrasts",
            Self::Covariance => "covariance",
            Self::SquaredNorm => "squared_norm",
            Self::ExplainedVariance => "explained_variance",
        }
    }
}

/// An option's type, with its range or choices. Ranges include both ends.
#[derive(Clone, Copy, Debug)]
pub(super) enum Kind {
    Int(i64, i64),
    Double(f64, f64),
    Choice(&'static [&'static str]),
    Indices,
    Doubles,
    Matrix,
}

pub(super) struct Spec {
    pub name: &'static str,
    pub kind: Kind,
    pub default: &'static str,
    pub calls: &'static [Call],
    pub meaning: &'static str,
}

use Call::{
    Additive, Contrasts, Covariance, ExplainedVariance, Gcps, GroupTests, Linear, Logistic, MeanResponse, Predict,
    Refit, Screen, Simultaneous, SquaredNorm,
};
use Kind::{Choice, Double, Doubles, Indices, Int, Matrix};

const ALL: &[Call] = &[Linear, Logistic, Additive, Gcps, Screen];
const FITS: &[Call] = &[Linear, Logistic, Additive];
const SCREENS: &[Call] = &[Gcps, Screen];

pub(super) const CATALOGUE: &[Spec] = &[
    Spec {
        name: "preset",
        kind: Choice(&["default", "paper"]),
        default: "`default`",
        calls: ALL,
        meaning: "`paper` is the procedure as published. Other options override the preset.",
    },
    Spec {
        name: "threads",
        kind: Int(0, 1024),
        default: "0",
        calls: &[
            Linear,
            Logistic,
            Additive,
            Gcps,
            Screen,
            Refit,
            GroupTests,
            Simultaneous,
            Predict,
            MeanResponse,
            Contrasts,
            Covariance,
            SquaredNorm,
            ExplainedVariance,
        ],
        meaning: "0 uses every available core; 1 starts no thread. Results do not depend on it. Questions to a \
                  model default to the threads of its fit.",
    },
    Spec {
        name: "seed",
        kind: Int(i64::MIN, i64::MAX),
        default: "0",
        calls: &[Linear, Logistic, Additive, Gcps, Screen, Simultaneous],
        meaning: "Seeds folds, splits and resampling.",
    },
    Spec {
        name: "draws",
        kind: Int(20, 10_000_000),
        default: "2000",
        calls: &[Simultaneous],
        meaning: "Draws of the multiplier bootstrap.",
    },
    Spec {
        name: "unpenalized",
        kind: Indices,
        default: "none",
        calls: ALL,
        meaning: "Columns that are always in the model. Screening is conditional on them.",
    },
    Spec {
        name: "targets",
        kind: Indices,
        default: "every column",
        calls: FITS,
        meaning: "Report only these columns, in this order, still adjusting for all.",
    },
    Spec {
        name: "variance",
        kind: Choice(&["robust", "classical", "cluster", "hac"]),
        default: "`robust`; `classical` for a binary response with `preset = paper`",
        calls: FITS,
        meaning: "`robust` allows uneven noise, `classical` assumes even noise, `cluster` allows any correlation \
                  within `clusters`, and `hac` allows it between nearby rows.",
    },
    Spec {
        name: "clusters",
        kind: Indices,
        default: "none",
        calls: FITS,
        meaning: "Any label for each row. Implies `variance = cluster`; folds and splits keep clusters whole.",
    },
    Spec {
        name: "lags",
        kind: Int(0, 1 << 40),
        default: "1.3 times the square root of the rows",
        calls: FITS,
        meaning: "The last lag with a positive Bartlett weight. Implies `variance = hac`.",
    },
    Spec {
        name: "weights",
        kind: Doubles,
        default: "all 1",
        calls: FITS,
        meaning: "A relative precision for each row, as in weighted least squares: only their ratios matter, and \
                  they do not count as repeated rows. Rows of weight 0 are dropped.",
    },
    Spec {
        name: "penalty",
        kind: Double(0.0, f64::MAX),
        default: "from the noise level; cross-validated or by BIC with `preset = paper`",
        calls: FITS,
        meaning: "The penalty of the initial lasso, on glmnet's scale: half the mean deviance plus `penalty` times \
                  the sum of the absolute standardized coefficients.",
    },
    Spec {
        name: "node_penalty",
        kind: Double(0.0, f64::MAX),
        default: "from the sizes of x; a 64th of the cross-validated one with `preset = paper`",
        calls: FITS,
        meaning: "The penalty of each nodewise lasso, on the same scale, with the column standardized.",
    },
    Spec {
        name: "penalty_factors",
        kind: Doubles,
        default: "all 1",
        calls: FITS,
        meaning: "Multiplies each column's penalty in the initial fit. 0 leaves a column unpenalized, and infinity \
                  leaves it out of the model.",
    },
    Spec {
        name: "folds",
        kind: Int(2, 1 << 20),
        default: "10",
        calls: FITS,
        meaning: "Folds for the cross-validation of `preset = paper`. Fewer are used if rows or clusters are fewer.",
    },
    Spec {
        name: "prescreen",
        kind: Int(1, 1 << 40),
        default: "none",
        calls: FITS,
        meaning: "Screen half the rows down to this many columns, fit those on the other half, and combine the \
                  results of several such splits. For millions of columns.",
    },
    Spec {
        name: "splits",
        kind: Int(1, 1000),
        default: "11",
        calls: FITS,
        meaning: "The random splits of `prescreen`.",
    },
    Spec {
        name: "precision",
        kind: Matrix,
        default: "none",
        calls: &[Linear],
        meaning: "The known inverse covariance matrix of the columns of x, used in place of the nodewise fits.",
    },
    Spec {
        name: "link",
        kind: Choice(&["logit", "probit", "cloglog"]),
        default: "`logit`; in an additive model none, for a continuous response",
        calls: &[Logistic, Additive],
        meaning: "The link of a binary response.",
    },
    Spec {
        name: "linear_terms",
        kind: Indices,
        default: "columns with two values",
        calls: &[Additive],
        meaning: "Columns that enter linearly and report a coefficient.",
    },
    Spec {
        name: "measure",
        kind: Choice(&["sample", "uniform"]),
        default: "`sample`; `uniform` with `preset = paper`",
        calls: &[Additive],
        meaning: "Whether a smooth term's mean square is taken over the rows or uniformly over the column's range.",
    },
    Spec {
        name: "basis_size",
        kind: Int(2, 64),
        default: "from the data in an additive model; 5 in screening",
        calls: &[Additive, Gcps, Screen],
        meaning: "Basis functions for each column, the constant included: 4 is a cubic, and each further one adds \
                  a knot.",
    },
    Spec {
        name: "knots",
        kind: Choice(&["quantile", "uniform"]),
        default: "`quantile`; `uniform` in an additive model with `preset = paper`",
        calls: &[Additive, Gcps, Screen],
        meaning: "Whether inner knots lie at quantiles of the column or evenly over its range.",
    },
    Spec {
        name: "statistic",
        kind: Choice(&["gcps", "trace", "linear", "distance"]),
        default: "`gcps`",
        calls: &[Screen],
        meaning: "The screening score.",
    },
    Spec {
        name: "response",
        kind: Choice(&["scores", "standardized", "raw"]),
        default: "`scores`; `raw` with `preset = paper`",
        calls: SCREENS,
        meaning: "Whether each response is replaced by its normal scores, standardized, or only centred.",
    },
    Spec {
        name: "keep",
        kind: Int(0, i64::MAX),
        default: "n / log n; no limit with `fdr`",
        calls: SCREENS,
        meaning: "How many columns are selected, besides the `unpenalized` ones.",
    },
    Spec {
        name: "fdr",
        kind: Double(0.0, 1.0),
        default: "none",
        calls: SCREENS,
        meaning: "Selects by Benjamini and Hochberg's rule at this false discovery rate, and adds `p_fdr`.",
    },
    Spec {
        name: "iterations",
        kind: Int(1, 100),
        default: "1",
        calls: SCREENS,
        meaning: "The most passes over x. Each is conditional on the columns chosen so far, which finds predictors \
                  that matter only jointly. Above 1 it adds `step`.",
    },
    Spec {
        name: "per_response",
        kind: Int(0, 1),
        default: "0",
        calls: SCREENS,
        meaning: "1 adds each response's own score, as `score_1`, `score_2` and so on.",
    },
];
