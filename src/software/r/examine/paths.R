# Paths, and where they lead.

# Marks a path, such as one from here() or getwd(), that is absolute here but moves with the project.
anchor_mark <- "QzAnchor"

anchored <- function(path) paste0(anchor_mark, path)
is_anchored <- function(path) startsWith(path, anchor_mark)
without_anchor <- function(path) substring(path, nchar(anchor_mark) + 1L)
is_absolute <- function(path) grepl("^(/|~[\\w.-]*(/|\\\\|$)|[A-Za-z]:[/\\\\]|\\\\\\\\)", path, perl = TRUE)
is_url <- function(path) grepl("^(https?|ftps?)://", path, perl = TRUE)
join_path <- function(folder, name) paste0(folder, if (!endsWith(folder, "/")) "/", name)
parent_folder <- function(path) sub("/[^/]*$", "", path)

path_parts <- function(path) {
  parts <- character()
  for (part in strsplit(path, "/", fixed = TRUE)[[1L]]) {
    if (part == "..") parts <- parts[-length(parts)] else if (!part %in% c("", ".")) parts <- c(parts, part)
  }
  parts
}

tidy_path <- function(path) paste0("/", paste(path_parts(path), collapse = "/"))

relative_to_workdir <- function(path) {
  to <- path_parts(path)
  from <- path_parts(state$workdir)
  both <- seq_len(min(length(to), length(from)))
  shared <- sum(cumprod(to[both] == from[both]))
  parts <- c(rep("..", length(from) - shared), to[seq_along(to) > shared])
  if (length(parts) == 0L) "." else paste(parts, collapse = "/")
}

# An absolute or anchored path; NULL if the text names no file, or the working folder is not known.
locate <- function(path) {
  not_a_file <- "^$|[\n\r]|^(stdin|clipboard.*)$|^/(dev|proc)/|^/vsi|^[\\w+]{2,}:|^\\||.QzAnchor"
  if (grepl(not_a_file, path, perl = TRUE) || nchar(path) > 4096L) return(NULL)
  if (is_absolute(path)) return(path)
  if (!is_anchored(path)) {
    if (is.null(state$folder)) return(NULL)
    path <- join_path(state$folder, path)
  }
  if (is_anchored(path)) anchored(tidy_path(without_anchor(path))) else path
}

# Where the file is on this machine.
real_path <- function(path) {
  path <- locate(path)
  if (is.null(path)) return(NULL)
  if (is_anchored(path)) return(without_anchor(path))
  path <- to_ascii(path.expand(from_ascii(path)))
  if (startsWith(path, "/")) tidy_path(path)
}
