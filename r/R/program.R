# Running the ferry program, and turning what it says into R's values and conditions.

# RStudio and cron do not read a shell's start-up files, so their PATH often lacks these.
usual_folders <- function() c("~/.local/bin", "~/bin", "/usr/local/bin", "/usr/bin")

path_folders <- function() strsplit(Sys.getenv("PATH"), ":")[[1L]]

ferry_program <- function() {
  named <- Sys.getenv("FERRY_BIN")
  if (nzchar(named) && (file.access(named, 1L) != 0L || dir.exists(named))) {
    fail("FERRY_BIN is ", named, ", which is no program.\nSet it to the ferry program's path, or unset it.")
  }
  places <- if (nzchar(named)) named else file.path(c(path_folders(), path.expand(usual_folders())), "ferry")
  found <- places[file.access(places, 1L) == 0L & !dir.exists(places)]
  if (length(found) == 0L) {
    fail("The ferry program is not installed: it is not on PATH, nor in ", toString(usual_folders()), ".\n",
         "Unpack ferry's tarball, in a shell:\n",
         "  mkdir -p ~/.local && ",
         "tar -xzf ferry-*-linux-$(uname -m).tar.gz -C ~/.local --strip-components=1\n",
         "`./dev package` in ferry's sources makes that tarball. If the program is elsewhere, name it:\n",
         "  Sys.setenv(FERRY_BIN = \"/path/to/ferry\")", class = "ferry_no_program")
  }
  normalizePath(found[[1L]])
}

# Tasks on this machine get the session's own R and libraries, unless other software was asked for.
command_line <- function(words, variables = character()) {
  own_r <- c(PATH = paste(R.home("bin"), Sys.getenv("PATH"), sep = ":"),
             R_LIBS = paste(.libPaths(), collapse = ":"))
  options <- words[cumsum(words == "--") == 0L]
  if (!any(outer(options, paste0("--", software_names, "="), startsWith))) variables <- c(own_r, variables)
  unset <- rbind("-u", c("R_HOME", "R_SESSION_TMPDIR", "R_TESTS"))
  words <- c("env", unset, sprintf("%s=%s", names(variables), variables), ferry_program(), words)
  paste(shQuote(enc2native(words)), collapse = " ")
}

# Its notes are shown as they come, since an installation can take minutes.
run_once <- function(words, hear) {
  output <- scratch_path()
  on.exit(unlink(output))
  # RStudio's own askpass needs the session to be idle.
  variables <- if (Sys.getenv("RSTUDIO") == "1") c(SSH_ASKPASS_REQUIRE = "never")
  said <- pipe(paste("exec", command_line(words, variables), "2>&1 </dev/null >", shQuote(output)), "r")
  on.exit(if (!is.null(said)) close(said), add = TRUE)
  complaint <- character()
  while (length(line <- readLines(said, 1L, warn = FALSE)) > 0L) {
    if (length(complaint) > 0L || startsWith(line, "error: ")) complaint <- c(complaint, line) else hear(line)
  }
  ending <- close(said)
  said <- NULL
  list(status = if (ending %% 256L == 0L) ending %/% 256L else 128L + ending %% 128L, complaint = complaint,
       output = paste(readLines(output, warn = FALSE, encoding = "UTF-8"), collapse = "\n"))
}

message_of <- function(complaint) sub("^error: ", "", paste(complaint, collapse = "\n"))

# R's strings cannot hold one, and jsonlite would drop all that follows it. An escaped backslash stays.
without_nuls <- function(json) {
  if (grepl("\\u0000", json, fixed = TRUE)) gsub("(\\\\\\\\)|\\\\u0000", "\\1", json, perl = TRUE) else json
}

# Gives the command's JSON. A status among `allowed` is no error.
ask_program <- function(command, words = character(), allowed = 0L, hear = message) {
  reply <- run_with_remedies(c(command, "--json", words), hear)
  if (reply$status == 130L) pass_on_interrupt()
  if (!reply$status %in% allowed) {
    text <- message_of(reply$complaint)
    fail(if (nzchar(text)) text else paste("ferry exited with status", reply$status),
         class = if (reply$status == 2L) "ferry_bad_input" else "ferry_cluster_error")
  }
  value <- if (nzchar(reply$output)) jsonlite::parse_json(without_nuls(reply$output)) else list()
  structure(value, complaint = if (length(reply$complaint) > 0L) reply$complaint)
}

# Ctrl-C may reach the program alone.
pass_on_interrupt <- function() {
  Sys.sleep(0.05)
  tools::pskill(Sys.getpid(), tools::SIGINT)
  Sys.sleep(1)
  fail("ferry was interrupted.", class = "ferry_interrupted")
}
