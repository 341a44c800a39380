# One made-up trial, in which two groups of n patients rate their care from 1 to 5.
# Opinions centre on `usual`, plus `effect` if treated, and the scale then cuts them off.

source("compare.R")

one_trial <- function(case, n, effect, usual) {
  set.seed(case)
  rate <- function(mean) pmin(5, pmax(1, round(rnorm(n, mean))))
  p <- p_value(rate(usual), rate(usual + effect)) # nolint: object_usage_linter.
  c(n = n, effect = effect, usual = usual, p = p)
}

# The share of trials that find an effect, in each condition.
power_table <- function(trials) {
  trials <- as.data.frame(trials)
  ftable(round(tapply(trials$p < 0.05, trials[c("effect", "usual", "n")], mean), 2))
}
