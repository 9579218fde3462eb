# Times survival's fitters for benchmarks/fitting.py: Rscript survreg.R FILE FAMILY N SAMPLES FITTER ROUNDS
# FILE holds doubles: every time, then every event. Prints the best round's seconds and the last estimates.
suppressMessages(library(survival))
args <- commandArgs(trailingOnly = TRUE)
family <- c(normal = "gaussian", weibull = "weibull")[[args[2]]]
n <- as.integer(args[3])
samples <- as.integer(args[4])
values <- array(readBin(args[1], "double", 2 * n * samples), c(n, samples, 2))
x <- matrix(1, n, 1, dimnames = list(NULL, "(Intercept)"))
control <- survreg.control()
law <- survreg.distributions[[if (family == "weibull") "extreme" else "gaussian"]]

fit <- function(time, event) {
  if (args[5] == "survreg") {
    result <- survreg(Surv(time, event) ~ 1, dist = family)
    return(c(coef(result), log(result$scale)))
  }
  y <- cbind(if (family == "weibull") log(time) else time, event)
  survreg.fit(x, y, NULL, NULL, NULL, control, law, scale = 0, nstrat = 1, strata = 0, parms = NULL)$coefficients
}

best <- Inf
for (round in seq_len(as.integer(args[6]))) {
  start <- Sys.time()
  for (k in seq_len(samples)) estimate <- fit(values[, k, 1], values[, k, 2])
  best <- min(best, as.numeric(Sys.time() - start, units = "secs"))
}
cat(sprintf("%.12g", c(best, estimate)))
