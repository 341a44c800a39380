# Every test has a sandbox for ferry's settings and records, and runs on this machine.
local({
  home <- tempfile("home")
  places <- c(XDG_CONFIG_HOME = file.path(home, "config"), XDG_STATE_HOME = file.path(home, "state"))
  settings <- file.path(places[["XDG_CONFIG_HOME"]], "ferry")
  dir.create(settings, recursive = TRUE)
  # The mirrors are missing folders, so that no test can reach a real repository.
  writeLines(c('default_cluster = "local"', 'mirror = "/nowhere/cran"', 'bioc_mirror = "/nowhere/bioc"',
               "[cluster.local]", "cores = 4"), file.path(settings, "config.toml"))
  # A program under the real home folder would be lost from sight.
  if (has_program()) withr::local_envvar(FERRY_BIN = ferry_program(), .local_envir = teardown_env())
  withr::local_envvar(c(HOME = home, places), .local_envir = teardown_env())
  withr::local_options(ferry.on = "local", .local_envir = teardown_env())
  withr::defer(if (has_program()) ask_program("cancel", c("--all", "--yes")), teardown_env())
})
