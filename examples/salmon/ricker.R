# Ricker's model of a salmon stock: log(recruits / spawners) falls in a line as the river fills.

counts <- read.csv("counts.csv")

# The recruits of one spawner in an empty river.
productivity <- function(rows) exp(coef(lm(log(recruits / spawners) ~ spawners, data = rows))[[1]])
