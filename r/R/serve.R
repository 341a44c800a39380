# The R that a worker starts. It serves task after task, each a chunk of the calls. src/worker/call_server.hpp
# has the other side. These functions travel with the calls (see zzz.R), so they use only R's own packages.

serve <- function(inputs) {
  work <- serve_setup(inputs)
  folder <- Sys.getenv("FERRY_CALLS")
  if (!nzchar(folder)) return(serve_bare(work, as.numeric(Sys.getenv("FERRY_TASK"))))
  Sys.unsetenv("FERRY_CALLS")
  server <- list2env(list(work = work, folder = folder, pid = Sys.getpid(), pace = 1, tidy_at = 1))
  repeat {
    # Nothing stays open while a call runs, since it may close every connection.
    requests <- fifo(file.path(folder, "requests"), "rb", blocking = TRUE)
    request <- readBin(requests, "double", 7L)
    close(requests)
    if (length(request) < 7L) break
    names(request) <- c("task", "attempt", "seed", "passed", "careful", "outcome", "signal")
    serve_task(server, as.list(request))
    serve_tidy(server)
  }
}

serve_read <- function(path, offset = 0) {
  connection <- file(path, "rb", raw = TRUE)
  on.exit(close(connection))
  seek(connection, offset)
  unserialize(connection)
}

serve_setup <- function(inputs) {
  work <- serve_read(file.path(inputs, "shared"))
  for (package in work$loaded) suppressPackageStartupMessages(loadNamespace(package))
  for (package in work$attached) serve_attach(package, work$stand_ins)
  # Or foreach would warn that a %dopar% in a call has no back end.
  if (isNamespaceLoaded("foreach")) asNamespace("foreach")$registerDoSEQ()
  session <- globalenv()
  list2env(work$globals, session)
  if (any(grepl("^[.]__[CT]__", names(work$globals)))) asNamespace("methods")$cacheMetaData(session)
  options(c(work$options, ferry.in_call = TRUE))
  work$inputs <- inputs
  work$loop <- do.call(serve_looper, serve_references(work$arguments, quote(more)),
                       envir = list2env(list(more = work$arguments), parent = baseenv()))
  if (!is.null(work$call)) {
    work$slices <- list2env(list(FUN = work$fun, more = work$more), parent = session)
    work$fun <- as.function(c(formals(function(i) NULL), work$call), work$slices)
  }
  work$streams <- if (!is.null(work$seed)) serve_streams(work$seed)
  work
}

serve_attach <- function(package, stand_ins) {
  if (package == "ferry" && !requireNamespace(package, quietly = TRUE)) {
    list2env(stand_ins[setdiff(names(stand_ins), names(globalenv()))], globalenv())
  } else {
    suppressPackageStartupMessages(library(package, character.only = TRUE))
  }
}

# Code for each of `values`. In a call, the values themselves would go with every warning and deparse().
serve_references <- function(values, name) {
  for (place in which(!serve_are_empty(values))) values[[place]] <- call("[[", name, place)
  as.list(values)
}

serve_are_empty <- function(values) vapply(values, function(value) is.name(value) && !nzchar(value), TRUE)

serve_chunk <- function(work, task, seed) {
  chunk <- if (is.null(work$offsets)) {
    serve_read(file.path(work$inputs, sprintf("%.0f", task)))
  } else {
    serve_read(file.path(work$inputs, "elements"), work$offsets[[task]])
  }
  chunk$values <- if (is.null(work$call)) chunk$columns[[1L]] else seq_len(chunk$size)
  if (!is.null(work$call)) work$slices$dots <- chunk$columns
  # R warns of its old way to sample, which the session has chosen.
  if (is.null(work$seed)) suppressWarnings(do.call(set.seed, c(list(seed %% 2^31), as.list(work$generator))))
  chunk
}

