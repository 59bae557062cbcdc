//! The one error type. Every message names the argument at fault and the cause.

use std::fmt;

/// The result of any call that can fail.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a call failed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An argument has the wrong shape or an impossible value.
    #[error("{argument}: {cause}")]
    Argument {
        /// The argument's name.
        argument: &'static str,
        /// What is wrong with it.
        cause: String,
    },
    /// The data hold a value, a column or a row that cannot be used.
    #[error("{argument}{place}: {cause}")]
    Data {
        /// The argument's name.
        argument: &'static str,
        /// Where in it the fault lies.
        place: Place,
        /// What is wrong there.
        cause: String,
    },
    /// An index names no column.
    #[error("{argument}: index {index} is out of range; x has columns {first} to {last}")]
    Index {
        /// The argument's name.
        argument: &'static str,
        /// The index given.
        index: usize,
        /// The lowest valid index.
        first: usize,
        /// The highest valid index.
        last: usize,
    },
    /// An option is unknown, has a bad value, or does not apply to the call.
    #[error("option `{name}` {cause}")]
    Option {
        /// The option's name as given.
        name: String,
        /// What is wrong with it.
        cause: String,
    },
    /// The question has no meaning for this model.
    #[error("{0}")]
    Unsupported(String),
    /// The problem is past a stated size limit.
    #[error("{0}")]
    Limit(String),
    /// A large allocation failed.
    #[error("out of memory: could not allocate {bytes} bytes")]
    OutOfMemory {
        /// The size of the allocation.
        bytes: usize,
    },
    /// The progress callback asked to stop.
    #[error("cancelled by the progress callback")]
    Cancelled,
    /// A fault in osre itself.
    #[error("internal error, please report it: {0}")]
    Internal(String),
}

/// A row, a column, both or neither.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Place {
    /// The row, if the fault lies in one.
    pub row: Option<usize>,
    /// The column, if the fault lies in one.
    pub column: Option<usize>,
}

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.row.map_or(Ok(()), |row| write!(out, ", row {row}"))?;
        self.column.map_or(Ok(()), |column| write!(out, ", column {column}"))
    }
}

impl Error {
    pub(crate) fn argument(argument: &'static str, cause: impl Into<String>) -> Self {
        Self::Argument { argument, cause: cause.into() }
    }

    pub(crate) fn data(
        argument: &'static str,
        row: Option<usize>,
        column: Option<usize>,
        cause: impl Into<String>,
    ) -> Self {
        Self::Data { argument, place: Place { row, column }, cause: cause.into() }
    }

    pub(crate) fn option(name: &str, cause: impl Into<String>) -> Self {
        Self::Option { name: name.to_owned(), cause: cause.into() }
    }

    /// The same error about the transposed matrix.
    pub(crate) fn transposed(mut self) -> Self {
        if let Self::Data { place, .. } = &mut self {
            *place = Place { row: place.column, column: place.row };
        }
        self
    }

    /// The same error with rows and columns counted from 1, as Julia and R do.
    pub fn counted_from_one(mut self) -> Self {
        let shift = |index: &mut usize| *index = index.wrapping_add(1);
        match &mut self {
            Self::Data { place, .. } => place.row.iter_mut().chain(&mut place.column).for_each(shift),
            Self::Index { index, first, last, .. } => [index, first, last].into_iter().for_each(shift),
            _ => {}
        }
        self
    }
}

/// Fails on the first index that is not below `columns`.
pub(crate) fn check_indices(argument: &'static str, indices: &[usize], columns: usize) -> Result<()> {
    match indices.iter().find(|&&index| index >= columns) {
        Some(&index) => Err(Error::Index { argument, index, first: 0, last: columns.saturating_sub(1) }),
        None => Ok(()),
    }
}
