skip_without_program()

test_that("after the session is killed, the same call picks up where it was", {
  local_folder()
  session <- start_session(ferry_sapply(1:4, gated, .name = "killed", .parallel = 1))
  expect_true(eventually(function() file.exists("made3")))
  session$kill()
  run <- newest_run()
  file.create("gate")
  expect_message(values <- ferry_sapply(1:4, gated, .name = "killed"), "Picking up run")
  expect_identical(values, 1:4 * 10)
  expect_true(all(times_made(1:4) == 1L))
  expect_identical(newest_run(), run)
})

test_that("the same call makes only the elements that were cancelled or failed", {
  local_folder()
  picky <- function(i) if (i == 1 && !file.exists("gate")) stop("too early") else gated(i)
  environment(picky) <- list2env(list(gated = gated), parent = globalenv())
  run <- ferry_lapply(1:4, picky, .name = "again", .parallel = 1, .wait = FALSE)
  expect_true(eventually(function() file.exists("made3")))
  expect_identical(ferry_cancel(run)$state, "cancelled")
  expect_error(ferry_collect(run), "too early.*the run was cancelled")
  file.create("gate")
  expect_message(values <- ferry_lapply(1:4, picky, .name = "again", .parallel = 1),
                 "1 of 4 elements are done")
  expect_identical(values, as.list(1:4 * 10))
  expect_equal(times_made(1:4), c(1, 1, 2, 1), ignore_attr = TRUE)
})

test_that("a change of the function, the data, the seed or the folder is told, and nothing is reused", {
  local_folder()
  at_prompt({
    rate <- 2
    helper <- function(x) x * rate
    work <- function(x, more) helper(x) + more
  })
  call <- function(x = 1, more = 0, ...) ferry_sapply(x, work, more, .name = "changing", ...)
  expect_change <- function(code, what, value) {
    expect_message(expect_identical(code, value), paste("The", what, "changed"))
  }
  expect_identical(call(), 2)
  at_prompt(helper <- compiler::cmpfun(helper))
  expect_message(expect_identical(call(.chunk_size = 5), 2), "Picking up")
  at_prompt(helper <- function(x) x * rate * 10)
  expect_change(call(), "function", 20)
  at_prompt(rate <- 3)
  expect_change(call(), "data", 30)
  expect_change(call(2), "data", 60)
  expect_change(call(2, 1), "data", 61)
  expect_change(call(2, 1, .seed = 1), "seed", 61)
  local_folder()
  expect_change(call(2, 1, .seed = 1), "folder", 61)
})

test_that("S4 methods count as the function, and are the same in another session", {
  local_folder()
  said <- words_of(start_session({
    setClass("Disc", representation(r = "numeric"))
    setGeneric("span", function(shape) standardGeneric("span"))
    setMethod("span", "Disc", function(shape) 2 * shape@r)
    ferry_sapply(list(new("Disc", r = 4)), span, .name = "s4")
  }))
  expect_match(said, "[1] 8", fixed = TRUE)
  said <- words_of(start_session({
    setClass("Disc", representation(r = "numeric"))
    setGeneric("span", function(shape) standardGeneric("span"))
    setMethod("span", "Disc", function(shape) 2 * shape@r)
    span(new("Disc", r = 1))
    ferry_sapply(list(new("Disc", r = 4)), span, .name = "s4")
    setMethod("span", "Disc", function(shape) 3 * shape@r)
    ferry_sapply(list(new("Disc", r = 4)), span, .name = "s4")
  }))
  expect_match(said, "Picking up.*The function changed.*\\[1\\] 12")
})

test_that("a run is collected from another session, in part and then whole", {
  local_folder()
  said <- words_of(start_session({
    ferry_sapply(c(a = 1, b = 2, c = 3), gated, .name = "later", .parallel = 1, .wait = FALSE)
  }))
  expect_match(said, "<ferry run [0-9]+ \\(later\\) on local>")
  expect_true(eventually(function() sum(ferry_ok(ferry_collect("later", .wait = FALSE))) == 2L))
  part <- ferry_collect("later", .wait = FALSE)
  expect_identical(part[1:2], list(a = 10, b = 20))
  expect_s3_class(part$c, "ferry_unfinished")
  expect_error(ferry_collect("later", .wait = FALSE, .errors = "stop"), "not finished yet")
  expect_identical(ferry_status("later")$state, "running")
  file.create("gate")
  expect_identical(ferry_collect("later"), c(a = 10, b = 20, c = 30))
  expect_identical(ferry_collect("later"), c(a = 10, b = 20, c = 30))
})

test_that("an interrupt leaves the run alive, and says how to return or cancel", {
  # RStudio signals R alone, and a terminal its whole group.
  for (target in c("%d", "-%d")) {
    local_folder()
    session <- start_session(ferry_sapply(1:3, gated, .parallel = 1, .progress = TRUE))
    is_waiting <- function() any(grepl("2/3", readLines(session$get_output_file(), warn = FALSE)))
    expect_true(eventually(is_waiting))
    system2("bash", c("-c", shQuote(paste("kill -INT --", sprintf(target, session$get_pid())))))
    run <- newest_run()
    expect_match(words_of(session),
                 sprintf("Run %1$d goes on.*ferry_collect\\(%1$d\\).*ferry_cancel\\(%1$d", run))
    file.create("gate")
    expect_identical(ferry_collect(run), c(10, 20, 30))
    expect_true(all(times_made(1:3) == 1L))
  }
})

test_that("the progress bar counts elements, and is wiped at the end", {
  shown <- capture.output(invisible(ferry_lapply(1:2000, identity, .parallel = 1, .progress = TRUE)),
                          type = "message")
  expect_match(paste(shown, collapse = "\r"), "run [0-9]+ \\[={20}\\] 2,000/2,000[^\r]*\r +\r?$")
})

test_that("a change is seen in closures, attributes, shared environments and objects inside code", {
  fingerprint <- function(x) {
    work <- lapply_work(x, identity, list())
    fingerprint_of(work, find_needs(list(work$columns)))
  }
  expect_told <- function(make) {
    expect_identical(fingerprint(make(1)), fingerprint(make(1)))
    expect_false(identical(fingerprint(make(1)), fingerprint(make(2))))
  }
  constant <- at_prompt(function(k, unused = stats::runif(1)) {
    list(k, unused)
    function() k
  })
  box <- function(k) list2env(list(k = k), parent = emptyenv())
  expect_told(function(k) c(as.list(seq_len(longest_list_searched)), constant(k)))
  expect_told(function(k) list(constant(1), constant(2))[c(1, 2, k)])
  expect_told(function(k) list(box(1), box(2))[c(1, 2, k)])
  expect_told(function(k) list(structure(0, box = box(k))))
  expect_told(function(k) list(structure(constant(0), k = k)))
  expect_told(function(k) list(as.function(list(call("levels", factor(k))), globalenv())))
})

test_that("a session goes on after its temporary folder has been cleared away", {
  local_folder()
  said <- words_of(start_session({
    unlink(tempdir(), recursive = TRUE)
    squares <- ferry_sapply(1:2, function(i) i^2, .name = "cleared")
    unlink(tempdir(), recursive = TRUE)
    cat(squares, ferry_status("cleared")$state)
  }))
  expect_identical(said, "1 4 done")
})
