\name{top_rows}
\alias{top_rows}
\alias{merge_tables}
\title{Pick from tables, and join them}
\description{
\code{top_rows} gives the most notable rows: by \code{rank} if there is one, otherwise by \code{p_value}.
\code{merge_tables} stacks the tables of shards that ran apart, and redoes ranks and multiplicity corrections.
}
\usage{
top_rows(table, n = 10)
merge_tables(tables, rows = 0, ...)
}
\arguments{
  \item{table}{A table or a model.}
  \item{n}{How many rows to give.}
  \item{tables}{A list of the tables of fits that differ in \code{targets}, or of screens of blocks of columns whose
    \code{column} has been renumbered.}
  \item{rows}{For screens, the number of rows of x.}
  \item{\dots}{For screens, their options \code{keep} and \code{fdr}.}
}
\value{A data frame.}
\examples{
set.seed(1)
x <- matrix(rnorm(100 * 200), 100)
y <- 2 * x[, 1] - x[, 2] + rnorm(100)
shards <- lapply(list(1:100, 101:200), function(part) {
  coef_table(fit_linear(x, y, targets = part))
})
top_rows(merge_tables(shards), 3)
}
