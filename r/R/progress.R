# What the user sees while waiting: a line that tells how far a run has come, and the way back to it.

seconds_now <- function() proc.time()[[3L]]

new_progress <- function(wanted) {
  if (is.null(wanted)) wanted <- getOption("ferry.progress", interactive())
  list2env(list(is_on = isTRUE(wanted), width = 0L))
}

short_span <- function(seconds) {
  if (seconds < 90) return(sprintf("%.0fs", seconds))
  if (seconds < 5400) sprintf("%.0fm", seconds / 60) else sprintf("%.1fh", seconds / 3600)
}

progress_line <- function(run, counts, seconds_left) {
  finished <- counts$done + counts$failed
  filled <- floor(20 * finished / counts$total)
  parts <- c(
    sprintf("run %d [%s%s] %s/%s", run$id, strrep("=", filled), strrep(" ", 20 - filled),
            with_commas(finished), with_commas(counts$total)),
    if (counts$failed > 0L) paste(with_commas(counts$failed), "failed"),
    if (!is.null(run$waiting_reason)) paste("waiting:", run$waiting_reason),
    if (!is.null(seconds_left)) paste(short_span(seconds_left), "left")
  )
  substr(gsub("[[:cntrl:]]", " ", toString(parts)), 1L, getOption("width") - 1L)
}

show_progress <- function(bar, run, counts, seconds_left = NULL) {
  if (!bar$is_on) return()
  line <- progress_line(run, counts, seconds_left)
  cat("\r", line, strrep(" ", max(0L, bar$width - nchar(line))), sep = "", file = stderr())
  bar$width <- nchar(line)
}

clear_progress <- function(bar) {
  if (bar$width > 0L) cat("\r", strrep(" ", bar$width), "\r", sep = "", file = stderr())
  bar$width <- 0L
}

with_way_back <- function(id, how, waiting) {
  ways <- sprintf("\n  return to it: %2$s(%1$d)\n  stop it:      ferry_cancel(%1$d)", id, how)
  withCallingHandlers(
    waiting,
    interrupt = function(condition) message("\nRun ", id, " goes on.", ways),
    ferry_cluster_error = function(error) {
      fail(conditionMessage(error), "\nOnly the wait for run ", id, " has ended.", ways,
           class = "ferry_cluster_error", data = list(run = id))
    }
  )
}
