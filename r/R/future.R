# One future, from its launch to its result.

least_future <- "future>=1.31.0"
# They are about this session, and not about how a future is evaluated.
staying_options <- c("future.plan", "future.debug", "future.journal", "future.startup.script")

future_error <- function(future, text, classes) {
  error <- future::FutureError(text, future = future)
  structure(error, class = unique(c(classes, class(error))))
}

title_of_future <- function(future) {
  if (is.null(future$label)) "A future" else sprintf("The future '%s'", future$label)
}

# Callers of future know a fault of the back end by its class.
with_future_errors <- function(future, code) {
  tryCatch(code, ferry_error = function(error) {
    stop(future_error(future, conditionMessage(error), setdiff(class(error), c("error", "condition"))))
  })
}

# Only the names of the strategies and their tweaks mean the same to another version of future.
inner_plan <- function() {
  lapply(unclass(future::plan("list"))[-1L], function(strategy) {
    parts <- untweaked(strategy)
    home <- environment(parts$strategy)
    name <- setdiff(class(parts$strategy), "FutureStrategy")[[1L]]
    if (!isNamespace(home) || !name %in% getNamespaceExports(home)) return(parts)
    list(package = unname(getNamespaceName(home)), name = name, tweaks = parts$tweaks)
  })
}

# What serve_future() is called with.
order_for <- function(future) {
  globals <- future$globals
  # The frames that globals were found in would travel with them, whole.
  if (length(globals) > 0L) {
    attr(globals, "where") <- lapply(attr(globals, "where"), function(home) {
      if (identical(home, emptyenv()) || identical(home, globalenv())) home else baseenv()
    })
  }
  names <- names(.Options)
  names <- setdiff(names[startsWith(names, "future.") | names %in% travelling_options], staying_options)
  list(expr = future$expr, globals = globals, packages = future$packages, seed = future$seed,
       stdout = future$stdout, conditions = future$conditions, label = future$label, plan = inner_plan(),
       options = Filter(is.atomic, .Options[names]))
}

needs_of_order <- function(order) {
  code <- as.function(list(order$expr), baseenv())
  find_needs(c(list(code), unclass(order$globals), order$plan))
}

packages_of_order <- function(order, pool) {
  # Searching the code is slow, and it finds only packages that this machine has.
  found <- if (!has_own_libraries(pool)) needs_of_order(order)$packages
  named <- c(order$packages, unlist(lapply(order$plan, `[[`, "package")))
  # As in find_needs(), this package is never to be installed.
  c(least_future, setdiff(c(named, found), c(standard_packages, "future", "ferry")))
}

launch <- function(future, settings) {
  order <- order_for(future)
  pool <- pool_of(settings)
  if (is.null(pool)) pool <- open_pool(settings)
  check <- function() check_all_travel(c(unclass(order$globals), needs_of_order(order)$locals))
  ticket <- pool_submit(pool, order, packages_of_order(order, pool), check)
  key <- paste(ticket$collector$reference, ticket$task)
  future$ticket <- c(ticket, list(key = key, futures = pool$futures, pid = Sys.getpid()))
  future$state <- "running"
  assign(key, future, pool$futures)
  count_future(future, "launched")
  invisible(future)
}

ticket_of <- function(future) {
  if (future$ticket$pid == Sys.getpid()) return(future$ticket)
  stop(future_error(future, "Only the R that made a future can collect its value.", "ferry_error"))
}

conclude <- function(future, result) {
  rm(list = future$ticket$key, envir = future$ticket$futures)
  future$ticket <- NULL
  future$result <- result
  future$state <- if (inherits(result, "FutureResult")) "finished" else "failed"
  count_future(future, "finished")
}

take_result <- function(future) {
  result <- with_future_errors(future, pool_take(ticket_of(future)))
  if (inherits(result, "ferry_element_error")) {
    # Those words are for ferry_lapply().
    text <- sub("^element [0-9]+: ", "", conditionMessage(result))
    text <- sub("for one element", "for one future", sub(": .resources", ": resources", text, fixed = TRUE))
    result <- future_error(future, paste(title_of_future(future), "failed:", text),
                           intersect(class(result), c("ferry_crash", "ferry_unfinished")))
  }
  conclude(future, result)
}

has_ended <- function(future) {
  if (is.null(future$ticket)) return(TRUE)
  if (with_future_errors(future, pool_is_ready(ticket_of(future)))) take_result(future)
  is.null(future$ticket)
}

run_future <- function(future, ...) {
  if (future$state != "created") stop(future_error(future, "A future is launched only once.", "ferry_error"))
  if (is.null(pool_of(future$settings))) close_unplanned_pools() # the plan may have changed within a command
  with_future_errors(future, launch(future, future$settings))
}

# future's own method launches a lazy one, and signals early where that was asked for.
resolved_future <- function(x, ...) if (has_ended(x)) NextMethod() else FALSE

result_of_future <- function(future, ...) {
  if (future$state == "created") future::run(future)
  if (!is.null(future$ticket)) take_result(future)
  if (is.null(future$result)) stop(future_error(future, "This future was not launched.", "ferry_error"))
  if (inherits(future$result, "FutureError")) stop(future$result)
  future$result
}
