# Going on with an earlier run of the same name.

# The run of this name, if it is for the very same call.
earlier_run <- function(place, fingerprint) {
  collector <- tryCatch(look(new_collector(place$name)), ferry_bad_input = function(error) NULL)
  if (is.null(collector$receipt$fingerprint)) return(NULL)
  run <- collector$run
  changed <- names(fingerprint)[which(fingerprint != collector$receipt$fingerprint[names(fingerprint)])]
  if (length(changed) > 0L) {
    message(sprintf("The %s changed since run %d (%s), so its results are not reused.",
                    paste(changed, collapse = " and the "), run$id, run$name),
            if (!collector$is_over) sprintf(" That run goes on; ferry_cancel(%d) stops it.", run$id))
    return(NULL)
  }
  if (run$state != "done" && !is.null(place$on) && place$on != run$cluster) {
    refuse(sprintf("Run %d (%s) is unfinished on %s. Use .on = \"%3$s\" to go on with it, or another .name.",
                   run$id, run$name, run$cluster))
  }
  message(sprintf("Picking up run %d (%s): %s of %s elements are done.", run$id, run$name,
                  with_commas(sum(collector$states == done)), with_commas(collector$receipt$count)))
  if (collector$is_over && run$state != "done") resume_calls(collector, place)
  collector
}

resume_calls <- function(collector, place) {
  fixed <- c("in", "after", "after_any")
  words <- option_words(place$resources[!names(place$resources) %in% fixed])
  ask_program("resume", c(collector$reference, "--detach", words), hear = function(line) {
    if (!grepl("^(run [0-9]+|  (follow|stop) it)", line)) message(line)
  })
  collector$is_over <- FALSE
  collector$states[collector$states == failed] <- pending
}
