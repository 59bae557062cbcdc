test_that("a formula codes its terms as lm does, also for new data", {
  frame <- simulate_frame(600)
  frame$`odd name` <- rnorm(600)
  frame$id <- paste0("row", 1:600)
  frame$grade <- ordered(sample(3, 600, TRUE))
  new <- transform(frame[frame$site == "c", ][1:3, ], site = as.character(site), y = NULL)
  names(new) <- setdiff(names(frame), "y")
  formulas <- list(y ~ . - id, y ~ log(dose) + site * age, y ~ poly(dose, 2) + grade, y ~ . - id - age + dose:site)
  for (formula in formulas) {
    model <- fit_linear(formula, frame, variance = "classical")
    reference <- lm(formula, frame)
    expected <- setNames(coef(reference), gsub("`", "", names(coef(reference))))[-1]
    expect_equal(coef(model), expected)
    expect_equal(predict(model, new[names(new) != "id"]), unname(predict(reference, new)))
  }
})

test_that("a factor is tested as a group, whatever its reference level", {
  frame <- simulate_frame(600)
  model <- fit_linear(y ~ ., data = frame, variance = "classical")
  expected <- drop1(lm(y ~ ., frame), test = "F")[-1, ]
  expect_identical(model$term_tests$term, rownames(expected))
  expect_equal(log(model$term_tests$p_value), log(expected$`Pr(>F)`))
  expect_equal(model$term_tests$p_holm, p.adjust(expected$`Pr(>F)`))
  frame$site <- relevel(frame$site, "d")
  expect_equal(fit_linear(y ~ ., frame, variance = "classical")$term_tests, model$term_tests)
  expect_output(print(summary(model)), "tested as groups.*site +3")
  expect_identical(fit_linear(y ~ ., frame, targets = "site")$term_tests$term, "site")
  expect_null(fit_linear(y ~ ., frame, targets = c("dose", "siteb"))$term_tests)
})

test_that("factors stay linear in an additive model", {
  frame <- transform(simulate_frame(300), site = ordered(site))
  sizes <- coef_table(fit_additive(y ~ ., frame, basis_size = 5, linear_terms = "age"))$basis_size
  expect_identical(sizes, c(5, 2, 2, 2, 2))
})

test_that("weights and clusters come from the data or from the caller", {
  frame <- transform(simulate_frame(200), w = runif(200), family = rep(1:50, 4))
  expected <- coef_table(fit_linear(frame[c("dose", "age")], frame$y, weights = frame$w, clusters = frame$family))
  expect_identical(coef_table(fit_linear(y ~ dose + age, frame, weights = w, clusters = family)), expected)
  passing_on <- function(...) fit_linear(y ~ dose + age, frame, ...)
  from_function <- function(precision) passing_on(weights = precision, clusters = paste(frame$family))
  expect_identical(coef_table(from_function(frame$w)), expected)
})

test_that("variables may come from the formula's environment", {
  x <- simulate_data(60, 3)$x
  y <- x[, 1] + rnorm(60)
  model <- fit_linear(y ~ x)
  expect_identical(coef(model), coef(fit_linear(x, y)))
  expect_length(predict(model, list(x = x[1:2, ])), 2)
})

test_that("a dot may stand for more columns than terms() can take", {
  data <- simulate_data(30, 20000)
  frame <- data.frame(y = data$y, data$x, other = rnorm(30))
  expect_identical(screen_gcps(cbind(y, other) ~ ., frame)$score, screen_gcps(data$x, frame[c("y", "other")])$score)
  expect_equal(predict(fit_linear(y ~ . - other, frame, targets = 1), frame[1:2, ]),
               predict(fit_linear(data$x, data$y, targets = 1), data$x[1:2, ]))
})

test_that("a dot may stand for many factors", {
  set.seed(3)
  frame <- data.frame(y = rnorm(60), matrix(sample(c("aa", "ab", "bb"), 60 * 450, TRUE), 60), age = rnorm(60))
  frame$X300 <- frame$X300 == "aa"
  design <- model.matrix(y ~ ., frame)[, -1]
  model <- fit_linear(y ~ ., frame)
  expected <- fit_linear(design, frame$y)
  expect_identical(coef(model), coef(expected))
  expect_identical(predict(model, frame[1:2, rev(names(frame))]), predict(expected, design[1:2, ]))
  expect_identical(group_tests(model, list("X450", 1:2, c("age", "X1ab", "X2")))$size, c(2, 2, 4))
})

test_that("a formula's faults are named", {
  frame <- simulate_frame(50)
  model <- fit_linear(y ~ ., frame)
  expect_refusal(fit_linear(y ~ . - 1, frame), "intercept")
  expect_refusal(fit_linear(y ~ dose + offset(age), frame), "offset")
  expect_refusal(fit_linear(~dose, frame), "needs a response")
  expect_refusal(fit_linear(y ~ 1, frame), "x")
  expect_refusal(fit_linear(y ~ ., transform(frame, site = "a")), "\"site\" has fewer than two levels")
  expect_refusal(fit_linear(y ~ ., transform(frame, age = replace(age, 3, NA))), "row 3, column 5 (\"age\")")
  expect_refusal(fit_linear(y ~ ., transform(frame, site = replace(site, 3, NA))), "row 3, column 2 (\"siteb\")")
  expect_refusal(fit_linear(y ~ ., transform(frame, y = replace(y, 3, NA))), "y, row 3, column 1 (\"y\")")
  expect_refusal(fit_linear(y ~ y + age, frame), "response among the predictors")
  expect_refusal(fit_linear(y ~ ., transform(frame, age = format(age))), "\"age\" is text with 50 different values")
  dose <- frame$dose
  expect_refusal(predict(fit_linear(y ~ log(dose) + age, frame), frame["age"]), "no column named \"dose\"")
  expect_refusal(predict(model, frame[1:2]), "no column named \"age\"")
  expect_refusal(predict(model, transform(frame, age = "old")), "(\"age\"): must be numeric")
  expect_error(predict(model, transform(frame, site = "z")), "site has new level z")
})
