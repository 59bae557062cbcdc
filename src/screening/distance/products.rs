//! `tr(A B)` for a block of columns, one in each lane of a panel.
//!
//! The rows of B sum to zero and `|a - b| = 2 max(a, b) - a - b`, so `tr(A B)` is twice the sum of
//! `max(x_i, x_j) B_ij`. B is made a strip at a time, and each strip serves the whole block. A single
//! response needs no pass over all pairs: see [`merges`].

use pulp::{Arch, Simd, WithSimd};

use super::responses::{Distances, STRIP, for_distances};
use super::{Spectrum, column, merges};
use crate::error::Result;
use crate::numeric::lanes::{Lanes, MOST_LANES};
use crate::numeric::matrix::{Block, BlockMut, Matrix, zeroed};
use crate::numeric::transpose::rows_into;
use crate::runtime::{Runtime, ranges};
use crate::screening::bitonic::sort;

/// A block that shares strips has about this many entries, within bounds on its columns.
const BLOCK_ENTRIES: usize = 1 << 20;
const FEWEST_COLUMNS: usize = 16;
const MOST_COLUMNS: usize = 128;

/// How many columns of x to take together.
pub(super) fn block_width(distances: &Distances) -> usize {
    let sharing = (BLOCK_ENTRIES / distances.responses.rows).clamp(FEWEST_COLUMNS, MOST_COLUMNS);
    if distances.ordered.is_some() { MOST_LANES } else { sharing.next_multiple_of(MOST_LANES) }
}

/// A thread's scratch space. Each column of the matrix holds a panel, row after row, and the first is for sorting.
#[derive(Default)]
pub(super) struct Panels(Matrix);

impl Panels {
    /// `tr(A B)` and the spectrum of A for each centred column.
    pub fn products(&mut self, distances: &Distances, block: Block, runtime: &Runtime) -> Result<Vec<(f64, Spectrum)>> {
        Arch::new().dispatch(Task { panels: &mut self.0, distances, block, runtime })
    }
}

struct Task<'a> {
    panels: &'a mut Matrix,
    distances: &'a Distances<'a>,
    block: Block<'a>,
    runtime: &'a Runtime,
}

impl WithSimd for Task<'_> {
    type Output = Result<Vec<(f64, Spectrum)>>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        let Self { panels, distances, block, runtime } = self;
        let (rows, width, count) = (block.rows, S::F64_LANES, block.cols.div_ceil(S::F64_LANES));
        if panels.cols() != 1 + count {
            *panels = Matrix::zeros(rows.next_multiple_of(STRIP) * width, 1 + count)?;
        }
        let (mut spare, mut panels) = panels.all_mut().split(1);
        for (panel, columns) in panels.reborrow().columns().zip(ranges(block.cols, width)) {
            rows_into(|k| block.col(columns.start + k), BlockMut::new(panel, columns.len(), rows, width));
        }
        let mut totals = if distances.ordered.is_none() {
            all_pairs(simd, distances, panels.shared(), runtime)?
        } else {
            Vec::new()
        };
        let (sorted, mut spectra) = (&mut S::as_mut_simd_f64s(spare.col(0)).0[..rows], Vec::new());
        for panel in panels.shared().columns() {
            let panel = &S::as_simd_f64s(panel).0[..rows];
            if let Some((order, terms)) = &distances.ordered {
                sorted.iter_mut().zip(order).for_each(|(slot, &row)| *slot = panel[row]);
                totals.push(merges::sort_and_sum(simd, sorted, terms, runtime)?);
            } else {
                sorted.copy_from_slice(panel);
                sort(simd, sorted, runtime, |_, _, _| {})?;
            }
            spectra.extend(column::spectra(simd, sorted, |_| {}));
        }
        Ok(totals.iter().flat_map(Lanes::values).copied().zip(spectra).take(block.cols).collect())
    }
}

/// `tr(A B)` for each panel, whose rows are padded to whole strips.
#[inline(always)]
fn all_pairs<S: Simd>(simd: S, distances: &Distances, panels: Block, runtime: &Runtime) -> Result<Vec<Lanes<S>>> {
    let (rows, offsets, zero) = (distances.responses.rows, &distances.offsets, Lanes::splat(simd, 0.0));
    let (mut strip, mut totals) = (zeroed::<[f64; STRIP]>(rows)?, vec![zero; panels.cols]);
    for range in ranges(rows, STRIP) {
        runtime.poll()?;
        let (mut own, mut present) = ([0.0; STRIP], [0.0; STRIP]);
        own[..range.len()].copy_from_slice(&offsets[range.clone()]);
        present[..range.len()].fill(1.0);
        for_distances(
            distances.responses,
            range.start,
            range.end,
            #[inline(always)]
            |row, lengths| {
                // A pair left of the diagonal tile stands for its mirror image too.
                let (weight, offset) = (if row < range.start { 4.0 } else { 2.0 }, offsets[row]);
                strip[row] = std::array::from_fn(|k| (lengths[k] - own[k] - offset) * present[k] * weight);
            },
        );
        for (panel, total) in panels.columns().zip(&mut totals) {
            let (panel, mut sums) = (S::as_simd_f64s(panel).0, [zero; STRIP]);
            let own = panel.as_chunks::<STRIP>().0[range.start / STRIP];
            for (&row, weights) in panel.iter().zip(&strip[..range.end]) {
                for k in 0..STRIP {
                    let larger = Lanes(simd, row).max(Lanes(simd, own[k]));
                    sums[k] = sums[k].plus_product(larger, Lanes::splat(simd, weights[k]));
                }
            }
            for sum in sums {
                *total = *total + sum;
            }
        }
    }
    Ok(totals)
}
