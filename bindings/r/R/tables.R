# Tables, which are data frames, on their way from and to the library.

# A table with a subclass, and with a `name` for each `column` if the columns of x have names.
as_table <- function(table, names = NULL, subclass = NULL) {
  if (!is.null(names) && "column" %in% names(table)) table <- with_names(table, names[.subset2(table, "column")])
  if (!is.null(subclass)) class(table) <- c(subclass, "data.frame")
  table
}

with_names <- function(table, name) list2DF(append(unclass(table), list(name = name), after = 1))

# A handle to the library's copy of a table's numeric columns.
table_handle <- function(table) {
  columns <- lapply(Filter(function(column) is.numeric(column) || is.logical(column), as.list(table)), as.double)
  checked(.Call(c_new_table, columns))
}

top_rows <- function(table, n = 10) {
  if (inherits(table, "osre_model")) table <- table$table
  if (!is.data.frame(table)) refuse("table", "must be a data frame or a model")
  keys <- c(list(column = seq_len(nrow(table))), as.list(table)[intersect(c("rank", "p_value"), names(table))])
  rows <- checked(.Call(c_top_rows, table_handle(keys), one_count("n", n)))$column
  table <- table[rows, , drop = FALSE]
  rownames(table) <- NULL
  table
}

# Chosen columns of a table as aligned text, with `status` if a row is flagged.
table_text <- function(table, columns, labels = row_labels(table)) {
  force(labels)
  table$column <- seq_len(nrow(table))
  shown <- c("column", intersect(columns, names(table)), if (any(table$status != 0)) "status")
  checked(.Call(c_table_text, table_handle(table), shown, printable(labels)))
}

# Names as valid UTF-8, whatever bytes a file gave them.
printable <- function(names) iconv(enc2utf8(as.character(names)), "UTF-8", "UTF-8", sub = "byte")

row_labels <- function(table) as.character(if (is.null(table[["name"]])) table$column else table$name)

merge_tables <- function(tables, rows = 0, ...) {
  if (!is.list(tables) || !all(vapply(tables, is.data.frame, NA))) refuse("tables", "must be a list of data frames")
  options <- list(...)
  # The shards' `status` already shows which columns were `unpenalized`.
  options$unpenalized <- NULL
  options <- new_options(options, list(count = 0L))
  merged <- checked(.Call(c_merge_tables, lapply(tables, table_handle), one_count("rows", rows), options))
  names <- unlist(lapply(tables, `[[`, "name"), use.names = FALSE)
  if (!is.null(names) && length(names) == nrow(merged)) merged <- with_names(merged, names)
  as_table(merged, subclass = if ("rank" %in% names(merged)) "osre_screen")
}
