skip_without_program()

expect_refusal <- function(code, words) expect_error(code, words, fixed = TRUE, class = "ferry_cannot_travel")

test_that("globals and helpers of helpers are found, however code names them", {
  at_prompt({
    offset <- 100
    default <- 3
    counts <- c(a = 1)
    nothing <- NULL
    by_get <- "got"
    in_code <- 8
    code <- quote(in_code + 1)
    inner <- function(x) if (x > 0) inner(x - 1) else offset
    outer_helper <- function(x, k = default) inner(x) + k
    quoted <- function() "quoted"
    `%plus%` <- function(a, b) a + b
    `first<-` <- function(x, value) replace(x, 1, value)
    in_list <- 5
    toolbox <- list(deep = list(function() in_list))
    in_box <- 6
    box <- list2env(list(open = function() in_box))
    work <- function(i) {
      counts["b"] <- i
      first(counts) <- 0
      list(outer_helper(i), do.call("quoted", list()), i %plus% 1, counts, nothing, get("by_get"),
           toolbox$deep[[1]](), box$open(), eval(code))
    }
  })
  expect_as_base(lapply(1:2, work))
})

test_that("a function takes the variables of the functions around it, and the globals that those need", {
  at_prompt({
    scale_by <- 2
    make <- function(n, unused, ...) function(i) sum(i, n, ...)
    twice <- function(x) x * scale_by
    passed <- function(i, f) f(i)
  })
  expect_identical(ferry_sapply(1, at_prompt(make(scale_by * 5, , scale_by))), 13)
  expect_identical(ferry_sapply(list(twice), function(f, g) g(1, f), passed), 2)
})

test_that("formulas bring their variables", {
  at_prompt({
    height <- c(1, 3, 2, 5)
    age <- c(1, 2, 3, 4)
    weight <- c(2, 1, 4, 3)
    squash <- function(x) log(x + 1)
    fit <- function(model) c(coef(lm(model)), coef(lm(weight ~ age)))
    models <- list(height ~ squash(age))
  })
  expect_as_base(lapply(models, fit))
  long <- reformulate(paste0("x", 1:3000), "y")
  expect_identical(ferry_sapply(list(long), function(model) length(all.vars(model))), 3001L)
})

test_that("only what is used is sent, and .export sends more", {
  at_prompt({
    unused <- 1
    value_1 <- 7
    look_up <- function(i) c(exists(paste0("un", "used")), get0(paste0("value_", i)))
  })
  expect_identical(ferry_lapply(1, look_up, .export = "value_1"), list(c(0, 7)))
  expect_error(ferry_lapply(1, look_up, .export = "absent"), "`absent`", class = "ferry_bad_input")
})

test_that("S3 methods of the session are found", {
  at_prompt({
    sides <- 4
    area <- function(shape) UseMethod("area")
    assign("area.square", function(shape) shape$side * sides)
    assign("area.default", function(shape) NA)
    assign("format.made", function(x, ...) "made there")
    show_made <- function(i) format(structure(i, class = "made"))
  })
  expect_as_base(lapply(list(structure(list(side = 2), class = "square"), 1), area))
  expect_as_base(lapply(1, show_made))
})

test_that("S4 and reference classes of the session work in a call", {
  at_prompt({
    bonus <- 1
    setClass("Disc", representation(r = "numeric"))
    setClass("Coin", contains = "Disc")
    setGeneric("span", function(shape) standardGeneric("span"))
    setMethod("span", "Disc", function(shape) 2 * shape@r + bonus)
    setMethod("length", "Disc", function(x) 42L)
    tally <- setRefClass("Tally", fields = list(n = "numeric"), methods = list(add = function() n + bonus))
    measure <- function(disc) list(span(disc), span(new("Coin", r = 5)), length(disc), tally(n = 1)$add())
    discs <- list(new("Disc", r = 1))
  })
  withr::defer(at_prompt({
    removeMethod("length", "Disc")
    removeGeneric("span")
    for (name in c("Coin", "Disc", "Tally")) removeClass(name)
  }))
  expect_as_base(lapply(discs, measure))
})

test_that("packages are attached if code uses them, or .packages names them", {
  withr::local_package("tools")
  withr::local_package("splines")
  attached <- at_prompt(function(i) list(file_ext("a.txt"), intersect(c("stats4", "splines"), .packages())))
  expect_identical(ferry_lapply(1, attached, .packages = "stats4"), list(list("txt", "stats4")))
  expect_error(suppressMessages(ferry_lapply(1, identity, .packages = "notapackage")), "notapackage",
               class = "ferry_error")
})

test_that("an object brings the package that has its methods", {
  basis <- splines::bs(1:10, df = 4)
  expect_as_base(lapply(list(basis), at_prompt(function(basis) predict(basis, 2.5)[1, ])))
  expect_identical(find_needs(list(iris, basis, Sys.time(), table(1), y ~ x))$packages, "splines")
})

test_that("options that change results, the folder and variables are the session's", {
  local_folder()
  withr::local_options(digits = 3)
  withr::local_envvar(COLOUR = "teal")
  expect_as_base(lapply(pi, function(x) c(format(x), getwd(), Sys.getenv("COLOUR"))))
})

