# Calls that are made from inside a task. A run of their own would wait for the cores that their caller holds,
# so they are made one by one, by the R that asks.

is_nested <- function(on) {
  if (isTRUE(getOption("ferry.in_call"))) return(is.null(on) || on == "local")
  is_in_local_sweep <- nzchar(Sys.getenv("FERRY_JOB")) && !Sys.getenv("FERRY_TASKS") %in% c("", "1")
  is_in_local_sweep && seems_local(on)
}

# Gives a function that puts the generator back as it is now.
saved_generator <- function() {
  session <- globalenv()
  if (is.null(session$.Random.seed)) sample.int(1L)
  state <- session$.Random.seed
  function() session$.Random.seed <- state
}

carry_out_here <- function(work, errors, waits, exported, packages) {
  if (!waits) refuse("Inside a task, `.wait = FALSE` needs `.on` to name a cluster.")
  for (package in packages) library(package, character.only = TRUE)
  session <- globalenv()
  list2env(exported, session)
  if (!is.null(work$seed)) {
    restore <- saved_generator()
    on.exit(restore())
    stream <- serve_streams(work$seed)$first
  }
  call <- work$call
  if (is.null(call)) {
    call <- as.call(c(quote(forceAndCall), 1L, quote(FUN), quote(dots[[1L]][[i]]),
                      serve_references(work$arguments, quote(more))))
  }
  slices <- list(FUN = work$fun, dots = lapply(work$columns, slice_of, seq_len(work$count)),
                 more = c(work$arguments, work$more))
  make <- as.function(c(formals(function(i) NULL), call), list2env(slices, parent = session))
  receipt <- list(names = work$names, hints = hints_of(work))
  values <- lapply(seq_len(work$count), function(element) {
    if (!is.null(work$seed)) session$.Random.seed <- stream <<- parallel::nextRNGStream(stream)
    value_here(make, element, receipt, errors)
  })
  if (all(ferry_ok(values))) shaped(values, work) else shaped(values, receipt)
}

value_here <- function(make, element, receipt, errors) {
  batch <- new.env()
  attempt <- function() {
    batch$depth <- sys.nframe() + 1L
    make(element)
  }
  note_calls <- function(error) batch$calls <- sys.calls()
  tryCatch(withCallingHandlers(attempt(), error = note_calls), error = function(error) {
    fault <- list(condition = error, message = conditionMessage(error), traceback = serve_traceback(batch))
    error <- own_error(fault, element, element_label(receipt, element))
    if (errors == "stop") stop(error) else error
  })
}

# This package's functions, cut loose from it, for nested calls on a cluster that does not have it.
stand_ins <- function() {
  package <- topenv()
  home <- cut_loose(ls(package), package)
  mget(intersect(getNamespaceExports(package), ls(home)), home)
}
