skip_without_program()

test_that("output, messages and warnings come back in the order of the elements", {
  talk <- function(i) {
    if (i == 1) Sys.sleep(0.3)
    cat("before", i, "\n")
    message("note ", i)
    warning(warningCondition(paste("careful", i), class = "my_warning"))
    print(i)
  }
  transcript <- function(code) {
    tell <- function(condition, restart) {
      cat(class(condition)[[1L]], conditionMessage(condition), "\n")
      invokeRestart(restart)
    }
    capture.output(invisible(withCallingHandlers(code, message = function(m) tell(m, "muffleMessage"),
                                                 warning = function(w) tell(w, "muffleWarning"))))
  }
  expected <- transcript(lapply(1:4, talk))
  expect_identical(transcript(ferry_lapply(1:4, talk, .parallel = 2)), expected)
  expect_identical(transcript(ferry_lapply(1:4, talk, .chunk_size = 4)), expected)
  log <- ferry_logs("last")
  expect_match(log$stdout, "before 4")
  expect_match(log$stderr, "note 4\nWarning: careful 4")
})

test_that("what a call silences stays silent, and warn = 2 makes errors", {
  quiet <- function(i) {
    capture.output(suppressWarnings(suppressMessages(c(message("a"), warning("b"), cat("c")))))
  }
  expect_silent(ferry_lapply(1, quiet))
  error <- withr::with_options(list(warn = 2), error_from(ferry_lapply("x", as.numeric)))
  expect_match(conditionMessage(error), "converted from warning")
})

test_that("a call that closes every connection, or leaves a sink, loses no result", {
  careless <- function(i) {
    if (i == 30) closeAllConnections()
    if (i == 60) sink(nullfile())
    if (i == 91) cat("heard")
    i
  }
  expect_output(values <- ferry_sapply(1:91, careless, .chunk_size = 90, .parallel = 1), "heard")
  expect_identical(values, 1:91)
})

test_that("an error names its element, and keeps its class, fields, traceback and the other results", {
  deep <- function(year) stop(errorCondition("no data", year = year, class = "no_data"))
  fit <- function(year) if (year %in% c(1982, 1984)) deep(year) else year
  error <- error_from(ferry_lapply(1980:1985, fit, .parallel = 1, .chunk_size = 3))
  expect_s3_class(error, c("ferry_element_error", "no_data", "error", "condition"), exact = TRUE)
  expect_match(conditionMessage(error), "^element 3 \\(1982\\): no data\n1 more failed: 5\n4 of 6 results")
  expect_equal(error$element, 3)
  expect_identical(error$year, 1982L)
  expect_identical(error$original, error_from(deep(1982L)))
  expect_identical(error$traceback[1:2], c("FUN(X[[i]], ...)", "deep(year)"))
  expect_identical(error$results[ferry_ok(error$results)], list(1980L, 1981L, 1983L, 1985L))
  expect_identical(ferry_collect(error$run, .errors = "return"), error$results)
  expect_output(print(error$results[[3L]]), "<no_data> element 3.*2: deep\\(year\\)")
})

test_that("errors are returned in place, though the first ones all fail", {
  elements <- c(as.list(letters), z = 1)
  values <- ferry_sapply(elements, log, .errors = "return", .parallel = 1)
  expect_identical(unname(ferry_ok(values)), 1:27 == 27)
  expect_identical(values$z, 0)
  expect_identical(conditionMessage(values[[2L]]$original), conditionMessage(error_from(log("b"))))
  again <- ferry_sapply(elements, log, .errors = "return", .parallel = 1, .resources = list(retries = 1))
  expect_identical(again$z, 0)
})

test_that("a run whose first elements all fail stops early, and says so", {
  error <- error_from(ferry_lapply(1:200, function(i) stop("typo", Sys.sleep(0.1)), .parallel = 1))
  expect_match(conditionMessage(error), "element 1: typo.*first tasks all failed")
})

test_that("odd errors are errors too, and an error that is returned is a value", {
  odd <- function(i) {
    endless <- function() endless()
    switch(i, endless(), stop(structure(list(message = "bare"), class = c("bare", "condition"))),
           stop("\xff"), simpleError("a value"), withCallingHandlers(warning("strict"), warning = stop))
  }
  values <- ferry_lapply(1:5, odd, .errors = "return", .chunk_size = 5)
  expect_identical(ferry_ok(values), 1:5 == 4)
  expect_identical(conditionMessage(values[[5L]]), "element 5: strict")
  expect_match(conditionMessage(values[[1L]]), "stack|too deeply")
  expect_s3_class(values[[2L]], "bare")
  expect_identical(values[[4L]], simpleError("a value"))
})
