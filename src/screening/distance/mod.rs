//! Distance correlation (Szekely, Rizzo and Bakirov, 2007), as in DC-SIS (Li, Zhong and Zhu, 2012).
//!
//! With A and B the doubly centred distances of a column and of the responses, the score is the root of
//! `tr(A B) / sqrt(tr(A A) tr(B B))`. Neither matrix is stored. The p-value is from the gamma distribution
//! with the mean and variance of `tr(A B)` over all permutations, and its skewness in large samples.

mod column;
mod merges;
mod products;
mod responses;

use self::products::{Panels, block_width};
use self::responses::Distances;
use super::given::Given;
use super::null::Traces;
use super::orthogonal::{DEPENDENT, project_out};
use super::responses::Residuals;
use super::scores::{Score, Scores};
use super::settings::Settings;
use crate::design::scale::Scale;
use crate::design::view::MatrixView;
use crate::error::Result;
use crate::numeric::distribution::chi_square_tail;
use crate::numeric::kernels::apply;
use crate::numeric::matrix::{Block, Matrix};
use crate::runtime::Runtime;
use crate::table::Status;

/// The traces of a matrix of doubly centred distances, negated so that its eigenvalues are positive.
#[derive(Clone, Copy, Debug)]
struct Spectrum {
    traces: Traces,
    /// `tr(A^3) / tr(A^2)^(3/2)`, which is 1 if one eigenvalue dominates.
    lopsidedness: f64,
}

pub(super) fn scan(
    x: &MatrixView,
    residuals: &Residuals,
    given: &Given,
    settings: &Settings,
    runtime: &Runtime,
) -> Result<Scores> {
    let mut responses = Matrix::from_columns(x.rows(), residuals.values.columns())?;
    let widest = residuals.spreads.iter().copied().fold(0.0, f64::max);
    for (values, spread) in responses.all_mut().columns().zip(&residuals.spreads) {
        apply(values, |value| value * (spread / widest));
    }
    let mut scores = scan_against(x, responses.all(), given, runtime)?;
    for response in (0..responses.cols()).filter(|_| settings.per_response) {
        scores.push_response(scan_against(x, residuals.values.all().cols(response..response + 1), given, runtime)?);
    }
    Ok(scores)
}

fn scan_against(x: &MatrixView, responses: Block, given: &Given, runtime: &Runtime) -> Result<Scores> {
    let (rows, distances) = (x.rows(), Distances::new(responses, runtime)?);
    let size = block_width(&distances).min(x.cols());
    let mut scores = Scores::new(x.cols(), 0)?;
    runtime.for_each_with(
        scores.parts(size),
        || Ok((Matrix::zeros(rows, size)?, Panels::default())),
        |(block, panels), mut part| {
            let (columns, count) = (part.columns.clone(), part.columns.len());
            x.read_columns("x", columns.clone(), block.all_mut().cols(0..count))?;
            let status = |values: &mut [f64]| match Scale::standardize(values) {
                None => Status::Constant,
                _ if given.basis().cols > 1 && project_out(given.basis(), values) <= DEPENDENT => {
                    Status::NotIdentifiable
                }
                _ => Status::Ok,
            };
            let statuses: Vec<Status> = block.all_mut().cols(0..count).columns().map(status).collect();
            let products = panels.products(&distances, block.all().cols(0..count), runtime)?;
            for ((column, status), (product, spectrum)) in columns.zip(statuses).zip(products) {
                match status {
                    Status::Ok => part.set(column, judge(product, &spectrum, &distances.spectrum, given), |_| f64::NAN),
                    _ => part.flag(column, status),
                }
            }
            Ok(())
        },
    )?;
    Ok(scores)
}

/// The score and p-value for `product = tr(A B)`.
fn judge(product: f64, column: &Spectrum, responses: &Spectrum, given: &Given) -> Score {
    let (a, b, rows) = (&column.traces, &responses.traces, given.basis().rows as f64);
    let score = if product > 0.0 { (product / (a.squares * b.squares).sqrt()).sqrt().min(1.0) } else { 0.0 };
    let (mean, variance) = a.moments(b, rows - 1.0);
    let deviation = (variance + a.extra_variance(b, rows)).sqrt();
    let skewness = (8.0_f64.sqrt() * column.lopsidedness * responses.lopsidedness).max(2.0 * deviation / mean);
    // Residuals are confined to fewer dimensions than permutations would reach, which inflates the product.
    let (df, product) = (8.0 / (skewness * skewness), product * given.free() as f64 / (rows - 1.0));
    let p_value =
        if deviation > 0.0 { chi_square_tail(df + (product - mean) / deviation * (2.0 * df).sqrt(), df) } else { 1.0 };
    Score { score, adjusted: score, df: f64::NAN, p_value }
}
