//! A checked response, standardized if it is continuous.

use crate::design::scale::Scale;
use crate::design::view::MatrixView;
use crate::error::{Error, Result};
use crate::solver::loss::Loss;

pub(super) struct Response {
    pub values: Vec<f64>,
    pub scale: Scale,
}

impl Response {
    pub fn new(y: &MatrixView, loss: Loss, given_rows: usize, kept: Option<&[usize]>) -> Result<Self> {
        if y.cols() != 1 {
            return Err(Error::argument("y", format!("has {} columns, and a fit takes one response", y.cols())));
        }
        if y.rows() != given_rows {
            return Err(Error::argument("y", format!("has {} rows, and x has {given_rows}", y.rows())));
        }
        let all = y.read("y")?;
        let all = all.col(0);
        let mut values: Vec<f64> = kept.map_or_else(|| all.to_vec(), |kept| kept.iter().map(|&row| all[row]).collect());
        if loss == Loss::Squared {
            let scale = Scale::standardize(&mut values);
            let scale =
                scale.ok_or_else(|| Error::data("y", None, None, "is constant, so there is nothing to explain"))?;
            return Ok(Self { values, scale });
        }
        if let Some(row) = all.iter().position(|&value| value != 0.0 && value != 1.0) {
            return Err(Error::data(
                "y",
                Some(row),
                None,
                format!("is {}; a binary response must be 0 or 1", all[row]),
            ));
        }
        let ones = values.iter().filter(|&&value| value == 1.0).count();
        let zeros = values.len() - ones;
        if ones.min(zeros) < 2 {
            let cause = format!("has {zeros} rows of class 0 and {ones} of class 1, and needs at least 2 of each");
            return Err(Error::data("y", None, None, cause));
        }
        Ok(Self { values, scale: Scale::UNIT })
    }
}
