# From a function and its elements to a run.
#
# `work` holds `fun`; `columns`, one list or vector for each argument that varies; `arguments`, which do not;
# `names`, of the result; `call`, if `fun` is not to be called as by lapply(); and `shape`, for the result.

receipt_format <- 1L
# They change what a call returns or prints.
travelling_options <- c("digits", "scipen", "OutDec", "width", "warn", "contrasts", "na.action", "ts.eps",
                        "stringsAsFactors", "expressions")

# A task costs a worker some milliseconds. On a cluster they are small, so that many nodes can share them.
usual_tasks <- function(on) if (seems_local(on)) 32 * max(length(parallel::mcaffinity()), 2L) else 10000

chunk_ends <- function(count, chunk_size, place) {
  # A time limit is a task's, and whoever gives one means an element's.
  if (is.null(chunk_size) && !is.null(place$resources[["time"]])) chunk_size <- 1L
  if (is.null(chunk_size)) chunk_size <- ceiling(count / usual_tasks(place$on))
  unique(c(seq_len(count %/% chunk_size) * chunk_size, count))
}

# A guess that errs towards a cluster: the program alone decides where a run goes.
seems_local <- function(on) {
  if (is.null(on)) on <- default_cluster_setting()
  if (!is.null(on)) return(on == "local")
  folders <- strsplit(Sys.getenv("PATH"), ":")[[1L]]
  !any(file.exists(outer(folders, c("sbatch", "qsub", "bsub"), file.path)))
}

project_settings <- function(folder = getwd()) {
  is_project <- any(file.exists(file.path(folder, c("ferry.toml", ".here", ".git")))) ||
    length(dir(folder, "[.]Rproj$")) > 0L
  if (is_project) return(file.path(folder, "ferry.toml"))
  if (dirname(folder) != folder) project_settings(dirname(folder))
}

default_cluster_setting <- function() {
  home <- Sys.getenv("XDG_CONFIG_HOME")
  paths <- c(project_settings(), file.path(if (nzchar(home)) home else "~/.config", "ferry", "config.toml"))
  lines <- unlist(lapply(paths[file.access(paths, 4L) == 0L & !dir.exists(paths)], readLines, warn = FALSE))
  lines <- grep("^\\s*[\"']?default_cluster[\"']?\\s*=", lines, value = TRUE, useBytes = TRUE)
  if (length(lines) > 0L) sub("^[^=]*=\\s*[\"']([^\"']*).*", "\\1", lines[[1L]], useBytes = TRUE)
}

slice_of <- function(column, indices) {
  if (indices[[length(indices)]] > length(column)) indices <- (indices - 1) %% length(column) + 1
  if (is.vector(column) && !is.object(column)) return(unname(column[indices]))
  lapply(indices, function(i) column[[i]])
}

with_file <- function(folder, name, write) {
  connection <- file(file.path(folder, name), "wb")
  on.exit(close(connection))
  withCallingHandlers(write(connection), error = function(error) {
    if (!inherits(error, "ferry_error")) {
      fail("The calls could not be written in ", folder, ": ", conditionMessage(error),
           "\nFree some space there, or start R with another TMPDIR.")
    }
  })
}

write_elements <- function(work, needs, ends, connection) {
  offsets <- numeric(length(ends))
  has_pointer <- FALSE
  befores <- c(0, ends)
  for (task in seq_along(ends)) {
    offsets[[task]] <- seek(connection)
    before <- befores[[task]]
    columns <- lapply(work$columns, slice_of, (before + 1):ends[[task]])
    chunk <- list(before = before, size = ends[[task]] - before, columns = columns)
    has_pointer <- write_value(chunk, connection) || has_pointer
  }
  if (has_pointer) check_all_travel(c(structure(work$columns, names = work$labels), needs$locals))
  offsets
}

# Each block of a run's results is its length, then one value. The receipt is the first.
write_receipt <- function(folder, receipt) {
  bytes <- serialize(c(list(format = receipt_format), receipt), NULL, xdr = FALSE, version = 3L)
  with_file(folder, "receipt", function(connection) {
    writeBin(as.numeric(length(bytes)), connection)
    writeBin(bytes, connection)
  })
}

write_shared <- function(folder, work, needs, ...) {
  session_options <- options()[intersect(travelling_options, names(.Options))]
  shared <- list(fun = work$fun, arguments = as.list(work$arguments), more = work$more, call = work$call,
                 seed = work$seed, globals = needs$globals, attached = needs$attached, loaded = needs$loaded,
                 stand_ins = if ("ferry" %in% needs$attached) stand_ins(),
                 options = session_options, generator = RNGkind(), ...)
  if (with_file(folder, "shared", function(connection) write_value(shared, connection))) {
    check_all_travel(c(needs$globals, needs$locals, labelled_parts(c(work$arguments, work$more), "..."),
                       FUN = work$fun))
  }
  with_file(folder, "server", function(connection) write_value(server, connection))
  file.copy(system.file("serve.R", package = "ferry"), folder)
}

