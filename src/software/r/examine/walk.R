# The walk over an expression, which gives its value as far as that is known.

deepest_walk <- 70L
chained_operators <- c("+", "-", "*", "/", "&", "|", "%*%")

is_call_to <- function(expression, names) {
  is.call(expression) && is.symbol(expression[[1L]]) && as.character(expression[[1L]]) %in% names
}

walk <- function(expression, at) {
  if (!is.null(state$jump)) return(NULL)
  if (is.symbol(expression)) return(walk_symbol(as.character(expression), at))
  if (is.character(expression)) return(walk_string(expression))
  if (!is.call(expression)) return(if (is.atomic(expression)) expression)
  if (at$depth > deepest_walk) return(skim(expression, at))
  at$depth <- at$depth + 1L
  state$steps <- state$steps + 1L
  call <- identify_function(expression[[1L]], at)
  call$arguments <- as.list(expression)[-1L]
  at$line <- call$line
  if (call$doubtful) possibly(walk_call(call, at_most(at, maybe))) else walk_call(call, at)
}

# R parses calls that it could never run, such as `if`(). One of them must not cost the whole report.
walk_or_skim <- function(expression, at) {
  assigned <- state$assigned
  tryCatch(walk(expression, at), error = function(error) {
    state$assigned <- assigned
    abandon(expression, at, error)
  })
}

# The tests replace this, to see the `error`.
abandon <- function(expression, at, error) {
  state$jump <- NULL
  lose_track()
  skim(expression, at)
}

# For code nested too deeply to walk: what the names in it tell.
skim <- function(expression, at) {
  marked <- all.names(expression)
  for (package in marked[which(marked %in% c("::", ":::")) + 1L]) {
    place <- split_mark(package, at$line)
    report_package(place$name, replace(at, "line", place$line), maybe)
  }
  for (name in unique(unmarked(marked))) {
    note_uses(name)
    acts <- grepl("^[[:alpha:].]", name) && !is.null(state$known$roles[[name]])
    if (acts || is_closure(find_binding(name, at$scope)$value)) lose_track()
  }
  forget_assigned_in(expression, at)
}

walk_string <- function(text) {
  if (anyNA(text)) return(NULL)
  telling <- "FERRY_|SLURM_|SGE_TASK|PBS_|LSB_|NSLOTS|NCPUS|QzL|[^ -~]"
  if (grepl(telling, text[[1L]], perl = TRUE, useBytes = TRUE)) {
    text <- to_ascii(unmarked(text))
    if (matches_any("FERRY_(CPUS|HOSTS)|NSLOTS|NCPUS|PBS_N|LSB_DJOB|SLURM_\\w*(CPUS|NTASKS)", text)) {
      note("uses_cores")
    }
    if (matches_any("FERRY_CHECKPOINT", text)) note("uses_checkpoints")
    if (matches_any("FERRY_|SLURM_ARRAY_|SGE_TASK|PBS_ARRAY|LSB_JOBINDEX", text)) note("uses_parameters")
  }
  text
}

walk_symbol <- function(name, at) {
  if (!nzchar(name)) return(NULL)
  binding <- find_binding(name, at$scope)
  if (!is.null(binding)) return(binding_value(name, binding, at))
  note_uses(name)
  if (name == "quit") may_jump("quit")
  switch(name, "T" = TRUE, "F" = FALSE)
}

note_uses <- function(name) for (kind in state$known$uses[[name]]) note(kind)

# The `name`, `package` and `line` of a call's function, or the `closure` if the script defines it. It is
# `doubtful` if the name might mean something else.
identify_function <- function(head, at) {
  if (is.symbol(head) || is_string(head)) return(identify_name(split_mark(head, at$line), at))
  if (is_call_to(head, c("::", ":::"))) {
    package <- split_mark(head[[2L]], at$line)
    report_package(package$name, replace(at, "line", package$line))
    name <- split_mark(head[[3L]], at$line)$name
    return(list(name = name, package = package$name, line = package$line, doubtful = FALSE))
  }
  value <- walk(head, at)
  call <- list(name = "(unnamed)", line = at$line, doubtful = FALSE, closure = if (is_closure(value)) value)
  if (is_call_to(head, "$") && !is.call(head[[3L]])) {
    method <- split_mark(head[[3L]], at$line)
    call$line <- method$line
    owner <- all.names(head[[2L]])
    call$name <- paste0(owner[length(owner)], "$", method$name)
  }
  call
}

