# For a script that runs with `--checkpoint signal`. The program has this file built in, and lends it to
# an R that lacks the package, so it stands alone.

# `loops` has the latest state of each loop that has begun, and `current` counts them.
saving <- new.env()
paused_status <- 85L

# ferry knows this name, and that the file is always whole.
checkpoint_file <- function() file.path(Sys.getenv("FERRY_CHECKPOINT_DIR"), "r-loops.rds")

saved_loops <- function() {
  if (!file.exists(checkpoint_file())) return(list())
  saved <- readRDS(checkpoint_file())
  if (saved$format > 1L) {
    stop(checkpoint_file(), " was written by a later ferry.\nUpgrade ferry and its R package.", call. = FALSE)
  }
  saved$loops
}

ferry_restore <- function(state) {
  if (!nzchar(Sys.getenv("FERRY_CHECKPOINT_DIR"))) return(state)
  if (is.null(saving$current)) {
    saving$loops <- saved_loops()
    saving$current <- 0L
    saving$saved_at <- proc.time()[[3L]]
  }
  saving$current <- saving$current + 1L
  saving$variable <- NULL
  if (saving$current > length(saving$loops)) remember_state(state)
  loop <- saving$loops[[saving$current]]
  session <- globalenv()
  if (!is.null(loop$seed)) session$.Random.seed <- loop$seed
  loop$state
}

remember_state <- function(state) {
  force(state)
  saving$loops[[saving$current]] <- list(state = state, seed = globalenv()$.Random.seed)
}

# A second state would take the first one's place, and the loop would go on from the wrong one.
check_one_state <- function(given) {
  if (is.null(saving$current)) {
    stop("ferry_checkpoint() needs a ferry_restore() before its loop.", call. = FALSE)
  }
  if (!is.name(given)) return()
  if (is.null(saving$variable)) saving$variable <- given
  if (identical(saving$variable, given)) return()
  stop("One loop has saved both `", saving$variable, "` and `", given, "`. ",
       "Keep all its state in one list, and checkpoint no inner loop.", call. = FALSE)
}

ferry_checkpoint <- function(state, every = NULL) {
  due <- Sys.getenv("FERRY_CHECKPOINT_DUE")
  if (!nzchar(due)) return(invisible(FALSE))
  check_one_state(substitute(state))
  remember_state(state)
  now <- proc.time()[[3L]]
  if (is.null(every)) every <- as.numeric(Sys.getenv("FERRY_CHECKPOINT_EVERY"))
  # A tight loop must not ask a shared file system a million times.
  may_look <- !isTRUE(now < saving$look_at)
  if (may_look) saving$look_at <- now + 0.1
  is_due <- may_look && file.exists(due)
  if (!is_due && now < saving$saved_at + every) return(invisible(FALSE))
  save_whole(list(format = 1L, loops = saving$loops), checkpoint_file())
  if (is_due) {
    # A shell script around R may hide the status.
    file.create(paste0(due, ".heeded"))
    quit("no", paused_status, runLast = FALSE)
  }
  saving$saved_at <- proc.time()[[3L]]
  invisible(TRUE)
}

# ferry takes no file whose name begins so for a sign of progress.
save_whole <- function(value, path) {
  draft <- file.path(dirname(path), paste0(".ferry-", basename(path)))
  on.exit(unlink(draft))
  connection <- file(draft, "wb")
  # A full disk may show only as a warning, when the file is closed.
  withCallingHandlers(
    tryCatch(serialize(value, connection, xdr = FALSE), finally = close(connection)),
    warning = function(w) stop("The checkpoint was not saved: ", conditionMessage(w), call. = FALSE)
  )
  if (!file.rename(draft, path)) stop("The checkpoint could not be saved as ", path, call. = FALSE)
}
