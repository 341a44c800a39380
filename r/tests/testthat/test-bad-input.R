expect_bad <- function(code, words) expect_error(code, words, fixed = TRUE, class = "ferry_bad_input")

test_that("bad arguments are named without asking the program", {
  withr::local_envvar(FERRY_BIN = "/nowhere/ferry")
  bad <- list(.on = 1, .on = c("a", "b"), .parallel = 0, .parallel = 1.5, .seed = "a", .seed = NA,
              .seed = 2^31, .name = "", .name = NA_character_, .name = "last", .name = "12",
              .errors = "ignore", .wait = "no", .wait = NA, .export = 1, .export = "", .packages = NA,
              .chunk_size = -1, .progress = "yes", .resources = mean)
  for (i in seq_along(bad)) expect_bad(do.call(ferry_lapply, c(list(1, identity), bad[i])), names(bad)[[i]])
  expect_bad(ferry_lapply(1, identity, .resources = list("4G")), "need names")
  expect_bad(ferry_lapply(1, identity, .resources = list(memory = "4G")), "Did you mean `mem`?")
  expect_bad(ferry_lapply(1, identity, .resources = list(mem = NA)), "`mem`")
  expect_bad(ferry_lapply(1, identity, .resources = list(mem = mean)), "`mem`")
  expect_bad(ferry_lapply(1, function(x) x, .sed = 1), "Did you mean `.seed`?")
  expect_bad(ferry_sapply(1, function(x) x, .mem = "4G"), ".resources")
  expect_bad(ferry_mapply(c, 1, MoreArgs = 2), "MoreArgs")
  expect_bad(ferry_map_rows(list(a = 1), identity), "data frame")
  expect_bad(ferry_collect(1:2), "one run")
  expect_bad(ferry_collect(1, .wait = 1), ".wait")
  expect_bad(ferry_logs(1, task = 0), "task")
  expect_bad(ferry_tasks(1, failed = "yes"), "failed")
  expect_bad(ferry_run(NULL), "script")
  expect_bad(ferry_run("s.R", each = list(1:3)), "needs names")
  expect_bad(ferry_run("s.R", each = list(n = NULL)), "no values")
  expect_bad(ferry_run("s.R", table = list(n = 1)), "table")
  expect_error(ferry_lapply(1, "no_such_function"), "no_such_function")
})

test_that("a missing program is told, with the remedy", {
  withr::local_envvar(FERRY_BIN = "/nowhere/ferry")
  expect_error(ferry_lapply(1, identity), "/nowhere/ferry, which is no program")
  withr::local_envvar(FERRY_BIN = NA, PATH = tempdir())
  skip_if(any(file.exists(c("/usr/local/bin/ferry", "/usr/bin/ferry"))), "ferry is installed for everyone")
  expect_error(ferry_status(), "tarball.*FERRY_BIN", class = "ferry_no_program")
})

test_that("the program's refusals are R errors, and leave no run or file", {
  skip_without_program()
  before <- list(newest_run(), dir(tempdir(), "^ferry"))
  expect_bad(ferry_lapply(1, identity, .on = "nowhere"), "nowhere")
  expect_bad(ferry_lapply(1, identity, .resources = list(mem = "lots")), "lots")
  expect_error(ferry_lapply(1, identity, .resources = list(cpus = 999)), "999", class = "ferry_error")
  expect_bad(ferry_collect(99999), "99999")
  expect_bad(ferry_cancel("--all"), "--all")
  expect_bad(ferry_run("absent.R"), "absent.R")
  expect_identical(newest_run(), before[[1L]])
  expect_true(all(dir(tempdir(), "^ferry") %in% before[[2L]]))
})

test_that("a full disk is told, however little is written, and is not blamed for other faults", {
  skip_if_not(file.exists("/dev/full"))
  local_folder()
  file.symlink("/dev/full", "full")
  for (size in c(1, 1e6)) {
    expect_error(with_file(".", "full", function(to) write_value(raw(size), to)), "Free some space")
    expect_error(with_file(".", "full", function(to) writeBin(raw(size), to)), "Free some space")
  }
  expect_error(with_file(".", "roomy", function(to) stop("no such element")), "^no such element$")
})
