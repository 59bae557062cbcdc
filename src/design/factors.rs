//! Dense combinations of design columns, which a fit can hold beside its terms.

use super::terms::Design;
use crate::error::Result;
use crate::numeric::kernels::combine;
use crate::numeric::matrix::Matrix;

#[derive(Default)]
pub(crate) struct Factors {
    /// `V`, with a row for each design column.
    pub loadings: Matrix,
    /// `X V`.
    pub scores: Matrix,
}

impl Factors {
    pub fn count(&self) -> usize {
        self.loadings.cols()
    }

    /// The `kept` factors, with no loading on `columns`. Together with those columns they span what they did.
    pub fn apart_from(&self, design: &Design, kept: &[usize], columns: &[usize]) -> Result<Self> {
        let [loadings, scores] = [&self.loadings, &self.scores]
            .map(|all| Matrix::from_columns(all.rows(), kept.iter().map(|&k| all.col(k))));
        let (mut loadings, mut scores) = (loadings?, scores?);
        for (loadings, scores) in loadings.all_mut().columns().zip(scores.all_mut().columns()) {
            combine(design.x.all(), columns.len(), |k| (-loadings[columns[k]], columns[k]), scores);
            columns.iter().for_each(|&column| loadings[column] = 0.0);
        }
        Ok(Self { loadings, scores })
    }
}
