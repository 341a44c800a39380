# Cores, parameters, random numbers, and calls that need a person or a network.

worker_arguments <- c("mc.cores", "cores", "ncores", "n.cores", "n_cores", "num.cores", "num_cores", "ncpus",
                      "Ncpus", "workers", "nthread", "nthreads", "nThread", "n.threads", "n_threads",
                      "num.threads", "num_threads", "threads", "parallel_chains")

is_count <- function(count) is_scalar(count) && is.numeric(count) && count >= 1 && count < 1e6

report_workers <- function(count, name, at) {
  if (is_count(count)) report("workers", at, sprintf("%d", as.integer(count)), name)
}

report_workers_among <- function(values, call, at) {
  # In a list or a table, `workers` is as likely to be people.
  if (is.null(names(values)) || call$name %in% c("c", "data.frame", "tibble", "data.table")) return()
  for (i in which(names(values) %in% worker_arguments)) {
    note("uses_cores")
    report_workers(values[[i]], spelt_name(call), at)
  }
}

# A function from the table whose last formal argument is a number of workers.
walk_workers <- function(call, at) {
  formals <- call$role$formals
  note("uses_cores")
  count <- argument_values(call, at, formals)[[formals[[length(formals)]]]]
  if (!grepl("MPI|mpi", call$name) && !identical(call$arguments[["type"]], "MPI")) {
    report_workers(count, spelt_name(call), at)
  } else {
    report("mpi_workers", at, if (is_count(count)) sprintf("%d", as.integer(count)) else "", spelt_name(call))
  }
  NULL
}

walk_core_count <- function(call, at) {
  walk_arguments(call$arguments, at, FALSE)
  note("uses_cores")
  list(cores_line = at$line)
}

# Follows a count of cores through a subtraction, and then to any max() or comparison that protects it.
fold_cores <- function(name, values, at) {
  if (name %in% c("max", "<", "<=", ">", ">=", "==")) {
    for (value in Filter(is.list, values)) {
      if (!is.null(value$spare)) assign("withdrawn", TRUE, envir = value$spare)
    }
    return(NULL)
  }
  first <- values[[1L]]
  if (!is.list(first)) return(NULL)
  if (name %in% c("as.integer", "as.numeric")) return(first)
  if (name == "-" && length(values) == 2L) report_spare_cores(first$cores_line, values[[2L]], at)
}

report_spare_cores <- function(line, spare, at) {
  if (!is.null(line) && is_scalar(spare) && is.numeric(spare) && spare >= 1) {
    list(spare = report("spare_cores", at, sprintf("%.0f", spare)))
  }
}

walk_options <- function(call, at) {
  values <- walk_arguments(call$arguments, at, TRUE)
  report_workers_among(values, call, at)
  # With a handler, Rscript carries on after an error.
  if (!is.null(call$arguments[["error"]])) may_jump("unknown")
  NULL
}

walk_getenv <- function(call, at) {
  # Constant names are judged as all strings are.
  if (!is.character(argument_values(call, at, "x")$x)) note("uses_parameters")
  NULL
}

walk_seed <- function(call, at) {
  seed <- argument_values(call, at, "seed")$seed
  if (is_scalar(seed) && certainty(at) == sure) note("fixed_seed", at$file, at$line)
  NULL
}

walk_interactive <- function(call, at) {
  walk_arguments(call$arguments, at, forced_arguments(call))
  report("call", at, "interactive", spelt_name(call))
  NULL
}

walk_download <- function(call, at) {
  walk_arguments(call$arguments, at, seq_along(call$arguments) == 1L)
  report("call", at, "download", spelt_name(call))
  make_anything()
}
