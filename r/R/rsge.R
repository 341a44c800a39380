# The functions of the Rsge package, under its names, for code that was written for it.
# nolint start: object_name_linter.

sge.options <- function(...) options(...)

sge.getOption <- function(...) getOption(...)

# The program reads qsub's options as it would a job script's, so they hold on any scheduler.
sge_directives <- function() {
  line <- paste(c(getOption("sge.user.options"), getOption("sge.qsub.options")), collapse = " ")
  if (nzchar(trimws(line))) paste("#$", gsub("[\r\n]", " ", line))
}

# `saved` has the names from all of Rsge's savelists. Each is looked up as the function would look it up.
sge_carry_out <- function(work, njobs, packages, saved, ...) {
  work$directives <- sge_directives()
  if (isTRUE(as.logical(getOption("sge.save.global")))) saved <- c(saved, ls(globalenv()))
  check_count(njobs, "njobs")
  where <- if (is.primitive(work$fun)) globalenv() else environment(work$fun)
  carry_out(work, where, .resources = list(workers = njobs), .packages = packages, .export = saved, ...)
}

# Rsge joins what each of its jobs returned. Without a way to do so, the result is base R's.
sge_join <- function(values, join.method, njobs, batch.size, finish) {
  if (is.null(njobs)) njobs <- ceiling(length(values) / batch.size)
  groups <- parallel::splitIndices(length(values), max(1L, min(njobs, length(values))))
  do.call(join.method, lapply(groups, function(group) finish(values[group])))
}

sge.parLapply <- function(X, FUN, ..., join.method = NULL, njobs = NULL,
                          batch.size = getOption("sge.block.size", 100), packages = NULL,
                          global.savelist = NULL, function.savelist = NULL, savelist = NULL,
                          cluster = getOption("sge.use.cluster", TRUE), trace = NULL, debug = NULL,
                          file.prefix = NULL) {
  FUN <- match.fun(FUN)
  if (!as.logical(cluster)) return(lapply(X, FUN, ...))
  saved <- c(global.savelist, function.savelist, savelist)
  values <- sge_carry_out(lapply_work(X, FUN, arguments_of(...), "sge"), njobs, packages, saved)
  if (is.null(join.method)) values else sge_join(values, join.method, njobs, batch.size, identity)
}

sge.parSapply <- function(X, FUN, ..., USE.NAMES = TRUE, simplify = TRUE) {
  FUN <- match.fun(FUN)
  values <- sge.parLapply(X = X, FUN = FUN, ...)
  names <- if (USE.NAMES && is.character(X) && is.null(names(values))) X else names(values)
  shaped(values, list(names = names, shape = list(simplify = simplify)))
}

sge.parApply <- function(X, MARGIN, FUN, ..., join.method = NULL, njobs = NULL,
                         batch.size = getOption("sge.block.size", 100)) {
  FUN <- match.fun(FUN)
  # apply() itself cuts the slices, and then puts the results together.
  slices <- list()
  apply(X, MARGIN, function(slice) {
    slices[[length(slices) + 1L]] <<- slice
    NULL
  })
  values <- sge.parLapply(X = slices, FUN = FUN, ..., njobs = njobs)
  if (!is.null(join.method)) {
    names(values) <- names(apply(X, MARGIN, length))
    return(sge_join(values, join.method, njobs, batch.size, function(part) sapply(part, identity)))
  }
  place <- 0L
  apply(X, MARGIN, function(slice) values[[place <<- place + 1L]])
}

sge.apply <- sge.parApply

sge.parRapply <- function(X, FUN, ...) {
  FUN <- match.fun(FUN)
  sge.parApply(X = X, MARGIN = 1L, FUN = FUN, ...)
}

sge.parCapply <- function(X, FUN, ...) {
  FUN <- match.fun(FUN)
  sge.parApply(X = X, MARGIN = 2L, FUN = FUN, ...)
}

sge.submit <- function(func, ..., global.savelist = NULL, function.savelist = NULL, savelist = NULL,
                       packages = NULL, debug = NULL, file.prefix = NULL) {
  func <- match.fun(func)
  work <- mapply_work(func, list(), list(...), "sge")
  work$count <- 1L
  run <- sge_carry_out(work, NULL, packages, c(global.savelist, function.savelist, savelist), .wait = FALSE)
  list(jobid = run$id, filename = run$directory)
}

sge.job.status <- function(jobid, ...) as.integer(ferry_status(jobid)$state %in% c("waiting", "running"))

sge.list.get.result <- function(list, ...) {
  value <- ferry_collect(list$jobid, .errors = "return")[[1L]]
  if (!inherits(value, "ferry_element_error")) return(value)
  warning("The job failed: ", conditionMessage(value), call. = FALSE)
  structure(paste0("Error : ", conditionMessage(value), "\n"), class = "try-error", condition = value)
}

sge.run <- function(...) sge.list.get.result(sge.submit(...))
# nolint end
