# Temporary files.

# In a session of many days, the system may have cleared R's temporary folder away.
scratch_path <- function() tempfile("ferry", tempdir(check = TRUE))

with_folder <- function(use) {
  folder <- scratch_path()
  dir.create(folder, mode = "0700")
  on.exit(unlink(folder, recursive = TRUE))
  use(folder)
}

is_raised_by <- function(condition, functions) {
  call <- conditionCall(condition)
  is.call(call) && name_called_by(call) %in% functions
}

# `write` may also run the user's methods, whose faults are not the disk's.
with_file <- function(folder, name, write) {
  blame_disk <- function(condition) {
    fail("The calls could not be written in ", folder, ": ", conditionMessage(condition),
         "\nFree some space there, or start R with another TMPDIR.")
  }
  # A full disk may show only as a warning. An error at that point would leave the connection behind.
  warned <- NULL
  keep_warning <- function(warning) {
    if (!is_raised_by(warning, c("writeBin", "close.connection"))) return()
    warned <<- warning
    invokeRestart("muffleWarning")
  }
  connection <- file(file.path(folder, name), "wb", raw = TRUE)
  value <- withCallingHandlers(
    tryCatch(write(connection), finally = close(connection)),
    error = function(error) if (is_raised_by(error, "serialize")) blame_disk(error),
    warning = keep_warning
  )
  if (is.null(warned)) value else blame_disk(warned)
}
