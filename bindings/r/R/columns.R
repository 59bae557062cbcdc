# From the ways that users pick columns to indices.

# Where each wanted name stands among `names`.
positions <- function(argument, wanted, names) {
  at <- match(wanted, names)
  if (anyNA(at)) refuse(argument, "there is no column named ", quoted(wanted[is.na(at)][1]))
  repeated <- wanted[wanted %in% names[duplicated(names)]]
  if (length(repeated) > 0) refuse(argument, "several columns are named ", quoted(repeated[1]))
  at
}

# A list with the columns of each name, which is that of a column or of a formula's term.
named_columns <- function(argument, names, layout) {
  if (anyNA(names)) refuse(argument, "holds a missing value")
  is_term <- names %in% layout$term & !names %in% layout$names
  found <- vector("list", length(names))
  if (any(is_term)) found[is_term] <- term_columns(layout$term)[names[is_term]]
  found[!is_term] <- positions(argument, names[!is_term], column_names(layout, seq_len(layout$count)))
  found
}

# The columns of each term, by its name.
term_columns <- function(term) split(seq_along(term), factor(term, unique(term)))

are_names <- function(columns) is.character(columns) || is.factor(columns)

# The indices, from 1, of columns picked by number, by a mask, or by name.
picked <- function(argument, columns, layout) {
  if (are_names(columns)) {
    return(as.integer(unlist(named_columns(argument, as.character(columns), layout))))
  }
  columns <- from_integer64(columns)
  if (anyNA(columns)) refuse(argument, "holds a missing value")
  if (is.logical(columns)) {
    if (length(columns) != layout$count) {
      refuse(argument, "is a mask of ", length(columns), " entries, and x has ", layout$count, " columns")
    }
    check_order(argument, columns, layout$names, "columns")
    return(which(columns))
  }
  if (!is.numeric(columns) || any(columns != trunc(columns))) refuse(argument, "must hold column numbers or names")
  bad <- columns[columns < 1 | columns > layout$count]
  if (length(bad) > 0) refuse(argument, "index ", bad[1], " is out of range; x has columns 1 to ", layout$count)
  as.integer(columns)
}

# `picked` as the library counts.
offsets <- function(argument, columns, layout) if (!is.null(columns)) picked(argument, columns, layout) - 1L

# `offsets` for each of a list of groups. All names are looked up together, since a look-up reads every name of x.
group_offsets <- function(groups, layout) {
  by_name <- vapply(groups, are_names, NA)
  names <- lapply(groups[by_name], as.character)
  if (any(by_name)) {
    owner <- factor(rep(seq_along(names), lengths(names)), seq_along(names))
    groups[by_name] <- lapply(split(named_columns("groups", unlist(names, use.names = FALSE), layout), owner), unlist)
  }
  lapply(groups, offsets, argument = "groups", layout = layout)
}

column_names <- function(layout, columns) if (is.null(layout$names)) sprintf("x%d", columns) else layout$names[columns]
