# From a function and its elements to a run.
#
# `work` holds `fun`; `columns`, one list or vector for each argument that varies; `arguments`, which do not;
# `names`, of the result; `call`, if `fun` is not to be called as by lapply(); and `shape`, for the result.

chunk_ends <- function(count, chunk_size, place) {
  # A time limit is a task's, and whoever gives one means an element's.
  if (is.null(chunk_size) && !is.null(place$resources[["time"]])) chunk_size <- 1L
  if (is.null(chunk_size)) chunk_size <- ceiling(count / usual_tasks(place$on))
  unique(c(seq_len(count %/% chunk_size) * chunk_size, count))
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
