# Named arguments as the library's options.

# A handle to the options in a named list. `NULL` leaves a default. `rows` names the rows of x.
new_options <- function(options, layout, rows = NULL) {
  handle <- .Call(c_new_options)
  if (sum(nzchar(names(options))) < length(options)) refuse("...", "every option needs a name, as in `seed = 1`")
  if (anyDuplicated(names(options))) refuse(names(options)[anyDuplicated(names(options))], "is given twice")
  for (name in names(options)) {
    value <- options[[name]]
    if (is.null(value)) next
    if (name %in% c("weights", "clusters")) check_order(name, value, rows)
    if (name %in% c("penalty_factors", "precision")) check_order(name, value, layout$names, "columns")
    type <- .Call(c_option_type, name)
    value <- switch(type,
      indices = if (name == "clusters") label_codes(name, value) else offsets(name, value, layout),
      doubles = doubles(name, value),
      matrix = encode(name, value)$values,
      # The library's own error lists the valid names.
      unknown = 0,
      single_value(name, value)
    )
    checked(.Call(c_set_option, handle, name, type, value))
  }
  handle
}

single_value <- function(argument, value) {
  if (length(value) != 1) refuse(argument, "must be a single value, and has ", length(value))
  if (is.character(value) || is.factor(value)) as.character(value) else doubles(argument, value)
}

label_codes <- function(argument, labels) {
  labels <- one_vector(argument, labels)
  if (anyNA(from_integer64(labels))) refuse(argument, "is missing", row = which.max(is.na(from_integer64(labels))))
  if (inherits(labels, "integer64")) {
    # Labels past 2^53 differ as integers and not as doubles, so their two halves are compared.
    halves <- matrix(readBin(writeBin(as.vector(unclass(labels)), raw()), "integer", 2 * length(labels)), nrow = 2)
    labels <- paste(halves[1, ], halves[2, ])
  }
  match(labels, labels)
}
