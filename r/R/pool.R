# Workers that stay, and take calls one at a time as the session makes them. They are a run that tasks are added
# to. It ends when they have been idle for a while, and the next call then starts another.

new_pool <- function(fun, place, linger) {
  list2env(list(fun = fun, place = place, linger = linger, collector = NULL, packages = character()))
}

write_call <- function(folder, task, value) {
  chunk <- list(before = task - 1, size = 1L, columns = list(list(value)))
  with_file(folder, digits_of(task), function(connection) write_value(chunk, connection))
}

feed_pool <- function(pool, value) {
  collector <- pool$collector
  task <- collector$fed + 1
  status <- with_folder(function(folder) {
    write_call(folder, task, value)
    tryCatch(ask_program("_feed", c(option_words(list(inputs = folder, tasks = task)), collector$reference)),
             ferry_bad_input = function(error) NULL) # it has been cleaned away
  })
  if (isTRUE(status$tasks$total >= task)) list(collector = collector, task = collector$fed <- task)
}

start_pool <- function(pool, value, packages) {
  packages <- union(pool$packages, packages)
  run <- with_folder(function(folder) {
    write_call(folder, 1, value)
    write_shared(folder, list(fun = pool$fun), list(globals = list()), fails = FALSE)
    write_receipt(folder, list(count = 0L))
    start_calls(folder, 1L, pool$place, packages, "futures", list(linger = pool$linger, keep_going = TRUE))
  })
  pool$packages <- packages
  pool$collector <- new_collector(run)
  pool$collector$fed <- 1
  list(collector = pool$collector, task = 1)
}

# Has `fun(value)` called. Gives a ticket. Packages are installed as a run starts, so new ones need a new run.
pool_submit <- function(pool, value, packages) {
  is_ready <- !is.null(pool$collector) && !pool$collector$is_over &&
    (pool$collector$run$cluster == "local" || all(packages %in% pool$packages))
  ticket <- if (is_ready) feed_pool(pool, value)
  if (is.null(ticket)) start_pool(pool, value, packages) else ticket
}

has_answer <- function(ticket) {
  collector <- ticket$collector
  isTRUE(collector$states[ticket$task] != pending) || ticket$task %in% collector$failed_tasks || collector$is_over
}

pool_is_ready <- function(ticket, patience = 0) {
  if (!has_answer(ticket)) look(ticket$collector, patience, eager = TRUE)
  has_answer(ticket)
}

# Waits for the value, and gives it once. An error or a crash is a ferry_element_error.
pool_take <- function(ticket) {
  while (!pool_is_ready(ticket, 2)) next
  collector <- ticket$collector
  collector$said <- Filter(function(note) note$element != ticket$task, collector$said)
  if (!isTRUE(collector$states[ticket$task] == done)) return(errors_of(collector, ticket$task)[[1L]])
  on.exit(collector$values[ticket$task] <- list(NULL))
  collector$values[[ticket$task]]
}

# Frees the workers, unless they still have calls to make.
close_pool <- function(pool) {
  collector <- pool$collector
  pool$collector <- NULL
  if (is.null(collector) || collector$is_over) return(invisible())
  tasks <- look(collector)$run$tasks
  if (tasks$waiting + tasks$running == 0L) ferry_cancel(collector$run)
}
