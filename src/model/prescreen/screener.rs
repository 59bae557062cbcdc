//! Screening the first half of every split, in one pass over x.

use crate::design::view::MatrixView;
use crate::error::Result;
use crate::numeric::matrix::{Matrix, zeroed};
use crate::options::Options;
use crate::runtime::{Runtime, ranges};
use crate::screening::screen;
use crate::table::Status;

/// A thread holds about this many entries of x at a time,
const BLOCK: usize = 1 << 20;
/// and enough columns to outweigh preparing the response for each split.
const FEWEST_COLUMNS: usize = 64;

/// The rows of the caller's x that screen, and those that fit.
pub(super) type Halves = [Vec<usize>; 2];

pub(super) struct Screener<'a> {
    pub x: &'a MatrixView<'a>,
    pub y: &'a Matrix,
    /// The unpenalized columns, which every screen is conditional on.
    pub fixed: &'a Matrix,
    pub halves: &'a [Halves],
    pub is_smooth: bool,
}

impl Screener<'_> {
    /// The best `keep` candidates of each split, from one pass over x; and which columns no split saw vary.
    pub fn best(
        &self,
        keep: usize,
        is_candidate: &(dyn Fn(usize) -> bool + Sync),
        runtime: &Runtime,
    ) -> Result<(Vec<Vec<usize>>, Vec<Status>)> {
        runtime.stage("screening the splits")?;
        let given: Vec<usize> = (0..self.fixed.cols()).collect();
        let mut options =
            Options::new().with("threads", 1)?.with("statistic", if self.is_smooth { "trace" } else { "linear" })?;
        options.set("unpenalized", given)?;
        let trim = |best: &mut Vec<(f64, usize)>| {
            best.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
            best.truncate(keep);
        };
        let parts = runtime.map(ranges(self.x.cols(), (BLOCK / self.x.rows()).max(FEWEST_COLUMNS)), |columns| {
            let mut block = Matrix::zeros(self.x.rows(), columns.len())?;
            self.x.read_columns("x", columns.clone(), block.all_mut())?;
            let (mut lists, mut absent) = (Vec::new(), vec![Status::Constant; columns.len()]);
            for [rows, _] in self.halves {
                let x = gather(self.fixed.columns().chain(block.columns()), rows)?;
                let y = gather(self.y.columns(), rows)?;
                let x = MatrixView::column_major(&x, rows.len(), x.len() / rows.len())?;
                let table = screen(&x, &MatrixView::vector(&y), &options)?;
                let (scores, statuses) =
                    (&table["adjusted_score"][self.fixed.cols()..], &table["status"][self.fixed.cols()..]);
                absent
                    .iter_mut()
                    .zip(statuses)
                    .filter(|(_, status)| **status != Status::Constant.into())
                    .for_each(|(absent, _)| *absent = Status::ScreenedOut);
                let mut best = scores
                    .iter()
                    .copied()
                    .zip(columns.clone())
                    .filter(|(score, column)| !score.is_nan() && is_candidate(*column))
                    .collect();
                trim(&mut best);
                best.shrink_to_fit();
                lists.push(best);
                runtime.poll()?;
            }
            Ok((lists, absent))
        })?;
        let best_of = |split: usize| {
            let mut best = parts.iter().flat_map(|(lists, _)| &lists[split]).copied().collect();
            trim(&mut best);
            best.into_iter().map(|(_, column)| column).collect()
        };
        Ok((
            (0..self.halves.len()).map(best_of).collect(),
            parts.iter().flat_map(|(_, absent)| absent).copied().collect(),
        ))
    }
}

/// Chosen columns of x.
pub(super) fn read(x: &MatrixView, columns: &[usize]) -> Result<Matrix> {
    let mut out = Matrix::zeros(x.rows(), columns.len())?;
    for (place, &column) in columns.iter().enumerate() {
        x.read_columns("x", column..column + 1, out.all_mut().cols(place..place + 1))?;
    }
    Ok(out)
}

/// Chosen rows of some columns, packed.
pub(super) fn gather<'a>(columns: impl Iterator<Item = &'a [f64]> + Clone, rows: &[usize]) -> Result<Vec<f64>> {
    let mut packed = zeroed(rows.len() * columns.clone().count())?;
    for (out, column) in packed.chunks_mut(rows.len()).zip(columns) {
        out.iter_mut().zip(rows).for_each(|(out, &row)| *out = column[row]);
    }
    Ok(packed)
}
