\name{screen_gcps}
\alias{screen_gcps}
\alias{screen_columns}
\alias{print.osre_screen}
\title{Screen columns against one or more responses}
\description{
\code{screen_gcps} scores every column by generalized correlation projection, which finds smooth effects of any
shape. \code{screen_columns} also takes the option \code{statistic}: \code{"gcps"}, \code{"trace"}, \code{"linear"} or
\code{"distance"}.
}
\usage{
screen_gcps(x, y = NULL, ..., data = NULL, progress = interactive())
screen_columns(x, y = NULL, ..., data = NULL, progress = interactive())
\method{print}{osre_screen}(x, n = 10, ...)
}
\arguments{
  \item{x}{A matrix, data frame or formula, as for \code{\link{fit_linear}}. Each column of a factor is scored alone.
    For \code{print}, a screen.}
  \item{y}{The responses, one in each column. After a formula, this may be the data.}
  \item{\dots}{Options, by name: \code{keep} is how many columns to select, \code{fdr} selects at a false discovery
    rate, \code{unpenalized} makes the screen conditional on some columns, and \code{iterations} finds columns that
    matter only jointly. \file{docs/options.md} in the repository describes all.}
  \item{data}{A data frame with the variables of the formula.}
  \item{progress}{\code{TRUE} for a bar once the call passes one second, \code{FALSE} for none, or a function of a stage
    and the fraction of it that is done.}
  \item{n}{How many of the best rows to print.}
}
\value{
A data frame of class \code{osre_screen}, with a row for each column in order: \code{column}, \code{score},
\code{adjusted_score}, \code{df}, \code{p_value}, \code{status}, \code{rank} and the logical \code{selected}.
}
\examples{
set.seed(1)
x <- matrix(rnorm(100 * 200), 100)
y <- 2 * x[, 1] - x[, 2] + rnorm(100)
screened <- screen_gcps(x, cbind(y, x[, 3]^2 + rnorm(100)))
screened
dim(x[, screened$selected])
screen_columns(x, y, statistic = "distance", keep = 5)
}
