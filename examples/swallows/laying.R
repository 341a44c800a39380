# Do swallows lay earlier than they did?  Rscript laying.R [RESAMPLES]
# Nests at one site are alike, so the bootstrap draws whole sites.

library(data.table)

resamples <- as.integer(c(commandArgs(trailingOnly = TRUE), 100)[1])
nests <- fread("data/nests.csv", key = "site")
sites <- unique(nests$site)

days_a_decade <- function(nests) 10 * cov(nests$year, nests$first_egg) / var(nests$year)

set.seed(1)
trends <- replicate(resamples, days_a_decade(nests[sample(sites, replace = TRUE), allow.cartesian = TRUE]))
limits <- quantile(trends, c(0.025, 0.975))
trend <- data.table(trend = days_a_decade(nests), low = limits[1], high = limits[2], resamples)

dir.create("results", showWarnings = FALSE)
fwrite(round(trend, 2), "results/trend.csv")
cat(sprintf("First eggs move by %.2f days a decade (%.2f to %.2f)\n", trend$trend, trend$low, trend$high))
