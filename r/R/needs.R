# What code needs from this session: variables of the global environment, and packages.

standard_packages <- c("base", "methods", "datasets", "utils", "grDevices", "graphics", "stats")
# Dispatch reaches their methods, though no code may name them.
implicit_generics <- c("print", "format", "toString", "summary", "length", "c", "rep", "unique", "xtfrm", "Ops",
                       "Math", "Summary", "as.character", "as.list", "as.data.frame", "dim", "names")
longest_list_searched <- 1000L

new_needs <- function() {
  list2env(list(globals = list(), locals = list(), attached = character(), loaded = character(),
                installed = character(), called = character(), classes = character(), seen = list()))
}

is_first_sight <- function(needs, thing) {
  for (other in needs$seen) if (identical(other, thing, ignore.srcref = FALSE)) return(FALSE)
  needs$seen[[length(needs$seen) + 1L]] <- thing
  TRUE
}

add_names <- function(needs, kind, names) assign(kind, union(needs[[kind]], names), needs)

# One that is sent by name, and not by value.
is_shared_environment <- function(where) {
  identical(where, globalenv()) || identical(where, baseenv()) || identical(where, emptyenv()) ||
    isNamespace(where) || startsWith(environmentName(where), "package:")
}

home_of <- function(name, where, mode) {
  while (!identical(where, emptyenv())) {
    if (exists(name, where, mode = mode, inherits = FALSE)) return(where)
    where <- parent.env(where)
  }
  NULL
}

is_on_search_path <- function(where) {
  any(vapply(seq_along(search()), function(place) identical(where, as.environment(place)), TRUE))
}

need_variable <- function(needs, name, home) {
  label <- environmentName(home)
  if (startsWith(label, "package:")) return(add_names(needs, "attached", substring(label, 9L)))
  if (identical(home, baseenv()) || isNamespace(home) || startsWith(label, "imports:")) return()
  is_global <- is_on_search_path(home)
  if (is_global && name %in% names(needs$globals)) return()
  if (!is_global && !is_first_sight(needs, list(name, home))) return()
  # This forces an argument, whose promise could not be kept elsewhere. One that is missing may go unused.
  value <- tryCatch(list(if (name == "...") eval(quote(list(...)), home) else get(name, home)),
                    error = function(error) NULL)
  if (is.null(value)) return()
  names(value) <- name
  kind <- if (is_global) "globals" else "locals"
  needs[[kind]] <- c(needs[[kind]], value)
  need_value(needs, value[[1L]])
}

need_name <- function(needs, name, where, modes = c("any", "function")) {
  if (!nzchar(name) || nchar(name, "bytes") > 200L) return()
  if (grepl("^[.][.][0-9]+$", name)) name <- "..."
  for (mode in modes) {
    home <- tryCatch(home_of(name, where, if (name == "...") "any" else mode), error = function(error) NULL)
    if (!is.null(home)) need_variable(needs, name, home)
  }
}

package_named_by <- function(call) {
  what <- if (is.name(call[[1L]])) as.character(call[[1L]]) else ""
  if (length(call) < 2L || !what %in% c("::", ":::", "library", "require", "loadNamespace")) return(NULL)
  is_bare <- what != "loadNamespace" && !"character.only" %in% names(call)
  if (is.character(call[[2L]]) || (is_bare && is.name(call[[2L]]))) as.character(call[[2L]])
}

# The packages that code names, and the functions that it names in quotes, as for do.call().
need_mentions <- function(needs, code, where) {
  if (is.character(code) && length(code) == 1L && !is.na(code)) need_name(needs, code, where, "function")
  if (!is.call(code) && !is.pairlist(code)) return()
  if (is.call(code)) {
    add_names(needs, "installed", package_named_by(code))
    is_get <- identical(code[[1L]], quote(get)) && length(code) == 2L && is.character(code[[2L]])
    if (is_get) need_name(needs, code[[2L]], where)
  }
  parts <- as.list(code)
  for (i in seq_along(parts)) if (!is.name(parts[[i]])) need_mentions(needs, parts[[i]], where)
}

