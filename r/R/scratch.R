# Temporary files.

# In a session of many days, the system may have cleared R's temporary folder away.
scratch_path <- function() tempfile("ferry", tempdir(check = TRUE))

with_folder <- function(use) {
  folder <- scratch_path()
  dir.create(folder, mode = "0700")
  on.exit(unlink(folder, recursive = TRUE))
  use(folder)
}

with_file <- function(folder, name, write) {
  connection <- file(file.path(folder, name), "wb")
  on.exit(close(connection))
  withCallingHandlers(write(connection), error = function(error) {
    if (!inherits(error, "ferry_error")) {
      fail("The calls could not be written in ", folder, ": ", conditionMessage(error),
           "\nFree some space there, or start R with another TMPDIR.")
    }
  })
}
