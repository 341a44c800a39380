# From R's arguments to the program's options.

resource_names <- c(
  "cpus", "mem", "time", "gpus", "max_mem", "max_time", "budget", "whole_node", "workers", "stagger",
  "retries", "keep_going", "account", "queue", "option", "module", "conda", "container", "env", "after",
  "after_any", "in", "fetch", "no_fetch", "mail", "mail_on", "notify", "no_check", "no_install", "yes"
)
script_resource_names <- c(resource_names, "ranks", "nodes", "spawn", "with", "cold", "after_each",
                           "checkpoint", "checkpoint_warning", "checkpoint_every")
# With any of these, a task does not get the session's own R and libraries.
software_names <- c("module", "conda", "container")
# As the settings files spell them.
plurals <- c(options = "option", modules = "module")

digits_of <- function(number) {
  format(number, scientific = FALSE, trim = TRUE, digits = 15L, decimal.mark = ".")
}

cells_of <- function(values) {
  text <- if (is.numeric(values)) vapply(values, digits_of, "") else as.character(values)
  ifelse(is.na(text), "NA", text)
}

plain_value <- function(value) {
  if (is.list(value) && "id" %in% names(value) && is.object(value)) return(value$id) # a run, or its status
  if (inherits(value, "difftime")) return(paste0(digits_of(ceiling(as.numeric(value, units = "secs"))), "s"))
  if (is.list(value)) unlist(lapply(value, plain_value)) else value
}

texts_for <- function(name, value) {
  text <- cells_of(value)
  if (name == "env" && are_words(names(value))) text <- paste0(names(value), "=", text)
  if (name == "mail_on") paste(text, collapse = ",") else text
}

words_for <- function(name, value) {
  option <- paste0("--", chartr("_", "-", name))
  value <- plain_value(value)
  if (is.null(value)) return(NULL)
  if (!is.atomic(value) || anyNA(value)) refuse("`", name, "` must be text, a number or TRUE, with no NA.")
  if (is.logical(value) && name != "env") return(if (isTRUE(value)) option)
  sprintf("%s=%s", option, texts_for(name, value))
}

# Variables go one by one: beside a number TRUE would be 1, and beside a string 100000 would be 1e+05.
option_words <- function(options) {
  words <- Map(function(name, value) {
    if (name != "env" || !is.vector(value)) return(words_for(name, value))
    lapply(seq_along(value), function(i) words_for(name, value[i]))
  }, names(options), options)
  as.character(unlist(words, use.names = FALSE))
}

checked_resources <- function(resources, known = resource_names) {
  if (!is.null(resources) && !is.vector(resources)) refuse("`.resources` must be a list.")
  resources <- as.list(resources)
  if (!has_all_names(resources)) refuse("Resources need names, as in list(mem = \"4G\", time = \"2h\").")
  given <- names(resources)
  given[given %in% names(plurals)] <- plurals[given[given %in% names(plurals)]]
  for (name in setdiff(given, known)) {
    refuse("There is no resource `", name, "`.\n", suggestion_for(name, known))
  }
  option_words(resources)
  names(resources) <- given
  resources[lengths(resources) > 0L]
}

# Where and how a run is carried out: all that `resume` could change, and its place.
placement <- function(on = NULL, parallel = NULL, name = NULL, resources = list()) {
  check_text(on, ".on")
  check_name(name)
  check_count(parallel, ".parallel")
  if (is.null(on)) on <- getOption("ferry.on")
  check_text(on, "ferry.on")
  list(on = on, name = name, resources = c(checked_resources(resources), parallel = parallel))
}
