# Tells whether a call is the same as one from another session.

# The same code serializes differently once it has been compiled, or when it was read from another place.
essence_of <- function(value, seen) {
  if (is.function(value) || is.language(value)) {
    return(deparse(value, control = c("keepNA", "keepInteger", "niceNames", "digits17")))
  }
  if (typeof(value) == "environment") {
    if (is_shared_environment(value) || !is_first_sight(seen, value)) return(environmentName(value))
    value <- contents_of(value)
  }
  if (typeof(value) != "list" && !isS4(value)) return(value)
  described <- lapply(attributes(value), essence_of, seen)
  if (typeof(value) != "list") return(list(if (is.atomic(value)) as.vector(unclass(value)), described))
  attributes(value) <- NULL
  deep <- !vapply(value, is.atomic, TRUE)
  value[deep] <- lapply(value[deep], essence_of, seen)
  list(value, described)
}

digest_of <- function(value) {
  path <- tempfile("ferry")
  on.exit(unlink(path))
  connection <- file(path, "wb")
  # Version 2 writes out compact vectors, so 1:3 is c(1L, 2L, 3L).
  serialize(essence_of(value, new_needs()), connection, xdr = FALSE, version = 2L, refhook = function(...) "")
  close(connection)
  unname(tools::md5sum(path))
}

fingerprint_of <- function(work, needs) {
  variables <- c(needs$globals, needs$locals)
  variables <- variables[!startsWith(as.character(names(variables)), ".__")]
  is_code <- vapply(variables, is.function, TRUE)
  c("function" = digest_of(list(work$fun, variables[is_code])),
    data = digest_of(list(work$columns, work$labels, work$arguments, work$more, work$names, work$shape, variables[!is_code])),
    seed = digest_of(work$seed_asked))
}
