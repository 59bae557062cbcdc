# Questions to a fitted model.

answer <- function(model, outcome, subclass = NULL) {
  as_table(checked(outcome, model$layout$names), model$layout$names, subclass)
}

# Entries of x that the library passes over in one batch of rows.
batch_work <- 2^27

# The answer of `ask(rows)`, a batch at a time, since these questions take no callback through which to interrupt them.
in_batches <- function(model, rows, ask) {
  size <- max(16, batch_work %/% nobs(model) %/% model$layout$count)
  if (NROW(rows) <= size) {
    return(answer(model, ask(rows)))
  }
  rows <- as.matrix(rows)
  tables <- lapply(seq(1, nrow(rows), size), function(first) {
    Sys.sleep(0) # Takes a pending interrupt.
    outcome <- ask(rows[first:min(first + size - 1, nrow(rows)), , drop = FALSE])
    if (inherits(outcome, "osre_failure")) {
      # Asking for all rows fails in the same way, with the row counted among all.
      answer(model, ask(rows))
    }
    outcome
  })
  do.call(rbind, tables)
}

coef_table <- function(model, level = 0.95) {
  if (identical(level, default_level)) {
    return(as_model(model)$table)
  }
  answer(model, .Call(c_model_table, live(model), one_number("level", level)))
}

simultaneous <- function(model, level = 0.95, ..., progress = interactive()) {
  answer(model, with_progress(progress, function(report) {
    .Call(c_simultaneous, live(model), one_number("level", level), new_options(list(...), model$layout), report)
  }))
}

diagnostics <- function(model) as_model(model)$diagnostics

initial_fit <- function(model) answer(model, .Call(c_initial_fit, live(model)))

mean_response <- function(model, newdata, level = 0.95) {
  handle <- live(model)
  in_batches(model, new_rows(newdata, model$layout), function(rows) {
    .Call(c_mean_response, handle, rows, one_number("level", level))
  })
}

linear_contrasts <- function(model, loadings, level = 0.95) {
  layout <- as_model(model)$layout
  if (is.numeric(loadings) && is.null(dim(loadings)) && !is.null(names(loadings))) {
    if (anyDuplicated(names(loadings))) refuse("loadings", "names a column twice")
    at <- positions("loadings", names(loadings), column_names(layout, seq_len(layout$count)))
    loadings <- replace(numeric(layout$count), at, loadings)
  }
  in_batches(model, encode("loadings", loadings, layout)$values, function(rows) {
    .Call(c_contrasts, live(model), rows, one_number("level", level))
  })
}

squared_norm <- function(model, columns = NULL, level = 0.95) {
  columns <- offsets("columns", columns, as_model(model)$layout)
  answer(model, .Call(c_squared_norm, live(model), columns, one_number("level", level)))
}

explained_variance <- function(model, columns = NULL, level = 0.95) {
  columns <- offsets("columns", columns, as_model(model)$layout)
  answer(model, .Call(c_explained_variance, live(model), columns, one_number("level", level)))
}

group_tests <- function(model, groups, ..., progress = interactive()) {
  handle <- live(model)
  if (!is.list(groups)) refuse("groups", "must be a list with the columns of each group, such as list(1:3)")
  columns <- lapply(groups, offsets, argument = "groups", layout = model$layout)
  settings <- new_options(list(...), model$layout)
  table <- answer(model, with_progress(progress, function(report) {
    .Call(c_group_tests, handle, as.integer(unlist(columns)), lengths(columns), settings, report)
  }))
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
