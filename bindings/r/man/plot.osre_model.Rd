\name{plot.osre_model}
\alias{plot.osre_model}
\alias{plot.osre_curve}
\alias{plot.osre_screen}
\title{Plot intervals, curves and screening scores}
\description{
A model shows the intervals of its most significant columns, or with \code{column} that column's effect inside its
pointwise and simultaneous bands. A screen shows every column's score.
}
\usage{
\method{plot}{osre_model}(x, column = NULL, n = 20, level = 0.95, ...)
\method{plot}{osre_curve}(x, ...)
\method{plot}{osre_screen}(x, n = 5, ...)
}
\arguments{
  \item{x}{A model, a result of \code{\link{effect_curve}}, or a screen.}
  \item{column}{The number or name of a column whose curve is wanted.}
  \item{n}{How many intervals to draw, or at most how many scores to label.}
  \item{level}{The confidence level.}
  \item{\dots}{Passed to \code{\link{plot.default}}, such as \code{main} or \code{xlim}.}
}
\value{The table that was drawn, invisibly.}
\examples{
set.seed(1)
x <- matrix(rnorm(100 * 200), 100)
y <- 2 * x[, 1] - x[, 2] + rnorm(100)
plot(fit_linear(x, y))
plot(fit_additive(x[, 1:10], y + x[, 3]^2), column = 3)
plot(screen_gcps(x, y))
}
