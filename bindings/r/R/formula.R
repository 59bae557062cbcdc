# From a formula and its data to a design.
#
# `terms()` needs memory of the square of the number of terms, and overflows R's stack near 16,000. So the columns that
# only a `.` brings in are kept from it. Numeric ones, the recipe's `plain` ones, bypass it, and the rest pass through
# it in blocks. The formula with the first block, and each further block, is a `part` of the recipe.

columns_to_a_block <- 200

# The encoded x and y of either interface, with the names of the `rows` or the formula's `recipe`. The data of a formula
# may come second, in the place of y.
encode_inputs <- function(x, y, data) {
  if (inherits(x, "formula")) {
    if (!is.null(y) && !is.null(data)) refuse("y", "is not wanted with both a formula and `data`")
    return(encode_formula(x, as_frame("data", if (is.null(data)) y else data)))
  }
  if (!is.null(data)) refuse("data", "goes with a formula, and x is none")
  inputs <- list(x = encode("x", x), y = encode("y", y), rows = row_names(x))
  check_order("y", y, inputs$rows)
  inputs
}

encode_formula <- function(formula, data) {
  if (length(formula) != 3) refuse("formula", "needs a response, as in y ~ .")
  is_dotted <- dotted(formula, names(data))
  is_plain <- is_dotted & vapply(data, function(column) is.numeric(column) && is.null(dim(column)), NA)
  block <- ifelse(is_plain, NA, is_dotted * (cumsum(is_dotted & !is_plain) - 1) %/% columns_to_a_block)
  blocks <- split(data, factor(block, seq(0, max(0, block, na.rm = TRUE))))
  frames <- Map(model_frame, c(formula, rep(c(~.), length(blocks) - 1)), blocks, drop.unused.levels = TRUE)
  check_terms(attr(frames[[1]], "terms"))
  parts <- Map(new_part, frames, blocks)
  recipe <- list(parts = parts, plain = names(data)[is_plain], order = if (any(!block %in% 0)) names(data))
  x <- expand(recipe, frames, data, "x")
  response <- frames[[1]][[1]]
  list(x = x, y = encode("y", if (is.matrix(response)) response else frames[[1]][1]), recipe = x$recipe)
}

check_terms <- function(terms) {
  if (attr(terms, "intercept") == 0) refuse("formula", "cannot drop the intercept, which every model has")
  if (!is.null(attr(terms, "offset"))) refuse("formula", "cannot have an offset")
  factors <- attr(terms, "factors")
  if (length(factors) > 0 && any(factors[1, ] > 0)) refuse("formula", "has its response among the predictors")
}

# What it takes to code the predictors of a model frame, which was made from `data`, in new data.
new_part <- function(frame, data) {
  terms <- predictor_terms(attr(frame, "terms"))
  levels <- stats::.getXlevels(terms, frame)
  for (name in names(levels)) {
    count <- length(levels[[name]])
    if (count < 2) refuse("data", quoted(name), " has fewer than two levels")
    if (is.character(frame[[name]]) && count > max(2, nrow(frame) / 2)) {
      refuse("data", quoted(name), " is text with ", count, " different values in ", nrow(frame), " rows, such as ",
             quoted(levels[[name]][count]), "; subtract it from the formula, or make it numeric or a factor")
    }
  }
  list(terms = terms, levels = levels, variables = intersect(all.vars(attr(terms, "variables")), names(data)))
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

# Whether each name comes into the formula only through such a `.`.
dotted <- function(formula, names) {
  mentioned <- all.vars(formula, unique = FALSE)
  sum(mentioned == ".") == 1 & adds_dot(formula[[3]]) & !names %in% mentioned
}

model_frame <- function(formula, data, ...) {
  frame <- stats::model.frame(formula, data, na.action = stats::na.pass, ...)
  frame[] <- lapply(frame, from_integer64)
  frame
}

# The columns that a part makes of its model frame, with the term of each and whether that involves a factor.
expand_part <- function(part, frame) {
  values <- stats::model.matrix(part$terms, frame, contrasts.arg = part$contrasts)
  part$contrasts <- attr(values, "contrasts")
  assigned <- attr(values, "assign")[-1]
  factors <- attr(part$terms, "factors")
  is_coded <- vapply(assigned, function(at) any(rownames(factors)[factors[, at] > 0] %in% names(part$contrasts)), NA)
  list(
    values = values[, -1, drop = FALSE], names = colnames(values)[-1],
    term = attr(part$terms, "term.labels")[assigned], is_coded = is_coded, part = part
  )
}

# The design of the parts' model frames with the plain columns of `data`, in the order of the data's columns.
expand <- function(recipe, frames, data, argument) {
  pieces <- Map(expand_part, recipe$parts, frames)
  recipe$parts <- lapply(pieces, `[[`, "part")
  if (length(recipe$plain) > 0) {
    plain <- list2DF(data[positions(argument, recipe$plain, names(data))])
    plain <- encode(argument, plain, list(count = length(plain), names = recipe$plain))$values
    pieces <- c(pieces, list(list(values = plain, names = recipe$plain, term = recipe$plain)))
  }
  joined <- function(field) unlist(lapply(pieces, `[[`, field), use.names = FALSE)
  blocks <- Filter(ncol, lapply(pieces, `[[`, "values"))
  values <- if (length(blocks) > 1) do.call(cbind, unname(blocks)) else c(blocks, pieces[[1]]["values"])[[1]]
  term <- joined("term")
  order <- order(match(gsub("^`|`$", "", term), recipe$order))
  if (is.unsorted(order)) values <- values[, order, drop = FALSE]
  layout <- list(
    count = length(order), names = joined("names")[order], term = term[order],
    coded = match(which(joined("is_coded")), order)
  )
  list(values = values, layout = layout, recipe = recipe)
}

# The numbers of new rows for a model.
new_rows <- function(newdata, model) {
  recipe <- unsaved(model)$recipe
  if (is.null(recipe)) {
    return(encode("newdata", newdata, model$layout)$values)
  }
  data <- as_frame("newdata", newdata)
  # A variable of the fit's data must not be taken from the formula's environment instead.
  positions("newdata", unlist(lapply(recipe$parts, `[[`, "variables")), names(data))
  frames <- lapply(recipe$parts, function(part) {
    frame <- model_frame(part$terms, data[names(data) %in% all.vars(attr(part$terms, "variables"))], xlev = part$levels)
    stats::.checkMFClasses(attr(part$terms, "dataClasses"), frame)
    frame
  })
  expand(recipe, frames, data, "newdata")$values
}

# An argument such as `weights`, looked up among the columns of a formula's data first, as `lm` does.
from_data <- function(expression, value, data, caller) {
  if (is.matrix(data)) data <- as.data.frame(data)
  if (is.list(data) && any(all.vars(expression) %in% names(data))) eval(expression, data, caller) else value
}
