has_program <- function() tryCatch(nzchar(ferry_program()), ferry_no_program = function(error) FALSE)

skip_without_program <- function() skip_if_not(has_program(), "the ferry program is not installed")

eventually <- function(is_so) {
  deadline <- Sys.time() + 120
  while (!is_so() && Sys.time() < deadline) Sys.sleep(0.05)
  is_so()
}
