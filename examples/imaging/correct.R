# Takes the scanner's shading out of one scan:  Rscript correct.R IN.rds OUT.rds

files <- commandArgs(trailingOnly = TRUE)
scan <- readRDS(files[1])
position <- slice.index(scan, 1)
brain <- scan > 65
fit <- coef(lm(log(scan[brain]) ~ position[brain]))
saveRDS(scan / exp(fit[1] + fit[2] * position), files[2])
cat(sprintf("shading of %.1f%% a slice removed\n", 100 * fit[2]))
