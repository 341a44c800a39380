skip_without_program()

test_that("sge.parSapply() and sge.parLapply() return what base R does", {
  expect_identical(sge.parSapply(c(1:25) / 10, function(x) exp(x), njobs = 10), exp(c(1:25) / 10))
  expect_identical(sge.parSapply(c("a", "b"), "rep", 2, njobs = 1, trace = FALSE),
                   sapply(c("a", "b"), rep, 2))
  expect_identical(sge.parLapply(list(a = 1, b = NULL, c = 3), identity, njobs = 2, join.method = c),
                   list(a = 1, b = NULL, c = 3))
  before <- newest_run()
  expect_identical(sge.parSapply(1:2, sqrt, cluster = "FALSE"), sqrt(1:2))
  expect_error(sge.parLapply(1:2, sqrt, njobs = 0), "njobs", class = "ferry_bad_input")
  expect_identical(newest_run(), before)
})

test_that("rows, columns and margins are applied as by apply()", {
  m <- matrix(1:6, 2, dimnames = list(c("a", "b"), c("x", "y", "z")))
  expect_identical(sge.parRapply(m, function(row, by) row * by, by = 2), apply(m, 1, function(row) row * 2))
  expect_identical(sge.parCapply(as.data.frame(m), "sum", njobs = 2), apply(m, 2, sum))
  expect_identical(sge.parApply(Titanic, 3:4, max, njobs = 1), apply(Titanic, 3:4, max))
  expect_identical(sge.parCapply(m, sum, njobs = 2, join.method = c), apply(m, 2, sum))
  expect_identical(sge.parCapply(m, range, njobs = 2, join.method = cbind), apply(m, 2, range))
})

test_that("savelists and packages reach the jobs", {
  at_prompt({
    saved_1 <- 1
    saved_2 <- 2
    saved_3 <- 3
    fetch <- function(i) if ("tools" %in% .packages()) get(paste0("saved_", i))
  })
  expect_identical(sge.parSapply(1:3, fetch, global.savelist = "saved_1", function.savelist = "saved_2",
                                 savelist = "saved_3", packages = "tools"), c(1, 2, 3))
})

test_that("a job is submitted, watched and read", {
  local_folder()
  job <- sge.submit(gated, 3, free = 0)
  expect_identical(sge.job.status(job$jobid), 1L)
  file.create("gate")
  expect_true(eventually(function() sge.job.status(as.character(job$jobid), debug = FALSE) == 0L))
  expect_identical(sge.list.get.result(job), 30)
  expect_warning(value <- sge.run(function() stop("no luck")), "no luck")
  expect_s3_class(value, "try-error")
})

test_that("sge.qsub.options are read as a job script's", {
  withr::local_options(sge.qsub.options = NULL, sge.user.options = "-S /bin/bash")
  sge.options(sge.qsub.options = "-cwd -v COLOUR=teal -l h_rt=0:10:00")
  expect_match(sge.getOption("sge.qsub.options"), "teal")
  expect_identical(suppressMessages(sge.run(Sys.getenv, "COLOUR")), "teal")
})
