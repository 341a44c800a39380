# What code mentions beside its variables, which the globals package finds.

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

quoted_names <- function(code) {
  texts <- Filter(function(part) is.character(part) && length(part) == 1L, parts_of(code))
  Filter(could_be_name, unique(as.character(texts)))
}

package_named_by <- function(call) {
  what <- if (is.name(call[[1L]])) as.character(call[[1L]]) else ""
  if (length(call) < 2L || !what %in% c("::", ":::", "library", "require", "loadNamespace")) return(NULL)
  is_bare <- what != "loadNamespace" && !"character.only" %in% names(call)
  if (is.character(call[[2L]]) || (is_bare && is.name(call[[2L]]))) as.character(call[[2L]])
}
