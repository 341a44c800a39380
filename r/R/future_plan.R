# plan(ferry): its settings, and the pool that serves each plan.

# Before future 1.40 this makes each future. Since then only its `factory` is called.
ferry <- function(..., workers = NULL, on = NULL, resources = list(), linger = 120) {
  settings <- plan_settings(list(workers = workers, on = on, resources = resources, linger = linger))
  future <- future::MultiprocessFuture(...)
  # plan() waits for a trial future, which on a cluster would be to wait for the queue.
  if (identical(future$label, "future-plan-test")) return(future::sequential(NA, globals = FALSE))
  future$settings <- settings
  class(future) <- c("FerryFuture", class(future))
  if (future$lazy) future else future::run(future)
}
plan_arguments <- setdiff(names(formals(ferry)), "...")
ferry <- structure(ferry, class = c("ferry", "multiprocess", "future", "function"), init = TRUE,
                   tweakable = plan_arguments, factory = new_backend)

plan_settings <- function(tweaks) {
  given <- lapply(formals(ferry)[plan_arguments], eval)
  tweaks <- tweaks[names(tweaks) %in% plan_arguments]
  given[names(tweaks)] <- tweaks
  workers <- if (is.function(given$workers)) given$workers() else given$workers
  check_count(workers, "workers")
  check_text(given$on, "on")
  linger <- if (inherits(given$linger, "difftime")) as.numeric(given$linger, units = "secs") else given$linger
  if (!is.numeric(linger) || length(linger) != 1L || !isTRUE(linger >= 1 && is.finite(linger))) {
    refuse("`linger` must be a number of seconds, 1 or more.")
  }
  workers <- workers_of(given$on, workers)
  list(workers = workers, place = placement(given$on, workers, NULL, given$resources), linger = linger,
       given = given)
}

# A tweaked strategy wraps the one that it was made from, and has the tweaks for its defaults.
untweaked <- function(strategy) {
  if (!inherits(strategy, "tweaked")) return(list(strategy = strategy, tweaks = list()))
  parts <- untweaked(environment(strategy)$strategy)
  tweaks <- Filter(Negate(is.language), as.list(formals(strategy)))
  parts$tweaks[names(tweaks)] <- tweaks
  parts
}

settings_of <- function(strategy) plan_settings(untweaked(strategy)$tweaks)

plans <- new.env(parent = emptyenv())

# Those that a forked process inherits are its parent's.
open_pools <- function() if (identical(plans$pid, Sys.getpid())) plans$pools

pool_of <- function(settings) Find(function(pool) identical(pool$given, settings$given), open_pools())

open_pool <- function(settings) {
  if (is.null(plans$pid)) reg.finalizer(plans, leave_pools, onexit = TRUE)
  if (!"ferry" %in% getTaskCallbackNames()) addTaskCallback(close_unplanned_pools, name = "ferry")
  pool <- new_pool(server$serve_future, settings$place, settings$linger)
  list2env(list(given = settings$given, futures = new.env(parent = emptyenv())), pool)
  plans$pools <- c(open_pools(), pool)
  plans$pid <- Sys.getpid()
  pool
}

forget_pool <- function(pool) {
  plans$pools <- Filter(function(other) !identical(other, pool), plans$pools)
  close_pool(pool)
}

# An older future tells no back end that its plan has ended, so this looks after each command.
close_unplanned_pools <- function(...) {
  strategies <- Filter(function(strategy) inherits(strategy, "ferry"), future::plan("list"))
  planned <- lapply(strategies, function(strategy) try(pool_of(settings_of(strategy)), silent = TRUE))
  for (pool in open_pools()) if (!any(vapply(planned, identical, TRUE, pool))) forget_pool(pool)
  length(open_pools()) > 0L
}

leave_pools <- function(plans) {
  for (pool in open_pools()) {
    id <- forget_pool(pool)$id
    if (!is.null(id)) message(sprintf("Run %d goes on with its futures.\n  stop it: ferry cancel %1$d", id))
  }
}

# Those whose values have not been taken.
futures_of <- function(settings) {
  pool <- pool_of(settings)
  if (is.null(pool)) list() else unname(as.list(pool$futures))
}

free_workers <- function(settings) {
  is_ready <- vapply(futures_of(settings), has_ended, TRUE)
  max(0L, settings$workers - sum(!is_ready))
}

workers_of_plan <- function(evaluator) settings_of(evaluator)$workers

free_workers_of_plan <- function(evaluator, background = FALSE, ...) free_workers(settings_of(evaluator))
