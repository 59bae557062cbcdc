\name{fit_linear}
\alias{fit_linear}
\alias{fit_logistic}
\alias{fit_additive}
\alias{refit}
\title{Fit a linear, binary or additive model}
\description{
Fits a sparse model with an intercept, and corrects it in one step to give an interval and a p-value for every column,
of which there may be more than rows. \code{fit_additive} fits a smooth function of each column. \code{refit} fits a
model to a new response, reusing the work that depends on \code{x} alone.
}
\usage{
fit_linear(x, y = NULL, ..., data = NULL, weights = NULL, clusters = NULL,
           progress = interactive())
fit_logistic(x, y = NULL, ..., data = NULL, weights = NULL, clusters = NULL,
             progress = interactive())
fit_additive(x, y = NULL, ..., data = NULL, weights = NULL, clusters = NULL,
             progress = interactive())
refit(model, y, ..., progress = interactive())
}
\arguments{
  \item{x}{A matrix or data frame of numbers, logicals and two-level factors; or a formula, which takes any factor.}
  \item{y}{The response. A binary one holds zeros and ones, logicals, or two levels, of which the second counts as 1.
    After a formula, this may be the data. Rows are paired by position, so the row names of \code{x} in another order
    are an error.}
  \item{\dots}{Options, by name; see below. \code{refit} takes only \code{threads}.}
  \item{data}{A data frame with the variables of the formula.}
  \item{weights}{A relative precision for each row. With a formula, it is looked up in the data first.}
  \item{clusters}{A label for each row; noise may be correlated within a label. Looked up like \code{weights}.}
  \item{progress}{\code{TRUE} for a bar once the call passes one second, \code{FALSE} for none, or a function of a stage
    and the fraction of it that is done.}
  \item{model}{A fitted model.}
}
\section{Options}{
These are the common ones. \file{docs/options.md} in the repository describes all, and the error for an unknown name
lists them. Columns are picked by number, by name, by the name of a formula's term, or by a logical mask.
\describe{
  \item{\code{targets}}{Report only these columns, still adjusting for all.}
  \item{\code{unpenalized}}{Columns that are always in the model.}
  \item{\code{variance}}{\code{"robust"} by default, \code{"classical"}, \code{"cluster"} or \code{"hac"}.}
  \item{\code{link}}{\code{"logit"}, \code{"probit"} or \code{"cloglog"}. It makes an additive model binary.}
  \item{\code{linear_terms}}{Columns that enter an additive model linearly, as factors always do.}
  \item{\code{prescreen}}{Screen half the rows down to this many columns, and test on the other half.}
  \item{\code{preset}}{\code{"paper"} for the procedure as published.}
  \item{\code{seed}}{Seeds folds and splits. R's own generator is not used.}
  \item{\code{threads}}{0, the default, uses every core. Results do not depend on it.}
}
}
\value{
An \code{osre_model}; see \code{\link{coef.osre_model}} and \code{\link{coef_table}}. If a term of the formula has
several columns, as a factor does, its element \code{term_tests} is a data frame with one test for each term, adjusted
over all terms. There is none with \code{prescreen}.
}
\examples{
set.seed(1)
x <- matrix(rnorm(100 * 200), 100)
y <- 2 * x[, 1] - x[, 2] + rnorm(100)
model <- fit_linear(x, y)
model
refit(model, -y)

fit_logistic(x, y > 0, targets = 1:3)
fit_additive(Sepal.Length ~ ., iris)
}
