test_that("a restored model keeps its tables and refuses the rest", {
  frame <- simulate_frame(60)
  model <- fit_linear(y ~ ., frame)
  file <- tempfile()
  saveRDS(model, file)
  restored <- readRDS(file)
  expect_identical(confint(restored), confint(model))
  expect_identical(capture.output(summary(restored)), capture.output(summary(model)))
  expect_refusal(predict(restored, frame), "fit it again")
  expect_refusal(refit(restored, frame$y), "fit it again")
  expect_refusal(confint(restored, level = 0.9), "fit it again")
  for (ask in list(vcov, simultaneous, initial_fit, squared_norm)) expect_refusal(ask(restored), "fit it again")
})

test_that("a saved model holds neither the names of its rows nor its formula's environment", {
  fit_with_secret <- function(secret) list(fit_linear(y ~ ., simulate_frame(60)), force(secret))[[1]]
  data <- simulate_data(30, 5)
  rownames(data$x) <- paste("private", 1:30)
  models <- list(fit_with_secret("private"), fit_linear(data$x, data$y))
  gc()
  expect_length(grepRaw("private", serialize(models, NULL)), 0)
  expect_length(predict(models[[1]], simulate_frame(60)), 60)
})

test_that("a refit outlives its source, and every allocation may collect", {
  data <- simulate_data(30, 5)
  expected <- coef_table(fit_linear(data$x, data$y, targets = 2:1), 0.9)
  gctorture2(20)
  on.exit(gctorture(FALSE))
  refitted <- refit(fit_linear(data$x, -data$y, targets = 2:1, progress = c), data$y)
  expect_equal(coef_table(refitted, 0.9), expected)
})

test_that("forked children fit, and query a parent's model, after a threaded call", {
  data <- simulate_data(100, 2000)
  model <- fit_linear(data$x, data$y, threads = 2)
  answers <- parallel::mclapply(1:2, mc.cores = 2, function(i) {
    list(coef(fit_linear(data$x, data$y, threads = 2)), predict(model, data$x))
  })
  expect_identical(answers, rep(list(list(coef(model), predict(model, data$x))), 2))
})

test_that("SIGINT stops a fit and leaves R usable", {
  expect_equal(interrupt_child()$after[[1]], 1, tolerance = 0.3)
})

test_that("a function hears of progress, and cancels by any exit", {
  data <- simulate_data(60, 100)
  expect_message(fit_linear(data$x, data$y, progress = function(stage, fraction) if (fraction == 0) message("at 0"))) |>
    suppressMessages()
  expect_error(screen_gcps(data$x, data$y, progress = function(...) stop("enough")), "enough")
  expect_identical(callCC(function(leave) fit_linear(data$x, data$y, progress = function(...) leave(7))), 7)
  expect_identical(coef(fit_linear(data$x, data$y, progress = TRUE)), coef(fit_linear(data$x, data$y)))
})

test_that("the bar waits, draws and is erased", {
  drawn <- function(bar) paste(capture.output(invisible(c(bar$draw("nodewise", 0.5), bar$erase())), type = "message"))
  expect_length(drawn(new_bar()), 0)
  expect_match(drawn(new_bar(Sys.time() - 5)), "^\r\\[={15} {15}\\]  50% nodewise\r +\r$")
})
