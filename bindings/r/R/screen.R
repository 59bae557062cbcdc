# Screening.

screener <- function(is_gcps) {
  force(is_gcps)
  function(x, y = NULL, ..., data = NULL, progress = interactive()) {
    inputs <- encode_inputs(x, y, data)
    names <- inputs$x$layout$names
    settings <- new_options(list(...), inputs$x$layout)
    outcome <- with_progress(progress, function(report) {
      .Call(c_screen, is_gcps, inputs$x$values, inputs$y$values, settings, report)
    })
    as_table(checked(outcome, names, inputs$y$layout$names), names, "osre_screen")
  }
}

screen_gcps <- screener(TRUE)
screen_columns <- screener(FALSE)

print.osre_screen <- function(x, n = 10, ...) {
  best <- top_rows(x, n)
  cat("osre screen of ", nrow(x), " columns, of which ", sum(x$selected), " are selected\n",
      table_text(best, c("rank", "score", "p_value", "p_fdr", "selected")), "Top ", nrow(best), " by rank\n", sep = "")
  invisible(x)
}

# A part of a screen is an ordinary data frame, and prints in full.
`[.osre_screen` <- function(x, ...) {
  class(x) <- "data.frame"
  x[...]
}
