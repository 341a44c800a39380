skip_without_program()

# The program, but for a connection that is lost during each of the first `drops` of this `command`, and then
# needs the code 123. Its words are the program's own. Gives a function that tells the commands so far.
local_fragile_link <- function(command, drops = 1L, frame = parent.frame()) {
  folder <- withr::local_tempfile(.local_envir = frame)
  dir.create(folder)
  path <- file.path(folder, "ferry")
  writeLines(c(
    "#!/bin/sh",
    sprintf("at=%s command=%s drops=%d", shQuote(folder), command, drops),
    'refuse() { printf "error: %s\\n  try: ferry login hpc\\n" "$1" >&2; exit 3; }',
    'echo "$1" >>"$at/commands"',
    'if [ "$1" = login ]; then',
    '  [ "$("$SSH_ASKPASS" Code:)" = 123 ] || refuse "the login to hpc failed, and was not tried again"',
    '  exec rm "$at/lost"',
    "fi",
    '[ ! -e "$at/lost" ] ||',
    '  refuse "you are not logged in to hpc, and there is no terminal to ask for a password or code"',
    'if [ "$1" = "$command" ] && [ "$(echo >>"$at/tries"; wc -l <"$at/tries")" -le "$drops" ]; then',
    '  touch "$at/lost"',
    '  refuse "the connection to hpc was lost"',
    "fi",
    paste("exec", shQuote(ferry_program()), '"$@"')
  ), path)
  Sys.chmod(path, "0700")
  withr::local_envvar(FERRY_BIN = path, .local_envir = frame)
  function() readLines(file.path(folder, "commands"))
}

test_that("a wait that loses its connection asks for the second factor again", {
  prompts <- character()
  withr::local_options(ferry.askpass = function(prompt) {
    prompts <<- c(prompts, prompt)
    "123"
  })
  local({
    local_fragile_link("_collect")
    expect_identical(ferry_sapply(1:2, sqrt), sqrt(1:2))
  })
  local_fragile_link("wait")
  expect_identical(suppressMessages(ferry_wait("last"))$state, "done")
  expect_identical(prompts, c("Code:", "Code:"))
})

test_that("a wait that fails names the run and the way back, and a wrong code is tried once", {
  for (ask in list(NULL, function(prompt) "wrong")) {
    withr::local_options(ferry.askpass = ask, askpass = NULL)
    error <- local({
      commands <- local_fragile_link("_collect")
      error <- error_from(ferry_sapply(1:2, sqrt))
      expect_identical(sum(commands() == "login"), length(ask))
      error
    })
    expect_s3_class(error, "ferry_cluster_error")
    expect_identical(error$run, newest_run())
    expect_match(conditionMessage(error), sprintf("hpc.*run %1$d .*ferry_collect\\(%1$d\\)", error$run))
    expect_identical(ferry_collect(error$run), sqrt(1:2))
  }
})

test_that("a connection that never holds ends the wait", {
  withr::local_options(ferry.askpass = function(prompt) "123")
  run <- ferry_lapply(1, identity, .wait = FALSE)
  local_fragile_link("wait", 99L)
  expect_error(ferry_wait(run), sprintf("was lost.*ferry_wait\\(%d\\)", run$id),
               class = "ferry_cluster_error")
})

test_that("a submission that loses its connection is not made twice", {
  withr::local_options(ferry.askpass = function(prompt) "123")
  commands <- local_fragile_link("_call")
  expect_error(ferry_lapply(1, identity), "was lost", class = "ferry_cluster_error")
  expect_identical(commands(), "_call")
})
