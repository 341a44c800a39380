skip_without_program()

draw <- function(i) c(runif(1), rnorm(1), sample(1000, 1))

by_streams <- function(seed, count) {
  kinds <- RNGkind()
  withr::local_preserve_seed()
  withr::defer(do.call(RNGkind, as.list(kinds)))
  set.seed(seed, "L'Ecuyer-CMRG")
  stream <- globalenv()$.Random.seed
  lapply(seq_len(count), function(i) {
    stream <<- parallel::nextRNGStream(stream)
    list2env(list(.Random.seed = stream), globalenv())
    draw(i)
  })
}

test_that("element i draws from the i-th of parallel's streams, for any chunks and workers", {
  expected <- by_streams(42, 3000)
  expect_identical(ferry_lapply(1:3000, draw, .seed = 42, .parallel = 3), expected)
  expect_identical(ferry_lapply(1:3000, draw, .seed = 42, .chunk_size = 3000), expected)
  expect_identical(ferry_mapply(draw, 1:20, SIMPLIFY = FALSE, .seed = 42, .chunk_size = 7), expected[1:20])
  expect_identical(ferry_lapply(1, draw, .seed = -5), by_streams(-5, 1))
})

test_that("an error, a crash and a retry leave every stream where it was", {
  local_folder()
  shaky <- function(i) {
    numbers <- draw(i)
    if (i %in% c(2, 5) && dir.create(paste0("tried", i), FALSE)) if (i == 2) stop("once") else quit("no")
    numbers
  }
  expect_identical(ferry_lapply(1:8, shaky, .seed = 1, .chunk_size = 4, .resources = list(retries = 1)),
                   by_streams(1, 8))
})

test_that("without a seed no numbers repeat, and the session's generator is left alone", {
  withr::local_seed(1)
  before <- globalenv()$.Random.seed
  pair <- function(i) paste(runif(2), collapse = " ")
  expect_false(anyDuplicated(c(ferry_sapply(1:500, pair), ferry_sapply(1:500, pair, .parallel = 1))) > 0)
  ferry_lapply(1, draw, .seed = 3, .name = "untouched")
  expect_identical(globalenv()$.Random.seed, before)
})

test_that(".seed = TRUE follows set.seed()", {
  first <- withr::with_seed(9, ferry_lapply(1, draw, .seed = TRUE))
  expect_identical(withr::with_seed(9, ferry_lapply(1, draw, .seed = TRUE)), first)
  expect_false(identical(withr::with_seed(10, ferry_lapply(1, draw, .seed = TRUE)), first))
})
