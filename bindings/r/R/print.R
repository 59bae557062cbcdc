# Printing and summarizing a model.

print.osre_model <- function(x, n = 10, ...) {
  cat(heading(x))
  print_rows(x$table, x$term_tests, n, c("estimate", "lower", "upper", "p_value", "p_holm"), default_level)
  invisible(x)
}

summary.osre_model <- function(object, level = 0.95, ...) {
  parts <- list(
    heading = heading(object), coefficients = coef_table(object, level), term_tests = object$term_tests,
    diagnostics = object$diagnostics, level = level
  )
  structure(parts, class = "summary.osre_model")
}

print.summary.osre_model <- function(x, n = 20, ...) {
  cat(x$heading, "\n", sep = "")
  columns <- c("estimate", "std_error", "lower", "upper", "p_value", "p_holm", "p_fdr", "odds_ratio", "p_linear")
  print_rows(x$coefficients, x$term_tests, n, columns, x$level)
  count <- function(p_values) sum(p_values <= 1 - x$level, na.rm = TRUE)
  cat("\nSignificant at ", 100 * (1 - x$level), "%: ", count(x$coefficients$p_holm), " by Holm, ",
      count(x$coefficients$p_fdr), " by the false discovery rate\n", sep = "")
  described <- Filter(is.finite, x$diagnostics[setdiff(names(x$diagnostics), c("rows", "columns"))])
  cat(paste0(names(described), " = ", vapply(described, format, "", digits = 4)), sep = ", ", fill = TRUE)
  invisible(x)
}

heading <- function(model) {
  levels <- quoted(model$response_levels)
  paste0(
    "osre ", model$kind, " model of ", nobs(model), " rows and ", model$layout$count, " columns\n",
    if (length(levels) > 0) paste0("The response is 1 for ", levels[2], " and 0 for ", levels[1], "\n")
  )
}

print_rows <- function(table, term_tests, n, columns, level) {
  best <- top_rows(table, n)
  flagged <- sum(table$status != 0)
  cat(table_text(best, columns), "Top ", nrow(best), " of ", nrow(table), " by p-value, with ", 100 * level,
      "% intervals", if (flagged > 0) paste0("; ", flagged, " without inference (see `status`)"), "\n", sep = "")
  if (!is.null(term_tests)) {
    joint <- top_rows(term_tests[term_tests$size > 1, ], n)
    cat("\nTerms tested as groups of columns, adjusted over all terms\n",
        table_text(joint, c("size", "p_value", "p_holm", "p_fdr"), joint$term), sep = "")
  }
}
