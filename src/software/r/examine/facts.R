# The facts that have been found, until they are emitted.

# Code may be walked many times, so each fact is kept once, at the most certain that it was seen.
keep_record <- function(fields, level = NULL) {
  key <- substr(paste(fields, collapse = "\t"), 1L, 5000L)
  record <- state$records[[key]]
  if (is.null(record)) {
    state$record_count <- state$record_count + 1L
    record <- list2env(list(fields = fields, level = level, number = state$record_count, withdrawn = FALSE))
    assign(key, record, envir = state$records)
  } else if (!is.null(level)) {
    record$level <- min(record$level, level)
  }
  invisible(record)
}

note <- function(...) keep_record(c(...))

# A fact with a place and a certainty, which is no better than `at_best`.
report <- function(kind, at, ..., at_best = sure) {
  keep_record(c(kind, at$file, at$line, ...), max(certainty(at), at_best))
}

emit_records <- function() {
  records <- as.list(state$records, all.names = TRUE)
  for (record in records[order(vapply(records, `[[`, 0L, "number"))]) {
    fields <- record$fields
    if (!is.null(record$level)) fields <- append(fields, certainty_names[[record$level]], after = 3L)
    if (!record$withdrawn) do.call(emit, as.list(from_ascii(fields)))
  }
}
