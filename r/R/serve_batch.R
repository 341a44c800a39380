# Making some calls in a worker, and keeping what they print and signal.

# Ends early at an error, which is then that of the block's last element.
serve_batch <- function(work, chunk, from, to) {
  batch <- list2env(list(said = list(), before = chunk$before, printed = rawConnection(raw(), "wb")))
  sinks <- sink.number()
  sink(batch$printed, split = TRUE)
  stream <- serve_stream(work$streams, chunk$before + from - 1)
  error <- tryCatch(withCallingHandlers(
    work$loop(work$fun, chunk$values, from, to, stream, batch),
    message = function(condition) serve_note(batch, condition),
    warning = function(condition) serve_warning(batch, condition),
    error = function(condition) batch$calls <- sys.calls()
  ), error = identity)
  serve_note(batch, NULL)
  while (sink.number() > sinks) sink()
  try(close(batch$printed), silent = TRUE)
  last <- batch$frame$i
  serve_remember_stream(work$streams, chunk$before + last, batch$frame$stream)
  block <- list(first = chunk$before + from, values = batch$frame$values, said = batch$said)
  if (is.null(error)) return(block)
  block$values <- block$values[seq_len(last - from + 1L)]
  block$error <- list(condition = error, message = conditionMessage(error), traceback = serve_traceback(batch))
  cat(sprintf("Error in element %.0f: %s\n", chunk$before + last, block$error$message), file = stderr())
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
  said[[length(said) + 1L]] <- list(element = batch$before + batch$frame$i, text = text, condition = condition)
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
