//! The fast path: a panel of columns, one in each lane of a vector.
//!
//! A panel is copied once and then stays in cache while its knots are found and its products summed. The
//! normal equations are solved in the lanes too. A column on which they would lose accuracy is handed back.

mod cubic;
mod median;
mod moments;
mod solve;
mod splines;
mod summary;

use pulp::{Arch, Simd, WithSimd};

use self::summary::Summary;
use super::judge::Fit;
use super::metric::GROUP;
use super::null::Leverages;
use super::projection::Projection;
use super::scores::Part;
use crate::design::scale::is_constant;
use crate::design::spline::CUBIC;
use crate::design::view::MatrixView;
use crate::error::Result;
use crate::numeric::lanes::{Lanes, Mask};
use crate::numeric::matrix::{BlockMut, Matrix};
use crate::runtime::ranges;
use crate::table::Status;

/// The size of a cubic with one knot.
const ONE_KNOT: usize = CUBIC + 1;
/// A column's range lies within this factor of 1, so that its sixth powers neither overflow nor underflow.
const WIDEST_RANGE: f64 = 1e30;

/// A thread's scratch space: a panel, row after row, and room to sort it if bases have several knots.
#[derive(Default)]
pub(super) struct Panels(Matrix);

impl Panels {
    /// Scores the columns of `part` that it can, and returns the others in order.
    pub fn score(&mut self, arch: Arch, pass: &Projection, x: &MatrixView, part: &mut Part) -> Result<Vec<usize>> {
        arch.dispatch(Task { panels: &mut self.0, pass, x, part })
    }
}

/// The orthonormal columns that each basis is multiplied with, and room for the results.
struct Targets<'a, S: Simd> {
    /// The given basis, which starts with the constant, then the components of the responses.
    columns: Vec<&'a [f64]>,
    given: usize,
    products: Vec<[Lanes<S>; GROUP]>,
    /// `phi`, from the latest fit.
    shares: Vec<Lanes<S>>,
}

/// A [`Fit`] for every lane.
struct Fits<S: Simd> {
    /// The score and the trace.
    scores: [Lanes<S>; 2],
    df: Lanes<S>,
    /// The fields of [`Leverages`].
    leverages: [Lanes<S>; 3],
    is_accurate: Mask<S>,
}

impl<S: Simd> Fits<S> {
    #[inline(always)]
    fn at(&self, lane: usize) -> Fit {
        let at = |lanes: &Lanes<S>| lanes.values()[lane];
        let [squares, cubes, skew] = &self.leverages;
        let leverages = Leverages { squares: at(squares), cubes: at(cubes), skew: at(skew) };
        Fit { score: at(&self.scores[0]), trace: at(&self.scores[1]), df: at(&self.df) as u32 as usize, leverages }
    }
}

struct Task<'a, 'b> {
    panels: &'a mut Matrix,
    pass: &'a Projection<'a>,
    x: &'a MatrixView<'a>,
    part: &'a mut Part<'b>,
}

impl WithSimd for Task<'_, '_> {
    type Output = Result<Vec<usize>>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        let Self { panels, pass, x, part } = self;
        let (rows, width, size, zero) = (x.rows(), S::F64_LANES, pass.settings.basis_size, Lanes::splat(simd, 0.0));
        if panels.cols() == 0 {
            *panels = Matrix::zeros(rows * width, if size > ONE_KNOT { 2 } else { 1 })?;
        }
        let (mut panels, mut spare) = panels.all_mut().split(1);
        let columns: Vec<&[f64]> = pass.given.basis().columns().chain(pass.components.columns()).collect();
        let mut targets = Targets {
            given: pass.given.basis().cols,
            products: vec![[zero; GROUP]; columns.len() * (size - 1).div_ceil(GROUP)],
            shares: vec![zero; pass.metric.responses()],
            columns,
        };
        let mut left = Vec::new();
        for columns in ranges(part.columns.len(), width) {
            let columns = part.columns.start + columns.start..part.columns.start + columns.end;
            if columns.len() < width {
                panels.col(0).fill(0.0);
            }
            x.copy_across(columns.clone(), BlockMut::new(panels.col(0), columns.len(), rows, width));
            let panel = S::as_simd_f64s(panels.col(0)).0;

            let (summary, mut sizes) = (Summary::new(simd, panel), Lanes::splat(simd, size as f64));
            if size > 2 {
                let distinct = summary.count_distinct(panel);
                sizes = distinct.lt(Lanes::splat(simd, ONE_KNOT as f64)).select(sizes.min(distinct), sizes);
            }
            let is_wide = Lanes::splat(simd, ONE_KNOT as f64).lt(sizes);
            for (is_wide, lanes) in [(false, !is_wide), (true, is_wide)] {
                let fits = match is_wide {
                    _ if !lanes.any() => continue,
                    true => splines::fit(simd, panel, S::as_mut_simd_f64s(spare.col(0)).0, pass, &mut targets)?,
                    false => cubic::fit(panel, &summary, sizes, pass, &mut targets, x.prefetch(columns.start, width))?,
                };
                for (lane, column) in columns.clone().enumerate() {
                    if !lanes.at(lane) {
                        continue;
                    }
                    let (low, high) = (summary.low.values()[lane], summary.high.values()[lane]);
                    if summary.mean.values()[lane].is_finite() && is_constant(low, high) {
                        part.flag(column, Status::Constant);
                    } else if fits.is_accurate.at(lane) && (WIDEST_RANGE.recip()..WIDEST_RANGE).contains(&(high - low))
                    {
                        let score = pass.judge.score(fits.at(lane), &pass.metric);
                        part.set(column, score, |k| targets.shares[k].values()[lane] * pass.variances[k]);
                    } else {
                        left.push(column);
                    }
                }
            }
        }
        left.sort_unstable();
        Ok(left)
    }
}
