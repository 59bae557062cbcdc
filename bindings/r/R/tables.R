# Tables, which are data frames, on their way from and to the library.

index_columns <- c("column", "other")

# A data frame from the library's columns, with a `name` for each `column` if the columns of x have names.
as_table <- function(columns, names = NULL, class = NULL) {
  for (name in intersect(c(index_columns, "rank", "status", "selected", "strong"), names(columns))) {
    columns[[name]] <- switch(name,
      column = ,
      other = as.integer(columns[[name]]) + 1L,
      selected = ,
      strong = columns[[name]] != 0,
      as.integer(columns[[name]])
    )
  }
  if (!is.null(names) && !is.null(columns[["column"]])) {
    columns <- append(columns, list(name = names[columns[["column"]]]), after = 1)
  }
  attributes(columns) <- list(
    names = names(columns), row.names = .set_row_names(length(columns[[1]])), class = c(class, "data.frame")
  )
  columns
}

# A handle to the library's copy of a table's numeric columns.
table_handle <- function(table) {
  columns <- lapply(Filter(function(column) is.numeric(column) || is.logical(column), as.list(table)), as.double)
  for (name in intersect(index_columns, names(columns))) columns[[name]] <- columns[[name]] - 1
  checked(.Call(c_new_table, columns))
}

top_rows <- function(table, n = 10) {
  if (inherits(table, "osre_model")) table <- table$table
  if (!is.data.frame(table)) refuse("table", "must be a data frame or a model")
  keys <- c(list(column = seq_len(nrow(table))), as.list(table)[intersect(c("rank", "p_value"), names(table))])
  rows <- checked(.Call(c_top_rows, table_handle(keys), one_count("n", n)))$column + 1
  table <- table[rows, , drop = FALSE]
  rownames(table) <- NULL
  table
}

# Chosen columns of a table as aligned text, with `status` if a row is flagged.
table_text <- function(table, columns, labels = row_labels(table)) {
  force(labels)
  table$column <- seq_len(nrow(table))
  shown <- c("column", intersect(columns, names(table)), if (any(table$status != 0)) "status")
  checked(.Call(c_table_text, table_handle(table), shown, labels))
}

row_labels <- function(table) as.character(if (is.null(table[["name"]])) table$column else table$name)

merge_tables <- function(tables, rows = 0, ...) {
  if (!is.list(tables) || !all(vapply(tables, is.data.frame, NA))) refuse("tables", "must be a list of data frames")
  options <- new_options(list(...), list(count = .Machine$integer.max))
  merged <- checked(.Call(c_merge_tables, lapply(tables, table_handle), one_count("rows", rows), options))
  names <- unlist(lapply(tables, `[[`, "name"), use.names = FALSE)
  if (length(names) > 0 && length(names) == length(merged$column)) {
    merged <- append(merged, list(name = names), after = 1)
  }
  as_table(merged, class = if (!is.null(merged$rank)) "osre_screen")
}
