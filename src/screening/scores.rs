//! The results of one pass over x, and the parts of them that threads fill.

use std::ops::Range;

use crate::error::Result;
use crate::numeric::matrix::zeroed;
use crate::runtime::ranges;
use crate::table::{Status, Table};

const NAMES: [&str; 5] = ["score", "adjusted_score", "df", "p_value", "status"];

/// What is reported of a usable column.
pub(super) struct Score {
    pub score: f64,
    pub adjusted: f64,
    pub df: f64,
    pub p_value: f64,
}

/// The columns in [`NAMES`], then one for each response if they were asked for.
pub(super) struct Scores(Vec<Vec<f64>>);

/// The rows of [`Scores`] for some columns of x.
pub(super) struct Part<'a> {
    pub columns: Range<usize>,
    fields: Vec<&'a mut [f64]>,
}

impl Scores {
    pub fn new(columns: usize, responses: usize) -> Result<Self> {
        (0..NAMES.len() + responses).map(|_| zeroed(columns)).collect::<Result<_>>().map(Self)
    }

    /// Consecutive parts of at most `size` columns of x.
    pub fn parts(&mut self, size: usize) -> impl ExactSizeIterator<Item = Part<'_>> + Send {
        let count = self.0[0].len();
        let mut chunks: Vec<_> = self.0.iter_mut().map(|field| field.chunks_mut(size)).collect();
        ranges(count, size)
            .map(move |columns| Part { columns, fields: chunks.iter_mut().flat_map(|c| c.next()).collect() })
    }

    pub fn adjusted(&self) -> &[f64] {
        &self.0[1]
    }

    pub fn p_values(&self) -> &[f64] {
        &self.0[3]
    }

    /// Everything that is reported of one column.
    pub fn row(&self, column: usize) -> Vec<f64> {
        self.0.iter().map(|field| field[column]).collect()
    }

    pub fn set_row(&mut self, column: usize, row: &[f64]) {
        self.0.iter_mut().zip(row).for_each(|(field, &value)| field[column] = value);
    }

    /// Adds the scores of another pass as those of the next response.
    pub fn push_response(&mut self, mut other: Self) {
        self.0.push(other.0.swap_remove(0));
    }

    pub fn flag(&mut self, columns: &[usize], status: Status) {
        let count = self.0[0].len();
        self.parts(count).for_each(|mut all| columns.iter().for_each(|&column| all.flag(column, status)));
    }

    /// The table, not yet ranked, with the given columns marked as excluded.
    pub fn into_table(mut self, given: &[usize]) -> Result<Table> {
        self.flag(given, Status::Excluded);
        let mut indices = zeroed::<f64>(self.0[0].len())?;
        indices.iter_mut().enumerate().for_each(|(index, slot)| *slot = index as f64);
        let names = ["column"].into_iter().chain(NAMES).map(String::from).chain((1..).map(|k| format!("score_{k}")));
        Table::from_columns(names.zip([indices].into_iter().chain(self.0)))
    }
}

impl Part<'_> {
    /// `shares` gives the score of each response, and is called only if they were asked for.
    #[inline(always)]
    pub fn set(&mut self, column: usize, score: Score, shares: impl Fn(usize) -> f64) {
        let values = [score.score, score.adjusted, score.df, score.p_value, Status::Ok.into()];
        let (index, (fields, responses)) = (column - self.columns.start, self.fields.split_at_mut(NAMES.len()));
        fields.iter_mut().zip(values).for_each(|(field, value)| field[index] = value);
        responses.iter_mut().enumerate().for_each(|(k, field)| field[index] = shares(k));
    }

    pub fn flag(&mut self, column: usize, status: Status) {
        let index = column - self.columns.start;
        self.fields.iter_mut().for_each(|field| field[index] = f64::NAN);
        self.fields[NAMES.len() - 1][index] = status.into();
    }
}
