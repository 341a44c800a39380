skip_without_program()
skip_if_not_installed("future")
future <- future::future
value <- future::value
resolved <- future::resolved

local_plan <- function(..., strategy = future::tweak(ferry, ...), frame = parent.frame()) {
  future::plan(strategy, substitute = FALSE)
  withr::defer(end_plan(), frame)
}

# No command ends at the top level in a test, which is when an older future's plans are looked at.
end_plan <- function() {
  future::plan(future::sequential)
  close_unplanned_pools()
}

# It ends when the file `gate` is made.
held_future <- function(gate) {
  future({
    cat(Sys.getpid(), file = paste0(gate, ".pid"))
    for (i in 1:2400) if (!file.exists(gate)) Sys.sleep(0.05)
    "let go"
  })
}

pid_at <- function(gate) {
  path <- paste0(gate, ".pid")
  stopifnot(eventually(function() isTRUE(file.size(path) > 0)))
  scan(path, quiet = TRUE)
}

is_gone <- function(pid) eventually(function() !tools::pskill(pid, 0L))

in_new_session <- function(...) {
  script <- tempfile(fileext = ".R")
  writeLines(c("library(future)", "plan(ferry::ferry, workers = 1, linger = 600)", ...), script)
  libraries <- paste0("R_LIBS=", shQuote(paste(.libPaths(), collapse = ":")))
  system2(file.path(R.home("bin"), "Rscript"), script, stdout = TRUE, stderr = TRUE,
          env = c(libraries, "R_TESTS="))
}

test_that("a plan starts nothing, and refuses bad settings", {
  before <- newest_run()
  local_plan(workers = function() 3, resources = list(mem = "1G"))
  expect_equal(future::nbrOfWorkers(), 3)
  expect_equal(future::nbrOfFreeWorkers(), 3)
  expect_equal(future::nbrOfWorkers(future::tweak(future::tweak(ferry, workers = 2), workers = 5)), 5)
  expect_output(suppressWarnings(print(future::plan())), "ferry")
  expect_equal(newest_run(), before)
  expect_error(future::plan(ferry, workers = 0), "`workers`")
  expect_error(future::plan(ferry, linger = 0), "`linger`")
  expect_error(future::plan(ferry, resources = list(memory = "1G")), "Did you mean `mem`")
})

test_that("futures share one run and its workers, and leave nothing for the next", {
  local_plan(workers = 2)
  before <- newest_run()
  answers <- value(lapply(1:12, function(i) future(c(i, Sys.getpid()))))
  expect_equal(vapply(answers, `[[`, 0, 1L), 1:12)
  pids <- unique(vapply(answers, `[[`, 0, 2L))
  expect_lte(length(pids), 2L)
  expect_false(Sys.getpid() %in% pids)
  expect_equal(newest_run(), before + 1L)
  value(lapply(1:4, function(i) future(assign("litter", 1, globalenv()))))
  expect_false(any(unlist(value(lapply(1:4, function(i) future(exists("litter")))))))
  expect_null(value(future(NULL)))
})

test_that("nothing waits for a busy worker", {
  local_plan(workers = 1)
  gate <- tempfile()
  held <- held_future(gate)
  queued <- future(2)
  lazy <- future(3, lazy = TRUE)
  expect_equal(lazy$state, "created")
  expect_equal(resolved(list(held, queued, lazy)), rep(FALSE, 3L))
  expect_equal(future::nbrOfFreeWorkers(), 0)
  file.create(gate)
  expect_true(eventually(function() future::nbrOfFreeWorkers() == 1))
  expect_equal(value(list(held, queued, lazy)), list("let go", 2, 3))
})

test_that("output, conditions and errors arrive as they were", {
  local_plan(workers = 1)
  expect_output(value(future(cat("printed\n"))), "printed")
  expect_message(value(future(message("said"))), "said")
  expect_warning(value(future(warning("warned"))), "warned")
  urgent <- structure(list(message = "now"), class = c("immediateCondition", "message", "condition"))
  expect_length(capture_messages(value(future(message(urgent)))), 1L)
  error <- expect_error(value(future(stop(errorCondition("no", class = "mine", code = 7)))), class = "mine")
  expect_equal(error$code, 7)
  expect_equal(conditionMessage(error), "no")
})

test_that("random numbers are those of any other plan", {
  draw <- function() {
    set.seed(1)
    value(list(future(runif(2), seed = TRUE), future(rnorm(2), seed = 7)))
  }
  expected <- draw()
  local_plan(workers = 2)
  expect_identical(draw(), expected)
  expect_warning(value(future(runif(1))), class = "RngFutureWarning")
})

