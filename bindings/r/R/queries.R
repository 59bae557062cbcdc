# Questions to a fitted model.

answer <- function(model, outcome, subclass = NULL) {
  as_table(checked(outcome, model$layout$names), model$layout$names, subclass)
}

# The answer of `call(handle, settings, report)`, for a question that takes options and reports its progress.
watched_answer <- function(model, options, progress, call) {
  handle <- live(model)
  settings <- new_options(options, model$layout)
  answer(model, with_progress(progress, function(report) call(handle, settings, report)))
}

coef_table <- function(model, level = 0.95) {
  if (identical(level, default_level)) {
    return(as_model(model)$table)
  }
  answer(model, .Call(c_model_table, live(model), one_number("level", level)))
}

simultaneous <- function(model, level = 0.95, ..., progress = interactive()) {
  watched_answer(model, list(...), progress, function(handle, settings, report) {
    .Call(c_simultaneous, handle, one_number("level", level), settings, report)
  })
}

diagnostics <- function(model) as_model(model)$diagnostics

initial_fit <- function(model) answer(model, .Call(c_initial_fit, live(model)))

mean_response <- function(model, newdata, level = 0.95, ..., progress = interactive()) {
  rows <- new_rows(newdata, model)
  watched_answer(model, list(...), progress, function(handle, settings, report) {
    .Call(c_mean_response, handle, rows, one_number("level", level), settings, report)
  })
}

linear_contrasts <- function(model, loadings, level = 0.95, ..., progress = interactive()) {
  layout <- as_model(model)$layout
  if (is.numeric(loadings) && is.null(dim(loadings)) && !is.null(names(loadings))) {
    if (anyDuplicated(names(loadings))) refuse("loadings", "names a column twice")
    at <- positions("loadings", names(loadings), column_names(layout, seq_len(layout$count)))
    loadings <- replace(numeric(layout$count), at, loadings)
  }
  rows <- encode("loadings", loadings, list(count = layout$count, names = layout$names))$values
  watched_answer(model, list(...), progress, function(handle, settings, report) {
    .Call(c_contrasts, handle, rows, one_number("level", level), settings, report)
  })
}

squared_norm <- function(model, columns = NULL, level = 0.95, ..., progress = interactive()) {
  columns <- offsets("columns", columns, as_model(model)$layout)
  watched_answer(model, list(...), progress, function(handle, settings, report) {
    .Call(c_squared_norm, handle, columns, one_number("level", level), settings, report)
  })
}

explained_variance <- function(model, columns = NULL, level = 0.95, ..., progress = interactive()) {
  columns <- offsets("columns", columns, as_model(model)$layout)
  watched_answer(model, list(...), progress, function(handle, settings, report) {
    .Call(c_explained_variance, handle, columns, one_number("level", level), settings, report)
  })
}

group_tests <- function(model, groups, ..., progress = interactive()) {
  if (!is.list(groups)) refuse("groups", "must be a list with the columns of each group, such as list(1:3)")
  columns <- group_offsets(groups, as_model(model)$layout)
  table <- watched_answer(model, list(...), progress, function(handle, settings, report) {
    .Call(c_group_tests, handle, as.integer(unlist(columns)), lengths(columns), settings, report)
  })
  if (is.null(names(groups))) table else data.frame(group = names(groups), table)
}

effect_curve <- function(model, column, points = NULL, level = 0.95) {
  handle <- live(model)
  offset <- offsets("column", column, model$layout)
  if (length(offset) != 1) refuse("column", "must pick one column, and picks ", length(offset))
  if (!is.null(points)) points <- doubles("points", points)
  curve <- answer(model, .Call(c_curve, handle, offset, points, one_number("level", level)), "osre_curve")
  structure(curve, name = column_names(model$layout, offset + 1L))
}
