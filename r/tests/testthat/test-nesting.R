skip_without_program()

test_that("a call's own ferry_lapply() runs in its worker, though every core is taken", {
  nested <- at_prompt(function(i) {
    before <- .Random.seed
    list(ferry::ferry_sapply(c(a = 1, b = 2), function(j, by) i * j * by, 10, .on = "local"),
         ferry_mapply(function(a, b, k) a + b + k, 1:4, 1:2, MoreArgs = list(k = i)),
         ferry_lapply(1:2, function(j) runif(1), .seed = 7), identical(before, .Random.seed))
  })
  values <- ferry_lapply(1, nested, .resources = list(cpus = 4, time = "3m"))
  draws <- ferry_lapply(1:2, function(j) runif(1), .seed = 7, .parallel = 1)
  expect_identical(values, list(list(c(a = 10, b = 20), c(3, 5, 5, 7), draws, TRUE)))
})

test_that("errors and output of nested calls come through both", {
  nested <- at_prompt(function(i) {
    picky <- function(j) if (j == 2) stop(errorCondition("not two", class = "two")) else cat("inner", j, "\n")
    if (i == 1) ferry_lapply(1:3, picky, .errors = "return") else ferry_lapply(2, picky, .wait = i == 2)
  })
  expect_output(values <- ferry_lapply(1:3, nested, .errors = "return", .parallel = 1),
                "^inner 1 \ninner 3 $")
  expect_identical(ferry_ok(values[[1L]]), c(TRUE, FALSE, TRUE))
  expect_s3_class(values[[2L]], "two")
  expect_match(conditionMessage(values[[2L]]), "element 2: element 1 (2): not two", fixed = TRUE)
  expect_s3_class(values[[3L]], "ferry_bad_input")
})

test_that("nested calls need no copy of this package where they run", {
  local_folder()
  skip_if(dirname(find.package("ferry")) == .Library)
  writeLines("assign('.lib.loc', .Library, environment(.libPaths))", "profile.R")
  withr::local_envvar(R_PROFILE_USER = normalizePath("profile.R"))
  nested <- at_prompt(function(i) list(system.file(package = "ferry"), ferry_sapply(1:2, function(j) i * j)))
  expect_identical(ferry_lapply(5, nested), list(list("", c(5, 10))))
  expect_false("ferry" %in% find_needs(list(nested, function() ferry::ferry_ok))$packages)
})

test_that("the scripts of a sweep that fills this machine can call ferry_lapply()", {
  local_folder()
  writeLines("cat(ferry::ferry_sapply(1:2, function(i) i * 2))", "s.R")
  status <- suppressMessages(ferry_run("s.R", each = list(n = 1:2), .resources = list(cpus = 4, time = "3m")))
  expect_identical(ferry_logs(status)$stdout, c("2 4", "2 4"))
})
