# Tells whether a call is the same as one from another session.

# The same code serializes differently once it has been compiled, or when it was read from another place.
text_of <- function(code) {
  if (is.function(code) && !is.primitive(code)) code <- call("function", formals(code), body(code))
  deparse(code, control = c("keepNA", "keepInteger", "niceNames", "digits17"))
}

# Of the frames around code, only the variables that it uses: the others may differ in every session.
enclosed_by <- function(names, where) {
  values <- lapply(names, function(name) {
    home <- frame_holding(name, where)
    if (!is.null(home)) named_value(name, home)
  })
  unlist(values, recursive = FALSE)
}

essence_of_function <- function(fun, seen) {
  where <- environment(fun)
  if (isS4(fun) || is.null(where) || isNamespace(where)) return(text_of(fun))
  if (!is_first_sight(seen, fun, where)) return(list(again = number_of(seen, fun, where)))
  reading <- reading_of(seen, fun)
  described <- attributes(fun)[names(attributes(fun)) != "srcref"]
  enclosed <- if (seen$opens_closures) enclosed_by(names_used(reading, where), where)
  list(reading$text, essence_of(c(reading$embedded, described, enclosed), seen))
}

essence_of_environment <- function(where, seen) {
  if (is_shared_environment(where)) return(environmentName(where))
  if (!is_first_sight(seen, where)) return(list(again = number_of(seen, where, where)))
  essence_of(contents_of(where), seen)
}

essence_of <- function(value, seen) {
  if (is.function(value)) return(essence_of_function(value, seen))
  if (is.language(value)) return(text_of(value))
  if (typeof(value) == "environment") return(essence_of_environment(value, seen))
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

digest_of <- function(value, seen = list2env(list(opens_closures = TRUE), new_needs())) {
  path <- scratch_path()
  on.exit(unlink(path))
  essence <- essence_of(value, seen)
  # The environments that are left are in the attributes of vectors.
  inner_digest <- function(reference) {
    if (is.environment(reference) && !inherits(reference, "srcfile")) digest_of(reference, seen) else ""
  }
  connection <- file(path, "wb")
  # Version 2 writes out compact vectors, so 1:3 is c(1L, 2L, 3L).
  tryCatch(serialize(essence, connection, xdr = FALSE, version = 2L, refhook = inner_digest),
           finally = close(connection))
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
  # What these functions enclose is among the variables, and counts as data.
  code <- list(work$fun, variables[is_code], sort(needs$attached, method = "radix"))
  c("function" = digest_of(code, list2env(list(opens_closures = FALSE), new_needs())),
    data = digest_of(list(work$columns, work$labels, work$arguments, work$more, work$names, work$shape,
                          variables[!is_code])),
    seed = digest_of(work$seed_asked), options = digest_of(options), folder = digest_of(getwd()))
}