with_folder <- function(use) {
  folder <- tempfile("ferry", tempdir(TRUE))
  dir.create(folder, mode = "0700")
  on.exit(unlink(folder, recursive = TRUE))
  use(folder)
}

start_calls <- function(folder, tasks, place, packages, default_name, more = list()) {
  # Without a seed, each task still gets numbers of its own, and the session's generator is not touched.
  entropy <- floor(as.numeric(Sys.time()) * 1e6 + Sys.getpid() * 7919) %% 2^31
  options <- c(list(inputs = folder, tasks = tasks, on = place$on, name = c(place$name, default_name)[[1L]],
                    package = packages, rng_seed = entropy), place$resources, more)
  as_run(ask_program("_call", option_words(options)))
}

submit_work <- function(work, needs, place, receipt, chunk_size) {
  # An error that is returned in place is no failure of its task, unless that is to be retried.
  fails <- receipt$errors == "stop" || !is.null(place$resources[["retries"]])
  ends <- chunk_ends(work$count, chunk_size, place)
  with_folder(function(folder) {
    offsets <- with_file(folder, "elements", function(to) write_elements(work, needs, ends, to))
    write_shared(folder, work, needs, offsets = offsets, fails = fails)
    write_receipt(folder, c(receipt, list(count = work$count, ends = ends, names = work$names,
                                          shape = work$shape, hints = hints_of(work))))
    start_calls(folder, length(ends), place, needs$packages, work$title,
                list(keep_going = receipt$errors == "return", directives = work$directives))
  })
}

# What names an element in a message, beside its number.
hints_of <- function(work) {
  column <- work$columns[1L][[1L]]
  if (is.atomic(column) && length(column) <= 1e4 && !isS4(column)) column
}

# The run of this name, if it is for the very same call.
earlier_run <- function(place, fingerprint) {
  collector <- tryCatch(look(new_collector(place$name)), ferry_bad_input = function(error) NULL)
  if (is.null(collector$receipt$fingerprint)) return(NULL)
  run <- collector$run
  changed <- names(fingerprint)[which(fingerprint != collector$receipt$fingerprint[names(fingerprint)])]
  if (length(changed) > 0L) {
    message(sprintf("The %s changed since run %d (%s), so its results are not reused.",
                    paste(changed, collapse = " and the "), run$id, run$name),
            if (!collector$is_over) sprintf(" That run goes on; ferry_cancel(%d) stops it.", run$id))
    return(NULL)
  }
  if (run$state != "done" && !is.null(place$on) && place$on != run$cluster) {
    refuse(sprintf("Run %d (%s) is unfinished on %s. Use .on = \"%3$s\" to go on with it, or another .name.",
                   run$id, run$name, run$cluster))
  }
  message(sprintf("Picking up run %d (%s): %s of %s elements are done.", run$id, run$name,
                  with_commas(sum(collector$states == done)), with_commas(collector$receipt$count)))
  if (collector$is_over && run$state != "done") resume_calls(collector, place)
  collector
}

resume_calls <- function(collector, place) {
  fixed <- c("in", "after", "after_any")
  words <- option_words(place$resources[!names(place$resources) %in% fixed])
  ask_program("resume", c(collector$reference, "--detach", words), hear = function(line) {
    if (!grepl("^(run [0-9]+|  (follow|stop) it)", line)) message(line)
  })
  collector$is_over <- FALSE
  collector$states[collector$states == failed] <- pending
}

checked_seed <- function(seed) {
  check_seed(seed)
  if (isTRUE(seed)) sample.int(.Machine$integer.max, 1L) else if (is.numeric(seed)) as.integer(seed)
}

carry_out <- function(work, where, .on = NULL, .parallel = NULL, .seed = NULL, .name = NULL,
                      .resources = list(), .errors = "stop", .wait = TRUE, .export = NULL, .packages = NULL,
                      .chunk_size = NULL, .progress = NULL) {
  place <- placement(.on, .parallel, .name, .resources)
  check_errors(.errors)
  check_flag(.wait, ".wait")
  check_words(.export, ".export")
  check_words(.packages, ".packages")
  check_count(.chunk_size, ".chunk_size")
  check_progress(.progress)
  work$seed <- checked_seed(.seed)
  work$seed_asked <- if (isTRUE(.seed)) TRUE else work$seed
  if (work$count == 0L) return(shaped(list(), work))
  if (is_nested(place$on)) return(carry_out_here(work, .errors, .wait, exported(.export, where), .packages))
  needs <- find_needs(list(work$fun, work$arguments, work$columns, work$more), .export, .packages, where)
  needs$globals <- needs$globals[!names(needs$globals) %in% work$unwanted]
  fingerprint <- if (!is.null(.name)) fingerprint_of(work, needs)
  collector <- if (!is.null(.name)) earlier_run(place, fingerprint)
  if (is.null(collector)) {
    receipt <- list(fingerprint = fingerprint, errors = .errors)
    collector <- new_collector(submit_work(work, needs, place, receipt, .chunk_size))
  }
  if (.wait) gather(collector, TRUE, .errors, .progress) else collector$run
}
