# The script's own functions. Each is walked where it is called, with what is known of its arguments.

walk_function <- function(call, at) {
  state$function_count <- state$function_count + 1L
  closure <- list2env(list(
    kind = "closure", formals = as.list(call$arguments[[1L]]), body = call$arguments[[2L]], at = at,
    number = state$function_count, walked = FALSE, running = FALSE, has_effects = FALSE, spent = 0L
  ))
  assign(as.character(closure$number), closure, envir = state$functions)
  closure
}

new_promise <- function(expression, at) {
  list2env(list(kind = "promise", expression = list(expression), at = at, forced = FALSE, value = NULL))
}

names_promise <- function(expression, at) {
  name <- if (is.symbol(expression)) as.character(expression) else ""
  nzchar(name) && is_promise(find_binding(name, at$scope)$value)
}

# An argument is as certain as the place where it is first used.
force_promise <- function(promise, at) {
  if (!promise$forced) {
    promise$forced <- TRUE
    at[c("file", "line", "scope")] <- promise$at[c("file", "line", "scope")]
    promise$value <- walk(promise$expression[[1L]], at)
  }
  promise$value
}

# `arguments` is NULL if they are not known.
call_closure <- function(closure, arguments, at) {
  if (closure$running || closure$walked && (closure$spent > 2000L || !may_repeat())) {
    walk_arguments(arguments, at, FALSE)
    return(if (closure$has_effects) lose_track())
  }
  inside <- at
  inside[c("file", "line", "scope")] <- list(closure$at$file, closure$at$line, new_scope(closure$at$scope))
  promises <- lapply(arguments, new_promise, at)
  bind_arguments(closure$formals, arguments, promises, inside)
  value <- walk_body(closure, inside)
  for (promise in promises) {
    if (!promise$forced) walk_arguments(promise$expression, at, FALSE)
  }
  value
}

bind_arguments <- function(formals, arguments, promises, inside) {
  positions <- match_arguments(arguments, as.character(names(formals)))
  defaults_apply <- !is.null(arguments) && !any(are_dots(arguments))
  for (i in seq_along(formals)) {
    value <- NULL
    if (!is.na(positions[[i]])) {
      value <- promises[[positions[[i]]]]
    } else if (defaults_apply) {
      value <- new_promise(formals[[i]], inside)
    } else if (is.call(formals[[i]])) {
      walk_lazily(formals[[i]], inside)
    }
    set_variable(names(formals)[[i]], value, inside$scope)
  }
}

walk_body <- function(closure, inside) {
  steps <- state$steps
  effects <- state$effects
  repeated <- closure$walked
  closure$walked <- closure$running <- TRUE
  on.exit(closure$running <- FALSE)
  value <- catching("return", walk(closure$body, inside))
  closure$has_effects <- closure$has_effects || state$effects != effects
  if (repeated) {
    closure$spent <- closure$spent + state$steps - steps
    count_repeat(steps)
  }
  value
}

call_blindly <- function(closure, at) possibly(call_closure(closure, NULL, at_most(at, maybe)))

walk_uncalled_functions <- function(at) {
  state$finished <- TRUE
  state$jump <- NULL
  number <- 0L
  # Walking one may define more.
  while (number < state$function_count) {
    number <- number + 1L
    closure <- state$functions[[as.character(number)]]
    if (closure$walked) next
    if (state$folder_changed) state$folder <- NULL
    tryCatch(
      call_blindly(closure, at_most(at, closure$at$level)),
      error = function(error) abandon(closure$body, closure$at, error)
    )
  }
}

# lapply() and its like, as one call of the function for each item.
walk_apply <- function(call, at) {
  positions <- match_arguments(call$arguments, call$role$formals)
  if (anyNA(positions[c(call$role$items, call$role$applied)])) return(walk_unknown(call, at))
  items <- walk(call$arguments[[positions[[call$role$items]]]], at)
  applied <- as_function(call$arguments[[positions[[call$role$applied]]]])
  others <- call$arguments[-positions[!is.na(positions)]]
  # Map() takes an item from each of its other arguments too.
  if (call$name %in% c("Map", "mapply") && any(vapply(others, is.language, NA))) {
    return(walk_unknown(replace(call, "arguments", list(c(applied, others))), at))
  }
  for_each(items, applied, at, function(item, at) {
    walk(as.call(c(list(applied, item %||% quote(.unknown)), others)), at)
  })
  NULL
}

# purrr takes a formula for a function.
as_function <- function(expression) {
  if (!is_call_to(expression, "~") || length(expression) != 2L) return(expression)
  as.call(list(quote(`function`), as.pairlist(list(.x = NULL, . = quote(.x))), expression[[2L]]))
}

walk_do_call <- function(call, at) {
  given <- matched(call$arguments, match_arguments(call$arguments, c("what", "args")))
  if (length(given) != 2L || is.call(given$what) && !is_call_to(given$what, "::")) {
    return(walk_unknown(call, at))
  }
  arguments <- list(quote(...))
  if (is.call(given$args) && identical(unmarked(as.character(given$args[[1L]])), "list")) {
    arguments <- as.list(given$args)[-1L]
  } else {
    walk_arguments(given["args"], at, TRUE)
  }
  walk(as.call(c(list(given$what), arguments)), at)
}
