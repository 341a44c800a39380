# Gathers the cases' results into one table.

source("trial.R")

trials <- do.call(rbind, lapply(Sys.glob("results/*.rds"), readRDS))
saveRDS(trials, "trials.rds")
cat(nrow(trials), "trials\n")
print(power_table(trials))
