# Evaluating a future in a worker. It is made anew there, as a sequential one, since the code that future
# writes for its own workers needs the same version of future at both ends, and a cluster seldom has that.

serve_future <- function(order) {
  session <- globalenv()
  old_options <- options(order$options)
  on.exit({
    options(old_options)
    rm(list = setdiff(names(session), ".Random.seed"), envir = session)
  })
  future::plan(c(list(future::sequential), lapply(order$plan, serve_strategy)), substitute = FALSE)
  # An older future keeps them where a function inside a list would not find them.
  list2env(as.list(unclass(order$globals)), session)
  future <- future::Future(order$expr, envir = session, substitute = FALSE, stdout = order$stdout,
                           conditions = order$conditions, globals = order$globals, packages = order$packages,
                           seed = order$seed, lazy = TRUE, label = order$label)
  result <- future::result(future::run(future))
  # The session has heard none of these, and knows the future by another identity.
  for (i in seq_along(result$conditions)) result$conditions[[i]]$signaled <- 0L
  result$uuid <- NULL
  result
}

serve_strategy <- function(parts) {
  strategy <- if (is.null(parts$package)) parts$strategy else getExportedValue(parts$package, parts$name)
  do.call(future::tweak, c(list(strategy), parts$tweaks))
}
