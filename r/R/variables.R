# The names that a function may take from outside itself.
#
# The globals package finds most. But it takes a name for the function's own once anything there sets it, be
# that one branch, an inner function or local(), and it does not look in quotes.

quoting_calls <- c("quote", "expression", "substitute", "bquote")
glue_calls <- c("glue", "glue_data", "glue_sql", "str_glue", "str_glue_data")

variables_of <- function(fun, parts) {
  # A sum of some hundred terms is too deep to walk. Then any name in it may be a variable.
  walked <- tryCatch(walked_variables(fun), error = function(error) {
    list(any = setdiff(vapply(Filter(is.name, parts), as.character, ""), c(names(formals(fun)), "")))
  })
  # Such code, as memoise writes, reaches the functions beside it by no name.
  beside <- if ("parent.env" %in% walked$any && !is_shared_environment(environment(fun))) ls(environment(fun))
  list(any = union(walked$any, names_got(parts)),
       functions = c(walked$functions, quoted_names(parts), beside))
}

walked_variables <- function(fun) {
  found <- suppressWarnings(globals::findGlobals(fun, envir = environment(fun), dotdotdot = "return"))
  reader <- list2env(list(unset = character(), read = character(), called = character(),
                          evaluates = "eval" %in% found))
  read_function(reader, formals(fun), body(fun), character())
  # A call passes over an argument that is no function, as in function(year) year(date) == year.
  passed_over <- intersect(names(formals(fun)), intersect(reader$called, reader$read))
  list(any = union(found, reader$unset), functions = passed_over)
}

# Each of these is given the names that are sure to be set, and gives those that are so after the code.
read_code <- function(reader, code, set) {
  if (is.call(code)) return(read_call(reader, name_called_by(code), as.list(code), set))
  if (is.name(code)) {
    add_names(reader, "read", as.character(code))
    add_names(reader, "unset", setdiff(as.character(code), c(set, "")))
  }
  set
}

read_each <- function(reader, parts, set) {
  for (i in seq_along(parts)) set <- read_code(reader, parts[[i]], set)
  set
}

read_function <- function(reader, arguments, body, set) {
  read_each(reader, c(list(body), as.list(arguments)), c(set, names(arguments)))
  set
}

read_call <- function(reader, what, parts, set) {
  add_names(reader, "called", what)
  arguments <- parts[-1L]
  if (is.call(parts[[1L]])) set <- read_code(reader, parts[[1L]], set)
  if (length(arguments) == 0L || (what %in% quoting_calls && !reader$evaluates)) return(set)
  if (what %in% glue_calls) arguments <- c(arguments, code_in_braces(arguments))
  switch(what,
    "~" = , "::" = , ":::" = , "library" = , "require" = set,
    "$" = , "@" = read_each(reader, arguments[1L], set),
    "<-" = , "=" = read_assignment(reader, arguments, set),
    "function" = read_function(reader, arguments[[1L]], arguments[[2L]], set),
    "local" = read_function(reader, NULL, arguments[[1L]], set),
    "for" = read_each(reader, arguments[3L], read_assignment(reader, arguments, set)),
    "if" = read_branches(reader, arguments[2:3], read_code(reader, arguments[[1L]], set)),
    read_each(reader, arguments, set)
  )
}

read_assignment <- function(reader, sides, set) {
  set <- read_each(reader, sides[2L], set)
  if (is.call(sides[[1L]])) read_code(reader, sides[[1L]], set) else c(set, as.character(sides[[1L]]))
}

read_branches <- function(reader, branches, set) {
  sets <- lapply(branches, read_code, reader = reader, set = set)
  goes_on <- !vapply(branches, is_way_out, TRUE)
  if (any(goes_on)) Reduce(intersect, sets[goes_on]) else set
}

is_way_out <- function(code) {
  what <- if (is.call(code)) name_called_by(code) else ""
  if (what == "{") return(is_way_out(code[[length(code)]]))
  what %in% c("return", "stop", "abort", "cli_abort", "quit", "next", "break")
}

name_called_by <- function(call) {
  head <- call[[1L]]
  if (is.call(head) && identical(head[[1L]], quote(`::`))) head <- head[[3L]]
  if (is.name(head)) as.character(head) else ""
}

code_in_braces <- function(arguments) {
  texts <- as.character(unlist(Filter(is.character, arguments)))
  pieces <- unlist(regmatches(texts, gregexpr("[{][^{}]+[}]", texts)))
  lapply(pieces, function(piece) tryCatch(str2lang(piece), error = function(error) NULL))
}
