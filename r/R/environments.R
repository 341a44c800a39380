# Finding and reading variables.

# One that is sent by name, and not by value.
is_shared_environment <- function(where) {
  identical(where, globalenv()) || identical(where, baseenv()) || identical(where, emptyenv()) ||
    isNamespace(where) || startsWith(environmentName(where), "package:")
}

is_on_search_path <- function(where) {
  any(vapply(seq_along(search()), function(place) identical(where, as.environment(place)), TRUE))
}

home_of <- function(name, where, mode) {
  while (!identical(where, emptyenv())) {
    if (exists(name, where, mode = mode, inherits = FALSE)) return(where)
    where <- parent.env(where)
  }
  NULL
}

# NULL unless the variable is in one of the frames that travel with code.
frame_holding <- function(name, where) {
  home <- home_of(name, where, "any")
  if (!is.null(home) && !is_shared_environment(home) && !is_on_search_path(home)) home
}

# This forces an argument, whose promise could not be kept elsewhere. One that is missing may go unused.
named_value <- function(name, home) {
  value <- function() if (name == "...") eval(quote(list(...)), home) else get(name, home)
  tryCatch(structure(list(value()), names = name), error = function(error) NULL)
}

# Without running an active binding.
contents_of <- function(where) {
  names <- sort(ls(where, all.names = TRUE, sorted = FALSE), method = "radix")
  names <- names[!vapply(names, bindingIsActive, TRUE, where)]
  sapply(names, function(name) tryCatch(get(name, where), error = function(error) NULL), simplify = FALSE)
}
