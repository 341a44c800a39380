start_anew <- function() rm(list = ls(saving), envir = saving)

local_stretch <- function(frame = parent.frame()) {
  folder <- withr::local_tempdir(.local_envir = frame)
  withr::local_envvar(FERRY_CHECKPOINT_DIR = folder, FERRY_CHECKPOINT_DUE = file.path(folder, "due"),
                      .local_envir = frame)
  withr::local_seed(1, .local_envir = frame)
  start_anew()
  folder
}

test_that("outside a checkpointed task nothing is saved or restored", {
  withr::local_envvar(FERRY_CHECKPOINT_DIR = NA, FERRY_CHECKPOINT_DUE = NA)
  expect_identical(ferry_restore(7), 7)
  expect_false(ferry_checkpoint(8, every = 0))
})

test_that("a state comes back with its random numbers, and a failed save keeps the last", {
  folder <- local_stretch()
  expect_identical(ferry_restore(0), 0)
  expect_false(ferry_checkpoint(1, every = 3600))
  expect_true(ferry_checkpoint(NULL, every = 0))
  drawn <- runif(1)
  dir.create(file.path(folder, ".ferry-r-loops.rds"))
  expect_error(suppressWarnings(ferry_checkpoint(2, every = 0)))
  start_anew()
  expect_null(ferry_restore(0))
  expect_identical(runif(1), drawn)
})

test_that("a loop that has ended is not done again", {
  local_stretch()
  ferry_restore("first")
  ferry_checkpoint("first, ended", every = 3600)
  between <- runif(1)
  ferry_restore("second")
  ferry_checkpoint("second, halfway", every = 0)
  start_anew()
  expect_identical(ferry_restore("first"), "first, ended")
  expect_identical(runif(1), between)
  expect_identical(ferry_restore("second"), "second, halfway")
  expect_identical(ferry_restore("third"), "third")
})

test_that("two states in one loop are refused", {
  local_stretch()
  expect_error(ferry_checkpoint(1), "needs a ferry_restore")
  a <- ferry_restore(1)
  b <- ferry_restore(2)
  ferry_checkpoint(a, every = 3600)
  expect_error(ferry_checkpoint(b, every = 3600), "both `a` and `b`")
})
