# A bootstrap interval for all rivers together, on snow's workers.

library(snow)
source("ricker.R")

cluster <- makeCluster(3, type = "MPI")
clusterExport(cluster, c("counts", "productivity"))
draws <- parSapply(cluster, 1:600, function(draw) {
  set.seed(draw)
  productivity(counts[sample(nrow(counts), replace = TRUE), ])
})
invisible(stopCluster(cluster))

dir.create("results", showWarnings = FALSE)
saveRDS(draws, "results/bootstrap.rds")
cat(length(draws), "draws\n")
