# The back end that future 1.40 and later ask for.

new_backend <- function(...) {
  tweaks <- list(...)
  tweaks <- tweaks[!duplicated(names(tweaks), fromLast = TRUE)]
  settings <- plan_settings(tweaks)
  # NAMESPACE cannot name generics that an older future lacks.
  for (generic in names(backend_methods)) {
    registerS3method(generic, "FerryFutureBackend", backend_methods[[generic]], asNamespace("future"))
  }
  make <- getExportedValue("future", "FutureBackend")
  backend <- do.call(make, c(tweaks[!names(tweaks) %in% plan_arguments], list(settings = settings)))
  backend$futureClasses <- c("FerryFuture", "MultiprocessFuture", "Future")
  structure(backend, class = c("FerryFutureBackend", class(backend)))
}

count_future <- function(future, what) {
  backend <- future$backend
  if (!is.null(backend)) backend$counters[[what]] <- backend$counters[[what]] + 1L
}

list_futures <- function(backend, ...) {
  futures <- futures_of(backend$settings)
  rows <- lapply(futures, function(future) {
    list(counter = as.integer(future$uuid[[2L]]), start = future$start, label = future$label,
         resolved = has_ended(future))
  })
  frame <- frame_of(rows, list(counter = NA_integer_, start = NA_real_, label = NA_character_, resolved = NA))
  frame$future <- lapply(futures, list)
  frame[order(frame$counter), ]
}

interrupt_future <- function(backend, future, ...) {
  ticket <- future$ticket
  if (is.null(ticket)) return(future)
  error <- future_error(future, paste(title_of_future(future), "was cancelled."),
                        c("FutureCanceledError", "FutureInterruptError"))
  conclude(future, error)
  with_future_errors(future, pool_drop(ticket))
  future
}

backend_methods <- list(
  # future makes a FutureLaunchError of any error here.
  launchFuture = function(backend, future, ...) launch(future, backend$settings),
  listFutures = list_futures,
  interruptFuture = interrupt_future,
  nbrOfWorkers = function(evaluator) evaluator$settings$workers,
  nbrOfFreeWorkers = function(evaluator, background = FALSE, ...) free_workers(evaluator$settings),
  stopWorkers = function(backend, ...) {
    pool <- pool_of(backend$settings)
    if (!is.null(pool)) forget_pool(pool)
    TRUE
  }
)
