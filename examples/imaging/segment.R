# Measures the ventricles of the Nth participant:  Rscript segment.R 3
# A lab would run a neural network here. This one only insists on a GPU, and then uses a threshold.

gpu <- Sys.getenv("CUDA_VISIBLE_DEVICES")
if (!nzchar(gpu)) stop("no GPU was found")

person <- read.csv("participants.csv")[as.integer(commandArgs(trailingOnly = TRUE)), ]
scan <- readRDS(file.path("results", paste0(person$subject, "-corrected.rds")))
voxel_ml <- 0.064
person$ventricles_ml <- voxel_ml * sum(scan > 0.2 & scan < 0.7)
write.csv(person, file.path("results", paste0(person$subject, "-volume.csv")), row.names = FALSE)
cat(sprintf("%s: ventricles of %.1f ml, on GPU %s\n", person$subject, person$ventricles_ml, gpu))
