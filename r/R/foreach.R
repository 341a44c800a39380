# A back end for foreach's %dopar%.

registerDoFerry <- function(.on = NULL, .parallel = NULL, .seed = NULL, .resources = list(), # nolint
                            .chunk_size = NULL, .progress = NULL) {
  if (!requireNamespace("foreach", quietly = TRUE)) fail("This needs foreach: install.packages(\"foreach\")")
  placement(.on, .parallel, NULL, .resources)
  check_seed(.seed)
  check_count(.chunk_size, ".chunk_size")
  check_progress(.progress)
  settings <- list(.on = .on, .parallel = .parallel, .seed = .seed, .resources = .resources,
                   .chunk_size = .chunk_size, .progress = .progress)
  foreach::setDoPar(do_ferry, settings, function(settings, item) {
    switch(item, name = "doFerry", version = unname(getNamespaceVersion("ferry")),
           workers = workers_of(settings$.on, settings$.parallel))
  })
}

# Of the caller's frames it keeps only what the body uses, as foreach's other back ends do.
used_locals <- function(fun, where, unwanted) {
  kept <- new.env(parent = topenv(where, NULL))
  for (name in setdiff(names_used(reading_of(new_needs(), fun), where), unwanted)) {
    home <- frame_holding(name, where)
    if (is.null(home)) next
    if (name == "...") eval(quote(list(...)), home)
    try(assign(name, get(name, home), kept), silent = TRUE)
  }
  kept
}

# A function of the loop's variables.
loop_function <- function(loop, body, where) {
  names <- unique(loop$argnames[nzchar(loop$argnames)])
  variables <- structure(rep(as.list(formals(function(x) NULL)), length(names)), names = names)
  fun <- as.function(c(variables, list(body)), where)
  environment(fun) <- used_locals(fun, where, loop$noexport)
  fun
}

loop_settings <- function(loop, settings) {
  own <- as.list(loop$options$ferry)
  if (!has_all_names(own)) refuse("`.options.ferry` needs names, as in list(seed = 1).")
  names(own) <- sub("^[.]?", ".", names(own))
  known <- c(names(settings), ".name")
  for (name in setdiff(names(own), known)) {
    refuse("`.options.ferry` cannot set `", name, "`.\n", suggestion_for(name, known))
  }
  settings[names(own)] <- own
  c(settings, list(.errors = if (loop$errorHandling == "stop") "stop" else "return", .export = loop$export,
                   .packages = loop$packages))
}

do_ferry <- function(obj, expr, envir, data) {
  iterator <- iterators::iter(obj)
  rows <- as.list(iterator)
  accumulate <- foreach::makeAccum(iterator)
  fun <- loop_function(obj, expr, envir)
  columns <- sapply(names(formals(fun)), function(name) lapply(rows, `[[`, name), simplify = FALSE)
  work <- mapply_work(fun, columns, NULL, "foreach")
  work$count <- length(rows) # a loop may have no variables
  work$unwanted <- obj$noexport
  values <- carry_out_with(work, envir, loop_settings(obj, data))
  # foreach passes on an error as it was raised.
  lost <- !ferry_ok(values)
  values[lost] <- lapply(values[lost], function(error) {
    if (inherits(unclass(error)$original, "error")) unclass(error)$original else error
  })
  accumulate(values, seq_along(values))
  error <- foreach::getErrorValue(iterator)
  if (obj$errorHandling == "stop" && !is.null(error)) {
    text <- sprintf("task %d failed - \"%s\"", foreach::getErrorIndex(iterator), conditionMessage(error))
    stop(simpleError(text, expr))
  }
  foreach::getResult(iterator)
}
