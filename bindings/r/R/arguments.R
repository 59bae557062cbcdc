# Checks of the arguments that are single numbers or vectors.

one_number <- function(argument, value) {
  if (!is.numeric(value) || length(value) != 1) refuse(argument, "must be a single number")
  as.double(from_integer64(value))
}

one_count <- function(argument, value) {
  value <- one_number(argument, value)
  if (is.na(value) || value < 0 || value != trunc(value)) refuse(argument, "must be a whole number, 0 or more")
  as.integer(min(value, .Machine$integer.max))
}

# A vector, which may be held as one row or column of a matrix or a data frame.
one_vector <- function(argument, values) {
  if (is.data.frame(values) && length(values) == 1) values <- values[[1]]
  if (!is.atomic(values) || sum(dim(values) > 1) > 1) refuse(argument, "must be a vector")
  values
}

doubles <- function(argument, values) {
  values <- one_vector(argument, values)
  if (!is.numeric(values) && !is.logical(values)) refuse(argument, "must hold numbers")
  as.double(from_integer64(values))
}

# The names of the rows of anything, but not the numbers that a data frame has by default.
row_names <- function(values) {
  if (is.null(dim(values))) {
    return(names(values))
  }
  if (!is.data.frame(values) || .row_names_info(values) > 0) rownames(values)
}

# Refuses values that bear the names of x's rows or columns in another order, since they are paired by position.
check_order <- function(argument, values, names, axis = "rows") {
  own <- if (!is.null(names)) row_names(values)
  if (length(own) == length(names) && !identical(own, names) && setequal(own, names)) {
    refuse(argument, "has the names of the ", axis, " of x in another order; reorder it, or drop its names to pair ",
           "them by position")
  }
}