identify_name <- function(call, at) {
  binding <- find_binding(call$name, at$scope)
  call$doubtful <- FALSE
  if (is.null(binding)) return(call)
  value <- if (is_promise(binding$value)) force_promise(binding$value, at_most(at, maybe)) else binding$value
  if (is_closure(value)) {
    call$closure <- value
    call$doubtful <- binding$doubtful || call$name %in% state$volatile
  } else {
    # Variables named c or file are common, and R passes over them when it looks for a function.
    call$doubtful <- !is_constant(value) && is.null(state$known$folds[[call$name]])
  }
  call
}

walk_call <- function(call, at) {
  if (!is.null(call$closure)) return(call_closure(call$closure, call$arguments, at))
  note_uses(call$name)
  role <- find_role(call)
  if (is.null(role)) return(walk_unknown(call, at))
  call$role <- role
  role$walk(call, at)
}

walk_unknown <- function(call, at) {
  forced <- forced_arguments(call)
  values <- walk_arguments(call$arguments, at, forced)
  report_workers_among(values, call, at)
  if (identical(call$package, "rstudioapi") || call$name == "getActiveDocumentContext") {
    report("call", at, "interactive", spelt_name(call))
  }
  if (is.null(state$known$forces[[call$name]])) {
    # For all that is known, it writes to any path that it is given.
    for (value in values) if (is_string(value) && grepl("[./\\\\]", value)) note_made(value)
  }
  fold(call, values, at)
}

spelt_name <- function(call) paste(c(call$package, call$name), collapse = "::")

# A loop, since a sum can have more terms than the stack is deep.
walk_operator <- function(call, at) {
  operands <- call$arguments
  later <- list()
  while (length(operands) == 2L && is_call_to(operands[[1L]], chained_operators)) {
    later[[length(later) + 1L]] <- list(name = call$name, operands = operands[2L])
    call$name <- as.character(operands[[1L]][[1L]])
    note_uses(call$name)
    operands <- as.list(operands[[1L]])[-1L]
  }
  value <- fold(call, walk_arguments(operands, at, TRUE), at)
  for (step in rev(later)) value <- fold(step, c(list(value), walk_arguments(step$operands, at, TRUE)), at)
  value
}

walk_namespaced <- function(call, at) {
  package <- split_mark(call$arguments[[1L]], at$line)
  note_uses(as.character(call$arguments[[2L]]))
  report_package(package$name, replace(at, "line", package$line))
}

walk_member <- function(call, at) {
  walk(call$arguments[[1L]], at)
  NULL
}

walk_wrapper <- function(call, at) {
  if (length(call$arguments) == 1L) walk(call$arguments[[1L]], at) else walk_unknown(call, at)
}

# magrittr is as lazy as the call that a pipe stands for.
walk_pipe <- function(call, at) {
  left <- call$arguments[[1L]]
  right <- call$arguments[[2L]]
  if (identical(left, quote(.))) return(walk_possibly(right, at, maybe))
  if (!is.call(right) || is_call_to(right, c("::", "(", "function"))) right <- as.call(list(right))
  parts <- as.list(right)
  dot <- which(vapply(parts, identical, NA, quote(.)))
  if (is_call_to(right, "{")) return(walk_unknown(call, at))
  if (length(dot) > 0L) parts[dot[[1L]]] <- list(left) else parts <- append(parts, list(left), after = 1L)
  value <- walk(as.call(parts), at)
  if (call$name == "%<>%") forget_assigned_in(as.call(list(quote(`<-`), left)), at)
  if (call$name == "%>%") value
}

# Quoted code is not run here, but may be later.
walk_quoted <- function(call, at) {
  names <- unique(unmarked(all.names(as.expression(call$arguments))))
  for (name in names) if (is.null(find_binding(name, at$scope))) note_quoted_uses(name)
  NULL
}

note_quoted_uses <- function(name) for (kind in setdiff(state$known$uses[[name]], "uses_random")) note(kind)

walk_eval <- function(call, at) {
  walk_arguments(call$arguments, at, FALSE)
  lose_track()
}
