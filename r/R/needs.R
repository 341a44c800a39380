# What code needs from this session: variables of the global environment, and packages.

standard_packages <- c("base", "methods", "datasets", "utils", "grDevices", "graphics", "stats")
# Dispatch reaches their methods, though no code may name them.
implicit_generics <- c("print", "format", "toString", "summary", "length", "c", "rep", "unique", "xtfrm",
                       "Ops", "Math", "Summary", "as.character", "as.list", "as.data.frame", "dim", "names")
basic_generics <- c("[", "print", "format")
longest_list_searched <- 1000L

new_needs <- function() {
  list2env(list(globals = list(), locals = list(), attached = character(), loaded = character(),
                installed = character(), called = character(), classes = character(),
                seen = new.env(), sightings = 0L, readings = list()))
}

# Things are numbered as they are first seen. They are filed by the environment that they are, or belong to.
number_of <- function(needs, thing, home) {
  address <- format.default(home)
  filed <- needs$seen[[address]]
  for (other in filed) if (identical(other$thing, thing, ignore.srcref = FALSE)) return(other$number)
  needs$sightings <- needs$sightings + 1L
  assign(address, c(filed, list(list(thing = thing, number = needs$sightings))), needs$seen)
  needs$sightings
}

is_first_sight <- function(needs, thing, home = thing) {
  before <- needs$sightings
  number_of(needs, thing, home) > before
}

add_names <- function(needs, kind, names) assign(kind, union(needs[[kind]], names), needs)

is_unseen_environment <- function(needs, where) !is_shared_environment(where) && is_first_sight(needs, where)

need_variable <- function(needs, name, home) {
  label <- environmentName(home)
  if (startsWith(label, "package:")) return(add_names(needs, "attached", substring(label, 9L)))
  if (identical(home, baseenv()) || isNamespace(home) || startsWith(label, "imports:")) return()
  kind <- if (is_on_search_path(home)) "globals" else "locals"
  is_known <- kind == "globals" && name %in% names(needs$globals)
  if (!is_known && is_first_sight(needs, name, home)) take_variable(needs, name, home, kind)
}

take_variable <- function(needs, name, home, kind) {
  value <- named_value(name, home)
  if (is.null(value)) return()
  needs[[kind]] <- c(needs[[kind]], value)
  need_value(needs, value[[1L]])
}

need_name <- function(needs, name, where, modes = c("any", "function")) {
  if (!could_be_name(name) || name == ".Random.seed") return()
  if (grepl("^[.][.][0-9]+$", name)) name <- "..."
  for (mode in modes) {
    home <- tryCatch(home_of(name, where, if (name == "...") "any" else mode), error = function(error) NULL)
    if (!is.null(home)) need_variable(needs, name, home)
  }
}

names_used <- function(reading, where) {
  is_function <- function(name) isTRUE(try(exists(name, where, mode = "function"), silent = TRUE))
  unique(sub("^[.][.][0-9]+$", "...", c(reading$any, Filter(is_function, reading$functions))))
}

need_reading <- function(needs, reading, where) {
  add_names(needs, "installed", reading$packages)
  add_names(needs, "called", reading$generics)
  for (name in reading$any) need_name(needs, name, where)
  functions <- reading$functions
  # This package's ferry() is a plan, which nobody calls by name.
  if (inherits(get0("ferry", where, "function"), "ferry")) functions <- setdiff(functions, "ferry")
  for (name in functions) need_name(needs, name, where, "function")
}

# A formula, or quoted code that a call may evaluate.
need_code <- function(needs, code) {
  where <- if (is.environment(environment(code))) environment(code) else globalenv()
  parts <- parts_of(if (is.object(code)) unclass(code) else code)
  names <- list(any = unique(c(all.names(code), names_got(parts))), functions = quoted_names(parts))
  need_reading(needs, c(names, mentions_in(parts)), where)
}

