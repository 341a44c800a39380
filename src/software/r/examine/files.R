# The files that the script reads and writes, and the functions that do so.

made_key <- function(path) real_path(path) %||% locate(path)

note_made <- function(path) {
  key <- made_key(path)
  if (!is.null(key)) assign(key, TRUE, envir = state$made)
}

make_anything <- function() {
  state$made_anything <- TRUE
  NULL
}

# Whether the script may have made the file, or a folder that it is in.
may_be_made <- function(path) {
  key <- made_key(path)
  while (!state$made_anything && length(key) == 1L && nzchar(key)) {
    if (!is.null(state$made[[key]])) return(TRUE)
    key <- if (grepl("/", key, fixed = TRUE)) parent_folder(key)
  }
  state$made_anything
}

# `kind` is "read", "write" or "path".
report_access <- function(kind, paths, at, call = NULL, at_best = sure) {
  if (kind == "write") note_written(paths)
  if (!is.character(paths)) return(NULL)
  for (path in paths[!is.na(paths)]) {
    if (kind == "read" && is_url(path)) report("call", at, "download", spelt_name(call))
    if (kind != "path" || is_absolute(path)) report_path(kind, path, at, at_best)
  }
  NULL
}

report_path <- function(kind, path, at, at_best) {
  located <- locate(path)
  if (is.null(located)) return()
  if (kind == "read" && may_be_made(path)) at_best <- maybe
  shown <- if (is_anchored(located)) relative_to_workdir(without_anchor(located)) else located
  report(kind, at, shown, at_best = at_best)
}

note_written <- function(paths) {
  if (is.list(paths) && isTRUE(paths$elsewhere)) return()
  state$effects <- state$effects + 1L
  if (!is.character(paths) || anyNA(paths)) return(make_anything())
  # A pattern, as in png("plot%d.png"), stands for many files.
  if (matches_any("%[0-9]*d", paths)) make_anything()
  for (path in paths) note_made(path)
}

# A reader, writer or other file function from the table.
walk_file_function <- function(call, at) {
  role <- call$role
  given <- argument_values(call, at, role$formals)
  # These only warn of a missing archive.
  unpacks <- call$name %in% c("unzip", "untar")
  for (i in which(role$formals %in% names(given) & nzchar(role$kinds))) {
    path <- given[[role$formals[[i]]]]
    report_access(role$kinds[[i]], path, at, call, if (unpacks || length(path) > 1L) maybe else sure)
  }
  if (call$name %in% c("load", "sourceCpp")) forget_constants()
  if (unpacks || call$name %in% c("file.copy", "file.rename", "file.symlink")) make_anything()
  if (call$name %in% c("download.file", "curl_download")) report("call", at, "download", spelt_name(call))
  NULL
}

walk_ggsave <- function(call, at) {
  given <- argument_values(call, at, c("filename", "plot", "device", "path"))
  path <- given$filename
  if ("path" %in% names(given)) {
    path <- if (is_string(path) && is_string(given$path)) join_path(given$path, path)
  }
  report_access("write", path, at, call)
}

# fread() runs its input as a command if it has a space and is not a file.
walk_fread <- function(call, at) {
  given <- argument_values(call, at, c("input", "file", "text", "cmd"))
  input <- given[["input"]]
  spaced <- is_string(input) && grepl(" ", input, fixed = TRUE) && !grepl("\n", input, fixed = TRUE)
  if (!spaced) return(report_access("read", given$file %||% input, at, call))
  if (is_absolute(input) && !grepl("[|<]| [-/]|/s?bin/", input)) report_access("read", input, at, call, maybe)
  NULL
}

# A connection that is not opened stands for its path, until something reads or writes it.
walk_connection <- function(call, at) {
  given <- argument_values(call, at, c("description", "open"))
  if (!"open" %in% names(given) || identical(given$open, "")) return(given$description)
  if (!is_string(given$open)) return(make_anything())
  report_access(if (startsWith(given$open, "r")) "read" else "write", given$description, at, call)
  list(elsewhere = TRUE)
}

# stdout(), tempfile() and the like, which no constant path can name.
walk_elsewhere <- function(call, at) {
  walk_arguments(call$arguments, at, TRUE)
  list(elsewhere = TRUE)
}

walk_setwd <- function(call, at) {
  folder <- argument_values(call, at, "dir")$dir
  report("call", at, "setwd", spelt_name(call))
  previous <- state$folder
  state$folder <- if (is_string(folder)) locate(folder)
  state$folder_changed <- TRUE
  state$effects <- state$effects + 1L
  previous
}

# withr::with_dir() and the like run code in another folder or with other libraries.
walk_moved <- function(call, at) {
  folder <- state$folder
  state$folder <- NULL
  walk_arguments(call$arguments, at, FALSE)
  if (call$name != "local_dir") state$folder <- folder
  NULL
}

walk_system <- function(call, at) {
  values <- walk_arguments(call$arguments, at, seq_along(call$arguments) == 1L)
  note("uses_cores")
  note("uses_parameters")
  if (matches_any("(?i)install", unlist(Filter(is.character, values)))) change_library()
  make_anything()
}
