skip_without_program()

test_that("ferry_lapply() keeps names and NULL elements, whatever the chunks", {
  odd <- function(x) if (!is.null(x) && x %% 2 == 1) x
  elements <- list(a = 1, 2, b = NULL, b = 5, e = 6)
  expect_as_base(lapply(elements, odd))
  expect_as_base(lapply(elements, odd), .chunk_size = 2)
  expect_as_base(lapply(c(x = 1, y = 2), function(x) x))
  expect_as_base(lapply(1:5000, function(i) if (i %% 7 != 0) i / 2))
})

test_that("empty input gives base R's empty result, and starts no run", {
  before <- newest_run()
  for (empty in list(NULL, list(), character(), factor(NULL), c(a = 1)[0], data.frame(), new.env())) {
    expect_as_base(lapply(empty, identity))
    expect_as_base(sapply(empty, identity))
  }
  expect_as_base(mapply(identity))
  expect_as_base(mapply(c, character(), integer()))
  expect_identical(ferry_mapply(c, 1:3, NULL), list())
  expect_identical(ferry_map_rows(data.frame(a = numeric()), identity), list())
  expect_identical(ferry_collect(ferry_lapply(NULL, identity, .wait = FALSE)), list())
  expect_identical(newest_run(), before)
})

test_that("ferry_lapply() takes apart whatever lapply() does", {
  inputs <- list(factor(c(p = "b", q = "a", r = NA)), as.Date("2020-02-28") + 0:2, iris[c(1, 51), ],
                 as.POSIXlt("2020-01-01", "UTC"), list2env(list(a = 1, b = NULL)), matrix(1:4, 2),
                 table(c("u", "v", "u")), expression(a + b, c), quote(f(x, y = 2)), pairlist(a = 1, 2),
                 c("\u00e9t\u00e9", NA))
  for (input in inputs) expect_as_base(lapply(input, identity), .chunk_size = 2)
})

test_that("FUN may be a name or a primitive, and gets `...` unevaluated no further", {
  expect_as_base(lapply(list(1:3, 4:6), "[", 2))
  expect_as_base(lapply(1:2, function(x, ...) list(x, ...), quote(a), n = NULL, i = quote(f(b)), from = 3))
})

test_that("shared arguments are not written into calls, where each warning would carry them", {
  spell <- function(x, big) nchar(paste(c(deparse(substitute(big)), deparse(sys.call())), collapse = ""))
  big <- sqrt(1:1000)
  expect_lt(ferry_sapply(1, spell, big), 100)
  expect_lt(ferry_mapply(spell, 1, MoreArgs = list(big)), 100)
})

test_that("closures and models come back working", {
  adders <- ferry_lapply(1:3, function(n) function(x) x + n, .chunk_size = 3)
  expect_identical(vapply(adders, function(add) add(10), 0), c(11, 12, 13))
  fits <- ferry_lapply(list(mpg ~ wt), lm, data = mtcars)
  expect_identical(coef(fits[[1L]]), coef(lm(mpg ~ wt, mtcars)))
})

test_that("ferry_sapply() names and simplifies as sapply() does", {
  expect_as_base(sapply(c("a", "bb"), nchar))
  expect_as_base(sapply(c("a", "bb"), function(x) c(n = nchar(x), one = 1), USE.NAMES = FALSE))
  expect_as_base(sapply(c(a = 1, b = 2), function(i) diag(i, 2), simplify = "array"))
  expect_as_base(sapply(c("a", "b"), toupper, simplify = FALSE))
  expect_as_base(sapply(0:2, function(i) if (i > 0) i))
})

test_that("ferry_mapply() recycles, names and simplifies as mapply() does", {
  expect_as_base(mapply(rep, times = 1:4, x = c("a", "b")), .chunk_size = 3)
  expect_as_base(mapply(function(a, b, by) c(a, b * by), c(x = 1, y = 2), 1:4, MoreArgs = list(by = 2)))
  expect_as_base(mapply(list, c("p", "q"), factor(c("u", "v")), as.Date("2020-01-01"),
                        n = list(NULL, quote(a)), MoreArgs = list(none = NULL, quote(pi)), SIMPLIFY = FALSE))
  expect_as_base(mapply(paste, c("a", "b"), data.frame(x = 1, y = 2), USE.NAMES = FALSE))
  expect_warning(sums <- ferry_mapply(`+`, 1:3, 1:2, .parallel = 1), "not a multiple")
  expect_identical(sums, c(2L, 4L, 4L))
})

test_that("ferry_map_rows() gives each column to the argument of its name", {
  cases <- data.frame(n = 1:2, kind = factor(c("u", "v")), day = as.Date("2020-01-01") + 0:1)
  cases$extra <- list(NULL, 1:3)
  cases$pair <- matrix(1:4, 2)
  row <- function(i) {
    list(n = i, kind = cases$kind[i], day = cases$day[i], extra = cases$extra[[i]], pair = cases$pair[i, ],
         code = quote(a))
  }
  expect_identical(ferry_map_rows(cases, list, code = quote(a), .parallel = 1), lapply(1:2, row))
  expect_identical(ferry_map_rows(mtcars[1:2, ], function(wt, ...) wt, .parallel = 1),
                   list("Mazda RX4" = 2.62, "Mazda RX4 Wag" = 2.875))
  # What is left of R's own row numbers is no name.
  expect_identical(ferry_map_rows(cases[2, "n", drop = FALSE], function(n) n), list(2L))
})

test_that("files grow with workers, and not with elements", {
  count_files <- function(elements) {
    run <- ferry_lapply(seq_len(elements), identity, .parallel = 1, .chunk_size = 1, .wait = FALSE)
    expect_identical(ferry_collect(run), as.list(seq_len(elements)))
    is_claim <- startsWith(dir(run$directory, recursive = TRUE, all.files = TRUE), "log/")
    c(claims = sum(is_claim), others = sum(!is_claim))
  }
  more <- count_files(600) - count_files(6)
  expect_identical(more[["others"]], 0L)
  # A worker's claims swell and then halve, and each is an entry in the log.
  expect_lte(more[["claims"]], 2 * log2(600 / 6))
})

test_that("an empty argument stays empty", {
  matrices <- list(diag(2), matrix(1:4, 2))
  expect_identical(ferry_lapply(matrices, "[", 1, ), list(c(1, 0), c(1L, 3L))) # nolint
  expect_identical(ferry_sapply(matrices, "[", , 2, drop = TRUE, .name = "empty"), cbind(c(0, 1), c(3, 4)))
})

test_that("calls that name no cluster are cut up for the default one", {
  local_folder()
  withr::local_options(ferry.on = NULL)
  cores <- max(length(parallel::mcaffinity()), 2L)
  run <- ferry_lapply(seq_len(128L * cores), identity, .wait = FALSE)
  expect_identical(ferry_status(run)$total, 32L * cores)
  writeLines("default_cluster = 'narval' # the project's", "ferry.toml")
  dir.create("inner")
  withr::with_dir("inner", expect_false(seems_local(NULL)))
  unlink("ferry.toml")
  # Adding a cluster does not make it the default.
  dir.create("ferry/clusters/narval", recursive = TRUE)
  withr::with_envvar(c(XDG_CONFIG_HOME = getwd(), PATH = getwd()), expect_true(seems_local(NULL)))
})
