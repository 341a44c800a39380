# One case of the study:  Rscript simulate.R CASE N EFFECT USUAL

source("trial.R")

given <- as.numeric(commandArgs(trailingOnly = TRUE))
result <- one_trial(case = given[1], n = given[2], effect = given[3], usual = given[4])
dir.create("results", showWarnings = FALSE)
saveRDS(result, sprintf("results/%05d.rds", given[1]))
