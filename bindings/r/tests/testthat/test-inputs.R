test_that("integers, logicals and two-level factors give the numbers of doubles", {
  set.seed(1)
  whole <- matrix(rbinom(40 * 60, 1, 0.5), 40)
  y <- rnorm(40)
  expected <- unname(coef(fit_linear(whole + 0, y)))
  text <- ifelse(whole == 1, "b", "a")
  mixed <- data.frame(factor(text[, 1]), text[, 2], whole[, 3] == 1, whole[, 4:60])
  for (x in list(whole, whole == 1, text, mixed)) expect_identical(unname(coef(fit_linear(x, y))), expected)
  expect_equal(predict(fit_linear(mixed, y), droplevels(mixed[2, ])), predict(fit_linear(whole, y), whole)[2])
  expected <- coef(fit_logistic(whole, as.double(y > 0)))
  for (response in list(y > 0, factor(y > 0, labels = c("z", "a")), ifelse(y > 0, "yes", "no"))) {
    expect_identical(coef(fit_logistic(whole, response)), expected)
  }
})

test_that("64-bit integers are read as integers", {
  skip_if_not_installed("bit64")
  frame <- transform(simulate_frame(60), count = -2^40 * (1:60), site = NULL)
  wide <- transform(frame, count = bit64::as.integer64(count))
  expect_identical(coef(fit_linear(y ~ ., wide)), coef(fit_linear(y ~ ., frame)))
  expect_identical(coef(fit_linear(wide[-3], wide$y)), coef(fit_linear(frame[-3], frame$y)))
  expect_identical(coef(fit_linear(frame$y, wide$count)), coef(fit_linear(frame$y, frame$count)))
  labels <- rep(1:20, 3)
  expect_identical(
    confint(fit_linear(y ~ ., frame, clusters = bit64::as.integer64("9007199254740993000") + labels)),
    confint(fit_linear(y ~ ., frame, clusters = labels))
  )
  wide$count[4] <- NA
  expect_refusal(fit_linear(wide[-3], wide$y), "row 4, column 3 (\"count\")")
})

test_that("a matrix of doubles is not copied", {
  data <- simulate_data(200, 5000)
  before <- gc(reset = TRUE)["Vcells", "used"]
  screen_gcps(data$x, data$y)
  fit_linear(data$x, data$y, targets = 1)
  expect_lt(gc()["Vcells", "max used"] - before, length(data$x) / 2)
})

test_that("a missing value of any type is found and named", {
  data <- simulate_data(30, 3)
  colnames(data$x) <- c("a", "b", "c")
  model <- fit_linear(data$x, data$y)
  for (mode in c("double", "integer", "logical", "character")) {
    x <- data$x > 0
    storage.mode(x) <- mode
    x[5, 2] <- NA
    expect_refusal(fit_linear(x, data$y), "x, row 5, column 2 (\"b\"): ")
    expect_refusal(screen_gcps(as.data.frame(x), data$y), "x, row 5, column 2 (\"b\"): ")
    if (mode != "character") expect_refusal(predict(model, x), "row 5, column 2 (\"b\"): ")
    expect_refusal(fit_logistic(data$x, x[, 2]), "y, row 5")
  }
  failure <- tryCatch(fit_linear(replace(data$x, 35, Inf), data$y), error = identity)
  expect_equal(unclass(failure)[c("argument", "row", "column")], list(argument = "x", row = 5, column = 2))
})

