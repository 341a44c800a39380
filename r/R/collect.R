# Waiting for a run's results, and giving them the shape that base R's function would.

ferry_collect <- function(run, .wait = TRUE, .errors = NULL, .progress = NULL) {
  if (!is.null(.errors)) check_errors(.errors)
  check_flag(.wait, ".wait")
  check_progress(.progress)
  if (identical(unname(run), list())) return(run) # what an empty input gave
  collector <- look(new_collector(run))
  if (is.null(collector$receipt$ends)) {
    refuse("Run ", collector$reference, " served futures, whose values only their own session can have.")
  }
  if (is.null(.errors)) .errors <- if (.wait) collector$receipt$errors else "return"
  gather(collector, .wait, .errors, .progress)
}

ferry_ok <- function(results) !vapply(results, inherits, TRUE, "ferry_element_error")

counts_of <- function(states) {
  list(total = length(states), done = sum(states == done), failed = sum(states == failed))
}

await <- function(collector, progress) {
  bar <- new_progress(progress)
  on.exit(clear_progress(bar))
  began <- seconds_now()
  while (!collector$is_over) {
    look(collector, patience = min(5, 0.25 + (seconds_now() - began) / 20))
    if (length(collector$said) > 0L) {
      clear_progress(bar)
      relay(collector, match(pending, collector$states, length(collector$states) + 1L) - 1L)
    }
    show_progress(bar, collector$run, counts_of(collector$states), collector$seen$seconds_left)
  }
}

gather <- function(collector, waits, errors, progress) {
  on.exit(unlink(collector$folder, recursive = TRUE))
  if (waits) with_way_back(collector$run$id, "ferry_collect", await(collector, progress))
  relay(collector)
  values <- collector$values
  unfinished <- which(collector$states != done)
  if (length(unfinished) == 0L) return(shaped(values, collector$receipt))
  values[unfinished] <- errors_of(collector, unfinished)
  names(values) <- collector$receipt$names
  if (errors == "return") values else stop(error_of_run(collector, values, unfinished))
}

shaped <- function(values, receipt) {
  names(values) <- receipt$names
  simplify <- receipt$shape$simplify
  if (is.null(simplify) || isFALSE(simplify) || length(values) == 0L) return(values)
  simplify2array(values, higher = identical(simplify, "array"))
}
