# Plots, in base graphics. Further arguments go to the call that draws the frame, and override its defaults.

colours <- c(strong = "#0B5394", weak = "grey55", band = "#D6E4F2", inner_band = "#9FC0E0")

draw_frame <- function(defaults, ...) {
  given <- list(...)
  do.call(graphics::plot.default, c(given, defaults[setdiff(names(defaults), names(given))], type = "n"), quote = TRUE)
}

# Above the frame, where it can hide no data.
draw_legend <- function(...) {
  graphics::legend("bottom", ..., inset = c(0, 1), horiz = TRUE, bty = "n", xpd = TRUE, cex = 0.85, text.width = NA)
}

# Labels above points, less those that would run into an earlier one.
draw_labels <- function(x, y, labels, cex = 0.8) {
  distances <- function(values) abs(outer(values, values, "-"))
  widths <- graphics::strwidth(labels, "inches", cex = cex)
  collides <- distances(graphics::grconvertX(x, to = "inches")) < outer(widths, widths, "+") / 2 &
    distances(graphics::grconvertY(y, to = "inches")) < 1.5 * graphics::strheight("M", "inches", cex = cex)
  is_clear <- colSums(collides & upper.tri(collides)) == 0
  graphics::text(x[is_clear], y[is_clear], labels[is_clear], pos = 3, cex = cex, xpd = TRUE)
}

plot.osre_model <- function(x, column = NULL, n = 20, level = 0.95, ...) {
  if (!is.null(column)) {
    return(plot.osre_curve(effect_curve(x, column, level = level), ...))
  }
  table <- coef_table(x, level)
  rows <- top_rows(table[table$status == 0, ], n)
  if (nrow(rows) == 0) refuse("x", "has no row with an interval to plot")
  labels <- printable(column_names(x$layout, rows$column))
  labels <- ifelse(nchar(labels) > 25, paste0(substr(labels, 1, 22), "..."), labels)
  margins <- graphics::par("mai")
  margins[2] <- max(margins[2], graphics::strwidth(labels, "inches") + 0.4)
  old <- graphics::par(mai = margins)
  on.exit(graphics::par(old))

  at <- rev(seq_len(nrow(rows)))
  what <- if (any(rows$basis_size > 2)) "Mean square of a smooth effect, or coefficient" else "Coefficient"
  draw_frame(list(
    x = range(0, rows$lower, rows$upper, finite = TRUE), y = c(0.5, nrow(rows) + 0.5), yaxt = "n", ylab = "",
    xlab = paste0(what, ", with ", 100 * level, "% interval")
  ), ...)
  graphics::axis(2, at, labels, las = 1, tick = FALSE, gap.axis = -1)
  graphics::abline(v = 0, lty = 3)
  colour <- colours[ifelse(rows$p_holm <= 1 - level, "strong", "weak")]
  edges <- graphics::par("usr")
  graphics::segments(pmax(rows$lower, edges[1]), at, pmin(rows$upper, edges[2]), at, col = colour, lwd = 2)
  graphics::points(rows$estimate, at, pch = 19, col = colour)
  draw_legend(legend = c("Significant after Holm's correction", "Other"), pch = 19, col = colours[c("strong", "weak")])
  invisible(rows)
}

plot.osre_curve <- function(x, ...) {
  curve <- x[order(x$x), ]
  draw_frame(list(
    x = range(curve$x), y = range(curve$band_lower, curve$band_upper), xlab = attr(x, "name"), ylab = "Centred effect"
  ), ...)
  shade <- function(lower, upper, colour) {
    graphics::polygon(c(curve$x, rev(curve$x)), c(lower, rev(upper)), col = colour, border = NA)
  }
  shade(curve$band_lower, curve$band_upper, colours["band"])
  shade(curve$lower, curve$upper, colours["inner_band"])
  graphics::abline(h = 0, lty = 3)
  graphics::lines(curve$x, curve$estimate, col = colours["strong"], lwd = 2)
  draw_legend(legend = c("Pointwise band", "Simultaneous band"), fill = colours[c("inner_band", "band")], border = NA)
  invisible(x)
}

plot.osre_screen <- function(x, n = 5, ...) {
  rows <- x[x$status == 0, ]
  if (nrow(rows) == 0) refuse("x", "has no column with a score to plot")
  draw_frame(list(
    x = range(x$column), y = c(0, 1.08 * max(rows$adjusted_score)), xlab = "Column", ylab = "Adjusted score"
  ), ...)
  graphics::points(rows$column, rows$adjusted_score, pch = 20, cex = 0.5, col = colours["weak"])
  kept <- rows[rows$selected, ]
  graphics::points(kept$column, kept$adjusted_score, pch = 19, cex = 0.8, col = colours["strong"])
  best <- top_rows(rows, n)
  if (nrow(best) > 0) draw_labels(best$column, best$adjusted_score, printable(row_labels(best)))
  draw_legend(legend = c("Selected", "Other"), pch = c(19, 20), col = colours[c("strong", "weak")])
  invisible(x)
}
