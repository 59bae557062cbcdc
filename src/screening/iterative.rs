//! Iterative screening, for predictors that matter only jointly (after Fan and Lv, 2008).
//!
//! Between passes over x, the leading columns are chosen one at a time, each given all before it, for as
//! long as chance does not explain the next. The following pass is conditional on those chosen.

use super::Screen;
use super::given::Given;
use super::ranking::best;
use super::scores::Scores;
use super::settings::default_keep;
use crate::design::view::MatrixView;
use crate::error::{Error, Result};
use crate::numeric::matrix::{BlockMut, zeroed};
use crate::table::{Status, Table};

/// The most leading columns that are scored again after each choice.
const MOST_CANDIDATES: usize = 256;
/// They are copied, so a tall x gives only as many as have this many entries, or [`FEWEST_CANDIDATES`].
const MOST_COPIED_ENTRIES: usize = 1 << 25;
const FEWEST_CANDIDATES: usize = 8;
/// A column is chosen if chance would give fewer than this many columns of x so small a p-value.
const MOST_BY_CHANCE: f64 = 0.5;

pub(super) fn run(screen: &Screen, x: &MatrixView, mut given: Given) -> Result<Table> {
    let unpenalized = given.columns().to_vec();
    let least_free = given.free() / 2 + screen.settings.basis_size;
    let mut chosen: Vec<(usize, Vec<f64>)> = Vec::new();
    let mut pass = 0;
    let mut scores = loop {
        screen.runtime.stage("screening")?;
        let mut scores = screen.scan(x, &given)?;
        scores.flag(given.columns(), Status::Excluded);
        pass += 1;
        if pass == screen.settings.iterations {
            break scores;
        }
        screen.runtime.stage("choosing columns")?;
        let before = chosen.len();
        let candidates = Candidates::new(x, &scores)?;
        let mut latest = candidates.scan(screen, &given)?;
        while let Some(current) = latest.take()
            && let Some(&leader) = best(current.adjusted(), 1)?.first()
            && chosen.len() < screen.settings.keep
            && given.free() >= least_free
            // The very first choice is free: of two columns that mask each other, neither looks significant.
            && (chosen.is_empty() || current.p_values()[leader] * x.cols() as f64 <= MOST_BY_CHANCE)
        {
            let column = candidates.columns[leader];
            let wider = match given.and(x, &[column], &screen.settings, &screen.runtime) {
                Err(Error::Argument { .. }) => break,
                wider => wider?,
            };
            latest = candidates.scan(screen, &wider)?;
            // A column that completes an exact fit is not chosen: it leads the last pass instead.
            if latest.is_some() {
                chosen.push((column, current.row(leader)));
                given = wider;
            }
        }
        if chosen.len() == before {
            break scores;
        }
    };
    let mut steps = zeroed::<f64>(x.cols())?;
    for (step, (column, row)) in chosen.iter().enumerate() {
        scores.set_row(*column, row);
        steps[*column] = (step + 1) as f64;
    }
    let mut table = scores.into_table(&unpenalized)?;
    table.set("step", steps);
    Ok(table)
}

/// A copy of the leading columns of a pass.
struct Candidates {
    columns: Vec<usize>,
    values: Vec<f64>,
    rows: usize,
}

impl Candidates {
    fn new(x: &MatrixView, scores: &Scores) -> Result<Self> {
        let rows = x.rows();
        let most = (MOST_COPIED_ENTRIES / rows).clamp(FEWEST_CANDIDATES, MOST_CANDIDATES);
        let columns = best(scores.adjusted(), default_keep(rows).min(most))?;
        let mut values = zeroed(rows * columns.len())?;
        for (&column, to) in columns.iter().zip(values.chunks_mut(rows)) {
            x.copy_columns(column..column + 1, BlockMut::new(to, rows, 1, rows));
        }
        Ok(Self { columns, values, rows })
    }

    /// `None` if there are no candidates, or the given columns leave too little of the responses to score.
    fn scan(&self, screen: &Screen, given: &Given) -> Result<Option<Scores>> {
        if self.columns.is_empty() {
            return Ok(None);
        }
        match screen.scan(&MatrixView::column_major(&self.values, self.rows, self.columns.len())?, given) {
            Err(Error::Data { argument: "y", .. }) => Ok(None),
            scores => scores.map(Some),
        }
    }
}
