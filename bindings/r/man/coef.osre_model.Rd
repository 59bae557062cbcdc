\name{coef.osre_model}
\alias{coef.osre_model}
\alias{confint.osre_model}
\alias{vcov.osre_model}
\alias{nobs.osre_model}
\alias{predict.osre_model}
\alias{print.osre_model}
\alias{summary.osre_model}
\alias{print.summary.osre_model}
\title{Methods for a model}
\description{
The usual generics. They leave out the intercept, which is in \code{\link{diagnostics}}. For a smooth term, the
coefficient is the mean square of its centred effect. \code{fitted} and \code{residuals} are errors, since a model
does not keep its rows in R.
}
\usage{
\method{coef}{osre_model}(object, ...)
\method{confint}{osre_model}(object, parm, level = 0.95, ...)
\method{vcov}{osre_model}(object, parm, ..., threads = NULL, progress = interactive())
\method{nobs}{osre_model}(object, ...)
\method{predict}{osre_model}(object, newdata, type = c("response", "link"),
        interval = c("none", "confidence"), level = 0.95, ...,
        threads = NULL, progress = interactive())
\method{summary}{osre_model}(object, level = 0.95, ...)
\method{print}{osre_model}(x, n = 10, ...)
\method{print}{summary.osre_model}(x, n = 20, ...)
}
\arguments{
  \item{object, x}{A model, or its summary.}
  \item{parm}{Names of coefficients or terms, or positions in \code{coef(object)}. All by default.}
  \item{level}{The confidence level.}
  \item{newdata}{New rows, in the form that the fit took. Columns are matched by name if both have names.}
  \item{type}{The scale: that of the response, so a probability if it is binary, or the linear predictor's.}
  \item{interval}{\code{"none"} predicts from the sparse initial fit. \code{"confidence"} gives the corrected
    \code{\link{mean_response}} with its interval, which is less biased and noisier.}
  \item{threads, progress}{As in \code{\link{fit_linear}}. The threads default to those of the fit.}
  \item{n}{How many of the most significant rows to print.}
  \item{\dots}{Not used.}
}
\value{
\code{coef} gives a named vector, and \code{confint} and \code{vcov} matrices. \code{predict} gives a vector, or with an
interval a matrix with the columns \code{fit}, \code{lwr} and \code{upr}. \code{summary} gives a list with
\code{coefficients}, \code{term_tests} and \code{diagnostics}.
}
\examples{
set.seed(1)
x <- matrix(rnorm(100 * 200), 100)
y <- 2 * x[, 1] - x[, 2] + rnorm(100)
model <- fit_linear(x, y)
summary(model)
confint(model, 1:2)
vcov(model, 1:2)
predict(model, x[1:3, ])
}
