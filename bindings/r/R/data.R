# From the data that users hold to numbers.
#
# A layout is what is known of an argument's columns: `count`, `names`, and `levels`, which has the two levels of each
# column that is a factor. That of a formula adds `term`, the term that each column belongs to, and `coded`, the
# columns that stand for factors.

# The numbers of an argument and its layout. A matrix of doubles, integers or logicals is passed on as it is.
encode <- function(argument, x, fitted = NULL) {
  if (is.object(x)) x <- if (isS4(x)) as.matrix(x) else from_integer64(x)
  if ((is.null(x) || !is.atomic(x) || length(dim(x)) > 2) && !is.data.frame(x)) {
    refuse(argument, "has class ", quoted(class(x)[1]), ", and must be a matrix, a vector or a data frame")
  }
  if (!is.null(fitted)) x <- as_fitted(argument, x, fitted)
  layout <- if (!is.null(fitted)) {
    fitted
  } else if (length(dim(x)) == 2) {
    list(count = dim(x)[2], names = dimnames(x)[[2]])
  } else {
    list(count = 1L)
  }
  if (is.numeric(x) || is.logical(x)) {
    # The library would read an integer NA as a number.
    if (!is.double(x) && anyNA(x)) refuse_missing(argument, x, layout$names)
    return(list(values = x, layout = layout))
  }
  encode_columns(argument, x, layout, is_new = !is.null(fitted))
}

refuse_missing <- function(argument, x, names, first_column = 1) {
  at <- which.max(is.na(x)) - 1
  refuse(argument, "the value is missing", row = at %% NROW(x) + 1, column = at %/% NROW(x) + first_column,
         names = names)
}

# New data with the columns of a fit, which are found by name if both have names.
as_fitted <- function(argument, x, fitted) {
  if (is.null(dim(x)) && fitted$count > 1) x <- matrix(x, nrow = 1, dimnames = list(NULL, names(x)))
  if (length(dim(x)) == 2 && !is.null(fitted$names) && !is.null(colnames(x)) && !identical(colnames(x), fitted$names)) {
    if (anyDuplicated(fitted$names)) refuse(argument, "must have the fit's column names in order, since some repeat")
    at <- positions(argument, fitted$names, colnames(x))
    x <- if (is.data.frame(x)) list2DF(unclass(x)[at]) else x[, at, drop = FALSE]
  }
  if (NCOL(x) != fitted$count) {
    refuse(argument, "has ", NCOL(x), " columns, and must have ", fitted$count, " as in the fit")
  }
  x
}

encode_columns <- function(argument, x, layout, is_new) {
  columns <- if (is.data.frame(x)) unclass(x) else if (is.matrix(x)) split(x, col(x)) else list(x)
  levels <- if (is.null(layout$levels)) vector("list", length(columns)) else layout$levels
  is_plain <- vapply(columns, function(column) is.numeric(column) && is.null(attributes(column)), NA)
  for (index in which(!is_plain | lengths(levels) > 0)) {
    fault <- function(..., row = NA) refuse(argument, ..., row = row, column = index, names = layout$names)
    column <- from_integer64(columns[[index]])
    if (!is.atomic(column) || NCOL(column) != 1) fault("must be a single vector")
    if (anyNA(column)) refuse_missing(argument, column, layout$names, index)
    if (!is.numeric(column) && !is.logical(column) && is.null(levels[[index]])) {
      levels[[index]] <- two_levels(column, is_new, fault)
    }
    if (!is.null(levels[[index]])) column <- level_codes(column, levels[[index]], fault)
    columns[[index]] <- as.double(column)
  }
  values <- as.double(unlist(columns, use.names = FALSE))
  dim(values) <- c(NROW(x), length(columns))
  layout$levels <- levels
  list(values = values, layout = layout)
}

two_levels <- function(column, is_new, fault) {
  if (is_new) fault("must be numeric, as in the fit")
  if (!is.factor(column) && !is.character(column)) fault("is ", quoted(class(column)[1]), ", and must be numeric")
  found <- if (is.factor(column) && nlevels(column) == 2) levels(column) else levels(factor(column))
  if (length(found) != 2) {
    numbers <- suppressWarnings(as.numeric(as.character(column)))
    if (is.character(column) && length(found) > 2 && mean(is.na(numbers)) < 0.5) {
      if (!anyNA(numbers)) fault("holds numbers as text, and must be numeric")
      row <- which.max(is.na(numbers))
      fault(quoted(column[row]), " is not a number", row = row)
    }
    fault("is text or a factor with ", length(found), if (length(found) == 1) " level" else " levels",
          ", and must be numeric or have two levels; other predictors need a formula")
  }
  found
}

level_codes <- function(column, levels, fault) {
  codes <- match(as.character(column), levels) - 1
  # Numbers from 0 to 1 are codes already, unless the levels are numbers too.
  if ((is.numeric(column) || is.logical(column)) && all(is.na(codes) & column >= 0 & column <= 1)) {
    return(column)
  }
  if (anyNA(codes)) {
    row <- which.max(is.na(codes))
    fault("is ", quoted(column[row]), "; the fit's levels are ", toString(quoted(levels)), row = row)
  }
  codes
}

from_integer64 <- function(x) {
  if (!inherits(x, "integer64")) {
    return(x)
  }
  structure(.Call(c_integer64_as_double, x), dim = dim(x), dimnames = dimnames(x))
}
