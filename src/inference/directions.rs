//! From a term's nodewise residual `Z` to its direction `W`, with `W' D X_j = I` and `W' D X_k = 0`
//! for every other strong term `k`.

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
    dual: Matrix,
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
        let mut overlap = DMatrix::zeros(columns.len(), columns.len());
        for (k, direction) in out.shared().columns().enumerate() {
            direction.clone_into(buffer);
            self.strong.weigh(buffer);
            dots(self.design.block(term), |k| k, buffer, overlap.column_mut(k).as_mut_slice());
        }
        // An orthonormal term has products of `rows` with itself.
        let usable = |inverse: &DMatrix<f64>| inverse.amax() * (residual.rows as f64) < 1e10;
        let Some(inverse) = overlap.try_inverse().filter(usable) else {
            out.columns().for_each(|column| column.fill(0.0));
            return Ok(false);
        };
        recombine(out, &inverse).map(|()| true)
    }
}