# The one loop that runs for every element. Handlers find its place and its values in `batch$frame`.
serve_looper <- function(...) {
  # Forced, or a result that keeps its frame would bring all the arguments home.
  for (place in which(!serve_are_empty(as.list(substitute(list(...)))[-1L]))) ...elt(place)
  function(FUN, X, from, to, stream, batch) { # nolint: object_name_linter. A traceback reads as lapply's.
    values <- vector("list", to - from + 1L)
    before <- from - 1L
    session <- globalenv()
    # The routine behind nextRNGStream(), whose own checks would cost as much as a tiny call.
    routine <- if (!is.null(stream)) asNamespace("parallel")$C_nextStream
    call_routine <- .Call
    batch$frame <- environment()
    batch$depth <- sys.nframe()
    for (i in from:to) {
      if (!is.null(stream)) {
        stream <- if (is.null(routine)) parallel::nextRNGStream(stream) else call_routine(routine, stream)
        session$.Random.seed <- stream
      }
      value <- forceAndCall(1L, FUN, X[[i]], ...)
      if (!is.null(value)) values[[i - before]] <- value
    }
  }
}

# For `ferry debug`: nothing is caught, so R's debugger stops at the error.
serve_bare <- function(work, task) {
  chunk <- serve_chunk(work, task, as.numeric(Sys.getenv("FERRY_SEED", "1")))
  work$loop(work$fun, chunk$values, 1L, chunk$size, serve_stream(work$streams, chunk$before), new.env())
}

serve_task <- function(server, request) {
  work <- server$work
  began <- proc.time()
  Sys.setenv(FERRY_TASK = sprintf("%.0f", request$task), FERRY_ATTEMPT = sprintf("%.0f", request$attempt))
  chunk <- serve_chunk(work, request$task, request$seed + request$passed)
  passed <- as.integer(request$passed)
  block <- if (request$outcome > 0) {
    list(first = chunk$before + passed, values = list(NULL), death = request[c("outcome", "signal")])
  }
  has_failed <- FALSE
  repeat {
    pace <- if (passed < request$passed + request$careful) 1 else server$pace
    ahead <- as.integer(min(pace, chunk$size - passed))
    now <- proc.time()
    cpu_seconds <- sum((now - began)[-3L])
    serve_reply(server, block, c(passed, ahead, chunk$size, has_failed && work$fails, cpu_seconds))
    if (ahead == 0L) break
    block <- serve_batch(work, chunk, passed + 1L, passed + ahead)
    # A process that the call forked, and that came back here, is no server.
    if (Sys.getpid() != server$pid) quit("no")
    has_failed <- has_failed || !is.null(block$error)
    passed <- passed + length(block$values)
    serve_pace(server, length(block$values), proc.time()[[3L]] - now[[3L]])
  }
}

# A block costs as much as hundreds of quick calls, and a crash loses the block that is under way.
serve_pace <- function(server, calls, seconds) {
  fitting <- calls * 0.02 / max(seconds, 0.001)
  server$pace <- max(1, floor(if (seconds < 0.002) max(server$pace, fitting) else fitting))
}

serve_reply <- function(server, block, facts) {
  path <- file.path(server$folder, "blocks")
  if (!is.null(block)) {
    bytes <- serialize(block, NULL, xdr = FALSE, version = 3L)
    whole <- file.size(path) + 8 + length(bytes)
    blocks <- file(path, "ab", raw = TRUE)
    writeBin(as.numeric(length(bytes)), blocks)
    writeBin(bytes, blocks)
    close(blocks)
    if (file.size(path) != whole) stop("there is no room for results in ", server$folder, call. = FALSE)
  }
  replies <- fifo(file.path(server$folder, "replies"), "wb", blocking = TRUE)
  writeBin(c(if (is.null(block)) file.size(path) else whole, facts), replies)
  close(replies)
}

# One task's garbage must not count against the next one's memory.
serve_tidy <- function(server) {
  now <- proc.time()[[3L]]
  if (now < server$tidy_at) return()
  gc(FALSE)
  server$tidy_at <- now + max(1, 50 * (proc.time()[[3L]] - now))
}
