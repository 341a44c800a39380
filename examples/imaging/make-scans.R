# Makes up a study of eight people: participants.csv, and a small scan of each head in scans/.
# The patients' ventricles are larger, and every scan is noisy and brighter on one side.

set.seed(4)
people <- data.frame(subject = sprintf("sub-%02d", 1:8), group = c("control", "patient"))

axis <- seq(-94, 94, by = 4) # millimetres
voxels <- expand.grid(x = axis, y = axis, z = axis)
inside <- function(radii) (voxels$x / radii[1])^2 + (voxels$y / radii[2])^2 + (voxels$z / radii[3])^2 < 1

make_scan <- function(group) {
  growth <- rnorm(1, mean = if (group == "patient") 1.15 else 1, sd = 0.04)
  signal <- 100 * inside(c(65, 80, 55)) - 60 * inside(growth * c(14, 30, 14))
  shading <- exp(runif(1, -0.004, 0.004) * voxels$x)
  array(round(signal * shading + rnorm(nrow(voxels), sd = 4)), dim = rep(length(axis), 3))
}

dir.create("scans", showWarnings = FALSE)
for (row in seq_len(nrow(people))) {
  saveRDS(make_scan(people$group[row]), file.path("scans", paste0(people$subject[row], ".rds")))
}
write.csv(people, "participants.csv", row.names = FALSE, quote = FALSE)
cat(nrow(people), "scans\n")
