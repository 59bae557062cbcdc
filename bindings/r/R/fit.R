# Fitting. A model keeps its table, diagnostics and tests of factors as plain data, which `saveRDS` preserves.

default_level <- 0.95

fitter <- function(kind) {
  force(kind)
  function(x, y = NULL, ..., data = NULL, weights = NULL, clusters = NULL, progress = interactive()) {
    inputs <- encode_inputs(x, y, data)
    layout <- inputs$x$layout
    if (!is.null(inputs$recipe)) {
      if (is.null(data)) data <- y
      weights <- from_data(substitute(weights), weights, data, parent.frame())
      clusters <- from_data(substitute(clusters), clusters, data, parent.frame())
    }
    options <- list(..., weights = weights, clusters = clusters)
    if (kind == "additive" && length(layout$coded) > 0) {
      given <- if (!is.null(options[["linear_terms"]])) picked("linear_terms", options[["linear_terms"]], layout)
      options$linear_terms <- union(given, layout$coded)
    }
    settings <- new_options(options, layout, inputs$rows)
    handle <- with_progress(progress, function(report) {
      .Call(c_fit, kind, inputs$x$values, inputs$y$values, settings, report)
    })
    new_model(handle, kind, layout, inputs$y$layout, list(recipe = inputs$recipe, rows = inputs$rows), progress)
  }
}

fit_linear <- fitter("linear")
fit_logistic <- fitter("logistic")
fit_additive <- fitter("additive")

refit <- function(model, y, ..., progress = interactive()) {
  source <- live(model)
  response <- encode("y", y)
  check_order("y", y, unsaved(model)$rows)
  settings <- new_options(list(...), model$layout)
  handle <- with_progress(progress, function(report) {
    .Call(c_refit, source, response$values, model$layout$count, settings, report)
  })
  new_model(handle, model$kind, model$layout, response$layout, unsaved(model), progress)
}

new_model <- function(outcome, kind, layout, response_layout, unsaved, progress) {
  handle <- checked(outcome, layout$names, response_layout$names)
  model <- list(
    table = as_table(checked(.Call(c_model_table, handle, default_level)), layout$names),
    diagnostics = checked(.Call(c_diagnostics, handle)),
    kind = kind, response_levels = response_layout$levels[[1]], layout = layout, handle = handle,
    unsaved = .Call(c_tie, handle, unsaved)
  )
  class(model) <- "osre_model"
  if (!is.null(layout$term) && is.null(model$table[["splits"]])) model$term_tests <- test_terms(model, progress)
  model
}

# One test for each term whose columns are all reported, adjusted over all of those terms.
test_terms <- function(model, progress) {
  term <- model$layout$term
  if (!anyDuplicated(term)) {
    return(NULL)
  }
  groups <- term_columns(term)
  groups <- groups[!names(groups) %in% term[-model$table$column]]
  is_joint <- lengths(groups) > 1
  if (!any(is_joint)) {
    return(NULL)
  }
  first <- match(vapply(groups, `[`, 0L, 1), model$table$column)
  tests <- data.frame(column = seq_along(groups), size = lengths(groups), model$table[first, c("p_value", "status")])
  joint <- group_tests(model, groups[is_joint], progress = progress)
  tests[is_joint, c("p_value", "status")] <- joint[c("p_value", "status")]
  data.frame(term = names(groups), merge_tables(list(tests))[-1])
}

# The model's handle, unless it was lost in saving.
live <- function(model) {
  if (!.Call(c_is_live, as_model(model)$handle)) {
    refuse(
      "model", "was restored from a file or another process, and keeps only its table at level ", default_level,
      " and its diagnostics; fit it again to ask this"
    )
  }
  model$handle
}

# The names of the fit's rows and the recipe of its formula. These last as long as the handle and are never saved,
# since a formula's environment may hold all of the caller's data.
unsaved <- function(model) {
  live(model)
  .Call(c_tied, model$unsaved)
}

as_model <- function(model) {
  if (!inherits(model, "osre_model")) refuse("model", "must come from fit_linear, fit_logistic or fit_additive")
  model
}
