# Trying a command again, after a lost connection or a question that it had no terminal to ask.

# They change nothing. A submission that broke off may have been made all the same.
repeatable_commands <- c("_collect", "wait", "status", "tasks", "logs")

# What the program could not ask for itself. Gives the words to try again with, or NULL.
remedy_for <- function(words, complaint) {
  # One command asks for one code at most. The next logs in, or says that it has no terminal to do so.
  is_lost <- grepl("^error: (the connection to \\S+ was lost|you are not logged in to \\S+)$", complaint[1L])
  if (is_lost && words[[1L]] %in% repeatable_commands) return(words)
  cluster <- sub("^error: you are not logged in to (\\S+), and there is no terminal.*", "\\1", complaint[1L])
  if (isTRUE(cluster != complaint[1L]) && !is.null(secret_asker())) {
    ferry_login(cluster)
    return(words)
  }
  question <- sub("^error: there is no terminal to ask on: ", "", complaint[1L])
  if (interactive() && isTRUE(question != complaint[1L]) && isTRUE(utils::askYesNo(question, FALSE))) {
    append(words, "--yes", 1L)
  }
}

run_with_remedies <- function(words, hear) {
  remedies <- 0L
  repeat {
    began <- seconds_now()
    reply <- run_once(words, hear)
    # A wait of days may lose its connection many times.
    if (seconds_now() - began > 60) remedies <- 0L
    words <- if (reply$status %in% 2:3 && remedies < 2L) remedy_for(words, reply$complaint)
    if (is.null(words)) return(reply)
    remedies <- remedies + 1L
  }
}
