//! The fast path, for bases up to a cubic with one knot: a panel of columns, one in each lane of a vector.
//!
//! A panel is copied once and then stays in cache while its knots are found and its moments summed. The
//! normal equations are solved in the lanes too. A column on which they would lose accuracy is handed back.

mod moments;
mod order;
mod solve;

use pulp::{Arch, Simd, WithSimd};

use self::moments::Basis;
use self::order::Summary;
use self::solve::Factor;
use super::metric::GROUP;
use super::null::Leverages;
use super::projection::{Fit, Projection};
use super::scores::Part;
use crate::design::scale::is_constant;
use crate::design::spline::{CUBIC, Knots};
use crate::design::view::MatrixView;
use crate::error::Result;
use crate::numeric::lanes::Lanes;
use crate::numeric::matrix::{BlockMut, Matrix};
use crate::runtime::ranges;
use crate::table::Status;

/// The most lanes of any instruction set.
pub(super) const MOST_LANES: usize = 8;
/// A column's range lies within this factor of 1, so that its sixth powers neither overflow nor underflow.
const WIDEST_RANGE: f64 = 1e30;

/// A thread's copy of some columns of x. Each column of the matrix holds a panel, row after row.
#[derive(Default)]
pub(super) struct Panels(Matrix);

impl Panels {
    /// Scores the columns of `part` that it can, and returns the others.
    pub fn score(&mut self, arch: Arch, pass: &Projection, x: &MatrixView, part: &mut Part) -> Result<Vec<usize>> {
        if pass.settings.basis_size > CUBIC + 1 {
            return Ok(part.columns.clone().collect());
        }
        arch.dispatch(Task { panels: &mut self.0, pass, x, part })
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
        let (rows, width, zero) = (x.rows(), S::F64_LANES, Lanes::splat(simd, 0.0));
        if panels.cols() == 0 {
            *panels = Matrix::zeros(rows * width, 1)?;
        }
        let targets: Vec<&[f64]> = pass.given.basis().columns().skip(1).chain(pass.components.columns()).collect();
        let given = targets.len() - pass.metric.components();
        let (mut products, mut shares) = (vec![[zero; GROUP]; targets.len()], vec![zero; pass.metric.responses()]);
        let mut left = Vec::new();
        for columns in ranges(part.columns.len(), width) {
            let columns = part.columns.start + columns.start..part.columns.start + columns.end;
            if columns.len() < width {
                panels.col_mut(0).fill(0.0);
            }
            x.copy_across(columns.clone(), BlockMut::new(panels.col_mut(0), columns.len(), rows, width));
            let panel = S::as_simd_f64s(panels.col(0)).0;
            let ahead = x.prefetch(columns.start, width);

            let summary = Summary::new(simd, panel);
            let basis = choose_basis(simd, panel, &summary, pass);
            let gram = basis.moments(panel, &targets, &mut products, ahead, pass.runtime)?;
            let factor = Factor::new(&gram, &products[..given], basis.df);
            let leverages = if pass.needs_leverages {
                Factor::new(&gram, &[], basis.df).leverages(&basis, &gram, panel)
            } else {
                [zero; 3]
            };
            for products in &mut products[given..] {
                *products = factor.apply(*products);
            }
            let [score, trace] = pass.metric.evaluate(simd, &products[given..], &mut shares);

            for (lane, column) in columns.enumerate() {
                let (low, high) = (summary.low.values()[lane], summary.high.values()[lane]);
                if summary.mean.values()[lane].is_finite() && is_constant(low, high) {
                    part.flag(column, Status::Constant);
                } else if factor.is_accurate(lane) && (WIDEST_RANGE.recip()..WIDEST_RANGE).contains(&(high - low)) {
                    let fit = Fit {
                        score: score.values()[lane],
                        trace: trace.values()[lane],
                        df: basis.df.values()[lane] as u32 as usize,
                        leverages: Leverages {
                            squares: leverages[0].values()[lane],
                            cubes: leverages[1].values()[lane],
                            skew: leverages[2].values()[lane],
                        },
                    };
                    part.set(column, pass.judge(fit), |k| shares[k].values()[lane] * pass.variances[k]);
                } else {
                    left.push(column);
                }
            }
        }
        Ok(left)
    }
}

/// The basis that [`crate::design::spline::Spline`] would give each lane.
#[inline(always)]
fn choose_basis<S: Simd>(simd: S, panel: &[S::f64s], summary: &Summary<S>, pass: &Projection) -> Basis<S> {
    let (size, knots) = (pass.settings.basis_size, pass.settings.knots);
    let mut sizes = Lanes::splat(simd, size as f64);
    if size > 2 {
        sizes = sizes.min(summary.count_distinct(panel));
    }
    let cubic = Lanes::splat(simd, CUBIC as f64);
    let mut basis = Basis { centre: summary.mean, df: sizes.min(cubic) - Lanes::splat(simd, 1.0) };
    let wanted = cubic.lt(sizes);
    if wanted.any() {
        let position = knots.position(0, 1, panel.len());
        let around = match knots {
            Knots::Uniform => [summary.low, summary.high],
            Knots::Quantile => summary.middle_values(panel, position.ranks, wanted),
        };
        let (found, stands) = position.knot(around, summary.low, [summary.low, summary.high]);
        let has_knot = wanted & stands;
        basis = Basis { centre: has_knot.select(found, basis.centre), df: has_knot.select(cubic, basis.df) };
    }
    basis
}
