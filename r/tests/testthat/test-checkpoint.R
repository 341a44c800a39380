test_that("outside a checkpointed task nothing is saved or restored", {
  withr::local_envvar(FERRY_CHECKPOINT_DIR = NA, FERRY_CHECKPOINT_DUE = NA)
  expect_identical(ferry_restore(7), 7)
  expect_false(ferry_checkpoint(8, every = 0))
})

test_that("a state comes back with its random numbers, and a failed save keeps the last", {
  folder <- withr::local_tempdir()
  withr::local_envvar(FERRY_CHECKPOINT_DIR = folder, FERRY_CHECKPOINT_DUE = file.path(folder, "due"))
  withr::local_seed(1)
  expect_false(ferry_checkpoint(1, every = 3600))
  expect_true(ferry_checkpoint(NULL, every = 0))
  drawn <- runif(1)
  dir.create(file.path(folder, ".ferry-state.rds"))
  expect_error(suppressWarnings(ferry_checkpoint(2, every = 0)))
  expect_null(ferry_restore(0))
  expect_identical(runif(1), drawn)
  expect_error(ferry_restore(0, "../x"), "one word")
})
