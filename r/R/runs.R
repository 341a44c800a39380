# The program's own commands, with data frames for answers.

as_run <- function(status) structure(status, complaint = NULL, class = "ferry_run")

reference_to <- function(run) {
  if (is.list(run)) run <- run[["id"]]
  if (is_whole(run)) return(digits_of(run))
  if (is.character(run) && length(run) == 1L && !is.na(run)) return(run)
  refuse("`run` must be one run: its number, its name, \"last\", or what started it gave.")
}

references_to <- function(runs) {
  if (inherits(runs, "ferry_run")) return(reference_to(runs))
  vapply(if (is.data.frame(runs)) runs$id else runs, reference_to, "", USE.NAMES = FALSE)
}

print.ferry_run <- function(x, ...) {
  cat(sprintf("<ferry run %d (%s) on %s>\n", x$id, x$name, x$cluster))
  invisible(x)
}

# `columns` gives each one's type, as its NA.
frame_of <- function(rows, columns) {
  cell <- function(row, name) if (is.null(row[[name]])) columns[[name]] else row[[name]]
  cells <- lapply(names(columns), function(name) vapply(rows, cell, columns[[name]], name))
  structure(cells, names = names(columns), row.names = .set_row_names(length(rows)), class = "data.frame")
}

status_frame <- function(runs) {
  counts <- rep(list(NA_integer_), 6L)
  names(counts) <- c("total", "waiting", "running", "done", "failed", "cancelled")
  frame_of(lapply(runs, function(run) c(run, run$tasks)),
           c(list(id = NA_integer_, name = NA_character_, cluster = NA_character_, state = NA_character_),
             counts, list(waiting_reason = NA_character_, stopped = NA_character_)))
}

ferry_status <- function(run = NULL) {
  if (is.null(run)) return(status_frame(ask_program("status")))
  status_frame(lapply(references_to(run), function(reference) ask_program("status", c("--", reference))))
}

ferry_tasks <- function(run, failed = FALSE) {
  check_flag(failed, "failed")
  rows <- ask_program("tasks", c(option_words(list(failed = failed)), "--", reference_to(run)))
  tasks <- frame_of(rows, list(task = NA_integer_, state = NA_character_, reason = NA_character_,
                               exit_code = NA_integer_, attempts = NA_integer_, seconds = NA_real_,
                               cpu_seconds = NA_real_, max_rss_bytes = NA_real_, host = NA_character_))
  parameters <- if (length(rows) > 0L) lapply(rows[[1L]]$params, function(value) NA_character_)
  if (length(parameters) == 0L) return(tasks)
  values <- frame_of(lapply(rows, `[[`, "params"), parameters)
  names(values) <- make.unique(c(names(tasks), names(values)))[-seq_along(tasks)]
  cbind(tasks[1L], values, tasks[-1L])
}

ferry_logs <- function(run, task = NULL, failed = FALSE) {
  check_count(task, "task")
  check_flag(failed, "failed")
  rows <- ask_program("logs", c(option_words(list(task = task, failed = failed)), "--", reference_to(run)))
  frame_of(rows, list(task = NA_integer_, stdout = NA_character_, stderr = NA_character_))
}

ask_of_runs <- function(command, runs, options = list()) {
  references <- references_to(runs)
  if (length(references) > 0L) ask_program(command, c(option_words(options), "--", references))
}

ferry_cancel <- function(run) invisible(status_frame(ask_of_runs("cancel", run)))

ferry_clean <- function(run, force = FALSE) {
  check_flag(force, "force")
  rows <- ask_of_runs("clean", run, list(force = force))
  invisible(frame_of(rows, list(id = NA_integer_, name = NA_character_, cluster = NA_character_)))
}

ferry_wait <- function(run, .progress = NULL) {
  check_progress(.progress)
  status <- ask_program("status", c("--", reference_to(run)))
  bar <- new_progress(.progress)
  on.exit(clear_progress(bar))
  began <- seconds_now()
  with_way_back(status$id, "ferry_wait", {
    while (status$state %in% c("waiting", "running") && !isTRUE(status$stale)) {
      show_progress(bar, status, status$tasks)
      Sys.sleep(min(5, 0.1 + (seconds_now() - began) / 10))
      status <- ask_program("status", reference_to(status))
    }
    clear_progress(bar)
    status <- ask_program("wait", reference_to(status), allowed = 0:1)
  })
  complaint <- attr(status, "complaint")
  if (!is.null(complaint)) warning(message_of(complaint), call. = FALSE)
  status_frame(list(status))
}
