# Writing values for another R, and naming those that would mean nothing there.

# TRUE if it holds a pointer, and so is worth a closer look.
write_value <- function(value, connection) {
  has_pointer <- FALSE
  serialize(value, connection, xdr = FALSE, version = 3L, refhook = function(reference) {
    if (!is.environment(reference)) has_pointer <<- TRUE
    NULL
  })
  has_pointer
}

connections_on <- function(value) {
  Filter(function(part) inherits(part, "connection"), as.list(attributes(value)))
}

labelled_parts <- function(value, label) {
  slots <- if (isS4(value)) attributes(value) else connections_on(value)
  names(slots) <- sprintf(if (isS4(value)) "%s@%s" else "attr(%s, \"%s\")", label, names(slots))
  if (typeof(value) == "environment") value <- contents_of(value)
  if (typeof(value) != "list") return(slots)
  names <- c(attr(value, "names"), character(length(unclass(value))))[seq_along(unclass(value))]
  attributes(value) <- NULL
  by_place <- sprintf("%s[[%d]]", label, seq_along(value))
  names(value) <- ifelse(nzchar(names), paste0(label, "$", names), by_place)
  c(slots, value)
}

# A pointer in an attribute is left alone: data.table and readr keep one there, and do without it.
is_worth_opening <- function(value, seen) {
  if (inherits(value, c("classRepresentation", "refObjectGenerator", "NativeSymbolInfo"))) return(FALSE)
  if (typeof(value) == "environment") return(is_unseen_environment(seen, value))
  !is.function(value) && (!is.atomic(value) || isS4(value) || length(connections_on(value)) > 0L)
}

# As in the functions that Rcpp::cppFunction() and sourceCpp() make.
calls_a_pointer <- function(value) {
  is.function(value) && !isS4(value) && "externalptr" %in% vapply(parts_of(body(value)), typeof, "")
}

check_travels <- function(value, label, seen = new_needs()) {
  if (inherits(value, "connection") || typeof(value) %in% c("externalptr", "weakref")) {
    what <- if (inherits(value, "connection")) "a connection" else "a pointer to this session's memory"
    fail("`", label, "` is ", what, ", which cannot travel to another R. Nothing was submitted.\n",
         "Open or make it inside the function. If it is not used, set options(ferry.check_travel = FALSE).",
         class = "ferry_cannot_travel")
  }
  if (calls_a_pointer(value)) {
    fail("`", label, "` calls code that was compiled in this session, which cannot travel to another R. ",
         "Nothing was submitted.\nCompile it inside the function, or put it in a package.",
         class = "ferry_cannot_travel")
  }
  parts <- if (is_worth_opening(value, seen)) labelled_parts(value, label)
  for (i in seq_along(parts)) if (!is.name(parts[[i]])) check_travels(parts[[i]], names(parts)[[i]], seen)
}

check_all_travel <- function(values) {
  if (isFALSE(getOption("ferry.check_travel"))) return()
  for (i in seq_along(values)) {
    if (!startsWith(names(values)[[i]], ".__")) check_travels(values[[i]], names(values)[[i]])
  }
}
