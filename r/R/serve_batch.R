# Making some calls in a worker, and keeping what they print and signal.

# Ends early at an error, which is then that of the block's last element.
serve_batch <- function(work, chunk, from, to) {
  batch <- list2env(list(said = list(), before = chunk$before, printed = rawConnection(raw(), "wb")))
  sinks <- sink.number()
  sink(batch$printed, split = TRUE)
  stream <- serve_stream(work$streams, chunk$before + from - 1)
  error <- tryCatch(withCallingHandlers(
    work$loop(work$fun, chunk$values, from, to, stream, batch),
    error = function(condition) batch$calls <- sys.calls(),
    # stop() takes any condition, and one that is no error would end this R.
    condition = function(condition) {
      if (inherits(condition, "error") || !identical(sys.function(-1L), stop)) return()
      list2env(list(calls = sys.calls(), stopped_by = condition), batch)
      stop("stopped")
    },
    message = function(condition) serve_note(batch, condition),
    warning = function(condition) serve_warning(batch, condition)
  ), error = function(error) if (is.null(batch$stopped_by)) error else batch$stopped_by)
  serve_note(batch, NULL)
  while (sink.number() > sinks) sink()
  try(close(batch$printed), silent = TRUE)
  last <- batch$frame$i
  serve_remember_stream(work$streams, chunk$before + last, batch$frame$stream)
  block <- list(first = chunk$before + from, values = batch$frame$values, said = batch$said)
  if (is.null(error)) return(block)
  block$values <- block$values[seq_len(last - from + 1L)]
  text <- conditionMessage(error)
  block$error <- list(condition = error, message = text, traceback = serve_traceback(batch))
  cat(sprintf("Error in element %.0f: ", chunk$before + last), text, "\n", sep = "", file = stderr())
  block
}

serve_note <- function(batch, condition) {
  text <- tryCatch(rawConnectionValue(batch$printed), error = function(error) raw())
  if (length(text) > 0L) {
    seek(batch$printed, 0L)
    truncate(batch$printed)
  }
  if (length(text) == 0L && is.null(condition)) return()
  said <- batch$said
  batch$said <- NULL # or the list would be copied for every note
  element <- batch$before + batch$frame$i
  said[[length(said) + 1L]] <- list(element = element, text = text, condition = condition)
  batch$said <- said
}

# R would keep it until the server ends, so it goes to the log at once.
serve_warning <- function(batch, condition) {
  if (getOption("warn") >= 2L || is.null(findRestart("muffleWarning"))) return()
  if (getOption("warn") >= 0L) {
    serve_note(batch, condition)
    cat("Warning: ", conditionMessage(condition), "\n", sep = "", file = stderr())
  }
  invokeRestart("muffleWarning")
}

serve_traceback <- function(batch) {
  calls <- as.list(batch$calls)[-seq_len(batch$depth)]
  calls <- calls[-length(calls)]
  lines <- vapply(calls, function(call) substr(deparse(call, 200L, nlines = 1L), 1L, 200L), "")
  lines[!startsWith(lines, ".handleSimpleError(")]
}
