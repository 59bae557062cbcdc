# The generics of stats for a model.

coef.osre_model <- function(object, ...) {
  stats::setNames(object$table$estimate, column_names(object$layout, object$table$column))
}

confint.osre_model <- function(object, parm, level = 0.95, ...) {
  chkDots(...)
  table <- coef_table(object, level)
  if (!missing(parm)) table <- table[match(reported(object, parm), table$column), ]
  percent <- paste(format(100 * c(1 - level, 1 + level) / 2, trim = TRUE, scientific = FALSE, digits = 3), "%")
  matrix(c(table$lower, table$upper), ncol = 2, dimnames = list(column_names(object$layout, table$column), percent))
}

vcov.osre_model <- function(object, parm, ..., threads = NULL, progress = interactive()) {
  columns <- if (missing(parm)) object$table$column else reported(object, parm)
  table <- watched_answer(object, list(threads = threads), progress, function(handle, settings, report) {
    .Call(c_covariance, handle, columns - 1L, settings, report)
  })
  names <- column_names(object$layout, columns)
  matrix(table$covariance, length(columns), dimnames = list(names, names))
}

# The columns of x that `parm` picks. As in stats, numbers and masks index `coef(model)`.
reported <- function(model, parm) {
  columns <- model$table$column
  if (!is.character(parm)) {
    return(columns[picked("parm", parm, list(count = length(columns)))])
  }
  wanted <- picked("parm", parm, model$layout)
  absent <- setdiff(wanted, columns)
  if (length(absent) > 0) {
    refuse("parm", "is not among the fit's `targets`", column = absent[1], names = model$layout$names)
  }
  wanted
}

nobs.osre_model <- function(object, ...) as.integer(object$diagnostics$rows)

predict.osre_model <- function(object, newdata, type = c("response", "link"), interval = c("none", "confidence"),
                               level = 0.95, ..., threads = NULL, progress = interactive()) {
  chkDots(...)
  is_link <- match.arg(type) == "link"
  if (missing(newdata)) refuse("newdata", "is needed, since a model does not keep its rows in R")
  if (match.arg(interval) == "confidence") {
    columns <- if (is_link) c("estimate", "lower", "upper") else c("mean", "mean_lower", "mean_upper")
    table <- mean_response(object, newdata, level, threads = threads, progress = progress)
    return(as.matrix(stats::setNames(table[columns], c("fit", "lwr", "upr"))))
  }
  rows <- new_rows(newdata, object)
  table <- watched_answer(object, list(threads = threads), progress, function(handle, settings, report) {
    .Call(c_predict, handle, rows, settings, report)
  })
  if (is_link) table$linear_predictor else table$prediction
}

# Without these, the default methods would give NULL.
fitted.osre_model <- function(object, ...) refuse("object", "does not keep its rows in R; use predict(object, newdata)")

residuals.osre_model <- fitted.osre_model
