//! Scoring every term against many residuals at once, in single precision, to shortlist those that may enter.

use std::ops::Range;

use super::space::Space;
use crate::error::Result;
use crate::numeric::kernels::{dots, gemm, vectorized};
use crate::numeric::matrix::{Block, BlockMut, Matrix};
use crate::runtime::ranges;

/// A matrix product pays only once more residuals than this share the cost of packing x.
const FEW: usize = 12;

/// A term with its score over its penalty factor.
#[derive(Clone, Copy)]
#[repr(C, align(8))]
pub(super) struct Scored {
    pub term: u32,
    pub score: f32,
}

impl Scored {
    /// Orders by falling score, then by falling term. The fields lie so that this is one load.
    pub fn key(&self) -> u64 {
        !(u64::from(self.score.to_bits()) << 32 | u64::from(self.term))
    }
}

/// The best terms seen so far whose scores pass a floor.
#[derive(Clone)]
pub(super) struct Shortlist {
    pub terms: Vec<Scored>,
    floor: f32,
    most: usize,
    /// The columns of the residual matrix that this list is for.
    responses: Range<usize>,
}

impl Shortlist {
    pub fn new(floor: f32, most: usize, responses: Range<usize>) -> Self {
        Self { terms: Vec::new(), floor, most, responses }
    }

    fn trim(&mut self) {
        if self.terms.len() > self.most {
            self.floor = self.terms.select_nth_unstable_by_key(self.most, Scored::key).1.score;
            self.terms.truncate(self.most);
        }
    }

    /// Takes in the terms from `first` on, with scores that are still to be multiplied by `reciprocals`.
    #[inline(always)]
    fn take(&mut self, first: usize, scores: &[f32], reciprocals: &[f32]) {
        const LANES: usize = 32;
        let ((chunks, tail), (scales, tail_scales)) = (scores.as_chunks::<LANES>(), reciprocals.as_chunks::<LANES>());
        for (index, (scores, scales)) in chunks.iter().zip(scales).enumerate() {
            let mut passing = 0_u32;
            for k in 0..LANES {
                passing |= u32::from(scores[k].abs() * scales[k] > self.floor) << k;
            }
            while passing != 0 {
                let k = passing.trailing_zeros() as usize % LANES;
                self.terms
                    .push(Scored { score: scores[k].abs() * scales[k], term: (first + index * LANES + k) as u32 });
                passing &= passing - 1;
            }
            if self.terms.len() > 2 * self.most {
                self.trim();
            }
        }
        let rest = tail.iter().zip(tail_scales).zip(first + chunks.len() * LANES..);
        let rest = rest.map(|((score, scale), term)| Scored { score: score.abs() * scale, term: term as u32 });
        self.terms.extend(rest.filter(|scored| scored.score > self.floor));
    }
}

/// Fills each list from its columns of `residuals`.
pub(super) fn scan(space: &Space, residuals: Block<f32>, lists: Vec<Shortlist>) -> Result<Vec<Shortlist>> {
    let design = space.design;
    let width = design.x.cols().div_ceil(design.terms.len().max(1)).max(1);
    // A tile's scores, or for few residuals the tile itself, stay in the second-level cache; a stretch is one thread's task.
    let cached = if residuals.cols > FEW { residuals.cols } else { design.rows().min(512) };
    let tile = ((1 << 17) / cached.max(32) / width).max(1).next_multiple_of(32);
    let stretch = ((1 << 22) / (design.rows() * width)).max(1).next_multiple_of(tile);
    let parts = space.runtime.map(ranges(design.terms.len(), stretch), |stretch| {
        let (mut lists, mut scores, mut norms) = (lists.clone(), Matrix::<f32>::default(), Vec::new());
        for terms in ranges(stretch.len(), tile).map(|part| stretch.start + part.start..stretch.start + part.end) {
            let columns = design.columns(terms.start).start..design.columns(terms.end - 1).end;
            if scores.rows() < columns.len() {
                scores = Matrix::zeros(columns.len(), residuals.cols)?;
            }
            let mut scores = scores.all_mut().rows(0..columns.len());
            multiply(space.single.all().cols(columns.clone()), residuals, scores.reborrow());
            vectorized(
                #[inline(always)]
                || {
                    for list in &mut lists {
                        let own = scores.shared().cols(list.responses.clone());
                        let scalar = design.is_scalar() && own.cols == 1;
                        let scores =
                            if scalar { own.col(0) } else { block_norms(space, terms.clone(), own, &mut norms) };
                        list.take(terms.start, scores, &space.reciprocals[terms.clone()]);
                    }
                },
            );
            space.runtime.poll()?;
        }
        lists.iter_mut().for_each(Shortlist::trim);
        Ok(lists)
    })?;
    let merge = |mut all: Vec<Shortlist>, part: Vec<Shortlist>| {
        for (list, more) in all.iter_mut().zip(part) {
            list.terms.extend(more.terms);
            list.trim();
        }
        all
    };
    Ok(parts.into_iter().reduce(merge).unwrap_or(lists))
}

/// `out = x' residuals`.
pub(crate) fn multiply(x: Block<f32>, residuals: Block<f32>, out: BlockMut<f32>) {
    if residuals.cols > FEW {
        gemm(1.0, x.t(), residuals, 0.0, out);
    } else {
        out.columns().zip(residuals.columns()).for_each(|(out, residual)| dots(x, |k| k, residual, out));
    }
}

/// The norm of each term's block of `scores`, over the growth of its penalty.
#[inline(always)]
fn block_norms<'a>(space: &Space, terms: Range<usize>, scores: Block<f32>, out: &'a mut Vec<f32>) -> &'a [f32] {
    out.clear();
    out.resize(scores.rows, 0.0);
    for column in scores.columns() {
        out.iter_mut().zip(column).for_each(|(sum, score)| *sum += score * score);
    }
    let mut start = 0;
    for (k, term) in terms.clone().enumerate() {
        let end = start + space.design.columns(term).len();
        out[k] = out[start..end].iter().sum::<f32>().sqrt() / space.growth(term, scores.cols) as f32;
        start = end;
    }
    &out[..terms.len()]
}