test_that("other bad input names its cause", {
  x <- simulate_data(30, 3)$x
  y <- rnorm(30)
  model <- fit_linear(x, y)
  expect_refusal(fit_linear(data.frame(x, town = paste("t", 1:30)), y), "column 4 (\"town\"): is text")
  expect_refusal(fit_linear(data.frame(x, day = Sys.Date() + 1:30), y), "column 4 (\"day\"): is \"Date\"")
  expect_refusal(fit_linear(data.frame(a = y, b = I(x)), y), "column 2 (\"b\"): must be a single vector")
  expect_refusal(fit_linear(x + 0i, y), "complex")
  expect_refusal(fit_linear(list(1), y), "x: has class \"list\"")
  expect_refusal(fit_linear(x), "y: has class \"NULL\"")
  expect_refusal(fit_linear(x[, 0], y), "x: ")
  expect_refusal(fit_linear(data.frame(), y), "x: ")
  expect_refusal(fit_linear(x, y[-1]), "y: has 29 rows")
  expect_refusal(predict(model, x[, 1:2]), "newdata: has 2 columns")
  expect_refusal(predict(model), "newdata: is needed")
  expect_refusal(fit_linear(x, y, targets = 0), "index 0 is out of range; x has columns 1 to 3")
  expect_refusal(fit_linear(x, y, targets = NA_integer_), "targets: holds a missing value")
  expect_refusal(fit_linear(x, y, clusters = c(NA, 1:29)), "clusters, row 1: is missing")
  expect_refusal(fit_linear(x, y, weights = c(1L, NA, 1:28)), "weights, row 2")
  expect_refusal(fit_linear(x, y, lambda = 1:2), "option `lambda` is unknown")
  expect_refusal(fit_linear(x, y, seed = NA_integer_), "option `seed` must be")
  expect_refusal(fit_linear(x, y, seed = 1.5), "option `seed` must be")
  expect_refusal(fit_linear(x, y, 1), "needs a name")
  expect_refusal(fit_linear(x, y, seed = 1, seed = 2), "seed: is given twice")
  expect_refusal(fit_linear(x, y, weights = matrix(1, 15, 2)), "weights: must be a vector")
  expect_refusal(residuals(model), "does not keep its rows")
  expect_refusal(confint(model, level = 95), "level: is 95")
  expect_refusal(group_tests(model, 1:2), "must be a list")
  expect_refusal(effect_curve(model, 1:2), "must pick one column")
  expect_refusal(initial_fit(lm(y ~ x)), "model: must come from")
})

test_that("names in another order are refused, and other names are not", {
  data <- simulate_data(30, 3)
  x <- structure(data$x, dimnames = list(paste0("s", 1:30), c("a", "b", "c")))
  y <- setNames(data$y, rownames(x))
  model <- fit_linear(x, y)
  expect_identical(coef(fit_linear(x, setNames(y, 1:30), weights = data.frame(w = rep(1, 30)))), coef(model))
  rows <- "has the names of the rows of x in another order"
  expect_refusal(fit_linear(x, rev(y)), paste("y:", rows))
  expect_refusal(screen_gcps(as.data.frame(x), data.frame(y = rev(y))), paste("y:", rows))
  expect_refusal(refit(model, rev(y)), paste("y:", rows))
  expect_refusal(fit_linear(x, y, weights = rev(y^2)), paste("weights:", rows))
  expect_refusal(fit_linear(x, y, penalty_factors = c(c = 0, b = 1, a = 1)), "names of the columns")
  expect_refusal(fit_linear(x, y, targets = c(c = TRUE, b = FALSE, a = FALSE)), "names of the columns")
})

test_that("numbers in place of a factor are its levels or its codes", {
  data <- data.frame(dose = sin(1:30), arm = factor(1:2), sex = rep(c("f", "m"), each = 15))
  model <- fit_linear(data, rnorm(30))
  expect_identical(predict(model, transform(data, arm = 1:2, sex = sex == "m")), predict(model, data))
  expect_refusal(predict(model, transform(data, sex = 1:2)), "(\"sex\"): is \"1\"; the fit's levels")
  expect_identical(linear_contrasts(model, data.frame(dose = 0, arm = 2, sex = 0))$estimate, 2 * coef(model)[["arm"]])
})

test_that("the word that made numbers text is found", {
  data <- simulate_data(30, 3)
  expect_refusal(fit_linear(data$x, replace(data$y, 7, "<LOD")), "y, row 7, column 1: \"<LOD\" is not a number")
  expect_refusal(fit_linear(cbind(data$x, c("a", "b")), data$y), "column 1: holds numbers as text")
})

test_that("a name in no valid encoding is printed", {
  data <- simulate_data(30, 3)
  colnames(data$x) <- c("\xe2ge", "b", "c")
  expect_output(print(fit_linear(data$x, data$y)), "<e2>ge")
})
