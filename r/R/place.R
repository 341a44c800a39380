# Guessing where a run will go, so as to cut its work to fit.

# A guess that errs towards a cluster: the program alone decides where a run goes.
seems_local <- function(on) {
  if (is.null(on)) on <- default_cluster_setting()
  if (!is.null(on)) return(on == "local")
  !any(file.exists(outer(path_folders(), c("sbatch", "qsub", "bsub"), file.path)))
}

project_settings <- function(folder = getwd()) {
  is_project <- any(file.exists(file.path(folder, c("ferry.toml", ".here", ".git")))) ||
    length(dir(folder, "[.]Rproj$")) > 0L
  if (is_project) return(file.path(folder, "ferry.toml"))
  if (dirname(folder) != folder) project_settings(dirname(folder))
}

default_cluster_setting <- function() {
  home <- Sys.getenv("XDG_CONFIG_HOME")
  paths <- c(project_settings(), file.path(if (nzchar(home)) home else "~/.config", "ferry", "config.toml"))
  lines <- unlist(lapply(paths[file.access(paths, 4L) == 0L & !dir.exists(paths)], readLines, warn = FALSE))
  lines <- grep("^\\s*[\"']?default_cluster[\"']?\\s*=", lines, value = TRUE, useBytes = TRUE)
  if (length(lines) > 0L) sub("^[^=]*=\\s*[\"']([^\"']*).*", "\\1", lines[[1L]], useBytes = TRUE)
}

# A task costs a worker some milliseconds. On a cluster they are small, so that many nodes can share them.
usual_tasks <- function(on) if (seems_local(on)) 32 * max(length(parallel::mcaffinity()), 2L) else 10000

# How many pieces others should cut their work into.
workers_of <- function(on, parallel) {
  if (is.null(on)) on <- getOption("ferry.on")
  as.integer(c(parallel, if (seems_local(on)) max(1L, parallel::detectCores(), na.rm = TRUE) else 100L)[[1L]])
}
