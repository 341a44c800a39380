# The packages that the script loads and installs.

base_packages <- c("base", "compiler", "datasets", "graphics", "grDevices", "grid", "methods", "parallel",
                   "splines", "stats", "stats4", "tcltk", "tools", "translations", "utils")

is_package_name <- function(names) grepl("^[A-Za-z][A-Za-z0-9.]*[A-Za-z0-9]$", names, perl = TRUE)

report_package <- function(names, at, at_best = sure) {
  if (!is.character(names)) return(NULL)
  for (name in names[is_package_name(names)]) {
    if (name %in% state$known$argument_packages) note("uses_parameters")
    if (name == "parallel") note("uses_cores")
    if (name %in% base_packages) next
    if (!name %in% state$known$serial_packages) note("uses_cores")
    provided <- state$library_changed || name %in% state$installed
    report("package", at, name, at_best = max(at_best, if (provided) maybe))
  }
  NULL
}

change_library <- function() {
  state$library_changed <- TRUE
  NULL
}

# The best certainty for a function that returns FALSE instead of failing.
probe_level <- function(at) if (at$testing) guarded else maybe

attach_packages <- function(names, at, at_best) {
  if (!is.character(names)) {
    note("uses_cores")
    return(note("uses_parameters"))
  }
  state$attached <- union(state$attached, names)
  report_package(names, at, at_best)
}

walk_library <- function(call, at) {
  formals <- c("package", if (call$name == "library") c("help", "pos"), "lib.loc", "...", "character.only")
  positions <- match_arguments(call$arguments, formals)
  # character.only is often abbreviated.
  by_value <- grep("^ch", names(call$arguments))[1L]
  position <- positions[["package"]]
  if (is.na(position)) return(walk_unknown(call, at))
  others <- walk_arguments(replace(call$arguments, position, list(NULL)), at, TRUE)
  passes_dots <- any(are_dots(call$arguments))
  quoted <- if (is.na(by_value)) !passes_dots else identical(others[[by_value]], FALSE)
  package <- call$arguments[[position]]
  names <- if (quoted && is.symbol(package)) as.character(package) else walk(package, at)
  if (!is.na(positions[["lib.loc"]])) change_library()
  may_not_fail <- call$name == "require" || passes_dots || matches_any("^log", names(others))
  attach_packages(names, at, if (may_not_fail) probe_level(at) else sure)
  NULL
}

walk_namespace <- function(call, at) {
  given <- argument_values(call, at, c(call$role$formals, "...", "lib.loc"))
  if ("lib.loc" %in% names(given)) change_library()
  at_best <- if (call$name == "requireNamespace") probe_level(at) else sure
  report_package(given[[call$role$formals]], at, at_best)
}

# pacman installs what is missing, and only warns if it cannot.
walk_p_load <- function(call, at) {
  arguments <- call$arguments
  given <- given_names(arguments)
  by_value <- "character.only" %in% given && !identical(walk(arguments[["character.only"]], at), FALSE)
  for (i in which(given %in% c("", "char"))) {
    quoted <- given[[i]] == "" && !by_value && is.symbol(arguments[[i]])
    names <- if (quoted) as.character(arguments[[i]]) else walk(arguments[[i]], at)
    attach_packages(names, at, maybe)
    if (is.character(names) && !"..." %in% names) note_installed(names) else change_library()
  }
  NULL
}

note_installed <- function(names) state$installed <- union(state$installed, names)

# box::use(dplyr[filter], s = stringr); a path with a slash is a module of the project's.
walk_box_use <- function(call, at) {
  for (i in seq_along(call$arguments)) {
    names <- all.names(call$arguments[[i]])
    if ("/" %in% names) lose_track() else report_package(setdiff(names, "[")[1L], at)
  }
  NULL
}

walk_install <- function(call, at) {
  given <- argument_values(call, at, "pkgs")
  report("call", at, "install", spelt_name(call))
  by_name <- call$name == "install.packages" || identical(call$package, "BiocManager")
  names <- if (by_name && is.character(given$pkgs)) given$pkgs
  report_package(names, at, maybe)
  note_installed(names)
  # From anywhere but the usual repositories, there is no telling what comes with them.
  if (is.null(names) || !all(is_package_name(names)) || "repos" %in% names(call$arguments)) change_library()
  NULL
}

walk_library_change <- function(call, at) {
  if (call$name != ".libPaths" || length(call$arguments) > 0L) change_library()
  walk_unknown(call, at)
}

walk_foreach <- function(call, at) {
  values <- walk_arguments(call$arguments, at, FALSE)
  for (name in setdiff(names(values), "")) forget_variable(name, at$scope)
  handles_errors <- ".errorhandling" %in% names(values)
  report_package(values[[".packages"]], at, if (handles_errors) maybe else sure)
}
