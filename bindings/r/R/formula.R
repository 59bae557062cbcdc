# From a formula and its data to a design.
#
# `terms()` needs memory of the square of the number of terms, and overflows R's stack near 16,000. So the numeric
# columns that only a `.` brings in bypass it; they are the recipe's `plain` ones.

# The encoded x and y of either interface. The data of a formula may come second, in the place of y.
encode_inputs <- function(x, y, data) {
  if (!inherits(x, "formula")) {
    if (!is.null(data)) refuse("data", "goes with a formula, and x is none")
    return(list(x = encode("x", x), y = encode("y", y)))
  }
  if (!is.null(y) && !is.null(data)) refuse("y", "is not wanted with both a formula and `data`")
  if (length(x) != 3) refuse("formula", "needs a response, as in y ~ .")
  data <- as_frame("data", if (is.null(data)) y else data)
  plain <- plain_columns(x, data)
  frame <- model_frame(x, data[!names(data) %in% plain], drop.unused.levels = TRUE)
  terms <- attr(frame, "terms")
  if (attr(terms, "intercept") == 0) refuse("formula", "cannot drop the intercept, which every model has")
  if (!is.null(attr(terms, "offset"))) refuse("formula", "cannot have an offset")

  predictors <- predictor_terms(terms)
  levels <- stats::.getXlevels(predictors, frame)
  single <- names(levels)[lengths(levels) < 2]
  if (length(single) > 0) refuse("data", quoted(single[1]), " has fewer than two levels")
  recipe <- list(terms = predictors, levels = levels, plain = plain, order = if (length(plain) > 0) names(data))
  response <- frame[[1]]
  list(x = expand(recipe, frame, data, "x"), y = encode("y", if (is.matrix(response)) response else frame[1]))
}

# The terms without the response, or any variable that the formula only subtracts.
predictor_terms <- function(terms) {
  if (length(attr(terms, "term.labels")) == 0) {
    return(stats::terms(stats::as.formula("~ 1", environment(terms))))
  }
  used <- rowSums(attr(terms, "factors")) > 0
  kept <- c(TRUE, used)
  predictors <- stats::delete.response(terms)
  attr(predictors, "variables") <- attr(terms, "variables")[kept]
  attr(predictors, "predvars") <- attr(terms, "predvars")[kept]
  attr(predictors, "factors") <- attr(terms, "factors")[used, , drop = FALSE]
  attr(predictors, "dataClasses") <- attr(terms, "dataClasses")[used] # nolint: object_name_linter.
  predictors
}

as_frame <- function(argument, data) {
  if (is.matrix(data)) data <- as.data.frame(data)
  if (!is.null(data) && !is.list(data)) refuse(argument, "must be a data frame")
  if (anyDuplicated(names(data))) positions(argument, names(data), names(data))
  lapply(data, from_integer64)
}

# Whether a `.` occurs once, added at the top level of the right-hand side.
adds_dot <- function(side) {
  if (!is.call(side) || length(side) != 3 || !deparse1(side[[1]]) %in% c("+", "-")) {
    return(identical(side, quote(.)))
  }
  adds_dot(side[[2]]) || (identical(side[[1]], quote(`+`)) && adds_dot(side[[3]]))
}

plain_columns <- function(formula, data) {
  mentioned <- all.vars(formula, unique = FALSE)
  if (sum(mentioned == ".") != 1 || !adds_dot(formula[[3]])) {
    return(character())
  }
  is_plain <- vapply(data, function(column) is.numeric(column) && is.null(dim(column)), NA)
  setdiff(names(data)[is_plain], mentioned)
}

model_frame <- function(formula, data, ...) {
  frame <- stats::model.frame(formula, data, na.action = stats::na.pass, ...)
  frame[] <- lapply(frame, from_integer64)
  frame
}

# The design of a model frame with the plain columns of `data`, in the order of the data's columns.
expand <- function(recipe, frame, data, argument) {
  values <- stats::model.matrix(recipe$terms, frame, contrasts.arg = recipe$contrasts)
  recipe$contrasts <- attr(values, "contrasts")
  assigned <- attr(values, "assign")[-1]
  names <- c(colnames(values)[-1], recipe$plain)
  term <- c(attr(recipe$terms, "term.labels")[assigned], recipe$plain)
  factors <- attr(recipe$terms, "factors")
  is_coded <- vapply(assigned, function(at) any(rownames(factors)[factors[, at] > 0] %in% names(recipe$contrasts)), NA)
  values <- values[, -1, drop = FALSE]
  if (length(recipe$plain) > 0) {
    plain <- list2DF(data[positions(argument, recipe$plain, names(data))])
    plain <- encode(argument, plain, list(count = length(plain), names = recipe$plain))$values
    values <- if (ncol(values) == 0) plain else cbind(values, plain)
  }
  order <- order(match(gsub("^`|`$", "", term), recipe$order))
  if (is.unsorted(order)) values <- values[, order, drop = FALSE]
  layout <- list(
    count = length(order), names = names[order], term = term[order], coded = match(which(is_coded), order),
    recipe = recipe
  )
  list(values = values, layout = layout)
}

# The numbers of new rows for a model.
new_rows <- function(newdata, layout) {
  recipe <- layout$recipe
  if (is.null(recipe)) {
    return(encode("newdata", newdata, layout)$values)
  }
  data <- as_frame("newdata", newdata)
  frame <- model_frame(recipe$terms, data, xlev = recipe$levels)
  stats::.checkMFClasses(attr(recipe$terms, "dataClasses"), frame)
  expand(recipe, frame, data, "newdata")$values
}

# An argument such as `weights`, looked up among the columns of a formula's data first, as `lm` does.
from_data <- function(expression, value, data, caller) {
  if (is.matrix(data)) data <- as.data.frame(data)
  if (is.list(data) && any(all.vars(expression) %in% names(data))) eval(expression, data, caller) else value
}
