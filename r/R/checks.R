# The package's own errors, and refusing bad arguments before anything is submitted.

fail <- function(..., class = NULL, data = list()) {
  stop(structure(c(list(message = paste0(...), call = NULL), data),
                 class = c(class, "ferry_error", "error", "condition")))
}

refuse <- function(...) fail(..., class = "ferry_bad_input")

are_words <- function(value) is.character(value) && !anyNA(value) && all(nzchar(value))

check_text <- function(value, name) {
  if (is.null(value) || (are_words(value) && length(value) == 1L)) return(invisible())
  refuse("`", name, "` must be one string.")
}

check_words <- function(value, name) {
  if (!is.null(value) && !are_words(value)) refuse("`", name, "` must be a character vector of names.")
}

check_flag <- function(value, name) {
  if (!isTRUE(value) && !isFALSE(value)) refuse("`", name, "` must be TRUE or FALSE.")
}

check_progress <- function(progress) if (!is.null(progress)) check_flag(progress, ".progress")

is_whole <- function(value) {
  is.numeric(value) && length(value) == 1L && isTRUE(value == round(value) && abs(value) < 2^31)
}

check_count <- function(value, name) {
  if (is.null(value) || (is_whole(value) && value >= 1)) return(invisible())
  refuse("`", name, "` must be one whole number, 1 or more.")
}

check_errors <- function(errors) {
  if (identical(errors, "stop") || identical(errors, "return")) return(invisible())
  refuse("`.errors` must be \"stop\" or \"return\".")
}

check_seed <- function(seed) {
  if (is.null(seed) || isTRUE(seed) || isFALSE(seed) || is_whole(seed)) return(invisible())
  refuse("`.seed` must be one whole number, TRUE or NULL.")
}

check_name <- function(name) {
  check_text(name, ".name")
  if (isTRUE(grepl("^([0-9]+|last)$", name))) {
    refuse("`.name` cannot be a number or \"last\", which mean other runs.")
  }
}

has_all_names <- function(values) length(values) == 0L || are_words(names(values))

suggestion_for <- function(name, known) {
  near <- c(known[startsWith(name, known) | endsWith(name, known)], agrep(name, known, value = TRUE))
  if (length(near) > 0L) paste0("Did you mean `", near[[1L]], "`?") else paste("Use", toString(known))
}

# A misspelt option lands in `...`, and would fail every call, but only after the wait in the queue.
check_dots <- function(fun, dots) {
  taken <- names(formals(fun))
  if (is.primitive(fun) || "..." %in% taken) return()
  for (name in grep("^[.]", names(dots), value = TRUE)) {
    if (any(startsWith(as.character(taken), name))) next
    refuse("`", name, "` is an argument neither of ferry nor of the function.\n",
           if (substring(name, 2L) %in% resource_names) {
             sprintf("Use .resources = list(%s = ...)", substring(name, 2L))
           } else {
             suggestion_for(name, setting_names())
           })
  }
}
