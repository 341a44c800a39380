# Runs lintr on the files given, and fails if it has anything to say.

findings <- lapply(commandArgs(trailingOnly = TRUE), lintr::lint)
for (finding in unlist(findings, recursive = FALSE)) print(finding)
quit(status = as.integer(sum(lengths(findings)) > 0))