test_that("an object that cannot travel is named, and nothing is submitted", {
  at_prompt({
    journal <- file(tempfile(), "w")
    settings <- list(out = list(log = journal))
    pointer <- attr(journal, "conn_id")
    direct <- function(i) writeLines("x", journal)
    indirect <- function(i) settings$out
    enclosing <- function(held) function(i) held
  })
  withr::defer(close(journal))
  before <- newest_run()
  expect_refusal(ferry_lapply(1, direct), "`journal` is a connection")
  expect_refusal(ferry_lapply(1, indirect), "`settings$out$log` is a connection")
  expect_refusal(ferry_lapply(1, enclosing(pointer)), "`held` is a pointer")
  expect_refusal(ferry_lapply(list(1, journal), identity), "`X[[2]]`")
  expect_refusal(ferry_lapply(1, cat, file = journal), "`...$file`")
  expect_refusal(ferry_mapply(cat, 1, MoreArgs = list(file = journal)), "$file`")
  expect_identical(newest_run(), before)
  withr::local_options(ferry.check_travel = FALSE)
  expect_identical(ferry_sapply(1, function(i, unused) i, journal), 1)
})

test_that("a connection that is at hand but unused stops nothing", {
  use <- at_prompt(function() {
    unused <- file(tempfile(), "w")
    on.exit(close(unused))
    ferry::ferry_sapply(1, function(i) i + 1)
  })
  expect_identical(use(), 2)
})

test_that("the word \"ferry\" in a function asks nothing of the cluster", {
  wordy <- at_prompt(function(i) c(paste("ferry", i), intersect("ferry", .packages())))
  expect_length(unlist(find_needs(list(wordy))), 0L)
  expect_identical(ferry_lapply(1, wordy), list("ferry 1"))
  at_prompt(ferry <- function() "the user's own")
  expect_identical(ferry_sapply(1, at_prompt(function(i) do.call("ferry", list()))), "the user's own")
})

test_that("a future never has a package of this one's name installed", {
  order <- list(expr = quote(ferry::ferry_ok("ferry")), packages = c("ferry", "splines"),
                plan = list(list(package = "ferry", name = "ferry")))
  expect_identical(packages_of_order(order, new_pool(NULL, list(), 1)), c(least_future, "splines"))
})

test_that("a global is found though some part of the function sets its name", {
  at_prompt({
    in_branch <- in_helper <- in_local <- in_loop <- in_quotes <- 5
    year <- function(date) 1999
    work <- function(year) {
      if (year > 1) in_branch <- 0
      (function() in_helper <- 0)()
      local(in_local <- 0)
      for (in_loop in in_loop) NULL
      c(in_branch, in_helper, in_local, in_loop, eval(quote(in_quotes)), year(0) + year)
    }
  })
  expect_as_base(lapply(1, work))
})

test_that("a global is not sent if the function is sure to set its name first", {
  at_prompt({
    a <- b <- d <- e <- f <- 1
    work <- function(i, f) {
      if (i > 1) a <- 1 else a <- 2
      if (i > 1) b <- 1 else stop("no")
      for (j in 1:2) d <- j
      list(a, b, d, i$e, quote(e), f(i))
    }
  })
  expect_length(find_needs(list(work))$globals, 0L)
})

test_that("variables are found in glue's braces, in very deep code, and beside a wrapper", {
  at_prompt({
    in_braces <- in_sum <- in_wrapped <- 1
    glued <- function(i) str_glue("{i} and {in_braces + 1}, {not code}")
    deep <- as.function(list(str2lang(paste(rep("in_sum", 1000), collapse = "+"))))
    wrapped <- local({
      hidden <- function() in_wrapped
      function() parent.env(environment())$hidden()
    })
  })
  expect_named(find_needs(list(glued, deep, wrapped))$globals, c("in_braces", "in_sum", "in_wrapped"))
})

test_that("an error says how to send what was not found", {
  at_prompt(fit_a <- function() 1)
  by_name <- at_prompt(function(name) do.call(name, list()))
  expect_error(ferry_lapply("fit_a", by_name), "add .export = \"fit_a\"", fixed = TRUE)
  expect_false(grepl(".export", conditionMessage(error_from(ferry_lapply("fit_b", by_name))), fixed = TRUE))
})

test_that("compiled code, and a connection in an element's closure or in an attribute, are named", {
  at_prompt({
    journal <- file(tempfile(), "w")
    compiled <- as.function(list(call(".Call", attr(journal, "conn_id"))))
    logger <- function(held) function() held
  })
  withr::defer(close(journal))
  expect_refusal(ferry_lapply(1, at_prompt(function(i) compiled())), "`compiled` calls code that was")
  expect_refusal(ferry_lapply(1, compiled), "`FUN` calls code that was")
  expect_refusal(ferry_lapply(list(logger(journal)), identity), "`held` is a connection")
  expect_refusal(ferry_lapply(list(structure(1, log = journal)), identity), "attr(X[[1]], \"log\")")
})
