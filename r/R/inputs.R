# The folder that the program is given: the elements, what all calls share, and the receipt.

receipt_format <- 1L
# They change what a call returns or prints.
travelling_options <- c("digits", "scipen", "OutDec", "width", "warn", "contrasts", "na.action", "ts.eps",
                        "stringsAsFactors", "expressions")

slice_of <- function(column, indices) {
  if (indices[[length(indices)]] > length(column)) indices <- (indices - 1) %% length(column) + 1
  if (is.vector(column) && !is.object(column)) return(unname(column[indices]))
  lapply(indices, function(i) column[[i]])
}

write_elements <- function(work, needs, ends, connection) {
  offsets <- numeric(length(ends))
  has_pointer <- FALSE
  befores <- c(0, ends)
  for (task in seq_along(ends)) {
    offsets[[task]] <- seek(connection)
    before <- befores[[task]]
    columns <- lapply(work$columns, slice_of, (before + 1):ends[[task]])
    chunk <- list(before = before, size = ends[[task]] - before, columns = columns)
    has_pointer <- write_value(chunk, connection) || has_pointer
  }
  if (has_pointer) check_all_travel(c(structure(work$columns, names = work$labels), needs$locals))
  offsets
}

write_shared <- function(folder, work, needs, ...) {
  session_options <- options()[intersect(travelling_options, names(.Options))]
  shared <- list(fun = work$fun, arguments = as.list(work$arguments), more = work$more, call = work$call,
                 seed = work$seed, globals = needs$globals, attached = needs$attached, loaded = needs$loaded,
                 stand_ins = if ("ferry" %in% needs$attached) stand_ins(),
                 options = session_options, generator = RNGkind(), ...)
  if (with_file(folder, "shared", function(connection) write_value(shared, connection))) {
    check_all_travel(c(needs$globals, needs$locals, labelled_parts(c(work$arguments, work$more), "..."),
                       FUN = work$fun))
  }
  with_file(folder, "server", function(connection) write_value(server, connection))
  file.copy(system.file("serve.R", package = "ferry"), folder)
}

# Each block of a run's results is its length, then one value. The receipt is the first.
write_receipt <- function(folder, receipt) {
  bytes <- serialize(c(list(format = receipt_format), receipt), NULL, xdr = FALSE, version = 3L)
  with_file(folder, "receipt", function(connection) {
    writeBin(as.numeric(length(bytes)), connection)
    writeBin(bytes, connection)
  })
}
