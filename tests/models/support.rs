//! One interface to all models, and comparisons.

use osre::{MatrixView, Model, Options, Result, Table, fit_additive, fit_linear, fit_logistic};

use crate::common::{Data, Draw, vector};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Linear,
    Binary,
    Additive,
    BinaryAdditive,
}

pub const KINDS: [Kind; 4] = [Kind::Linear, Kind::Binary, Kind::Additive, Kind::BinaryAdditive];

impl Kind {
    pub fn is_binary(self) -> bool {
        matches!(self, Self::Binary | Self::BinaryAdditive)
    }

    pub fn is_additive(self) -> bool {
        matches!(self, Self::Additive | Self::BinaryAdditive)
    }

    pub fn try_fit(self, x: &MatrixView, y: &[f64], options: &Options) -> Result<Model> {
        match self {
            Self::Linear => fit_linear(x, &vector(y), options),
            Self::Binary => fit_logistic(x, &vector(y), options),
            Self::Additive => fit_additive(x, &vector(y), options),
            Self::BinaryAdditive => fit_additive(x, &vector(y), &options.clone().with("link", "logit")?),
        }
    }

    pub fn fit(self, x: &Data, y: &[f64], options: &Options) -> Model {
        self.try_fit(&x.view(), y, options).unwrap_or_else(|error| panic!("{self:?}: {error}"))
    }

    /// The table, after checking what must hold of every table.
    pub fn table(self, x: &Data, y: &[f64], options: &Options) -> Table {
        let table = self.fit(x, y, options).table(0.95).unwrap();
        assert_sound(&table, 0.05);
        table
    }

    /// Correlated columns, of which the first and the fourth matter.
    pub fn data(self, seed: u64, rows: usize, cols: usize) -> (Data, Vec<f64>) {
        let mut draw = Draw::new(seed);
        let x = draw.ar(rows, cols, 0.5);
        let signal = x.times(&[1.5, 0.0, 0.0, -1.0][..cols.min(4)]);
        (x, self.response(&mut draw, &signal))
    }

    /// Columns with a common factor, which matters as well as the first does.
    pub fn factor_data(self, seed: u64, rows: usize, cols: usize) -> (Data, Vec<f64>) {
        let mut draw = Draw::new(seed);
        let x = draw.equicorrelated(rows, cols, 0.4);
        let signal = x.times(&(0..cols).map(|col| f64::from(col == 0) + 3.0 / cols as f64).collect::<Vec<_>>());
        (x, self.response(&mut draw, &signal))
    }

    fn response(self, draw: &mut Draw, signal: &[f64]) -> Vec<f64> {
        if self.is_binary() { draw.binary(signal, "logit") } else { draw.noisy(signal, 1.0) }
    }
}

/// Every row is finite or flagged, its interval holds its estimate, and it agrees with its p-value.
pub fn assert_sound(table: &Table, alpha: f64) {
    for row in 0..table.rows() {
        let [estimate, lower, upper, p, error] =
            ["estimate", "lower", "upper", "p_value", "std_error"].map(|name| table[name][row]);
        let described = format!("row {row}: {estimate} in {lower} to {upper}, p {p}");
        if table["status"][row] != 0.0 {
            assert!([estimate, lower, upper, p, error].iter().all(|value| value.is_nan()), "{described}");
            continue;
        }
        assert!(lower.is_finite() && upper.is_finite() && error.is_finite() && (0.0..=1.0).contains(&p), "{described}");
        assert!(lower <= estimate && estimate <= upper, "{described}");
        // The published interval for a smooth term is first order, so symmetric, and unrelated to its test.
        let is_first_order = table
            .column("basis_size")
            .is_some_and(|size| size[row] > 2.0 && (lower + upper - 2.0 * estimate).abs() <= 1e-12 * upper.abs());
        assert!(
            is_first_order || (lower > 0.0 || upper < 0.0) == (p < alpha) || (p - alpha).abs() < 1e-9,
            "{described}"
        );
    }
}

#[track_caller]
pub fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(found.len(), expected.len());
    let typical =
        expected.iter().filter(|value| value.is_finite()).map(|value| value.abs()).sum::<f64>() / expected.len() as f64;
    for (index, (a, b)) in found.iter().zip(expected).enumerate() {
        let close = a == b || (a - b).abs() <= tolerance * b.abs().max(typical) || (a.is_nan() && b.is_nan());
        assert!(close, "entry {index}: found {a}, expected {b}");
    }
}

/// Rows `rows` of `found` have the inference of all rows of `expected`.
#[track_caller]
pub fn assert_same_rows(found: &Table, rows: &[usize], expected: &Table, tolerance: f64) {
    for name in ["status", "estimate", "lower", "upper", "p_value"] {
        assert_close(&rows.iter().map(|&row| found[name][row]).collect::<Vec<_>>(), &expected[name], tolerance);
    }
}

#[track_caller]
pub fn assert_identical(found: &Table, expected: &Table) {
    let bits = |table: &Table| {
        table.columns().map(|(_, values)| values.iter().map(|v| v.to_bits()).collect()).collect::<Vec<Vec<u64>>>()
    };
    assert!(bits(found) == bits(expected), "the tables differ:\n{}\n{}", found.top(3), expected.top(3));
}

#[track_caller]
pub fn assert_fails<T: std::fmt::Debug>(result: Result<T>, words: &[&str]) {
    let message = result.unwrap_err().to_string();
    assert!(words.iter().all(|word| message.contains(word)), "`{message}` lacks one of {words:?}");
}

pub fn upto(count: usize) -> Vec<usize> {
    (0..count).collect()
}
