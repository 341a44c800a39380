# The script that ferry starts in each worker. Its code comes with the calls, so a cluster needs no package.
local({
  script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)[[1L]])
  inputs <- dirname(gsub("~+~", " ", script, fixed = TRUE))
  readRDS(file.path(inputs, "server"))$serve(inputs)
}, new.env(parent = .BaseNamespaceEnv))
