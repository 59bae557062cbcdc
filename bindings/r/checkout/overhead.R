# The package against bare C calls in this process, and the time that it takes to stop. Prints Markdown.
# Run from the root of the checkout, with the library built from bare.c as the argument.

library(osre)
source("bindings/r/tests/testthat/helper-data.R")
source("bindings/r/tests/testthat/helper-interrupt.R")
symbols <- getNativeSymbolInfo(c("bare", "cpu_milliseconds"), dyn.load(commandArgs(trailingOnly = TRUE)))

cpu_time <- function(call) {
  before <- .Call(symbols$cpu_milliseconds)
  call()
  .Call(symbols$cpu_milliseconds) - before
}

# The median CPU time of `bare`, and of what `bound` adds to it, over rounds in the order bare, bound, bound, bare.
compare <- function(bare, bound) {
  # Until R first collects, it puts every result on fresh pages, which the bare call never pays for.
  warm <- Sys.time() + 1.5
  while (Sys.time() < warm) bound()
  rounds <- list()
  start <- Sys.time()
  while (length(rounds) < 15 || Sys.time() < start + 2) {
    rounds[[length(rounds) + 1]] <- vapply(list(bare, bound, bound, bare), cpu_time, 0)
  }
  apply(rbind(c(1, 0, 0, 1), c(-1, 1, 1, -1)) %*% simplify2array(rounds) / 2, 1, median)
}

report <- function(name, data) {
  call <- getExportedValue("osre", name)
  bound <- function() call(data$x, data$y, threads = 1)
  times <- compare(function() .Call(symbols$bare, name == "fit_linear", data$x, data$y), bound)
  before <- gc(reset = TRUE)["Vcells", "used"]
  bound()
  share <- (gc()["Vcells", "max used"] - before) / length(data$x)
  cat(sprintf(
    "| `%s` | %d x %d | %.3f | %.3f | %.3f | %.1f%% | %.3f |\n",
    name, nrow(data$x), ncol(data$x), times[1], sum(times), times[2], 100 * times[2] / times[1], share
  ))
}

cat("| R call | x | C, ms | R, ms | Overhead, ms | Overhead | Allocated by R, share of x |\n")
cat("|---|---|--:|--:|--:|--:|--:|\n")
for (size in list(c(50, 20), c(100, 500), c(500, 2000))) report("fit_linear", simulate_data(size[1], size[2]))
for (size in list(c(50, 20), c(200, 2000), c(1000, 20000))) report("screen_gcps", simulate_data(size[1], size[2]))
cat(sprintf("\nSIGINT stopped a fit in %.2f s.\n", interrupt_child()$seconds))
