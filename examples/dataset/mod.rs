//! A plain CSV file of numbers, whose first row has the names and whose first columns are the responses.

use std::error::Error;
use std::path::Path;

use osre::MatrixView;

pub struct Dataset {
    header: csv::StringRecord,
    responses: usize,
    values: Vec<f64>,
}

impl Dataset {
    pub fn read(file: &Path, responses: usize) -> Result<Self, Box<dyn Error>> {
        let mut reader = csv::Reader::from_path(file)?;
        let rows: Vec<Vec<f64>> = reader.deserialize().collect::<Result<_, _>>()?;
        Ok(Self { header: reader.headers()?.clone(), responses, values: rows.concat() })
    }

    /// The names of the predictors.
    pub fn names(&self) -> Vec<&str> {
        self.header.iter().skip(self.responses).collect()
    }

    /// The predictors and the responses. Both are views of the same rows: nothing is copied.
    pub fn views(&self) -> osre::Result<(MatrixView<'_>, MatrixView<'_>)> {
        let (rows, strides) = (self.values.len() / self.header.len().max(1), (self.header.len() as isize, 1));
        let x = MatrixView::strided(&self.values, self.responses, (rows, self.names().len()), strides)?;
        Ok((x, MatrixView::strided(&self.values, 0, (rows, self.responses), strides)?))
    }
}
