skip_without_program()

fragile <- function(i, deaths) {
  switch(c(deaths[as.character(i)], "")[[1L]],
    segfault = tools::pskill(Sys.getpid(), 11L),
    quit = quit("no"),
    memory = for (round in 1:1200) {
      if (round == 1) hoard <- rep(i + 0.5, 1e8) else Sys.sleep(0.1 + 0 * hoard[1])
    },
    stall = Sys.sleep(600)
  )
  i
}
environment(fragile) <- globalenv()

expect_only_lost <- function(values, lost, reasons) {
  expect_identical(values[-lost], as.list(seq_along(values))[-lost])
  for (value in values[lost]) expect_s3_class(value, "ferry_crash")
  expect_equal(vapply(values[lost], `[[`, 0, "element"), lost)
  expect_identical(vapply(values[lost], `[[`, "", "reason"), reasons)
}

test_that("a segfault, quit() or lack of memory loses only its own element", {
  deaths <- c("2" = "segfault", "4" = "quit", "6" = "memory")
  for (size in c(1, 7)) {
    values <- ferry_lapply(1:7, fragile, deaths, .errors = "return", .chunk_size = size, .parallel = 1,
                           .resources = list(mem = "400M"))
    expect_only_lost(values, c(2, 4, 6), c("signal", "exit", "out_of_memory"))
    expect_match(conditionMessage(values[[2L]]), "element 2: R crashed with signal 11 (a segfault)",
                 fixed = TRUE)
    expect_match(conditionMessage(values[[6L]]), "out of memory")
  }
})

test_that("the element is found among thousands of quick ones, and at a chunk's ends", {
  deaths <- c("1" = "quit", "3333" = "segfault", "5000" = "segfault")
  error <- error_from(ferry_lapply(1:10000, fragile, deaths, .chunk_size = 5000, .parallel = 1))
  expect_s3_class(error, "ferry_crash")
  expect_match(conditionMessage(error), "^element 1: R quit.*2 more failed: 3333, 5000")
  expect_only_lost(error$results, c(1, 3333, 5000), c("exit", "signal", "signal"))
})

test_that("an element that runs out of memory is given more, if that is allowed", {
  hungry <- function(i) {
    hoard <- rep(i + 0.5, 4e7 * (i == 2))
    # Memory is sampled, so the first attempt waits to be seen.
    if (i == 2 && Sys.getenv("FERRY_ATTEMPT") == "1") Sys.sleep(120)
    length(hoard)
  }
  resources <- list(mem = "250M", max_mem = "2G")
  expect_identical(ferry_sapply(1:3, hungry, .chunk_size = 3, .resources = resources), c(0L, 40000000L, 0L))
  expect_identical(ferry_tasks("last")$attempts, 2L)
})

test_that("an element that runs out of time is named", {
  error <- error_from(ferry_lapply(1, fragile, c("1" = "stall"), .resources = list(time = "2s")))
  expect_only_lost(error$results, 1, "timeout")
})

test_that("a worker that cannot start says why", {
  local_folder()
  writeLines("if (nzchar(Sys.getenv('FERRY_CALLS'))) stop('a broken profile')", "profile.R")
  withr::local_envvar(R_PROFILE_USER = normalizePath("profile.R"))
  expect_error(ferry_lapply(1, identity), "a broken profile", class = "ferry_crash")
})
