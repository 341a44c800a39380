# Runs code as at the prompt, and removes what it defined when the test ends.
at_prompt <- function(code, frame = parent.frame()) {
  before <- ls(globalenv(), all.names = TRUE)
  forget <- function() rm(list = setdiff(ls(globalenv(), all.names = TRUE), before), envir = globalenv())
  withr::defer(forget(), frame)
  eval(substitute(code), globalenv())
}

# Takes a call of lapply(), sapply() or mapply().
expect_as_base <- function(call, ...) {
  base <- substitute(call)
  ours <- as.call(c(as.name(paste0("ferry_", base[[1L]])), as.list(base)[-1L], .parallel = 1, list(...)))
  expect_identical(eval(ours, parent.frame()), eval(base, parent.frame()), label = deparse(ours)[[1L]])
}

error_from <- function(code) tryCatch(code, error = identity)

newest_run <- function() max(0L, ferry_status()$id)

# A test's folder, which is also where its calls run.
local_folder <- function(frame = parent.frame()) {
  folder <- tempfile("test")
  dir.create(folder)
  withr::local_dir(folder, .local_envir = frame)
}

# For calls: each leaves a mark, and those after the first `free` wait for the file "gate".
gated <- function(i, free = 2) {
  cat(i, "\n", file = paste0("made", i), append = TRUE)
  for (round in 1:3600) if (i > free && !file.exists("gate")) Sys.sleep(0.05)
  i * 10
}
environment(gated) <- globalenv()

times_made <- function(elements) vapply(paste0("made", elements), function(f) length(readLines(f)), 0L)

# Another session, which has `gated`. It leads a process group, as it would in a terminal.
start_session <- function(code, frame = parent.frame()) {
  skip_if_not_installed("processx")
  script <- tempfile(fileext = ".R")
  writeLines(c("library(ferry)", "options(ferry.on = 'local')", "gated <-", deparse(gated),
               deparse(substitute(code))), script)
  variables <- c("current", R_LIBS = paste(.libPaths(), collapse = ":"), R_TESTS = "")
  session <- processx::process$new(file.path(R.home("bin"), "Rscript"), script, env = variables,
                                   stdout = tempfile(), stderr = "2>&1")
  withr::defer(session$kill(), frame)
  session
}

words_of <- function(session) {
  session$wait(180000)
  paste(readLines(session$get_output_file(), warn = FALSE), collapse = "\n")
}
