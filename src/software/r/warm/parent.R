# The parent's course, from before the profiles to its first fork. The shim calls next_step() whenever R would
# read.

message_of <- function(...) paste(gsub("[\t\n]", " ", c(...)), collapse = "\t")

# The JIT compiler would take longer over these functions than they take to run.
without_jit <- function(work) {
  if (isTRUE(getOption("check.bounds"))) {
    options(check.bounds = FALSE)
    on.exit(options(check.bounds = TRUE))
  }
  level <- .Internal(enableJIT(-1L))
  if (level > 0L) {
    .Internal(enableJIT(0L))
    on.exit(.Internal(enableJIT(level)), add = TRUE)
  }
  work
}

get_ready <- function(parent) {
  end_watch(parent$watch)
  if (parent$holds_cli) Sys.unsetenv("CLI_NO_THREAD")
  list2env(parent$settled, parent)
  parent$files <- c(parent$script, parent$files)
  parent$stamps <- stamps_of(parent$files)
  if (!identical(stamps_of(parent$script), parent$script_stamps)) return(message_of("stale"))
  parent$seeds_tasks <- is.null(parent$watch$seed)
  parent$has_cli <- parent$holds_cli && isNamespaceLoaded("cli")
  if (isNamespaceLoaded("data.table")) parent$threads <- asNamespace("data.table")$getDTthreads()
  advice <- advice_on(parent$code, parent$index)
  before <- memory_now()
  loaded <- loadedNamespaces()
  if (parent$prepares) prepare_for_tasks(parent)
  # Reading a function can load the package that it was made in.
  if (!setequal(loaded, loadedNamespaces())) return(message_of("unprepared"))
  unlink(tempdir(), recursive = TRUE)
  # A child's own figure lacks the pages of files that it has not touched, and has those prepared for it.
  unseen <- before$resident - memory_now()$copied
  line <- if (parent$index > 1L) parent$code$last[[parent$index - 1L]] else 0L
  c(message_of("ready", line, sprintf("%.0f", c(before$peak, unseen)), advice), "serve",
    sprintf("%d", c(0L, parent$code$ends)[[line + 1L]]), parent$worker)
}

prepare_for_tasks <- function(parent) {
  names <- unique(all.names(as.expression(parent$code$expressions)))
  # Dispatch reaches functions that no code names.
  attached <- setdiff(.packages(), c(getOption("defaultPackages"), "base"))
  whole <- c(if (length(attached) > 0L) c(attached, "base", "methods"),
             if (any(c("function", "for", "while", "repeat", "source") %in% names)) "compiler")
  for (name in intersect(whole, loadedNamespaces())) force_all(asNamespace(name))
  own <- list(become_task, replay, refresh_packages, stamps_of)
  own <- unlist(lapply(own, function(one) all.names(body(one))))
  tasks <- as.numeric(Sys.getenv("FERRY_TASKS"))
  force_reachable(c(names, own), seconds = min(1, 0.01 + 1e-4 * tasks))
  # What survives two collections is left alone by most later ones, and so stays shared.
  gc(FALSE, full = FALSE)
  gc(FALSE, full = FALSE)
  # R hands out first the free cells that lie among those survivors, and a task copies a page for each.
  # So they are used up here, in each of the sizes that R keeps apart.
  lapply(rep(c(1L, 2L, 4L, 8L, 16L), 2000L), numeric)
}

# What tasks need to know, if they begin after the statements that have run so far.
settle <- function(parent, index) {
  parent$settled <- c(mget(c("replays", "tasks_names", "files"), parent$opening), index = index)
}

feed_next <- function(parent) {
  code <- parent$code
  while (parent$next_index <= length(code$expressions) && parent$steps < parent$most_steps) {
    group <- group_from(code, parent$next_index)
    text <- take_group(parent$opening, code, group, parent$steps)
    if (is.null(text)) break
    parent$next_index <- max(group) + 1L
    if (length(text) == 0L) next
    settle(parent, parent$next_index)
    parent$steps <- parent$steps + 1L
    parent$watch$phase <- paste("line", code$first[[group[[1L]]]])
    parent$opening$attached <- search()
    parent$watch$is_on <- TRUE
    return(c(message_of("step", parent$steps, parent$watch$phase), "feed", paste0(text, "\n", collapse = "")))
  }
  NULL
}

next_step <- function(parent) {
  parent$watch$is_on <- FALSE
  doubt <- doubt_about(parent$watch, parent$opening)
  if (isTRUE(!is.na(doubt))) return(message_of("doubt", parent$steps - 1L, doubt))
  if (is.null(parent$before_future) && isNamespaceLoaded("future")) parent$before_future <- parent$steps - 1L
  if (parent$steps == 0L) {
    parent$script_stamps <- stamps_of(parent$script)
    parent$code <- read_code(parent$script)
  }
  step <- feed_next(parent)
  if (is.null(step)) get_ready(parent) else step
}

# `orders` are the shim, the script as it was typed, the worker's number, the most steps to take, whether to
# prepare, the parent's TMPDIR, and the names of a task's variables.
start_parent <- function(orders) {
  if (nzchar(Sys.getenv("FERRY_TUNED"))) Sys.unsetenv(c("FERRY_TUNED", "GLIBC_TUNABLES"))
  words <- commandArgs()
  is_file <- startsWith(words, "--file=")
  boot <- gsub("~+~", " ", substring(words[is_file], 8L), fixed = TRUE)
  words[is_file] <- paste0("--file=", gsub(" ", "~+~", orders[[2L]], fixed = TRUE))
  tasks_names <- ".Random.seed"["FERRY_SEED" %in% orders[-1:-6]]
  opening <- list2env(list(replays = list(), tasks_names = tasks_names, files = character()))
  parent <- list2env(list(
    script = normalizePath(orders[[2L]], mustWork = TRUE), worker = orders[[3L]],
    most_steps = as.integer(orders[[4L]]), prepares = orders[[5L]] == "prepare", opening = opening,
    steps = 0L, next_index = 1L,
    temporary = if (Sys.getenv("TMPDIR") != orders[[6L]] && nzchar(orders[[6L]])) Sys.getenv("TMPDIR"),
    holds_cli = !nzchar(Sys.getenv("CLI_NO_THREAD"))
  ), parent = emptyenv())
  settle(parent, 1L)
  if (parent$holds_cli) Sys.setenv(CLI_NO_THREAD = "1")
  shim <- dyn.load(orders[[1L]])
  call_of <- function(work) as.call(list(function() without_jit(work(parent))))
  .Call(getNativeSymbolInfo("ferry_warm", shim)$address, call_of(next_step), call_of(become_task),
        c(boot, parent$script), words, parent)
  dyn.unload(orders[[1L]])
  parent$watch <- start_watch(list(names = orders[-1:-6], temporary = orders[[6L]]))
}
