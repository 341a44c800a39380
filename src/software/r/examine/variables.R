# What is known of the script's variables. A value is NULL if unknown, an atomic vector if constant, an
# environment for a function or an argument not yet evaluated, or a list for a few special results.

is_constant <- function(value) !is.null(value) && is.atomic(value)
is_scalar <- function(value) is_constant(value) && length(value) == 1L && !is.na(value)
is_string <- function(value) is.character(value) && length(value) == 1L && !is.na(value)
is_closure <- function(value) is.environment(value) && value$kind == "closure"
is_promise <- function(value) is.environment(value) && value$kind == "promise"

new_scope <- function(parent) {
  state$scope_count <- state$scope_count + 1L
  list(bindings = new.env(parent = parent$bindings %||% emptyenv()), number = state$scope_count)
}

find_binding <- function(name, scope) get0(name, envir = scope$bindings)

set_variable <- function(name, value, scope, doubtful = FALSE) {
  if (!nzchar(name)) return()
  again <- !is.null(scope$bindings[[name]])
  binding <- list(value = value, epoch = state$epoch, doubtful = doubtful, reassigned = again)
  assign(name, binding, envir = scope$bindings)
  changes <- state$assigned
  if (!is.null(changes) && scope$number <= changes$last_scope) {
    assign(paste(scope$number, name), list(name = name, scope = scope), envir = changes$variables)
  }
}

# A function stays, as one that the name may refer to.
forget_variable <- function(name, scope) {
  value <- scope$bindings[[name]]$value
  set_variable(name, if (is_closure(value)) value, scope, doubtful = TRUE)
}

forget_constants <- function() {
  state$epoch <- state$epoch + 1L
  state$effects <- state$effects + 1L
  NULL
}

binding_value <- function(name, binding, at) {
  value <- binding$value
  if (is_promise(value)) value <- force_promise(value, at)
  if (is_closure(value)) return(value)
  # An uncalled function is walked last, but might run at any time.
  outdated <- binding$epoch != state$epoch || state$finished && binding$reassigned
  if (!outdated && !name %in% state$volatile) value
}

# Between these two, assignments are noted, so that they can be forgotten if they may not have happened.
start_changes <- function() {
  outer <- list(assigned = state$assigned, folder = state$folder)
  state$assigned <- list(variables = new.env(), last_scope = state$scope_count)
  outer
}

end_changes <- function(outer, keep) {
  variables <- state$assigned$variables
  state$assigned <- outer$assigned
  for (key in names(variables)) {
    variable <- variables[[key]]
    if (!keep) {
      forget_variable(variable$name, variable$scope)
    } else if (!is.null(outer$assigned) && variable$scope$number <= outer$assigned$last_scope) {
      assign(key, variable, envir = outer$assigned$variables)
    }
  }
  if (!keep && !identical(state$folder, outer$folder)) state$folder <- NULL
}

# From all.names(): an assignment's variable is the first name after its operator that is not a function's.
assigned_names <- function(names, operators) {
  names <- names[!names %in% c("$", "[", "[[", "@") & !grepl(line_mark, names, fixed = TRUE)]
  targets <- names[which(names %in% operators) + 1L]
  unique(targets[!is.na(targets)])
}

forget_assigned_in <- function(expression, at) {
  for (name in assigned_names(all.names(expression), c("<-", "=", "for", "%<>%"))) {
    forget_variable(name, at$scope)
  }
}

walk_assignment <- function(call, at) {
  if (length(call$arguments) != 2L) return(NULL)
  value <- walk(call$arguments[[2L]], at)
  target <- call$arguments[[1L]]
  if (is.call(target)) {
    walk_lazily(target, at)
    while (is.call(target) && length(target) > 1L) target <- target[[2L]]
    if (is.symbol(target)) set_variable(as.character(target), NULL, at$scope)
  } else if (call$name == "<<-") {
    set_variable(as.character(target), value, state$globals, doubtful = TRUE)
  } else {
    set_variable(as.character(target), value, at$scope)
  }
  value
}

walk_assign <- function(call, at) {
  given <- argument_values(call, at, c("x", "value"))
  if (!is_string(given$x)) return(forget_constants())
  if (length(call$arguments) == 2L && call$name == "assign") {
    set_variable(given$x, given$value, at$scope)
  } else {
    state$volatile <- union(state$volatile, given$x)
    set_variable(given$x, given$value, state$globals, doubtful = TRUE)
  }
  NULL
}

# rm() and data(), which take the names of variables.
walk_removal <- function(call, at) {
  for (i in seq_along(call$arguments)) {
    if (is.call(call$arguments[[i]])) {
      walk_lazily(call$arguments[[i]], at)
      forget_constants()
    } else if (is.symbol(call$arguments[[i]]) || is_string(call$arguments[[i]])) {
      name <- as.character(call$arguments[[i]])
      if (nzchar(name)) forget_variable(name, at$scope)
    }
  }
  package <- call$arguments[["package"]]
  if (is_string(package)) report_package(package, at, maybe)
  NULL
}

# attach() and list2env(), which may set any variable.
walk_binder <- function(call, at) {
  walk_arguments(call$arguments, at, FALSE)
  forget_constants()
}
