# Fits each river on an Rmpi worker.

library(Rmpi)
source("ricker.R")

mpi.spawn.Rslaves(nslaves = 3, quiet = TRUE)
fits <- mpi.parSapply(split(counts, counts$river), productivity)
cat(sprintf("%s: %.2f recruits a spawner\n", names(fits), fits), sep = "")
invisible(mpi.close.Rslaves())
mpi.quit()
