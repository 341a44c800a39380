skip_without_program()

test_that("a script's sweep is run, and its status, tasks and logs are data frames", {
  local_folder()
  writeLines(c("a <- commandArgs(TRUE)", "cat(a, sep = '|')", "if (a[1] == '100000') stop('too many')"),
             "s.R")
  expect_warning(status <- suppressMessages(
    ferry_run("s.R", c("{n}", "--say={word}"), each = list(n = c(0.5, 1e5), word = "a,\"b\" 1..3"),
              .name = "sweep")
  ), "failed")
  expect_identical(status[c("name", "cluster", "state", "total", "done", "failed")],
                   data.frame(name = "sweep", cluster = "local", state = "failed", total = 2L, done = 1L,
                              failed = 1L, stringsAsFactors = FALSE))
  expect_identical(ferry_status("sweep"), status)
  expect_true(status$id %in% ferry_status()$id)
  tasks <- ferry_tasks(status)
  expect_identical(tasks$n, c("0.5", "100000"))
  expect_identical(tasks$state, c("done", "failed"))
  expect_identical(ferry_tasks(status, failed = TRUE)$exit_code, 1L)
  expect_identical(ferry_logs(status, task = 1)$stdout, "0.5|--say=a,\"b\" 1..3")
  expect_match(ferry_logs(status, failed = TRUE)$stderr, "too many")
  expect_identical(ferry_clean(status)$id, status$id)
  expect_error(ferry_status(status), class = "ferry_bad_input")
})

test_that("a table's rows are tasks, and one run can wait for another", {
  local_folder()
  writeLines("echo \"$1 $2\" > out$FERRY_TASK", "s.sh")
  cases <- data.frame(day = as.Date("2020-01-01") + 0:1, kind = factor(c("u", NA)))
  first <- suppressMessages(ferry_run("s.sh", table = cases, .wait = FALSE))
  expect_identical(ferry_sapply(c("out1", "out2"), readLines, USE.NAMES = FALSE,
                                .resources = list(after = first)),
                   c("2020-01-01 u", "2020-01-02 NA"))
  expect_identical(ferry_wait(first)$state, "done")
  expect_identical(dim(ferry_tasks(first, failed = TRUE)), c(0L, 9L))
  expect_error(ferry_collect(first), "not started by", class = "ferry_bad_input")
})

test_that("resources reach the calls", {
  ask <- function(i) unname(Sys.getenv(c("FERRY_CPUS", "A")))
  resources <- list(cpus = 2, time = as.difftime(10, units = "mins"), env = c(A = "it's $x"))
  expect_identical(ferry_lapply(1, ask, .resources = resources), list(c("2", "it's $x")))
})

test_that("results that nobody has collected are cleaned only by force", {
  run <- ferry_lapply(1, identity, .wait = FALSE)
  ferry_wait(run)
  expect_error(ferry_clean(run), class = "ferry_error")
  ferry_clean(run, force = TRUE)
  expect_false(dir.exists(run$directory))
})

test_that("no runs give no rows", {
  none <- ferry_status()[0, ]
  expect_identical(nrow(ferry_status(none)), 0L)
  expect_identical(nrow(ferry_cancel(none)), 0L)
  expect_identical(nrow(ferry_clean(none)), 0L)
})

test_that("a script's own --module leaves it the session's libraries", {
  local_folder()
  withr::local_libpaths(getwd(), "prefix")
  writeLines("printf %s \"$R_LIBS\"", "s.sh")
  status <- suppressMessages(ferry_run("s.sh", "--module=trend"))
  expect_identical(ferry_logs(status)$stdout, paste(.libPaths(), collapse = ":"))
})

test_that("a variable's value does not depend on those beside it", {
  words <- function(env) option_words(list(env = env))
  expect_identical(words(list(N = 100000, KIND = "a")), c("--env=N=100000", "--env=KIND=a"))
  expect_identical(words(list(N = 2, FAST = TRUE)), c("--env=N=2", "--env=FAST=TRUE"))
  expect_identical(words(c(N = "2", "KIND=a")), c("--env=N=2", "--env=KIND=a"))
})

test_that("a log goes on past a NUL byte", {
  local_folder()
  writeLines("printf 'before\\000 after %s' '\\u0000'", "s.sh")
  status <- suppressMessages(ferry_run("s.sh"))
  expect_identical(ferry_logs(status)$stdout, "before after \\u0000")
})
