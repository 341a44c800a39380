# Runs lintr on the files given, and fails if it has anything to say.

files <- commandArgs(trailingOnly = TRUE)
is_packaged <- startsWith(normalizePath(files), paste0(normalizePath("r"), "/"))
findings <- lapply(files[!is_packaged], lintr::lint)
# lintr knows what a package's other files define only if it is loaded. Its names must not excuse other code.
if (any(is_packaged)) pkgload::load_all("r", quiet = TRUE)
findings <- c(findings, lapply(files[is_packaged], lintr::lint))
for (finding in unlist(findings, recursive = FALSE)) print(finding)
quit(status = as.integer(sum(lengths(findings)) > 0))
