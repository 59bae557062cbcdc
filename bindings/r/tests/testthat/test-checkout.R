# The tests that need the repository, whose root OSRE_CHECKOUT names.

root <- Sys.getenv("OSRE_CHECKOUT")

redo_cases <- function(data) {
  x <- unname(as.matrix(data[paste0("x", 0:119)]))
  y <- data$y
  linear <- fit_linear(x, y)
  logistic <- fit_logistic(x, data$binary)
  additive <- fit_additive(x[, 1:20], data$y2, linear_terms = 1, basis_size = 4)
  table_of <- function(..., level = 0.95) coef_table(fit_linear(x, y, ...), level)
  predictions <- function(model) {
    list(prediction = predict(model, x[1:3, ]), linear_predictor = predict(model, x[1:3, ], type = "link"))
  }
  block <- function(columns) replace(screen_gcps(x[, columns], data$y2), "column", columns)
  list(
    linear = coef_table(linear),
    linear_options = table_of(
      variance = "classical", penalty = 0.2, node_penalty = 0.3, threads = 1, targets = c(6, 1, 3), unpenalized = 2,
      level = 0.9
    ),
    linear_paper = table_of(preset = "paper", seed = 7, folds = 5, targets = 1:3),
    linear_weights = table_of(weights = data$weight),
    linear_clusters = table_of(clusters = data$cluster),
    linear_precision = coef_table(fit_linear(x[, 1:100], y, precision = diag(100))),
    logistic = coef_table(logistic),
    logistic_probit = coef_table(fit_logistic(x, data$binary, link = "probit")),
    additive = coef_table(additive),
    refit = coef_table(refit(linear, data$y2)),
    simultaneous = simultaneous(linear, 0.9, draws = 200, seed = 3),
    diagnostics = diagnostics(linear),
    initial_fit = initial_fit(linear),
    predict = predictions(linear),
    mean_response = mean_response(linear, x[1:3, ]),
    contrasts = linear_contrasts(linear, cbind(rbind(c(1, -1, 0), c(0, 0.5, 0.5)), matrix(0, 2, 117))),
    covariance = cbind(expand.grid(column = c(1, 2, 5), other = c(1, 2, 5)), covariance = c(vcov(linear, c(1, 2, 5)))),
    squared_norm = squared_norm(linear, 1:3),
    explained_variance = explained_variance(linear),
    group_tests = group_tests(linear, list(1:2, 11:13)),
    logistic_predict = predictions(logistic),
    curve = effect_curve(additive, 4, c(-1, 0, 0.5)),
    curve_grid = effect_curve(additive, 4),
    screen_gcps = screen_gcps(x, cbind(y, data$y2)),
    screen_gcps_options = screen_gcps(x, data$y2, fdr = 0.1, response = "standardized", unpenalized = 1),
    screen_distance = screen_columns(x, data$y2, statistic = "distance", keep = 5),
    merge_fits = merge_tables(list(table_of(targets = 1:2), table_of(targets = 3:5))),
    merge_screens = merge_tables(list(block(1:60), block(61:120)), rows = 80, keep = 5),
    top = top_rows(linear, 5)
  )
}

test_that("the cases of tests/c/fixtures.c give the numbers that C wrote", {
  skip_if(root == "", "there is no checkout")
  folder <- file.path(root, "build", "fixtures")
  read_case <- function(case) read.csv(file.path(folder, paste0(case, ".csv")), colClasses = "numeric")
  cases <- redo_cases(read_case("data"))
  expect_setequal(dir(folder, "csv$"), paste0(c("data", names(cases)), ".csv"))
  for (case in names(cases)) {
    expected <- as.list(read_case(case))
    for (name in intersect(c("column", "other"), names(expected))) expected[[name]] <- expected[[name]] + 1
    expect_identical(lapply(cases[[case]], as.double), expected, label = case)
  }
  text <- table_text(cases$top, c("estimate", "p_holm"), paste0("x", cases$top$column - 1))
  expect_identical(strsplit(text, "\n")[[1]], readLines(file.path(folder, "top.txt")))
})

test_that("the documented examples run", {
  skip_if(root == "", "there is no checkout")
  pdf(NULL)
  on.exit(dev.off())
  for (page in file.path(root, c("docs/r.md", "README.md"))) {
    code <- parse(text = example_blocks(page))
    expect_gt(length(code), 0)
    expect_no_error(capture.output(source(exprs = code, local = new.env(parent = globalenv()), print.eval = TRUE)))
  }
})
