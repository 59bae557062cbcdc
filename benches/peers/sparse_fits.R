# Serves glmnet or grpreg to sparse_fits.py: `Rscript sparse_fits.R FOLDER PACKAGE FAMILY ROWS COLUMNS WIDTH`.
# Each line of input is a tolerance and a path of penalties. The answer is the seconds that the fit took,
# with the intercept and the coefficients at the last penalty in FOLDER/solution.

arguments <- commandArgs(trailingOnly = TRUE)
folder <- arguments[1]
package <- arguments[2]
family <- arguments[3]
sizes <- as.integer(arguments[4:6])

data <- file(file.path(folder, "data"), "rb")
y <- readBin(data, "double", sizes[1])
x <- matrix(readBin(data, "double", sizes[1] * sizes[2]), sizes[1])
close(data)
groups <- rep(seq_len(sizes[2] / sizes[3]), each = sizes[3])

fit <- switch(package,
  glmnet = function(path, tolerance) {
    glmnet::glmnet(x, y, family, lambda = path, standardize = FALSE, thresh = tolerance, maxit = 1e7)
  },
  grpreg = function(path, tolerance) {
    grpreg::grpreg(x, y, groups, "grLasso", family, lambda = path, eps = tolerance, max.iter = 1e7)
  }
)

invisible(list(loadNamespace(package), gc()))
cat(Sys.getpid(), format(packageVersion(package)), "\n")
requests <- file("stdin", "r")
while (length(line <- readLines(requests, 1))) {
  request <- scan(text = line, quiet = TRUE)
  start <- Sys.time()
  model <- suppressWarnings(fit(request[-1], request[1]))
  seconds <- as.numeric(Sys.time() - start, units = "secs")
  path <- as.matrix(coef(model))
  writeBin(as.numeric(path[, ncol(path)]), file.path(folder, "solution"))
  cat(seconds, "\n")
  flush(stdout())
}
