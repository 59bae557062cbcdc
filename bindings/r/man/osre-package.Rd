\name{osre-package}
\alias{osre-package}
\alias{osre}
\alias{osre_version}
\alias{osre_error}
\title{Inference and screening when predictors outnumber rows}
\description{
\code{\link{fit_linear}}, \code{\link{fit_logistic}} and \code{\link{fit_additive}} give an interval and a p-value for
every predictor. \code{\link{screen_gcps}} ranks predictors against one or more responses. \code{osre_version} gives
the release of the library that does the work.
}
\usage{
osre_version()
}
\value{A \code{\link{package_version}}.}
\section{Errors}{
Bad input raises a condition of class \code{osre_error}. Its fields \code{argument}, \code{row} and \code{column} say
where the fault lies, counted from 1, and \code{code} is the status of the C interface. Rows with missing values are
never dropped.
}
\section{Saving}{
Tables are plain data frames. A model that comes back from \code{\link{readRDS}} or from another process keeps its
table at level 0.95 and its diagnostics, so it prints, plots and gives \code{coef}, \code{confint} and
\code{summary}. Other questions raise an error.
}
\examples{
osre_version()
}