need_function <- function(needs, fun) {
  where <- environment(fun)
  if (is.null(where)) return()
  if (isNamespace(topenv(where))) add_names(needs, "loaded", getNamespaceName(topenv(where)))
  if (isNamespace(where) || !is_first_sight(needs, fun)) return()
  names <- suppressWarnings(globals::findGlobals(fun, envir = where, dotdotdot = "return"))
  add_names(needs, "called", names)
  for (name in names) need_name(needs, name, where)
  need_mentions(needs, formals(fun), where)
  need_mentions(needs, body(fun), where)
}

# The packages that hold a class's methods.
need_classes <- function(needs, value) {
  add_names(needs, "loaded", setdiff(attr(class(value), "package"), ".GlobalEnv"))
  fresh <- setdiff(class(value), needs$classes)
  add_names(needs, "classes", fresh)
  for (generic in c("[", "print", "format")[length(fresh) > 0L]) {
    methods <- mget(paste0(generic, ".", fresh), baseenv()[[".__S3MethodsTable__."]], ifnotfound = list(NULL))
    for (method in methods) if (is.function(method)) need_function(needs, method)
  }
}

need_value <- function(needs, value) {
  if (is.object(value)) need_classes(needs, value)
  if (is.function(value)) return(need_function(needs, value))
  if (inherits(value, "formula") && is.environment(environment(value))) {
    for (name in unique(all.names(value))) need_name(needs, name, environment(value))
    return(need_mentions(needs, unclass(value), environment(value)))
  }
  if (typeof(value) == "environment" && !is_shared_environment(value) && is_first_sight(needs, value)) {
    value <- contents_of(value)
  }
  if (typeof(value) != "list") return()
  attributes(value) <- NULL
  for (part in utils::head(value, longest_list_searched)) {
    if (!missing(part) && (is.recursive(part) || is.object(part))) need_value(needs, part)
  }
}

# Without running an active binding.
contents_of <- function(where) {
  names <- sort(ls(where, all.names = TRUE, sorted = FALSE), method = "radix")
  names <- names[!vapply(names, bindingIsActive, TRUE, where)]
  sapply(names, function(name) tryCatch(get(name, where), error = function(error) NULL), simplify = FALSE)
}

# S3 methods and S4 classes that were defined in the session.
need_methods <- function(needs) {
  repeat {
    names <- setdiff(ls(globalenv(), all.names = TRUE, sorted = FALSE), names(needs$globals))
    is_wanted <- grepl("^[.]__[ACT]__", names)
    for (generic in c(implicit_generics, needs$called)) is_wanted <- is_wanted | startsWith(names, paste0(generic, "."))
    for (class in needs$classes) is_wanted <- is_wanted | endsWith(names, paste0(".", class))
    before <- length(needs$globals)
    for (name in sort(names[is_wanted], method = "radix")) {
      need_name(needs, name, globalenv(), if (startsWith(name, ".__")) "any" else "function")
    }
    if (length(needs$globals) == before) break
  }
}

find_needs <- function(values, export = NULL, packages = NULL, where = globalenv()) {
  needs <- new_needs()
  for (name in export) {
    if (!exists(name, where)) fail("`", name, "` is to be exported, and there is no such object.", class = "ferry_bad_input")
    needs$globals[name] <- list(get(name, where))
    need_value(needs, needs$globals[[name]])
  }
  for (value in values) need_value(needs, value)
  need_methods(needs)
  in_order <- rev(.packages())
  attached <- setdiff(c(intersect(in_order, needs$attached), packages), standard_packages)
  loaded <- setdiff(needs$loaded, c(standard_packages, "ferry"))
  # A package that is only named, and is missing here too, may be optional.
  named <- Filter(function(name) length(find.package(name, quiet = TRUE)) > 0L, needs$installed)
  list(globals = needs$globals, locals = needs$locals, attached = attached, loaded = loaded,
       packages = setdiff(c(attached, loaded, named), standard_packages))
}
