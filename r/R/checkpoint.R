# For a script that runs with `--checkpoint signal`. The program has this file built in, and lends it to an R that
# lacks the package, so it stands alone.

checkpoint_clock <- new.env()
paused_status <- 85L

checkpoint_file <- function(name) {
  if (!is.character(name) || length(name) != 1L || !grepl("^[[:alnum:]_.-]+$", name)) {
    stop("`name` must be one word, of letters, digits, dots, dashes and underscores.", call. = FALSE)
  }
  folder <- Sys.getenv("FERRY_CHECKPOINT_DIR")
  if (nzchar(folder)) file.path(folder, paste0(name, ".rds"))
}

ferry_restore <- function(state, name = "state") {
  path <- checkpoint_file(name)
  checkpoint_clock$saved_at <- proc.time()[[3L]]
  if (is.null(path) || !file.exists(path)) return(state)
  saved <- readRDS(path)
  session <- globalenv()
  if (!is.null(saved$seed)) session$.Random.seed <- saved$seed
  saved$state
}

ferry_checkpoint <- function(state, name = "state", every = NULL) {
  due <- Sys.getenv("FERRY_CHECKPOINT_DUE")
  if (!nzchar(due)) return(invisible(FALSE))
  now <- proc.time()[[3L]]
  if (is.null(checkpoint_clock$saved_at)) checkpoint_clock$saved_at <- now
  if (is.null(every)) every <- as.numeric(Sys.getenv("FERRY_CHECKPOINT_EVERY"))
  # A tight loop must not ask a shared file system a million times.
  may_look <- !isTRUE(now < checkpoint_clock$look_at)
  if (may_look) checkpoint_clock$look_at <- now + 0.1
  is_due <- may_look && file.exists(due)
  if (!is_due && now < checkpoint_clock$saved_at + every) return(invisible(FALSE))
  save_whole(list(format = 1L, state = state, seed = globalenv()$.Random.seed), checkpoint_file(name))
  if (is_due) quit("no", paused_status, runLast = FALSE)
  checkpoint_clock$saved_at <- proc.time()[[3L]]
  invisible(TRUE)
}

# ferry takes no file whose name begins so for a sign of progress.
save_whole <- function(value, path) {
  draft <- file.path(dirname(path), paste0(".ferry-", basename(path)))
  on.exit(unlink(draft))
  connection <- file(draft, "wb")
  # A full disk may show only as a warning, when the file is closed.
  withCallingHandlers(tryCatch(serialize(value, connection, xdr = FALSE), finally = close(connection)),
                      warning = function(w) stop("The checkpoint was not saved: ", conditionMessage(w), call. = FALSE))
  if (!file.rename(draft, path)) stop("The checkpoint could not be saved as ", path, call. = FALSE)
}
