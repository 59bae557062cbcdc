# Writes reference.csv, which reference.rs compares with. Run it in this folder: Rscript reference.R
# It needs the packages glmnet, sandwich and brglm2.

state <- 1
uniforms <- function(count) {
  vapply(seq_len(count), function(k) (state <<- (16807 * state) %% 2147483647) / 2147483647, 0)
}
design <- function(rows, cols) {
  x <- matrix(uniforms(rows * cols) - 0.5, rows)
  3 * (x + 0.5 * x[, c(cols, seq_len(cols - 1))])
}
out <- file("reference.csv", "w")
keep <- function(name, values) writeLines(paste(c(name, sprintf("%.15g", values)), collapse = ","), out)
errors <- function(covariance) sqrt(diag(covariance))[-1]

state <- 12345
x <- design(90, 4)
y <- drop(2 + x %*% c(1, -0.5, 0, 0.2)) + (uniforms(90) - 0.5) * (1 + abs(x[, 1]))
weights <- 1 + seq_len(90) %% 3
clusters <- (seq_len(90) * 7) %% 13
fit <- lm(y ~ x)
weighted <- lm(y ~ x, weights = weights)
keep("lm", coef(fit))
keep("lm classical", errors(vcov(fit)))
keep("lm p", summary(fit)$coefficients[-1, 4])
keep("lm upper", confint(fit, level = 0.9)[-1, 2])
keep("lm HC2", errors(sandwich::vcovHC(fit, "HC2")))
keep("lm HC2 matrix", sandwich::vcovHC(fit, "HC2")[-1, -1])
keep("lm cluster", errors(sandwich::vcovCL(fit, cluster = clusters, type = "HC1")))
keep("lm HAC", errors(sandwich::NeweyWest(fit, lag = 4, prewhite = FALSE, adjust = TRUE)))
keep("lm mean upper", predict(fit, interval = "confidence")[1:3, "upr"])
keep("lm group p", anova(lm(y ~ x[, 1:2]), fit)[2, "Pr(>F)"])
keep("lm adjusted R2", summary(fit)$adj.r.squared)
keep("weighted", coef(weighted))
keep("weighted classical", errors(vcov(weighted)))
keep("weighted HC2", errors(sandwich::vcovHC(weighted, "HC2")))
keep("weighted cluster", errors(sandwich::vcovCL(weighted, cluster = clusters, type = "HC1")))

state <- 777
x <- design(50, 120)
predictor <- drop(x[, 1:3] %*% c(2, -1.5, 1))
y <- 5 + predictor + 3 * (uniforms(50) - 0.5)
case <- as.numeric(uniforms(50) < plogis(predictor))
lasso <- function(response, penalty, ...) {
  as.vector(coef(glmnet::glmnet(x, response, lambda = penalty, thresh = 1e-20, maxit = 1e8, ...)))
}
keep("glmnet", lasso(y, 0.1))
# glmnet scales its factors to mean 1, which these have already.
factors <- c(0, 2, rep(c(0.5, 1.5), 59))
keep("glmnet weighted", lasso(y, 0.1, weights = 1 + seq_len(50) %% 3, penalty.factor = factors))
keep("glmnet binomial", lasso(case, 0.04, family = "binomial"))

state <- 4242
x <- design(2000, 4)
case <- as.numeric(uniforms(2000) < plogis(drop(x %*% c(1, -0.5, 0, 0.2)) - 0.4))
separated <- as.numeric(x[1:40, 1] + 0.3 * x[1:40, 2] > 0)
for (link in c("logit", "probit", "cloglog")) {
  fit <- glm(case ~ x, binomial(link), epsilon = 1e-16, maxit = 200)
  keep(paste("glm", link), coef(fit))
  keep(paste("glm classical", link), errors(vcov(fit)))
  keep(paste("glm HC2", link), errors(sandwich::vcovHC(fit, "HC2")))
  keep(paste("glm fitted", link), fitted(fit)[1:3])
  firth <- glm(separated ~ x[1:40, ], binomial(link), method = brglm2::brglmFit, type = "MPL_Jeffreys",
               start = rep(0, 5), epsilon = 1e-11, maxit = 20000, slowit = 0.2)
  stopifnot(firth$converged)
  keep(paste("firth", link), coef(firth))
}

state <- 99
x <- design(300, 3)
y <- sin(2 * x[, 1]) + 0.1 * x[, 2]^2 + 0.5 * x[, 3] + 2 * (uniforms(300) - 0.5)
fit <- lm(y ~ splines::bs(x[, 1], df = 6) + splines::bs(x[, 2], df = 6) + x[, 3])
terms <- predict(fit, type = "terms", se.fit = TRUE)
keep("additive curve", terms$fit[1:5, 1])
keep("additive curve error", terms$se.fit[1:5, 1])
keep("additive p", drop1(fit, test = "F")[-1, "Pr(>F)"])
keep("additive slope", tail(coef(fit), 1))
keep("additive linear p", anova(lm(y ~ splines::bs(x[, 1], df = 6) + x[, 2:3]), fit)[2, "Pr(>F)"])
keep("additive fitted", fitted(fit)[1:5])
close(out)
