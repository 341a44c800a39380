# Compares the ventricles of patients and controls.

subjects <- read.csv("participants.csv")$subject
volumes <- do.call(rbind, lapply(file.path("results", paste0(subjects, "-volume.csv")), read.csv))
test <- t.test(ventricles_ml ~ group, data = volumes)
means <- test$estimate
cat(sprintf("controls %.1f ml, patients %.1f ml, p = %.3f\n", means[1], means[2], test$p.value))
