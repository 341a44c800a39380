skip_without_program()
skip_if_not_installed("foreach")
withr::local_package("foreach")
registerDoFerry(.parallel = 1)
withr::defer(registerDoSEQ())

# Takes a loop with %dopar%.
expect_as_sequential <- function(loop) {
  loop <- substitute(loop)
  sequential <- do.call(substitute, list(loop, list("%dopar%" = as.name("%do%"))))
  expect_identical(eval(loop, parent.frame()), eval(sequential, new.env(parent = parent.frame())))
}

test_that("the back end tells its name and size", {
  expect_identical(getDoParName(), "doFerry")
  expect_identical(getDoParWorkers(), 1L)
  expect_error(registerDoFerry(.seed = "a"), class = "ferry_bad_input")
})

test_that("loops combine as %do% does", {
  expect_as_sequential(foreach(i = 1:3, x = list("a", NULL, quote(b), 4)) %dopar% x)
  expect_as_sequential(foreach(i = 1:150, .combine = rbind) %dopar% c(i, i^2))
  expect_as_sequential(
    foreach(i = iterators::icount(4), .combine = "+", .init = 100, .final = sqrt) %dopar% i
  )
  expect_as_sequential(foreach(i = integer(), .combine = c) %dopar% i)
  expect_as_sequential(times(3) %dopar% 7)
})

test_that("loops nest with %:%, and filter with when()", {
  expect_as_sequential(
    foreach(i = 1:3, .combine = c) %:% foreach(j = seq_len(i), .combine = "+") %dopar% (i * j)
  )
  expect_as_sequential(foreach(i = 1:3) %:% foreach(j = 1:3) %:% when(i < j) %dopar% c(i, j))
  expect_as_sequential(foreach(i = 1:6, .combine = c) %:% when(i %% 2 == 0) %dopar% i)
})

test_that("a %dopar% inside a %dopar% runs in its worker, without a warning", {
  expect_silent(
    expect_as_sequential(foreach(i = 1:2) %dopar% (foreach(j = 1:2, .combine = c) %dopar% (i * j)))
  )
})

test_that(".errorhandling stops, removes or passes", {
  picky <- function(i) if (i == 2) stop(errorCondition("not two", class = "two")) else i
  expect_error(foreach(i = 1:3) %dopar% picky(i), "element 2: not two", class = "two")
  expect_as_sequential(foreach(i = 1:3, .combine = c, .errorhandling = "remove") %dopar% picky(i))
  expect_as_sequential(foreach(i = 1:3, .errorhandling = "pass") %dopar% picky(i))
  expect_identical(foreach(i = 1:3, .errorhandling = "remove") %dopar% if (i == 2) quit("no") else i,
                   list(1L, 3L))
})

test_that("a loop gets its locals, globals and `...`; .export, .noexport and .packages add and take away", {
  loop <- at_prompt({
    rate <- 2
    kept_back <- 1
    function(start, ...) {
      hidden_1 <- "exported"
      by_name <- function() "quoted"
      foreach(i = 1, .export = "hidden_1", .noexport = "kept_back", .packages = "tools") %dopar% {
        list(start + rate + sum(...), get(paste0("hidden_", i)), do.call("by_name", list()),
             "tools" %in% .packages(), tryCatch(kept_back, error = function(error) "absent"))
      }
    }
  })
  expect_identical(loop(100, 10, 20), list(list(132, "exported", "quoted", TRUE, "absent")))
})

test_that(".options.ferry sets one loop's options", {
  expect_identical(foreach(i = 1:2, .options.ferry = list(seed = 5, .name = "loop")) %dopar% runif(1),
                   ferry_lapply(1:2, function(i) runif(1), .seed = 5, .parallel = 1))
  expect_identical(ferry_status("loop")$state, "done")
  expect_error(foreach(i = 1, .options.ferry = list(wait = FALSE)) %dopar% i, "wait",
               class = "ferry_bad_input")
})

test_that("a loop gets a local that it may set, or names in get()", {
  loop <- at_prompt(function(limit = 4, by_get = 5) {
    foreach(i = 1) %dopar% {
      if (i > 1) limit <- 0
      c(limit, get("by_get"))
    }
  })
  expect_identical(loop(), list(c(4, 5)))
})
