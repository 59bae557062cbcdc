test_that("with many rows the generics agree with lm", {
  data <- simulate_data(400, 3)
  frame <- data.frame(data$x, y = data$y)
  model <- fit_linear(frame[1:3], frame$y, variance = "classical")
  reference <- lm(y ~ ., frame)
  expect_equal(coef(model), coef(reference)[-1])
  expect_equal(confint(model), confint(reference)[-1, ])
  expect_equal(confint(model, "X2", level = 0.9), confint(reference, "X2", level = 0.9))
  expect_equal(vcov(model), vcov(reference)[-1, -1])
  expect_equal(vcov(model, 3:2), vcov(reference)[4:3, 4:3])
  expect_equal(predict(model, frame[4:1]), unname(fitted(reference)))
  expect_equal(predict(model, data$x[7, ]), unname(fitted(reference)[7]))
  expect_equal(
    predict(model, frame[1:5, ], interval = "confidence"), predict(reference, frame[1:5, ], interval = "confidence"),
    ignore_attr = "dimnames"
  )
  expect_equal(linear_contrasts(model, c(X3 = -1, X1 = 1))$estimate, sum(coef(reference) * c(0, 1, 0, -1)))
  expect_identical(nobs(model), 400L)
})

test_that("columns are picked by number, name or mask", {
  data <- simulate_data(60, 4)
  colnames(data$x) <- letters[1:4]
  for (targets in list(c(2, 4), c("b", "d"), c(FALSE, TRUE, FALSE, TRUE))) {
    model <- fit_linear(data$x, data$y, targets = targets)
    expect_identical(coef_table(model)[c("column", "name")], data.frame(column = c(2L, 4L), name = c("b", "d")))
  }
  expect_identical(confint(model, 2), confint(model, "d"))
  expect_refusal(confint(model, "a"), "column 1 (\"a\"): is not among")
  expect_identical(colnames(data$x)[screen_gcps(data$x, data$y, keep = 1)$selected], "a")
})

test_that("a merge takes the options of its screens as they were given", {
  data <- simulate_data(60, 4)
  screened <- screen_gcps(data$x, data$y, unpenalized = "x3", keep = 1)
  expect_identical(merge_tables(list(screened), 60, unpenalized = "x3", keep = 1), screened)
})

test_that("a long question takes threads, and can be cancelled", {
  data <- simulate_data(60, 100)
  model <- fit_linear(data$x, data$y)
  check <- function(ask, about) {
    expect_identical(ask(model, about, threads = 3), ask(model, about))
    expect_error(ask(model, about, progress = function(...) stop("enough")), "enough")
  }
  for (ask in list(predict, mean_response, linear_contrasts)) check(ask, data$x)
  for (ask in list(vcov, squared_norm, explained_variance)) check(ask, 1:40)
})

test_that("models and screens print their top rows", {
  data <- simulate_data(60, 100)
  data$x[, 9] <- 1
  model <- fit_linear(data$x, data$y)
  lines <- capture.output(model)
  expect_length(lines, 13)
  expect_match(lines[2], "column +estimate +lower +upper +p_value +p_holm")
  expect_match(lines[3], "^ +1 ")
  expect_match(lines[13], "1 without inference")
  expect_output(print(summary(model, level = 0.9), n = 100), "constant.*90% intervals.*Significant at 10%.*intercept")
  expect_output(print(fit_logistic(data$x, ifelse(data$y > 0, "yes", "no"))), "1 for \"yes\"")
  screened <- screen_gcps(data$x, data$y)
  expect_length(capture.output(screened), 13)
  expect_identical(class(screened[1:20, ]), "data.frame")
  expect_identical(screened["rank"]$rank, screened$rank)
  screened$rank <- NULL
  screened$score <- NULL
  expect_output(print(screened), "p_value")
})

test_that("plots frame what they draw, and restore the margins", {
  data <- simulate_data(80, 20)
  pdf(NULL)
  on.exit(dev.off())
  margins <- par("mai")
  colnames(data$x) <- paste0(strrep("long", 10), 1:20)
  expect_identical(plot(fit_linear(data$x, data$y), n = 2, main = quote(beta))$column, 1:2)
  expect_identical(par("mai"), margins)
  curve <- plot(fit_additive(data$x, data$y), 1, xlab = "Dose")
  expect_true(par("usr")[3] < min(curve$band_lower) && par("usr")[4] > max(curve$band_upper))
  screened <- plot(screen_gcps(data$x, data$y))
  expect_gt(par("usr")[4], max(screened$adjusted_score))
})

test_that("the library is the package's release", {
  expect_equal(osre_version(), packageVersion("osre"))
})
