# Answering ssh's prompts where R has no terminal.

secret_asker <- function() {
  named <- getOption("ferry.askpass", getOption("askpass"))
  if (is.function(named)) return(named)
  if (!interactive()) return(NULL)
  if (requireNamespace("rstudioapi", quietly = TRUE) && rstudioapi::hasFun("askForPassword")) {
    return(rstudioapi::askForPassword)
  }
  if (requireNamespace("askpass", quietly = TRUE)) askpass::askpass
}

ferry_login <- function(cluster, ask = NULL) {
  check_text(cluster, "cluster")
  if (is.null(ask) && (!isatty(stdin()) || !is.null(getOption("ferry.askpass")))) ask <- secret_asker()
  if (is.null(ask)) {
    ask_program("login", c("--", cluster))
  } else {
    with_folder(function(folder) login_by_asking(cluster, ask, folder))
  }
  invisible(cluster)
}

login_by_asking <- function(cluster, ask, folder) {
  place <- function(name) file.path(folder, name)
  file.copy(system.file("askpass.sh", package = "ferry"), folder)
  Sys.chmod(place("askpass.sh"), "0700")
  answers <- fifo(place("answer"), "w+")
  on.exit(close(answers))
  variables <- c(FERRY_ASKING = folder, SSH_ASKPASS = place("askpass.sh"), SSH_ASKPASS_REQUIRE = "force")
  system(sprintf("(%1$s </dev/null >%2$s 2>&1; echo $? >%3$s.new; mv %3$s.new %3$s)",
                 command_line(c("login", "--", cluster), variables), shQuote(place("said")),
                 shQuote(place("status"))), wait = FALSE)
  answer_prompts(place("prompt"), answers, ask, function() file.exists(place("status")))
  if (readLines(place("status")) != "0") {
    fail(message_of(readLines(place("said"))), class = "ferry_cluster_error")
  }
}

answer_prompts <- function(prompt, answers, ask, is_over) {
  # A refusal, so that an ssh which is left asking ends.
  on.exit(if (!is_over()) writeLines("", answers))
  while (!is_over()) {
    if (!file.exists(prompt)) {
      Sys.sleep(0.05)
      next
    }
    question <- paste(readLines(prompt), collapse = "\n")
    unlink(prompt)
    answer <- ask(question)
    writeLines(if (length(answer) == 1L && !is.na(answer)) paste0("=", answer) else "", answers)
  }
}
