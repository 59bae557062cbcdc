# From the data that users hold to numbers, and from their ways to pick columns to indices.
#
# A layout is what is known of an argument's columns: `count`, `names`, and `levels`, which has the two levels of each
# column that is a factor. That of a formula adds `recipe`, and `term`, the term that each column belongs to.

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
  for (index in which(!is_plain)) {
    fault <- function(..., row = NA) refuse(argument, ..., row = row, column = index, names = layout$names)
    column <- from_integer64(columns[[index]])
    if (!is.atomic(column) || NCOL(column) != 1) fault("must be a single vector")
    if (anyNA(column)) refuse_missing(argument, column, layout$names, index)
    if (!is.numeric(column) && !is.logical(column)) {
      if (is.null(levels[[index]])) levels[[index]] <- two_levels(column, is_new, fault)
      column <- level_codes(column, levels[[index]], fault)
    }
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
    fault("is text or a factor with ", length(found), " levels, and must be numeric or have two levels; ",
          "other factors need a formula")
  }
  found
}

level_codes <- function(column, levels, fault) {
  codes <- match(as.character(column), levels) - 1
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

# Where each wanted name stands among `names`.
positions <- function(argument, wanted, names) {
  at <- match(wanted, names)
  if (anyNA(at)) refuse(argument, "there is no column named ", quoted(wanted[is.na(at)][1]))
  repeated <- wanted[wanted %in% names[duplicated(names)]]
  if (length(repeated) > 0) refuse(argument, "several columns are named ", quoted(repeated[1]))
  at
}

# The indices, from 1, of columns picked by number, by a mask, by name, or by the name of a formula's term.
picked <- function(argument, columns, layout) {
  if (anyNA(columns)) refuse(argument, "holds a missing value")
  if (is.character(columns) || is.factor(columns)) {
    columns <- as.character(columns)
    is_term <- columns %in% layout$term & !columns %in% layout$names
    found <- vector("list", length(columns))
    found[is_term] <- lapply(columns[is_term], function(term) which(layout$term == term))
    found[!is_term] <- positions(argument, columns[!is_term], column_names(layout, seq_len(layout$count)))
    return(as.integer(unlist(found)))
  }
  if (is.logical(columns)) {
    if (length(columns) != layout$count) {
      refuse(argument, "is a mask of ", length(columns), " entries, and x has ", layout$count, " columns")
    }
    return(which(columns))
  }
  if (!is.numeric(columns)) refuse(argument, "must hold column numbers or names")
  columns <- from_integer64(columns)
  bad <- columns[columns < 1 | columns > layout$count | columns != trunc(columns)]
  if (length(bad) > 0) refuse(argument, "index ", bad[1], " is out of range; x has columns 1 to ", layout$count)
  as.integer(columns)
}

# `picked` as the library counts.
offsets <- function(argument, columns, layout) if (!is.null(columns)) picked(argument, columns, layout) - 1L

column_names <- function(layout, columns) if (is.null(layout$names)) sprintf("x%d", columns) else layout$names[columns]

doubles <- function(argument, values) {
  if (!is.numeric(values) && !is.logical(values)) refuse(argument, "must hold numbers")
  as.double(from_integer64(values))
}
