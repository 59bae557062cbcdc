//! One column at a time, by orthonormalizing its B-splines: slow, but accurate on any column.

use pulp::Scalar;

use super::given::{with_constant, write_basis};
use super::judge::Fit;
use super::metric::GROUP;
use super::null::Leverages;
use super::orthogonal::{DEPENDENT, orthonormalize, project_out};
use super::projection::Projection;
use super::read_column;
use super::scores::Part;
use crate::design::scale::Scale;
use crate::design::view::MatrixView;
use crate::error::Result;
use crate::numeric::kernels::dots;
use crate::numeric::lanes::Lanes;
use crate::numeric::matrix::Matrix;
use crate::table::Status;

/// A thread's scratch space.
pub(super) struct Direct {
    values: Matrix,
    /// The constant, then the column's basis.
    basis: Matrix,
}

impl Direct {
    pub fn new(pass: &Projection) -> Result<Self> {
        let rows = pass.components.rows();
        Ok(Self { values: Matrix::zeros(rows, 1)?, basis: with_constant(rows, pass.settings.basis_size)? })
    }

    pub fn score(&mut self, pass: &Projection, x: &MatrixView, column: usize, part: &mut Part) -> Result<()> {
        let (values, given) = (read_column(x, column, &mut self.values)?, pass.given.basis());
        let end = write_basis(values, pass.settings, &mut self.basis, 1);
        let mut end = orthonormalize(None, &mut self.basis, 1..end, pass.runtime)?;
        if end == 1 {
            part.flag(column, Status::Constant);
            return Ok(());
        }
        let leverages = if pass.judge.needs_leverages() {
            Leverages::new(self.basis.all().cols(1..end))?
        } else {
            Leverages::default()
        };
        if given.cols > 1 {
            end = orthonormalize(Some(given), &mut self.basis, 1..end, pass.runtime)?;
            Scale::standardize(values);
            if end == 1 || project_out(given, values) <= DEPENDENT {
                part.flag(column, Status::NotIdentifiable);
                return Ok(());
            }
        }
        let (df, count, zero) = (end - 1, pass.metric.components(), Lanes(Scalar, 0.0));
        let (mut products, mut line) = (vec![[zero; GROUP]; df.div_ceil(GROUP) * count], vec![0.0; count]);
        for function in 0..df {
            dots(pass.components.all(), |k| k, self.basis.col(function + 1), &mut line);
            let group = &mut products[function / GROUP * count..];
            group.iter_mut().zip(&line).for_each(|(products, &value)| products[function % GROUP].1 = value);
        }
        let mut shares = vec![zero; pass.metric.responses()];
        let [score, trace] = pass.metric.evaluate(Scalar, &products, &mut shares).map(|lanes| lanes.1);
        let score = pass.judge.score(Fit { score, trace, df, leverages }, &pass.metric);
        part.set(column, score, |k| shares[k].1 * pass.variances[k]);
        Ok(())
    }
}
