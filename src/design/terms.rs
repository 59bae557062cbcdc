//! The design: the caller's usable columns as terms, each a centred block `B` with `B'B = n I`.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use bytemuck::Pod;

use super::duplicates::{Probes, originals};
use super::scale::Scale;
use super::smooth::{Smooth, terms_per_task};
use super::spline::{Knots, Spline};
use super::view::MatrixView;
use crate::error::Result;
use crate::numeric::kernels::{apply_with, combine};
use crate::numeric::matrix::{Block, BlockMut, Matrix};
use crate::runtime::{Runtime, ranges};
use crate::table::Status;

/// One column of the caller's x in the model.
#[derive(Clone)]
pub(crate) struct Term {
    /// Its block of the design.
    pub columns: Range<usize>,
    /// Its column in the caller's x.
    pub source: usize,
    pub scale: Scale,
    /// The basis of a smooth term; a linear term is its standardized column.
    pub smooth: Option<Arc<Smooth>>,
}

impl Term {
    /// The term's row of the design at a value in the caller's units.
    pub fn evaluate(&self, value: f64, out: &mut [f64]) {
        match &self.smooth {
            Some(smooth) => smooth.evaluate(self.scale.apply(value), out),
            None => out[0] = self.scale.apply(value),
        }
    }
}

/// What became of a column of the caller's x. Copies of a column share its term, and are all flagged.
#[derive(Clone, Copy)]
pub(crate) struct Source {
    pub term: Option<usize>,
    pub status: Status,
}

pub(crate) struct Design {
    pub x: Matrix,
    pub terms: Vec<Term>,
    pub sources: Vec<Source>,
    single: OnceLock<Matrix<f32>>,
}

const ENTRIES_PER_TASK: usize = 1 << 16;

/// Columns to a task, for a pass over a matrix of this height. Eight fill a cache line of a row-major one.
pub(crate) fn columns_per_task(rows: usize) -> usize {
    (ENTRIES_PER_TASK / rows).max(8)
}

/// A matrix whose columns are written by `write`, on all threads.
pub(crate) fn fill<T: Pod + Send>(
    rows: usize,
    cols: usize,
    runtime: &Runtime,
    write: impl Fn(usize, &mut [T]) + Sync,
) -> Result<Matrix<T>> {
    let mut matrix = Matrix::zeros(rows, cols)?;
    let tasks = ranges(cols, (ENTRIES_PER_TASK / rows).max(1));
    let blocks = matrix.all_mut().chunks(tasks.clone().map(|columns| columns.len()));
    runtime.for_each(blocks.into_iter().zip(tasks), |(block, columns)| {
        columns.zip(block.columns()).for_each(|(index, out)| write(index, out));
        Ok(())
    })?;
    Ok(matrix)
}

impl Design {
    /// Linear terms from `x`, on the rows in `kept` if given, without the columns that are `excluded`.
    pub fn linear(
        view: &MatrixView,
        kept: Option<&[usize]>,
        excluded: impl Fn(usize) -> bool + Sync,
        runtime: &Runtime,
    ) -> Result<Self> {
        runtime.stage("reading x")?;
        let rows = kept.map_or(view.rows(), <[usize]>::len);
        let mut x = Matrix::zeros(view.rows(), view.cols())?;
        let (tasks, probes) = (ranges(view.cols(), columns_per_task(rows)), Probes::new(rows)?);
        let blocks = x.all_mut().chunks(tasks.clone().map(|columns| columns.len()));
        let found = runtime.map(blocks.into_iter().zip(tasks), |(mut block, columns)| {
            let mut found = Vec::with_capacity(columns.len());
            for part in ranges(columns.len(), view.columns_per_copy()) {
                let own = columns.start + part.start..columns.start + part.end;
                let mut block = block.reborrow().cols(part);
                view.read_columns("x", own.clone(), block.reborrow())?;
                for (values, column) in block.columns().zip(own) {
                    kept.into_iter().flatten().enumerate().for_each(|(to, &from)| values[to] = values[from]);
                    let scale = Scale::standardize(&mut values[..rows]).filter(|_| !excluded(column));
                    found.push(scale.map(|scale| (scale, probes.fingerprint(&values[..rows]))));
                }
            }
            Ok(found)
        })?;
        x.truncate_rows(rows);
        let found: Vec<Option<(Scale, [f64; 2])>> = found.into_iter().flatten().collect();
        let original = originals(&x, &found.iter().map(|found| found.map(|(_, print)| print)).collect::<Vec<_>>());

        let (mut terms, mut sources) = (Vec::with_capacity(found.len()), Vec::<Source>::with_capacity(found.len()));
        for (column, found) in found.into_iter().enumerate() {
            let source = match found {
                None => {
                    Source { term: None, status: if excluded(column) { Status::Excluded } else { Status::Constant } }
                }
                Some(_) if original[column] != column => {
                    sources[original[column]].status = Status::NotIdentifiable;
                    sources[original[column]]
                }
                Some((scale, _)) => {
                    let index = terms.len();
                    if index != column {
                        x.copy_column(column, index);
                        runtime.poll()?;
                    }
                    terms.push(Term { columns: index..index + 1, source: column, scale, smooth: None });
                    Source { term: Some(index), status: Status::Ok }
                }
            };
            sources.push(source);
        }
        x.truncate(terms.len());
        Ok(Self { x, terms, sources, single: OnceLock::new() })
    }

