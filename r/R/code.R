# What code mentions beside its variables.

# Every part of code. It goes level by level, since a formula of a thousand terms is too deep for recursion.
parts_of <- function(code) {
  levels <- list()
  level <- list(code)
  while (length(level) > 0L) {
    levels[[length(levels) + 1L]] <- level
    has_parts <- vapply(level, typeof, "") %in% c("language", "pairlist", "expression")
    level <- unlist(lapply(level[has_parts], as.vector, "list"), recursive = FALSE, use.names = FALSE)
  }
  unlist(levels, recursive = FALSE)
}

could_be_name <- function(text) !is.na(text) & nzchar(text) & nchar(text, "bytes") <= 200L

# Any of them may name a function, as for do.call().
quoted_names <- function(parts) {
  texts <- Filter(function(part) is.character(part) && length(part) == 1L, parts)
  Filter(could_be_name, unique(as.character(texts)))
}

# The strings that come first in calls of these functions.
names_given_to <- function(functions, parts) {
  gives_one <- function(part) is.call(part) && name_called_by(part) %in% functions
  quoted_names(lapply(Filter(gives_one, parts), function(call) as.list(call)[2L][[1L]]))
}

names_got <- function(parts) names_given_to(c("get", "get0"), parts)

# What a program has put in code, as bquote() and Rcpp do, and a parser could not have.
embedded_in <- function(parts) {
  is_parsed <- function(part) {
    if (is.language(part) || is.pairlist(part)) return(!is.object(part))
    inherits(part, "srcref") || (is.atomic(part) && is.null(attributes(part)))
  }
  parts[!vapply(parts, is_parsed, TRUE)]
}

# All that is wanted of a function's code. It is slow to read, and the closures in a list often share theirs.
reading_of <- function(needs, fun) {
  code <- list(formals(fun), body(fun))
  for (reading in needs$readings) if (identical(reading$code, code)) return(reading)
  parts <- c(parts_of(code[[1L]]), parts_of(code[[2L]]))
  reading <- c(variables_of(fun, parts), mentions_in(parts),
               list(code = code, text = text_of(fun), embedded = embedded_in(parts)))
  needs$readings <- c(list(reading), utils::head(needs$readings, 20L))
  reading
}

mentions_in <- function(parts) {
  list(generics = names_given_to("UseMethod", parts),
       packages = unlist(lapply(Filter(is.call, parts), package_named_by)))
}

package_named_by <- function(call) {
  what <- if (is.name(call[[1L]])) as.character(call[[1L]]) else ""
  if (length(call) < 2L || !what %in% c("::", ":::", "library", "require", "loadNamespace")) return(NULL)
  is_bare <- what != "loadNamespace" && !"character.only" %in% names(call)
  if (is.character(call[[2L]]) || (is_bare && is.name(call[[2L]]))) as.character(call[[2L]])
}
