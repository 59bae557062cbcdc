# Sends SIGINT to a forked child that is in a fit of over a minute, and fails unless that stops the fit. Gives the
# seconds until the child caught the interrupt, and the coefficients of a small fit that it made afterwards.
interrupt_child <- function() {
  x <- matrix(rnorm(400 * 6000), 400)
  y <- x[, 1] + rnorm(400)
  started <- tempfile()
  child <- parallel::mcparallel({
    deadline <- Sys.time() + 20
    give_up <- function(...) if (Sys.time() > deadline) stop("the deadline passed")
    caught <- tryCatch(
      file.create(started) && is.null(fit_linear(x, y, preset = "paper", threads = 1, progress = give_up)),
      interrupt = function(e) Sys.time(), error = conditionMessage
    )
    list(caught = caught, after = coef(fit_linear(x[, 1:3], y)))
  })
  while (!file.exists(started)) Sys.sleep(0.05)
  Sys.sleep(1)
  sent <- Sys.time()
  tools::pskill(child$pid, tools::SIGINT)
  outcome <- parallel::mccollect(child)[[1]]
  if (!inherits(outcome$caught, "POSIXct")) {
    stop("SIGINT did not stop the fit (", outcome$caught, "); R ignores it when started as a shell's background job")
  }
  list(seconds = as.numeric(outcome$caught) - as.numeric(sent), after = outcome$after)
}