test_that("a crash costs one future", {
  local_plan(workers = 1)
  futures <- list(future(1), future(tools::pskill(Sys.getpid(), 9L), label = "doomed"),
                  future(quit()), future(4))
  error <- expect_error(value(futures[[2L]]), "'doomed'.*signal 9", class = "FutureError")
  expect_s3_class(error, "ferry_crash")
  expect_error(value(futures[[2L]]), class = "ferry_crash")
  expect_true(resolved(futures[[2L]]))
  expect_error(value(futures[[3L]]), "R quit", class = "FutureError")
  expect_equal(value(futures[c(1L, 4L)]), list(1, 4))
})

test_that("what cannot travel is named, and the pool goes on", {
  local_plan(workers = 1)
  pid <- value(future(Sys.getpid()))
  logs <- list(main = file(tempfile(), "w"))
  on.exit(close(logs$main), add = TRUE)
  expect_error(future(cat(1, file = logs$main)), "`logs$main` is a connection", fixed = TRUE,
               class = "FutureError")
  expect_equal(value(future(Sys.getpid())), pid)
})

test_that("the rest of a nested plan applies inside a future", {
  local_plan(strategy = list(ferry, future::sequential))
  expect_true(value(future(value(future(Sys.getpid())) == Sys.getpid())))
  local_plan(strategy = list(future::tweak(ferry, workers = 1), future::tweak(ferry, workers = 3)))
  expect_equal(value(future(future::nbrOfWorkers())), 3)
})

test_that("a future follows the session's folder", {
  local_plan(workers = 1)
  value(future(1))
  local_folder()
  expect_equal(value(future(getwd())), getwd())
})

test_that("workers that have left are replaced", {
  local_plan(workers = 1, linger = 1)
  early <- future(1)
  expect_true(is_gone(value(future(Sys.getpid()))))
  expect_equal(value(list(early, future(2))), list(1, 2))
})

test_that("idle workers give way to another run", {
  # One plan more than the sandbox has cores. All stay open, since each is part of the last.
  strategies <- lapply(601:605, function(linger) future::tweak(ferry, workers = 1, linger = linger))
  local_plan()
  for (i in 1:5) {
    future::plan(strategies[i:1], substitute = FALSE, .cleanup = FALSE)
    made <- future(i)
    expect_true(eventually(function() resolved(made)))
  }
  expect_length(open_pools(), 5L)
})

test_that("a run that is cancelled from outside fails its futures, and no later one", {
  local_plan(workers = 1)
  held <- held_future(tempfile())
  suppressMessages(ferry_cancel(newest_run()))
  expect_error(value(held), "cancelled", class = "ferry_unfinished")
  expect_equal(value(future(1)), 1)
})

test_that("a change of plan frees the workers once their futures have ended", {
  local_plan(workers = 1, linger = 600)
  gate <- tempfile()
  held <- held_future(gate)
  pid <- pid_at(gate)
  end_plan()
  file.create(gate)
  expect_true(is_gone(pid))
  expect_equal(value(held), "let go")
})

test_that("a script frees idle workers as it changes the plan, and as it ends", {
  said <- in_new_session("invisible(value(future(1)))", "plan(sequential)",
                         "has_ended <- function() ferry::ferry_status('last')$state == 'done'",
                         "for (i in 1:600) if (has_ended()) break else Sys.sleep(0.1)", "cat(has_ended())")
  expect_equal(said, "TRUE")
  expect_length(in_new_session("invisible(value(future(1)))"), 0L)
  expect_true(eventually(function() ferry_status(newest_run())$state == "done"))
  said <- in_new_session("f <- future(Sys.sleep(100))")
  expect_match(said[[1L]], "goes on")
  suppressMessages(ferry_cancel(newest_run()))
})

test_that("cancel() spares other futures, and stops the work when none is left", {
  skip_if_not_installed("future", "1.49.0")
  local_plan(workers = 2)
  gates <- c(tempfile(), tempfile())
  futures <- lapply(gates, held_future)
  pid <- pid_at(gates[[1L]])
  future::cancel(futures[[1L]])
  expect_true(resolved(futures[[1L]]))
  expect_error(value(futures[[1L]]), class = "FutureInterruptError")
  file.create(gates[[2L]])
  expect_equal(value(futures[[2L]]), "let go")
  expect_true(is_gone(pid))
  file.create(gates[[1L]])
  expect_equal(value(future::reset(futures[[1L]])), "let go")
})

test_that("future.apply and furrr give what they give under any plan", {
  skip_if_not_installed("future.apply")
  skip_if_not_installed("furrr")
  shift <- 10
  draw <- function(x, by) x * by + shift + stats::runif(1)
  both <- function() {
    list(future.apply::future_sapply(c(a = 1, b = 2, c = 3), draw, by = 2, future.seed = 1),
         furrr::future_map_dbl(1:5, ~ draw(.x, 3), .options = furrr::furrr_options(seed = 1)))
  }
  expected <- both()
  local_plan(workers = 2)
  expect_identical(both(), expected)
})
