# A back end for foreach's %dopar%.

registerDoFerry <- function(.on = NULL, .parallel = NULL, .seed = NULL, .resources = list(), # nolint
                            .chunk_size = NULL, .progress = NULL) {
  if (!requireNamespace("foreach", quietly = TRUE)) fail("This needs foreach: install.packages(\"foreach\")")
  placement(.on, .parallel, NULL, .resources)
  settings <- list(.on = .on, .parallel = .parallel, .seed = .seed, .resources = .resources,
                   .chunk_size = .chunk_size, .progress = .progress)
  foreach::setDoPar(do_ferry, settings, function(settings, item) {
    switch(item, name = "doFerry", version = unname(getNamespaceVersion("ferry")),
           workers = workers_of(settings$.on, settings$.parallel))
  })
}

# How many pieces others should cut their work into.
workers_of <- function(on, parallel) {
  if (is.null(on)) on <- getOption("ferry.on")
  as.integer(c(parallel, if (seems_local(on)) max(1L, parallel::detectCores(), na.rm = TRUE) else 100L)[[1L]])
}

# A function of the loop's variables. Of the caller's frames it keeps only what the body uses, as foreach's other
# back ends do.
loop_function <- function(loop, body, where) {
  variables <- rep(alist(name = ), length(loop$argnames))
  names(variables) <- loop$argnames
  variables <- variables[nzchar(names(variables)) & !duplicated(names(variables), fromLast = TRUE)]
  fun <- as.function(c(variables, list(body)), where)
  kept <- new.env(parent = topenv(where, NULL))
  for (name in setdiff(suppressWarnings(globals::findGlobals(fun, envir = where, dotdotdot = "return")), loop$noexport)) {
    if (grepl("^[.][.][0-9]+$", name)) name <- "..."
    home <- home_of(name, where, "any")
    if (is.null(home) || is_shared_environment(home) || is_on_search_path(home)) next
    if (name == "...") eval(quote(list(...)), home)
    try(assign(name, get(name, home), kept), silent = TRUE)
  }
  environment(fun) <- kept
  fun
}

do_ferry <- function(obj, expr, envir, data) {
  iterator <- iterators::iter(obj)
  rows <- as.list(iterator)
  accumulate <- foreach::makeAccum(iterator)
  fun <- loop_function(obj, expr, envir)
  columns <- sapply(names(formals(fun)), function(name) lapply(rows, `[[`, name), simplify = FALSE)
  work <- mapply_work(fun, columns, NULL, "foreach")
  if (length(columns) == 0L) work <- c(work[names(work) != "count"], count = length(rows))
  work$unwanted <- obj$noexport
  own <- as.list(obj$options$ferry)
  names(own) <- sub("^[.]?", ".", names(own))
  data[names(own)] <- own
  data[c(".errors", ".export", ".packages")] <- list(if (obj$errorHandling == "stop") "stop" else "return",
                                                     obj$export, obj$packages)
  values <- do.call(carry_out, c(list(quote(work), envir), data))
  accumulate(values, seq_along(values))
  error <- foreach::getErrorValue(iterator)
  if (obj$errorHandling == "stop" && !is.null(error)) {
    stop(simpleError(sprintf("task %d failed - \"%s\"", foreach::getErrorIndex(iterator), conditionMessage(error)), expr))
  }
  foreach::getResult(iterator)
}
