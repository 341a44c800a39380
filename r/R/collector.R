# Follows a run, and keeps what its calls have returned so far.

pending <- 0L
failed <- 1L
done <- 2L

new_collector <- function(run) {
  collector <- list2env(list(reference = reference_to(run), run = if (inherits(run, "ferry_run")) run,
                             length = 0, is_over = FALSE, said = list(), failed_tasks = numeric()))
  collector$folder <- scratch_path()
  folder <- collector$folder
  reg.finalizer(collector, function(collector) unlink(folder, recursive = TRUE))
  collector
}

# Waits at most `patience` seconds for the run's end or, if `eager`, for any news.
look <- function(collector, patience = 0, eager = FALSE) {
  options <- list(into = collector$folder, patience = patience, failed = length(collector$failed_tasks),
                  length = if (eager) collector$length)
  seen <- ask_program("_collect", c(option_words(options), "--", collector$reference))
  collector$run <- as_run(seen$run)
  collector$reference <- reference_to(collector$run)
  collector$is_over <- seen$over
  collector$seen <- seen
  collector$failed_tasks <- as.numeric(unlist(lapply(seen$failed, function(ends) ends[[1L]]:ends[[2L]])))
  read_blocks(collector, seen$path, seen$length)
  collector
}

read_blocks <- function(collector, path, length) {
  if (length <= collector$length) return()
  connection <- file(path, "rb", raw = TRUE)
  on.exit(close(connection))
  seek(connection, collector$length)
  while (collector$length < length) {
    size <- readBin(connection, "double")
    block <- unserialize(readBin(connection, "raw", size))
    suspendInterrupts({
      if (collector$length == 0) take_receipt(collector, block) else take_block(collector, block)
      collector$length <- collector$length + 8 + size
    })
  }
}

take_receipt <- function(collector, receipt) {
  if (receipt$format > receipt_format) {
    fail("Run ", collector$run$id, " was started by a later version of this package.\nUpgrade it.")
  }
  collector$receipt <- receipt
  collector$values <- vector("list", receipt$count)
  collector$states <- integer(receipt$count)
}

# A task can run more than once. An element keeps its first value, and has an error only while it has none.
take_block <- function(collector, block) {
  # Taken out while they change, or R would copy them for every block.
  values <- collector$values
  states <- collector$states
  collector$values <- collector$states <- NULL
  indices <- seq.int(block$first, length.out = length(block$values))
  last <- indices[[length(indices)]]
  if (last > length(states)) states <- c(states, integer(last - length(states)))
  is_new <- states[indices] != done
  values[indices[is_new]] <- block$values[is_new]
  states[indices[is_new]] <- done
  fault <- block[names(block) %in% c("error", "death")]
  if (length(fault) > 0L && is_new[[length(is_new)]]) {
    states[[last]] <- failed
    values[[last]] <- fault
  }
  collector$values <- values
  collector$states <- states
  if (length(block$said) == 0L) return()
  elements <- vapply(block$said, `[[`, 0, "element")
  collector$said <- c(collector$said, block$said[is_new[elements - block$first + 1]])
}

# Repeats what the calls printed and signalled, in the order of their elements, up to this one.
relay <- function(collector, up_to = Inf) {
  if (length(collector$said) == 0L) return()
  elements <- vapply(collector$said, `[[`, 0, "element")
  due <- collector$said[elements <= up_to][order(elements[elements <= up_to])]
  collector$said <- collector$said[elements > up_to]
  for (note in due) {
    cat(rawToChar(note$text[note$text != 0L]))
    if (inherits(note$condition, "warning")) warning(note$condition)
    if (inherits(note$condition, "message")) message(note$condition)
  }
}
