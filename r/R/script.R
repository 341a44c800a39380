# Running a script, or a sweep of it.

ferry_run <- function(script, args = character(), each = list(), table = NULL, .on = NULL, .parallel = NULL,
                      .seed = NULL, .name = NULL, .resources = list(), .wait = TRUE, .progress = NULL) {
  check_text(if (is.null(script)) "" else script, "script")
  check_flag(.wait, ".wait")
  check_progress(.progress)
  check_sweep(each, table)
  place <- placement(.on, .parallel, .name)
  resources <- checked_resources(.resources, script_resource_names)
  status <- with_folder(function(folder) {
    # As tables, so that no value is taken for a range, a list or a pattern.
    tables <- c(lapply(seq_along(each), function(i) each[i]), if (is.data.frame(table)) list(table))
    paths <- file.path(folder, sprintf("%d.csv", seq_along(tables)))
    Map(write_table, tables, paths)
    options <- list(on = place$on, name = place$name, rng_seed = checked_seed(.seed), detach = TRUE,
                    table = c(paths, if (is.character(table)) path.expand(table)))
    words <- c(option_words(c(options, place$resources, resources)), "--", path.expand(script),
               cells_of(args))
    ask_program("run", words, hear = function(line) if (!grepl("^  (follow|stop) it", line)) message(line))
  })
  if (.wait) ferry_wait(status$id, .progress) else status_frame(list(status))
}

check_sweep <- function(each, table) {
  if (!is.list(each) && !is.null(each) || !has_all_names(each)) {
    refuse("`each` is a list, and needs names, as in list(year = 1980:2017).")
  }
  for (name in names(each)[lengths(each) == 0L]) refuse("`each` has no values for `", name, "`.")
  if (!is.null(table) && !is.data.frame(table) && !are_words(table)) {
    refuse("`table` must be a data frame, or the path of a CSV or TSV file.")
  }
}

write_table <- function(columns, path) {
  quoted <- function(text) paste0("\"", gsub("\"", "\"\"", enc2utf8(text), fixed = TRUE), "\"")
  cells <- Map(function(name, values) quoted(c(name, cells_of(values))), names(columns), columns)
  writeLines(do.call(paste, c(unname(cells), sep = ",")), path, useBytes = TRUE)
}
