\name{linear_contrasts}
\alias{linear_contrasts}
\alias{mean_response}
\alias{squared_norm}
\alias{explained_variance}
\alias{group_tests}
\alias{effect_curve}
\title{Questions to a model}
\description{
Inference on linear combinations of the coefficients, on the mean response at new rows, on the sum of squared
coefficients, and on the variance that columns explain; tests that a group of columns has no effect; and a column's
centred effect, with bands.
}
\usage{
linear_contrasts(model, loadings, level = 0.95, ..., progress = interactive())
mean_response(model, newdata, level = 0.95, ..., progress = interactive())
squared_norm(model, columns = NULL, level = 0.95, ..., progress = interactive())
explained_variance(model, columns = NULL, level = 0.95, ..., progress = interactive())
group_tests(model, groups, ..., progress = interactive())
effect_curve(model, column, points = NULL, level = 0.95)
}
\arguments{
  \item{model}{A fitted model.}
  \item{loadings}{A matrix with a row for each combination and a column for each column of x; or one such row as a
    vector, which may name only its non-zero entries.}
  \item{level}{The confidence level.}
  \item{newdata}{New rows, as for \code{\link{predict.osre_model}}. A row of zeros gives the intercept.}
  \item{columns, column}{Columns of x by number, name, term or mask. \code{NULL} means all.}
  \item{groups}{A list with the columns of each group. Its names are kept as \code{group}.}
  \item{\dots}{The option \code{threads}.}
  \item{progress}{\code{TRUE} for a bar once the call passes one second, \code{FALSE} for none, or a function of a stage
    and the fraction of it that is done.}
  \item{points}{Where to evaluate the curve; by default a grid over the column's range.}
}
\value{
A data frame with a row for each question. Estimates come with \code{std_error}, \code{lower} and \code{upper}, and
tests with \code{p_value}. \code{mean_response} adds \code{mean} and its bounds on the response's scale, and
\code{explained_variance} adds \code{share}, which is R squared, and its bounds. \code{effect_curve} adds the
simultaneous \code{band_lower} and \code{band_upper}, and can be plotted.
}
\examples{
set.seed(1)
x <- matrix(rnorm(100 * 200), 100)
y <- 2 * x[, 1] - x[, 2] + rnorm(100)
model <- fit_linear(x, y)
linear_contrasts(model, c(x1 = 1, x2 = -1))
mean_response(model, numeric(200))
squared_norm(model, 1:2)
explained_variance(model)
group_tests(model, list(first = 1:10, second = 11:20))
effect_curve(fit_additive(x[, 1:10], y), 1, points = -1:1)
}
