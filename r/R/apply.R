# The functions that mirror base R's. Their capitals are base R's too.
# nolint start: object_name_linter.

# As list(), but it keeps an empty argument, as in lapply(matrices, "[", 1, ).
arguments_of <- function(...) {
  arguments <- as.list(substitute(list(...)))[-1L]
  for (place in which(!serve_are_empty(arguments))) arguments[place] <- list(...elt(place))
  arguments
}

lapply_work <- function(X, FUN, arguments, title = "lapply") {
  check_dots(FUN, arguments)
  if (!is.vector(X) || is.object(X)) X <- as.list(X)
  list(fun = FUN, columns = list(X), labels = "X", count = length(X), arguments = arguments,
       names = names(X), title = title)
}

sapply_work <- function(X, FUN, arguments, simplify, USE.NAMES) {
  work <- lapply_work(X, FUN, arguments, "sapply")
  if (USE.NAMES && is.character(X) && is.null(work$names)) work$names <- X
  c(work, list(shape = list(simplify = simplify)))
}

mapply_work <- function(FUN, columns, more, title) {
  sizes <- vapply(columns, length, 0)
  count <- if (any(sizes == 0)) 0 else max(0, sizes)
  if (count > 0 && any(count %% sizes != 0)) {
    warning("longer argument not a multiple of length of shorter", call. = FALSE)
  }
  check_dots(FUN, c(columns, more))
  varying <- lapply(seq_along(columns), function(place) bquote(dots[[.(place)]][[i]]))
  names(varying) <- names(columns)
  fixed <- serve_references(more, quote(more))
  # mapply() evaluates the code that it finds in MoreArgs.
  is_code <- title == "mapply" & vapply(more, is.language, TRUE)
  fixed[is_code] <- more[is_code]
  labels <- c(names(columns), character(length(columns)))[seq_along(columns)]
  list(fun = FUN, columns = unname(columns), count = count, arguments = list(), more = more, title = title,
       labels = ifelse(nzchar(labels), labels, paste0("..", seq_along(columns))),
       call = as.call(c(quote(forceAndCall), length(columns), quote(FUN), varying, fixed)))
}

setting_names <- function() names(formals(carry_out))[-1:-2]

carry_out_with <- function(work, where, settings) {
  do.call(carry_out, c(list(quote(work), where), lapply(settings, quoted_if_code)))
}

ferry_lapply <- function(X, FUN, ..., .on = NULL, .parallel = NULL, .seed = NULL, .name = NULL,
                         .resources = list(), .errors = "stop", .wait = TRUE, .export = NULL,
                         .packages = NULL, .chunk_size = NULL, .progress = NULL) {
  FUN <- match.fun(FUN)
  carry_out_with(lapply_work(X, FUN, arguments_of(...)), parent.frame(), mget(setting_names(), environment()))
}

ferry_sapply <- function(X, FUN, ..., simplify = TRUE, USE.NAMES = TRUE, .on = NULL, .parallel = NULL,
                         .seed = NULL, .name = NULL, .resources = list(), .errors = "stop", .wait = TRUE,
                         .export = NULL, .packages = NULL, .chunk_size = NULL, .progress = NULL) {
  FUN <- match.fun(FUN)
  work <- sapply_work(X, FUN, arguments_of(...), simplify, USE.NAMES)
  carry_out_with(work, parent.frame(), mget(setting_names(), environment()))
}

ferry_mapply <- function(FUN, ..., MoreArgs = NULL, SIMPLIFY = TRUE, USE.NAMES = TRUE, .on = NULL,
                         .parallel = NULL, .seed = NULL, .name = NULL, .resources = list(),
                         .errors = "stop", .wait = TRUE, .export = NULL, .packages = NULL,
                         .chunk_size = NULL, .progress = NULL) {
  FUN <- match.fun(FUN)
  if (!is.null(MoreArgs) && !is.list(MoreArgs)) refuse("`MoreArgs` must be a list.")
  columns <- list(...)
  work <- mapply_work(FUN, columns, as.list(MoreArgs), "mapply")
  first <- if (USE.NAMES && length(columns) > 0L) columns[[1L]]
  names <- if (is.null(names(first)) && is.character(first)) first else names(first)
  work$names <- if (work$count > 0) names else names[0L]
  work$shape <- list(simplify = SIMPLIFY)
  carry_out_with(work, parent.frame(), mget(setting_names(), environment()))
}

ferry_map_rows <- function(.data, FUN, ..., .on = NULL, .parallel = NULL, .seed = NULL, .name = NULL,
                           .resources = list(), .errors = "stop", .wait = TRUE, .export = NULL,
                           .packages = NULL, .chunk_size = NULL, .progress = NULL) {
  FUN <- match.fun(FUN)
  if (!is.data.frame(.data) || ncol(.data) == 0L) {
    refuse("`.data` must be a data frame with a column for each argument.")
  }
  by_row <- function(column) {
    if (length(dim(column)) == 2L) lapply(seq_len(nrow(column)), function(row) column[row, ]) else column
  }
  work <- mapply_work(FUN, lapply(.data, by_row), list(...), "rows")
  work$names <- if (is.character(attr(.data, "row.names"))) rownames(.data)
  carry_out_with(work, parent.frame(), mget(setting_names(), environment()))
}
# nolint end

quoted_if_code <- function(value) if (is.language(value)) call("quote", value) else value
