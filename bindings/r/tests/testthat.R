library(testthat)
library(osre)

test_check("osre", reporter = c("summary", "fail"))