    /// This design of linear terms with each replaced by a basis of at most its size, the constant included.
    pub fn expand(&self, sizes: &[usize], knots: Knots, runtime: &Runtime) -> Result<Self> {
        let tasks = ranges(self.terms.len(), terms_per_task(self.rows()));
        let splines = runtime.map(tasks.clone(), |terms| {
            Ok(terms.map(|term| Spline::new(self.x.col(term), sizes[term], knots)).collect::<Vec<_>>())
        })?;
        let room = |spline: &Spline| spline.columns().max(1);
        let widths: Vec<usize> = splines.iter().map(|splines| splines.iter().map(room).sum()).collect();
        let mut x = Matrix::zeros(self.rows(), widths.iter().sum())?;
        let blocks = x.all_mut().chunks(widths.into_iter());
        let smooths = runtime.map(blocks.into_iter().zip(splines).zip(tasks), |((block, splines), terms)| {
            let blocks = block.chunks(splines.iter().map(room));
            let write = |((mut out, spline), term): ((BlockMut, Spline), usize)| {
                let smooth = Smooth::new(self.x.col(term), spline, out.reborrow(), runtime)?;
                if smooth.is_none() {
                    out.col(0).copy_from_slice(self.x.col(term));
                }
                Ok((smooth.map(Arc::new), out.cols))
            };
            blocks.into_iter().zip(splines).zip(terms).map(write).collect::<Result<Vec<_>>>()
        })?;
        // A basis that lost a function leaves a gap, which later columns close.
        let (mut terms, mut from, mut to) = (self.terms.clone(), 0, 0);
        for (term, (smooth, room)) in terms.iter_mut().zip(smooths.into_iter().flatten()) {
            let width = smooth.as_ref().map_or(1, |smooth| smooth.columns());
            if from != to {
                (0..width).for_each(|k| x.copy_column(from + k, to + k));
                runtime.poll()?;
            }
            (term.columns, term.smooth, from, to) = (to..to + width, smooth, from + room, to + width);
        }
        x.truncate(to);
        Ok(Self { x, terms, sources: self.sources.clone(), single: OnceLock::new() })
    }

    pub fn rows(&self) -> usize {
        self.x.rows()
    }

    /// Whether every term is one column.
    pub fn is_scalar(&self) -> bool {
        self.terms.len() == self.x.cols()
    }

    #[inline]
    pub fn columns(&self, term: usize) -> Range<usize> {
        if self.is_scalar() { term..term + 1 } else { self.terms[term].columns.clone() }
    }

    /// The term that a design column belongs to.
    pub fn term_of(&self, column: usize) -> usize {
        if self.is_scalar() { column } else { self.terms.partition_point(|term| term.columns.end <= column) }
    }

    pub fn columns_of(&self, terms: &[usize]) -> Vec<usize> {
        terms.iter().flat_map(|&term| self.columns(term)).collect()
    }

    pub fn block(&self, term: usize) -> Block<'_> {
        self.x.all().cols(self.columns(term))
    }

    /// A copy of these design columns.
    pub fn gather(&self, columns: &[usize]) -> Result<Matrix> {
        Matrix::from_columns(self.rows(), columns.iter().map(|&column| self.x.col(column)))
    }

    /// The distinct terms behind columns of the caller's x, in ascending order.
    pub fn terms_of(&self, sources: impl IntoIterator<Item = usize>) -> Vec<usize> {
        let mut terms: Vec<usize> = sources.into_iter().filter_map(|source| self.sources[source].term).collect();
        terms.sort_unstable();
        terms.dedup();
        terms
    }

    /// Adds `sign` times the combination of `columns` with these coefficients to `out`.
    pub fn add_fitted(&self, columns: &[usize], coefficients: &[f64], sign: f64, out: &mut [f64]) {
        combine(self.x.all(), columns.len(), |k| (sign * coefficients[k], columns[k]), out);
    }

    /// The design in single precision, for finding supports. It is made on first use.
    pub fn single(&self, runtime: &Runtime) -> Result<&Matrix<f32>> {
        if let Some(single) = self.single.get() {
            return Ok(single);
        }
        let convert = |k, out: &mut [f32]| apply_with(out, self.x.col(k), |_, value| value as f32);
        let single = fill(self.rows(), self.x.cols(), runtime, convert)?;
        Ok(self.single.get_or_init(|| single))
    }
}
