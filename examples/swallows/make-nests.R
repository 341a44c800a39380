# Makes up 35 springs of nest-box records, in which swallows lay 2 days earlier each decade.

set.seed(1990)
nests <- expand.grid(box = 1:60, site = sprintf("site%02d", 1:40), year = 1990:2024)
nests <- nests[runif(nrow(nests)) < 0.6, ]
site_start <- rnorm(40, mean = 138, sd = 3)[nests$site]
site_trend <- rnorm(40, mean = -0.2, sd = 0.08)[nests$site]
nests$first_egg <- round(site_start + site_trend * (nests$year - 1990) + rnorm(nrow(nests), sd = 6))

dir.create("data", showWarnings = FALSE)
write.csv(nests, "data/nests.csv", row.names = FALSE)
cat(nrow(nests), "nests in data/nests.csv\n")
