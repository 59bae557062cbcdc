//! From a term's nodewise residual `Z` to its direction `W`, with `W' D X_j = I` and `W' D X_k = 0`
//! for every other strong term `k`.

use std::sync::Arc;

use nalgebra::DMatrix;

use crate::design::terms::Design;
use crate::error::Result;
use crate::numeric::kernels::dots;
use crate::numeric::matrix::{Block, BlockMut, Matrix};
use crate::numeric::small::{add_combinations, products, recombine};
use crate::runtime::Runtime;
use crate::solver::span::Span;

pub(crate) struct Orthogonalizer<'a> {
    design: &'a Design,
    strong: &'a Span,
    /// The least-squares directions within the strong set.
    dual: Arc<Matrix>,
}

impl<'a> Orthogonalizer<'a> {
    pub fn new(design: &'a Design, strong: &'a Span, runtime: &Runtime) -> Result<Self> {
        Ok(Self { design, strong, dual: strong.dual(runtime)? })
    }

    /// Writes the direction of a term. False, and a zero direction, if the strong set leaves nothing of the term.
    pub fn direct(&self, term: usize, residual: Block, mut out: BlockMut, buffer: &mut Vec<f64>) -> Result<bool> {
        let columns = self.design.columns(term);
        for (to, from) in out.reborrow().columns().zip(residual.columns()) {
            to.copy_from_slice(from);
            self.strong.project_out(to);
        }
        // A strong term gets back the part of the span that only it brings.
        if let Some(first) = self.strong.columns.iter().position(|&column| column == columns.start) {
            let own = self.dual.all().cols(first + 1..first + 1 + columns.len());
            let along = products(own, own).try_inverse().map(|inverse| inverse * products(own, residual));
            along.inspect(|along| add_combinations(own, along, out.reborrow()));
        }
        let overlap = self.with_term(term, out.shared(), buffer);
        // An orthonormal term has products of `rows` with itself.
        let usable = |inverse: &DMatrix<f64>| inverse.amax() * (residual.rows as f64) < 1e10;
        let Some(inverse) = overlap.try_inverse().filter(usable) else {
            out.columns().for_each(|column| column.fill(0.0));
            return Ok(false);
        };
        let (loadings, duals) = (&self.strong.factors.loadings, self.dual.all().cols(self.strong.factor_places()));
        if duals.cols == 0 {
            return recombine(out, &inverse).map(|()| true);
        }
        // The factors' own directions bring the part of the term that lies along their loadings.
        let own = DMatrix::from_fn(duals.cols, columns.len(), |factor, k| loadings[(columns.start + k, factor)]);
        let brought = self.with_term(term, duals, buffer) * &own;
        recombine(out.reborrow(), &(&inverse - &inverse * brought))?;
        add_combinations(duals, &own, out);
        Ok(true)
    }

    /// The products of a term's weighed columns with directions.
    fn with_term(&self, term: usize, directions: Block, buffer: &mut Vec<f64>) -> DMatrix<f64> {
        let block = self.design.block(term);
        let mut overlap = DMatrix::zeros(block.cols, directions.cols);
        for (mut out, direction) in overlap.column_iter_mut().zip(directions.columns()) {
            direction.clone_into(buffer);
            self.strong.weigh(buffer);
            dots(block, |k| k, buffer, out.as_mut_slice());
        }
        overlap
    }
}
