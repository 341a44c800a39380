# The same in R: costs.R KIND SEED NUMBER.
arguments <- commandArgs(trailingOnly = TRUE)
set.seed(as.integer(arguments[[2L]]))
size <- round(as.numeric(arguments[[3L]]) * 1.25^runif(1, -1, 1))
invisible(switch(arguments[[1L]],
  regression = lm.fit(matrix(rnorm(2e6), ncol = 20), rnorm(1e5)),
  mclapply = {
    shared <- rnorm(1e7)
    parallel::mclapply(1:2, function(i) c(sum(shared * i), Sys.sleep(1.5)), mc.cores = 2)
  },
  distances = dist(matrix(runif(size * 5), size)),
  sorting = sort(runif(size))
))
