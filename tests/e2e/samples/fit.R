# Fails inside a function for the year 2002, having printed a random number.
fit <- function(year) {
  draw <- runif(1)
  cat(sprintf("drew %.9f\n", draw))
  if (year == 2002) stop("singular matrix")
  writeLines(format(draw), paste0(year, ".txt"))
}
fit(as.integer(commandArgs(trailingOnly = TRUE)[[1L]]))
