# What stands in the place of an element that has no value.

outcomes <- c("exit", "signal", "out_of_memory")
signal_names <- c("4" = "an illegal instruction", "6" = "an abort", "7" = "a bus error",
                  "8" = "an arithmetic fault", "9" = "killed", "11" = "a segfault", "15" = "terminated")
most_logs_read <- 3L

with_commas <- function(number) formatC(number, format = "d", big.mark = ",", decimal.mark = ".")

element_label <- function(receipt, element) {
  hint <- receipt$names[element]
  if (!isTRUE(nzchar(hint, keepNA = TRUE)) && element <= length(receipt$hints)) {
    hint <- receipt$hints[element]
    if (!is.character(hint)) hint <- format(hint, scientific = FALSE)
  }
  hint <- iconv(enc2utf8(as.character(hint)), "UTF-8", "UTF-8", "byte") # substr() refuses a stray byte
  number <- sprintf("%.0f", element)
  is_telling <- isTRUE(nzchar(hint, keepNA = TRUE) && hint != number)
  paste0("element ", number, if (is_telling) paste0(" (", substr(hint, 1L, 60L), ")"))
}

element_error <- function(element, message, class, ...) {
  structure(list(message = message, call = NULL, element = element, ...),
            class = c("ferry_element_error", class, "error", "condition"))
}

# The condition itself, with its classes and fields, so that the user's handlers still catch it.
own_error <- function(error, element, label) {
  condition <- unclass(error$condition)
  text <- paste0(label, ": ", paste(error$message, collapse = "\n"))
  condition[c("message", "element", "traceback", "original")] <-
    list(text, element, error$traceback, error$condition)
  classes <- c("ferry_element_error", setdiff(class(error$condition), "condition"), "error", "condition")
  structure(condition, class = unique(classes))
}

account_of_death <- function(reason, signal) {
  meaning <- sprintf(" (%s)", signal_names[names(signal_names) == signal])
  switch(reason,
    signal = paste0("R crashed with signal ", signal, meaning),
    out_of_memory = "R ran out of memory. Ask for more: .resources = list(mem = ...)",
    timeout = paste("its task ran out of time. Ask for more: .resources = list(time = ...),",
                    "which is for one element"),
    lost = "its worker died under it, time after time",
    "R quit"
  )
}

crash_error <- function(element, label, reason, signal, last_words = NULL) {
  message <- paste(c(paste0(label, ": ", account_of_death(reason, signal)), last_words), collapse = "\n| ")
  element_error(element, message, "ferry_crash", reason = reason)
}

# The rows of the failed tasks, by number. The first few have what R said as it died.
failures_of <- function(collector, wanted) {
  wanted <- intersect(wanted, collector$failed_tasks)
  rows <- if (length(wanted) > 0L) ask_program("tasks", c(collector$reference, "--failed")) else list()
  names(rows) <- vapply(rows, function(row) digits_of(row$task), "")
  rows <- rows[names(rows) %in% digits_of(wanted)]
  for (task in utils::head(names(Filter(function(row) row$reason == "exit", rows)), most_logs_read)) {
    log <- ask_program("logs", c(collector$reference, paste0("--task=", task)))
    rows[[task]]$last_words <- if (length(log) > 0L) utils::tail(strsplit(log[[1L]]$stderr, "\n")[[1L]], 5L)
  }
  rows
}

why_not_run <- function(collector) {
  stopped <- collector$run$stopped
  if (!collector$is_over) return("not finished yet")
  if (is.null(stopped)) return("its result is missing from the run's files")
  paste0("not run, since ", switch(stopped,
    cancelled = "the run was cancelled",
    early_failures = "the run's first tasks all failed",
    budget = "the run's budget was spent",
    disk_full = "the disk or your quota is full",
    paste("the run stopped:", chartr("_", " ", stopped), collector$seen$stop_detail)
  ))
}

errors_of <- function(collector, elements) {
  receipt <- collector$receipt
  tasks <- if (is.null(receipt$ends)) elements else findInterval(elements - 1, receipt$ends) + 1
  is_silent <- collector$states[elements] %in% c(pending, NA)
  failures <- failures_of(collector, unique(tasks[is_silent]))
  rows <- match(tasks, as.numeric(names(failures)))
  # They may be millions, so they share one value.
  unfinished <- element_error(NA, why_not_run(collector), "ferry_unfinished")
  errors <- rep(list(unfinished), length(elements))
  for (i in which(!is_silent | !is.na(rows))) {
    element <- elements[[i]]
    label <- element_label(receipt, element)
    fault <- if (is_silent[[i]]) failures[[rows[[i]]]] else collector$values[[element]]
    errors[[i]] <- if (is_silent[[i]]) {
      crash_error(element, label, fault$reason, fault$signal, fault$last_words)
    } else if (is.null(fault$death)) {
      own_error(fault$error, element, label)
    } else {
      crash_error(element, label, outcomes[[fault$death$outcome]], fault$death$signal)
    }
  }
  errors
}

# For a call that did not find something which this session has.
export_hint <- function(error, run) {
  pattern <- "^(object '|could not find function \")([^'\"]+).*(not found|\")$"
  text <- unclass(error[["original"]])["message"][[1L]]
  if (!is.character(text) || !isTRUE(grepl(pattern, text, useBytes = TRUE))) return(NULL)
  name <- sub(pattern, "\\2", text)
  if (!could_be_name(name) || !exists(name, globalenv(), inherits = FALSE)) return(NULL)
  sprintf("This session has `%1$s`. To send it, add %2$s = \"%1$s\"", name,
          if (run$name == "sge") "savelist" else ".export")
}

# The first error, with all the results.
error_of_run <- function(collector, values, unfinished) {
  was_run <- !vapply(values[unfinished], inherits, TRUE, "ferry_unfinished")
  first <- values[[c(unfinished[was_run], unfinished)[[1L]]]]
  error <- unclass(first)
  others <- unfinished[was_run][-1L]
  id <- collector$run$id
  calls <- utils::tail(error[["traceback"]], 6L)
  lines <- c(
    if (any(was_run)) error$message,
    export_hint(error, collector$run),
    if (length(others) > 0L) {
      paste(with_commas(length(others)), "more failed:", toString(digits_of(utils::head(others, 30L)), 60L))
    },
    if (!all(was_run)) sprintf("%s elements: %s.", with_commas(sum(!was_run)), why_not_run(collector)),
    sprintf("%s of %s results are kept: ferry_collect(%d, .errors = \"return\")",
            with_commas(length(values) - length(unfinished)), with_commas(length(values)), id),
    if (length(calls) > 2L) c("Calls:", paste0("  ", substr(calls, 1L, 70L)))
  )
  error[c("message", "results", "run")] <- list(paste(lines, collapse = "\n"), values, collector$run)
  structure(error, class = class(first))
}

conditionMessage.ferry_element_error <- function(c) unclass(c)$message

print.ferry_element_error <- function(x, ...) {
  cat("<", class(x)[[2L]], "> ", conditionMessage(x), "\n", sep = "")
  calls <- unclass(x)$traceback
  cat(sprintf("%3d: %s\n", seq_along(calls), calls), sep = "")
  invisible(x)
}
