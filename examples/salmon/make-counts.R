# Makes up counts.csv: for 40 years on six rivers, the salmon that spawned, and their young that came back.

set.seed(5)
counts <- expand.grid(year = 1981:2020, river = c("Alder", "Birch", "Cedar", "Elm", "Fir", "Larch"))
productivity <- rnorm(nlevels(counts$river), mean = 1.2, sd = 0.2)[counts$river]
counts$spawners <- round(runif(nrow(counts), 500, 9000))
survival <- productivity - counts$spawners / 5000 + rnorm(nrow(counts), sd = 0.4)
counts$recruits <- round(counts$spawners * exp(survival))
write.csv(counts, "counts.csv", row.names = FALSE)
cat(nrow(counts), "counts\n")
