\name{coef_table}
\alias{coef_table}
\alias{simultaneous}
\alias{diagnostics}
\alias{initial_fit}
\title{The tables of a model}
\description{
\code{coef_table} has a row for each column of x, or each entry of \code{targets}. \code{simultaneous} is that table
with intervals that hold for all rows at once, and \code{p_westfall_young}. \code{diagnostics} is one row with the
fit's sizes, intercept, noise level, penalty and convergence. \code{initial_fit} is the sparse fit before its
correction.
}
\usage{
coef_table(model, level = 0.95)
simultaneous(model, level = 0.95, ..., progress = interactive())
diagnostics(model)
initial_fit(model)
}
\arguments{
  \item{model}{A fitted model.}
  \item{level}{The confidence level.}
  \item{\dots}{The options \code{draws}, \code{seed} and \code{threads}.}
  \item{progress}{\code{TRUE} for a bar once the call passes one second, \code{FALSE} for none, or a function of a stage
    and the fraction of it that is done.}
}
\value{
A data frame. That of \code{coef_table} has these columns, and \file{docs/tables.md} in the repository lists the rest.
  \item{column, name}{The column of x, and its name if it has one.}
  \item{estimate, std_error, lower, upper}{The corrected coefficient and its interval.}
  \item{statistic, df, p_value}{The test of no effect, given all other columns.}
  \item{p_holm, p_fdr}{Adjusted for the family-wise error, and for the false discovery rate.}
  \item{status}{0 for a usable row. Otherwise its inference is \code{NaN}: 1 constant, 2 not identifiable, 3 not
    converged, 4 excluded, 5 screened out.}
  \item{initial, strong}{The sparse fit, and whether it left the term unpenalized.}
}
\examples{
set.seed(1)
x <- matrix(rnorm(100 * 200), 100)
y <- 2 * x[, 1] - x[, 2] + rnorm(100)
model <- fit_linear(x, y)
subset(coef_table(model), p_holm < 0.05)
top_rows(simultaneous(model), 3)
diagnostics(model)
subset(initial_fit(model), initial != 0)
}
