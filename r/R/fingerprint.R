# Tells whether a call is the same as one from another session.

# The same code serializes differently once it has been compiled, or when it was read from another place.
text_of <- function(code) {
  if (is.function(code) && !is.primitive(code)) code <- call("function", formals(code), body(code))
  deparse(code, control = c("keepNA", "keepInteger", "niceNames", "digits17"))
}

essence_of <- function(value, seen) {
  if (is.function(value) || is.language(value)) return(text_of(value))
  if (typeof(value) == "environment") {
    if (!is_unseen_environment(seen, value)) return(environmentName(value))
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

# R keeps caches in a class's definition. A reference class's methods are those that were written for it.
essence_of_class <- function(definition) {
  slots <- attributes(definition)
  methods <- if (is.environment(slots$refMethods)) Filter(is.function, contents_of(slots$refMethods))
  list(slots$slots, slots$prototype, slots$validity, names(slots$contains), methods)
}

digest_of <- function(value) {
  path <- tempfile("ferry")
  on.exit(unlink(path))
  connection <- file(path, "wb")
  # Version 2 writes out compact vectors, so 1:3 is c(1L, 2L, 3L).
  essence <- essence_of(value, new_needs())
  serialize(essence, connection, xdr = FALSE, version = 2L, refhook = function(...) "")
  close(connection)
  unname(tools::md5sum(path))
}

fingerprint_of <- function(work, needs) {
  variables <- c(needs$globals, needs$locals)
  names <- as.character(names(variables))
  is_class <- startsWith(names, ".__C__")
  variables[is_class] <- lapply(variables[is_class], essence_of_class)
  is_code <- startsWith(names, ".__") | vapply(variables, is.function, TRUE)
  # The width differs between terminals, and only lays out what is printed.
  options <- lapply(setdiff(travelling_options, c("width", "expressions")), getOption)
  c("function" = digest_of(list(work$fun, variables[is_code], sort(needs$attached, method = "radix"))),
    data = digest_of(list(work$columns, work$labels, work$arguments, work$more, work$names, work$shape,
                          variables[!is_code])),
    seed = digest_of(work$seed_asked), options = digest_of(options), folder = digest_of(getwd()))
}
