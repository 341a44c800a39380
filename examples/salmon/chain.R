# Samples the same model by Metropolis' method, in one long chain.

counts <- read.csv("counts.csv")

log_likelihood <- function(theta) {
  Sys.sleep(0.01) # in place of a model that is slow to compute
  expected <- theta[1] - theta[2] * counts$spawners / 1000
  sum(dnorm(log(counts$recruits / counts$spawners), expected, sd = 0.45, log = TRUE))
}

set.seed(1)
state <- ferry::ferry_restore(list(theta = c(1.2, 0.2), height = -Inf, draws = numeric()))
while (length(state$draws) < 1500) {
  proposal <- state$theta + rnorm(2, sd = c(0.06, 0.012))
  height <- log_likelihood(proposal)
  if (log(runif(1)) < height - state$height) state[c("theta", "height")] <- list(proposal, height)
  state$draws <- c(state$draws, exp(state$theta[1]))
  if (length(state$draws) %% 500 == 0) cat(length(state$draws), "draws\n")
  ferry::ferry_checkpoint(state)
}

dir.create("results", showWarnings = FALSE)
saveRDS(state$draws, "results/chain.rds")
