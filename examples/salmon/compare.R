# Sets the two methods' 95% intervals side by side.

for (method in c("bootstrap", "chain")) {
  limits <- quantile(readRDS(file.path("results", paste0(method, ".rds"))), c(0.025, 0.975))
  cat(sprintf("%s: %.2f to %.2f recruits a spawner\n", method, limits[1], limits[2]))
}
