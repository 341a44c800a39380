# Matching a call's arguments as R does, and walking those that it may evaluate.

given_names <- function(arguments) names(arguments) %||% character(length(arguments))

are_dots <- function(arguments) vapply(arguments, identical, NA, quote(...))

# Walks the arguments, of which those picked by `forced` are certainly evaluated, and gives their values.
walk_arguments <- function(arguments, at, forced) {
  forced <- rep_len(forced, length(arguments))
  values <- vector("list", length(arguments))
  for (i in seq_along(arguments)) {
    value <- if (forced[[i]]) walk(arguments[[i]], at) else walk_lazily(arguments[[i]], at)
    # A function that is handed on may be called at once.
    if (is_closure(value)) call_blindly(value, at) else values[i] <- list(value)
  }
  names(values) <- names(arguments)
  values
}

walk_lazily <- function(expression, at) {
  if (at$level == sure) at$level <- maybe
  if (!is.call(expression) && !names_promise(expression, at)) return(walk(expression, at))
  value <- NULL
  possibly(value <- walk(expression, at))
  value
}

# For each formal argument, the position of the argument that R would give it, or NA.
match_arguments <- function(arguments, formals) {
  given <- given_names(arguments)
  positions <- match(formals, given)
  before_dots <- cumsum(formals == "...") == 0L
  for (i in which(nzchar(given) & !given %in% formals)) {
    partial <- which(before_dots & is.na(positions) & startsWith(formals, given[[i]]))
    if (length(partial) == 1L) positions[[partial]] <- i
  }
  past_dots <- cumsum(are_dots(arguments)) > 0L
  unnamed <- which(!nzchar(given) & !past_dots)
  open <- which(before_dots & is.na(positions))
  positions[open] <- unnamed[seq_along(open)]
  names(positions) <- formals
  positions
}

matched <- function(items, positions) {
  positions <- positions[!is.na(positions)]
  structure(items[positions], names = names(positions))
}

# Walks all the arguments, and gives the values of those among `formals`, which the function evaluates.
argument_values <- function(call, at, formals) {
  positions <- match_arguments(call$arguments, formals)
  forced <- seq_along(call$arguments) %in% positions | forced_arguments(call)
  values <- walk_arguments(call$arguments, at, forced)
  report_workers_among(values, call, at)
  matched(values, positions)
}

forced_arguments <- function(call) {
  forces <- state$known$forces[[call$name]] %||% "none"
  if (forces != "first") return(forces == "all")
  given <- given_names(call$arguments)
  seq_along(given) == 1L & given %in% c("", "x", "data", ".data", "object", "expr")
}
