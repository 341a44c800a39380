# The program's own commands, with data frames for answers.

as_run <- function(status) structure(status, complaint = NULL, class = "ferry_run")

reference_to <- function(run) {
  if (is.list(run)) run <- run[["id"]]
  if (is_whole(run)) return(digits_of(run))
  if (is.character(run) && length(run) == 1L && !is.na(run)) return(run)
  fail("`run` must be one run: its number, its name, \"last\", or what started it gave.", class = "ferry_bad_input")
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
           c(list(id = NA_integer_, name = NA_character_, cluster = NA_character_, state = NA_character_), counts,
             list(waiting_reason = NA_character_, stopped = NA_character_)))
}

ferry_status <- function(run = NULL) {
  if (is.null(run)) return(status_frame(ask_program("status")))
  status_frame(lapply(references_to(run), function(reference) ask_program("status", c("--", reference))))
}

ferry_tasks <- function(run, failed = FALSE) {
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
  rows <- ask_program("logs", c(option_words(list(task = task, failed = failed)), "--", reference_to(run)))
  frame_of(rows, list(task = NA_integer_, stdout = NA_character_, stderr = NA_character_))
}

ferry_cancel <- function(run) invisible(status_frame(ask_program("cancel", c("--", references_to(run)))))

ferry_clean <- function(run, force = FALSE) {
  rows <- ask_program("clean", c(option_words(list(force = force)), "--", references_to(run)))
  invisible(frame_of(rows, list(id = NA_integer_, name = NA_character_, cluster = NA_character_)))
}

ferry_wait <- function(run, .progress = NULL) {
  status <- ask_program("status", c("--", reference_to(run)))
  bar <- new_progress(.progress)
  on.exit(clear_progress(bar))
  began <- proc.time()[[3L]]
  with_way_back(status$id, "ferry_wait", {
    while (status$state %in% c("waiting", "running") && !isTRUE(status$stale)) {
      show_progress(bar, status, status$tasks)
      Sys.sleep(min(5, 0.1 + (proc.time()[[3L]] - began) / 10))
      status <- ask_program("status", status$id)
    }
    clear_progress(bar)
    status <- ask_program("wait", status$id, allowed = 0:1)
  })
  complaint <- attr(status, "complaint")
  if (!is.null(complaint)) warning(sub("^error: ", "", paste(complaint, collapse = "\n")), call. = FALSE)
  status_frame(list(status))
}

ferry_run <- function(script, args = character(), each = list(), table = NULL, .on = NULL, .parallel = NULL,
                      .seed = NULL, .name = NULL, .resources = list(), .wait = TRUE, .progress = NULL) {
  check_text(script, "script")
  place <- placement(.on, .parallel, .name)
  resources <- checked_resources(.resources, c(resource_names, "ranks", "nodes", "spawn", "with", "cold", "after_each"))
  if (length(each) > 0L && (is.null(names(each)) || !all(nzchar(names(each))))) {
    fail("`each` needs names, as in list(year = 1980:2017).", class = "ferry_bad_input")
  }
  status <- with_folder(function(folder) {
    # As tables, so that no value is taken for a range, a list or a pattern.
    tables <- c(lapply(seq_along(each), function(i) each[i]), if (is.data.frame(table)) list(table))
    paths <- file.path(folder, sprintf("%d.csv", seq_along(tables)))
    Map(write_table, tables, paths)
    options <- list(on = place$on, name = place$name, rng_seed = checked_seed(.seed), detach = TRUE,
                    table = c(paths, if (is.character(table)) path.expand(table)))
    words <- c(option_words(c(options, place$resources, resources)), "--", path.expand(script), cells_of(args))
    ask_program("run", words, hear = function(line) if (!grepl("^  (follow|stop) it", line)) message(line))
  })
  if (isFALSE(.wait)) status_frame(list(status)) else ferry_wait(status$id, .progress)
}

cells_of <- function(values) {
  text <- if (is.numeric(values)) vapply(values, digits_of, "") else as.character(values)
  ifelse(is.na(text), "NA", text)
}

write_table <- function(columns, path) {
  quoted <- function(text) paste0("\"", gsub("\"", "\"\"", enc2utf8(text), fixed = TRUE), "\"")
  cells <- Map(function(name, values) quoted(c(name, cells_of(values))), names(columns), columns)
  writeLines(do.call(paste, c(unname(cells), sep = ",")), path, useBytes = TRUE)
}
