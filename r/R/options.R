# From R's arguments to the program's options.

resource_names <- c(
  "cpus", "mem", "time", "gpus", "max_mem", "max_time", "budget", "whole_node", "workers", "stagger", "retries",
  "keep_going", "account", "queue", "option", "module", "conda", "container", "env", "after", "after_any", "in",
  "fetch", "no_fetch", "mail", "mail_on", "notify", "no_check", "no_install", "yes"
)
# As the settings files spell them.
plurals <- c(options = "option", modules = "module")

check_text <- function(value, name) {
  if (is.null(value) || (is.character(value) && length(value) == 1L && !is.na(value) && nzchar(value))) {
    return(invisible())
  }
  fail("`", name, "` must be one string.", class = "ferry_bad_input")
}

is_whole <- function(value) {
  is.numeric(value) && length(value) == 1L && isTRUE(value == round(value) && abs(value) < 2^31)
}

check_count <- function(value, name) {
  if (is.null(value) || (is_whole(value) && value >= 1)) return(invisible())
  fail("`", name, "` must be one whole number, 1 or more.", class = "ferry_bad_input")
}

words_for <- function(name, value) {
  option <- paste0("--", chartr("_", "-", name))
  if (inherits(value, "ferry_run")) value <- value$id
  if (inherits(value, "difftime")) value <- paste0(digits_of(ceiling(as.numeric(value, units = "secs"))), "s")
  if (is.list(value)) value <- unlist(lapply(value, function(one) if (is.list(one)) one$id else one))
  if (anyNA(value)) fail("`", name, "` holds an NA.", class = "ferry_bad_input")
  if (is.logical(value) && name != "env") return(if (isTRUE(value)) option)
  text <- if (is.numeric(value)) vapply(value, digits_of, "") else as.character(value)
  if (name == "env" && !is.null(names(value))) text <- paste0(names(value), "=", text)
  if (name == "mail_on") text <- paste(text, collapse = ",")
  sprintf("%s=%s", option, text)
}

option_words <- function(options) {
  as.character(unlist(Map(words_for, names(options), options), use.names = FALSE))
}

checked_resources <- function(resources, known = resource_names) {
  resources <- as.list(resources)
  given <- names(resources)
  if (length(resources) > 0L && (is.null(given) || !all(nzchar(given)))) {
    fail("Resources need names, as in list(mem = \"4G\", time = \"2h\").", class = "ferry_bad_input")
  }
  given[given %in% names(plurals)] <- plurals[given[given %in% names(plurals)]]
  for (name in setdiff(given, known)) {
    near <- c(known[startsWith(name, known) | endsWith(name, known)], agrep(name, known, value = TRUE))
    fail("There is no resource `", name, "`.\n",
         if (length(near) > 0L) paste0("Did you mean `", near[[1L]], "`?") else paste("Use", toString(known)),
         class = "ferry_bad_input")
  }
  names(resources) <- given
  resources[lengths(resources) > 0L]
}

# Where and how a run is carried out: all that `resume` could change, and its place.
placement <- function(on = NULL, parallel = NULL, name = NULL, resources = list()) {
  check_text(on, ".on")
  check_text(name, ".name")
  check_count(parallel, ".parallel")
  if (is.null(on)) on <- getOption("ferry.on")
  list(on = on, name = name, resources = c(checked_resources(resources), parallel = parallel))
}
