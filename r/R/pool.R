# Workers that stay, and take calls one at a time as the session makes them. They are a run that tasks are
# added to. It ends when they have been idle for a while, and the next call then starts another.

new_pool <- function(fun, place, linger) {
  list2env(list(fun = fun, place = place, linger = linger, collector = NULL, packages = character()))
}

# TRUE if it holds a pointer.
write_call <- function(folder, task, value) {
  chunk <- list(before = task - 1, size = 1L, columns = list(list(value)))
  with_file(folder, digits_of(task), function(connection) write_value(chunk, connection))
}

new_ticket <- function(collector, task) {
  collector$fed <- task
  collector$news_at <- seconds_now()
  collector$look_at <- 0
  list(collector = collector, task = task)
}

feed_pool <- function(pool, write) {
  collector <- pool$collector
  task <- collector$fed + 1
  status <- with_folder(function(folder) {
    write(folder, task)
    # After an interrupt or a broken connection, nobody knows whether this number was taken.
    pool$is_sure <- FALSE
    tryCatch(ask_program("_feed", c(option_words(list(inputs = folder, tasks = task)), collector$reference)),
             ferry_bad_input = function(error) NULL) # it has been cleaned away
  })
  if (!isTRUE(status$tasks$total >= task)) return(NULL)
  pool$is_sure <- TRUE
  new_ticket(collector, task)
}

start_pool <- function(pool, write, packages) {
  packages <- union(pool$packages, packages)
  run <- with_folder(function(folder) {
    write(folder, 1)
    write_shared(folder, list(fun = pool$fun), list(globals = list()), fails = FALSE)
    write_receipt(folder, list(count = 0L))
    start_calls(folder, 1L, pool$place, packages, "futures", list(linger = pool$linger, keep_going = TRUE))
  })
  close_pool(pool)
  list2env(list(packages = packages, workdir = getwd(), collector = new_collector(run), is_sure = TRUE), pool)
  new_ticket(pool$collector, 1)
}

has_own_libraries <- function(pool) {
  identical(pool$collector$run$cluster, "local") &&
    !any(software_names %in% names(pool$place$resources))
}

# A run's folder and packages are settled as it starts.
can_feed <- function(pool, packages) {
  is_open <- !is.null(pool$collector) && !pool$collector$is_over && pool$is_sure
  if (!is_open || !identical(pool$workdir, getwd())) return(FALSE)
  fresh <- setdiff(packages, pool$packages)
  if (length(fresh) == 0L) return(TRUE)
  has_own_libraries(pool) && length(find.package(fresh, quiet = TRUE)) == length(fresh)
}

# Has `fun(value)` called, and gives a ticket. `check` can refuse a value that holds a pointer.
pool_submit <- function(pool, value, packages, check = function() NULL) {
  write <- function(folder, task) if (write_call(folder, task, value)) check()
  ticket <- if (can_feed(pool, packages)) feed_pool(pool, write)
  if (is.null(ticket)) start_pool(pool, write, packages) else ticket
}

has_answer <- function(collector, tasks) {
  states <- as.integer(collector$states)[tasks]
  !states %in% c(pending, NA) | tasks %in% collector$failed_tasks | collector$is_over
}

unanswered <- function(collector) which(!has_answer(collector, seq_len(collector$fed)))

# The program cannot stop one task. So a run is stopped when all that it still does is unwanted.
stop_if_unwanted <- function(collector) {
  if (is.null(collector$dropped)) return()
  left <- unanswered(collector)
  if (length(left) == 0L || !all(left %in% collector$dropped)) return()
  suppressMessages(ferry_cancel(collector$run))
  collector$is_over <- TRUE
}

look_at_pool <- function(collector, patience = 0) {
  before <- collector$length
  began <- seconds_now()
  look(collector, patience, eager = TRUE)
  now <- seconds_now()
  if (collector$length > before) collector$news_at <- now
  # Callers ask of each call in turn, many times a second, and every look starts a program.
  collector$look_at <- now + min(5, max(if (patience == 0) now - began, (now - collector$news_at) / 20))
  stop_if_unwanted(collector)
}

is_answered <- function(ticket) has_answer(ticket$collector, ticket$task)

pool_is_ready <- function(ticket) {
  if (!is_answered(ticket) && seconds_now() >= ticket$collector$look_at) look_at_pool(ticket$collector)
  is_answered(ticket)
}

# Waits for the value, and gives it once. An error or a crash is a ferry_element_error.
pool_take <- function(ticket) {
  collector <- ticket$collector
  while (!is_answered(ticket)) look_at_pool(collector, 2)
  collector$said <- Filter(function(note) note$element != ticket$task, collector$said)
  if (!isTRUE(collector$states[ticket$task] == done)) return(errors_of(collector, ticket$task)[[1L]])
  on.exit(collector$values[ticket$task] <- list(NULL))
  collector$values[[ticket$task]]
}

# Nobody will take this value.
pool_drop <- function(ticket) {
  collector <- ticket$collector
  collector$dropped <- c(collector$dropped, ticket$task)
  if (!is_answered(ticket) && all(unanswered(collector) %in% collector$dropped)) look_at_pool(collector)
}

# The workers leave once they have no call to make. Gives the run if they still have some.
close_pool <- function(pool) {
  collector <- pool$collector
  pool$collector <- NULL
  if (is.null(collector) || collector$is_over) return(NULL)
  # Those that cannot be reached only linger first.
  run <- tryCatch(ask_program("_feed", c("--last", collector$reference)), ferry_error = function(error) NULL)
  if (length(unanswered(collector)) > 0L && isTRUE(run$tasks$waiting + run$tasks$running > 0L)) run
}
