//! Scoring every group against many residuals at once, in single precision, to shortlist those that may enter.

use super::space::Space;
use crate::error::Result;
use crate::numeric::kernels::{dots, gemm, passing, vectorized};
use crate::numeric::matrix::{Block, BlockMut, Matrix};
use crate::runtime::ranges;

/// A matrix product pays only once more residuals than this share the cost of packing x.
const FEW: usize = 12;

/// A group with its score over its penalty factor.
#[derive(Clone, Copy)]
#[repr(C, align(8))]
pub(super) struct Scored {
    pub group: u32,
    pub score: f32,
}

impl Scored {
    pub fn unscored(group: usize) -> Self {
        Self { group: group as u32, score: 0.0 }
    }

    /// Orders by falling score, then by falling group. The fields lie so that this is one load.
    pub fn key(&self) -> u64 {
        !(u64::from(self.score.to_bits()) << 32 | u64::from(self.group))
    }
}

/// The best groups seen so far whose scores pass a floor.
#[derive(Clone)]
pub(super) struct Shortlist {
    pub entries: Vec<Scored>,
    floor: f32,
    most: usize,
}

impl Shortlist {
    pub fn new(floor: f32, most: usize) -> Self {
        Self { entries: Vec::new(), floor, most }
    }

    fn trim(&mut self) {
        if self.entries.len() > self.most {
            self.floor = self.entries.select_nth_unstable_by_key(self.most, Scored::key).1.score;
            self.entries.truncate(self.most);
        }
    }

    /// Takes in the groups from `first` on, with scores that are still to be multiplied by `reciprocals`.
    #[inline(always)]
    fn take(&mut self, first: usize, scores: &[f32], reciprocals: &[f32]) {
        const LANES: usize = 64;
        let arch = pulp::Arch::new();
        let ((chunks, tail), (scales, tail_scales)) = (scores.as_chunks::<LANES>(), reciprocals.as_chunks::<LANES>());
        for (index, (scores, scales)) in chunks.iter().zip(scales).enumerate() {
            let mut passing = passing(arch, scores, scales, self.floor);
            while passing != 0 {
                let k = passing.trailing_zeros() as usize % LANES;
                self.entries
                    .push(Scored { score: scores[k].abs() * scales[k], group: (first + index * LANES + k) as u32 });
                passing &= passing - 1;
            }
            if self.entries.len() > 2 * self.most {
                self.trim();
            }
        }
        let rest = tail.iter().zip(tail_scales).zip(first + chunks.len() * LANES..);
        let rest = rest.map(|((score, scale), group)| Scored { score: score.abs() * scale, group: group as u32 });
        self.entries.extend(rest.filter(|scored| scored.score > self.floor));
    }
}

/// Fills each list from its column of `residuals`.
pub(super) fn scan(space: &Space, residuals: Block<f32>, lists: Vec<Shortlist>) -> Result<Vec<Shortlist>> {
    let (rows, groups) = (space.design.rows(), space.factors.len());
    let width = space.design.x.cols().div_ceil(groups.max(1)).max(1);
    // A tile's scores, or for few residuals the tile itself, stay in the second-level cache; a stretch is one thread's task.
    let cached = if residuals.cols > FEW { residuals.cols } else { rows.min(512) };
    let tile = ((1 << 17) / cached.max(32) / width).max(1).next_multiple_of(64);
    let stretch = ((1 << 22) / (rows * width)).max(1).next_multiple_of(tile);
    let parts = space.runtime.map(ranges(groups, stretch), |stretch| {
        let (mut lists, mut scores) = (lists.clone(), Matrix::<f32>::default());
        lists.iter_mut().for_each(|list| list.entries.reserve(list.most));
        for groups in ranges(stretch.len(), tile).map(|part| stretch.start + part.start..stretch.start + part.end) {
            let columns = space.columns(groups.start).start..space.columns(groups.end - 1).end;
            if scores.rows() < columns.len() {
                scores = Matrix::zeros(columns.len(), residuals.cols)?;
            }
            let mut scores = scores.all_mut().rows(0..columns.len());
            multiply(space.single.all().cols(columns.clone()), residuals, scores.reborrow());
            vectorized(
                #[inline(always)]
                || {
                    for (list, scores) in lists.iter_mut().zip(scores.columns()) {
                        // Each group's norm takes the place of scores that have been read.
                        for (place, group) in groups.clone().enumerate().take_while(|_| !space.is_scalar()) {
                            let own =
                                &scores[space.columns(group).start - columns.start..][..space.columns(group).len()];
                            scores[place] = own.iter().map(|score| score * score).sum::<f32>().sqrt();
                        }
                        list.take(groups.start, &scores[..groups.len()], &space.reciprocals[groups.clone()]);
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
            list.entries.extend(more.entries);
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
