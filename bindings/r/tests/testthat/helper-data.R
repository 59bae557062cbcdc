simulate_data <- function(rows, cols) {
  set.seed(1)
  x <- matrix(rnorm(rows * cols), rows)
  list(x = x, y = 2 * x[, 1] - x[, 2] + rnorm(rows))
}

simulate_frame <- function(rows) {
  set.seed(2)
  frame <- data.frame(dose = rexp(rows), site = factor(sample(letters[1:4], rows, TRUE)), age = rnorm(rows))
  frame$y <- frame$dose + (frame$site == "b") + rnorm(rows)
  frame
}

expect_refusal <- function(call, message) testthat::expect_error(call, message, fixed = TRUE, class = "osre_error")
