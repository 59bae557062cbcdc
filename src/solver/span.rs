//! Row weights together with the span of the intercept and the unpenalized columns.
//!
//! With `D` the diagonal of root weights and `Q` an orthonormal basis of `D [1 X_S]`, a vector is
//! *whitened* by `(I - Q Q') D`. Solvers measure residuals this way, so folds, working weights and
//! unpenalized columns need no copy of the design.

use std::ops::Range;
use std::sync::Arc;

use crate::design::factors::Factors;
use crate::design::terms::{Design, fill};
use crate::error::Result;
use crate::numeric::factor::{Triangle, multiply_triangular, orthonormalize};
use crate::numeric::kernels::{apply_with, combine, dots};
use crate::numeric::matrix::Matrix;
use crate::runtime::{Runtime, ranges};

/// The default value weighs nothing and spans nothing, which suits centred columns without weights.
#[derive(Default)]
pub(crate) struct Span {
    /// The square roots of the row weights, unless all are 1.
    pub root: Option<Vec<f64>>,
    /// The design columns in the span. The intercept comes before them in `basis` and `transform`.
    pub columns: Vec<usize>,
    /// Common factors, which come after the columns.
    pub factors: Arc<Factors>,
    pub basis: Matrix,
    /// The triangular matrix that takes `D [1 X_S]` to `basis`.
    pub transform: Matrix,
    /// The design columns that are exact combinations of one another.
    pub dependent: Vec<usize>,
    /// The directions and the leverages, once they have taken the place of `basis`.
    solved: Option<(Arc<Matrix>, Vec<f64>)>,
}

impl Span {
    /// The span of the intercept alone.
    pub fn intercept(design: &Design, root: Option<Vec<f64>>, runtime: &Runtime) -> Result<Self> {
        Self::new(design, root, Vec::new(), Arc::default(), runtime)
    }

    pub fn new(
        design: &Design,
        root: Option<Vec<f64>>,
        columns: Vec<usize>,
        factors: Arc<Factors>,
        runtime: &Runtime,
    ) -> Result<Self> {
        let mut span = Self { root, columns, factors, ..Self::default() };
        let places = span.factor_places();
        let mut basis = fill(design.rows(), places.end, runtime, |k, out| {
            match k {
                0 => out.fill(1.0),
                _ if k < places.start => out.copy_from_slice(design.x.col(span.columns[k - 1])),
                _ => out.copy_from_slice(span.factors.scores.col(k - places.start)),
            }
            span.weigh(out);
        })?;
        let found = orthonormalize(&mut basis, runtime)?;
        span.dependent = found.dependent.iter().filter_map(|k| span.columns.get(k.checked_sub(1)?).copied()).collect();
        Ok(Self { basis, transform: found.transform, ..span })
    }

    /// Whether whitening leaves a centred column as it is.
    pub fn is_plain(&self) -> bool {
        self.root.is_none() && self.transform.cols() <= 1
    }

    /// Where the factors lie in `basis`, and among coefficients.
    pub fn factor_places(&self) -> Range<usize> {
        self.columns.len() + 1..self.columns.len() + 1 + self.factors.count()
    }

    fn pivots(&self) -> impl Iterator<Item = f64> {
        (0..self.transform.cols()).map(|k| self.transform[(k, k)]).filter(|&pivot| pivot != 0.0)
    }

    /// The dimension of the span, the intercept included.
    pub fn rank(&self) -> usize {
        self.pivots().count()
    }

    /// The log determinant of the weighted Gram matrix.
    pub fn log_determinant(&self) -> f64 {
        self.pivots().map(|pivot| -2.0 * pivot.ln()).sum()
    }

    /// Multiplies by the root weights.
    pub fn weigh(&self, vector: &mut [f64]) {
        if let Some(root) = &self.root {
            apply_with(vector, root, |value, root| value * root);
        }
    }

    pub fn weighed(&self, vector: &[f64]) -> Vec<f64> {
        let mut vector = vector.to_vec();
        self.weigh(&mut vector);
        vector
    }

    /// Removes from an already weighed vector its part in the span.
    pub fn project_out(&self, vector: &mut [f64]) {
        debug_assert!(self.solved.is_none());
        let mut along = [0.0; 32];
        for part in ranges(self.basis.cols(), along.len()) {
            let basis = self.basis.all().cols(part);
            dots(basis, |k| k, vector, &mut along[..basis.cols]);
            combine(basis, basis.cols, |k| (-along[k], k), vector);
        }
    }

    pub fn whiten(&self, vector: &mut [f64]) {
        self.weigh(vector);
        self.project_out(vector);
    }

    /// The coordinates in `basis` of a vector after weighing.
    pub fn coordinates(&self, vector: &[f64]) -> Vec<f64> {
        let mut along = vec![0.0; self.basis.cols()];
        dots(self.basis.all(), |k| k, &self.weighed(vector), &mut along);
        along
    }

    /// The coefficients, intercept first, of the combination that has these coordinates.
    pub fn coefficients(&self, coordinates: &[f64]) -> Vec<f64> {
        let mut coefficients = vec![0.0; coordinates.len()];
        combine(self.transform.all(), coordinates.len(), |k| (coordinates[k], k), &mut coefficients);
        coefficients
    }

    /// The least-squares coefficients of a vector, intercept first.
    pub fn regress(&self, vector: &[f64]) -> Vec<f64> {
        let Some((dual, _)) = &self.solved else { return self.coefficients(&self.coordinates(vector)) };
        let mut coefficients = vec![0.0; dual.cols()];
        dots(dual.all(), |k| k, &self.weighed(vector), &mut coefficients);
        coefficients
    }

    /// The diagonal of the hat matrix.
    pub fn leverage(&self, runtime: &Runtime) -> Result<Vec<f64>> {
        if let Some((_, leverage)) = &self.solved {
            return Ok(leverage.clone());
        }
        let (mut leverage, band) = (vec![0.0; self.basis.rows()], 4096);
        runtime.for_each(leverage.chunks_mut(band).zip(ranges(self.basis.rows(), band)), |(sums, rows)| {
            let columns = self.basis.all().rows(rows).columns();
            columns.for_each(|column| apply_with(sums, column, |sum, value| sum + value * value));
            Ok(())
        })?;
        Ok(leverage)
    }

    /// The least-squares directions: each coefficient is its column's product with the weighed response.
    pub fn dual(&self, runtime: &Runtime) -> Result<Arc<Matrix>> {
        if let Some((dual, _)) = &self.solved {
            return Ok(dual.clone());
        }
        let mut dual = Matrix::zeros(self.basis.rows(), self.basis.cols())?;
        multiply_triangular(&mut dual, Some(self.basis.all()), (self.transform.all().t(), Triangle::Lower), runtime)?;
        Ok(Arc::new(dual))
    }

    /// Turns the basis into the directions in place, which spares a copy of x when the span holds all of it.
    /// The span can then regress, but no longer project.
    pub fn solve_in_place(&mut self, runtime: &Runtime) -> Result<()> {
        let (leverage, mut dual) = (self.leverage(runtime)?, std::mem::take(&mut self.basis));
        multiply_triangular(&mut dual, None, (self.transform.all().t(), Triangle::Lower), runtime)?;
        self.solved = Some((Arc::new(dual), leverage));
        Ok(())
    }
}