need_function <- function(needs, fun) {
  where <- environment(fun)
  if (is.null(where)) return()
  if (isNamespace(topenv(where))) add_names(needs, "loaded", getNamespaceName(topenv(where)))
  if (isNamespace(where) || !is_first_sight(needs, fun, where)) return()
  reading <- reading_of(needs, fun)
  add_names(needs, "called", reading$any)
  need_reading(needs, reading, where)
  need_parts(needs, reading$embedded)
}

need_classes <- function(needs, value) {
  add_names(needs, "loaded", setdiff(attr(class(value), "package"), ".GlobalEnv"))
  fresh <- setdiff(class(value), needs$classes)
  add_names(needs, "classes", fresh)
  for (class in fresh) add_names(needs, "loaded", owner_of(class))
}

# Many packages add a method to a class that is not theirs, and loading those would mean installing them.
owner_of <- function(class) {
  packages <- setdiff(loadedNamespaces(), "base")
  generics <- lapply(packages, function(package) {
    methods <- getNamespaceInfo(package, "S3methods")
    as.character(methods[methods[, 2L] %in% class, 1L])
  })
  is_basic <- vapply(generics, function(names) any(names %in% basic_generics), TRUE)
  if (any(is_basic)) return(packages[is_basic])
  is_base <- class %in% c("matrix", "array", "list", "numeric", "integer", "character", "function") ||
    any(paste0(basic_generics, ".", class) %in% names(baseenv()))
  if (!is_base && any(lengths(generics) > 0L)) packages[[which.max(lengths(generics))]]
}

need_value <- function(needs, value) {
  if (is.object(value)) need_classes(needs, value)
  if (is.function(value)) return(need_function(needs, value))
  if (is.language(value)) return(need_code(needs, value))
  if (typeof(value) == "environment" && is_unseen_environment(needs, value)) value <- contents_of(value)
  if (typeof(value) == "list") need_parts(needs, value)
}

need_parts <- function(needs, parts) {
  attributes(parts) <- NULL
  for (part in utils::head(parts, longest_list_searched)) {
    if (!missing(part) && (!is.atomic(part) || is.object(part))) need_value(needs, part)
  }
}

# S3 methods and S4 classes that were defined in the session.
need_methods <- function(needs) {
  repeat {
    names <- setdiff(ls(globalenv(), all.names = TRUE, sorted = FALSE), names(needs$globals))
    is_wanted <- grepl("^[.]__[ACT]__", names)
    prefixes <- paste0(c(implicit_generics, needs$called), ".")
    for (prefix in prefixes) is_wanted <- is_wanted | startsWith(names, prefix)
    for (class in needs$classes) is_wanted <- is_wanted | endsWith(names, paste0(".", class))
    before <- length(needs$globals)
    for (name in sort(names[is_wanted], method = "radix")) {
      need_name(needs, name, globalenv(), if (startsWith(name, ".__")) "any" else "function")
    }
    if (length(needs$globals) == before) break
  }
}

exported <- function(names, where) {
  sapply(unique(names), simplify = FALSE, function(name) {
    if (!exists(name, where)) refuse("`", name, "` is to be exported, and there is no such object.")
    get(name, where)
  })
}

find_needs <- function(values, export = NULL, packages = NULL, where = globalenv()) {
  needs <- new_needs()
  needs$globals <- exported(export, where)
  for (value in c(needs$globals, values)) need_value(needs, value)
  need_methods(needs)
  in_order <- rev(.packages())
  attached <- setdiff(c(intersect(in_order, needs$attached), packages), standard_packages)
  loaded <- setdiff(needs$loaded, c(standard_packages, "ferry"))
  # A package that is only named, and is missing here too, may be optional.
  named <- Filter(function(name) length(find.package(name, quiet = TRUE)) > 0L, needs$installed)
  # This package is not to be installed: a repository's package of that name would be someone else's.
  list(globals = needs$globals, locals = needs$locals, attached = attached, loaded = loaded,
       packages = setdiff(c(attached, loaded, named), c(standard_packages, "ferry")))
}
