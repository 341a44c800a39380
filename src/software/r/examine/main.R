# Reports what an R script needs and does, without running it. The code is followed in the order that R
# would run it (walk.R), keeping track of constants (variables.R) and of how certain each step is (flow.R).

sure <- 1L
maybe <- 2L
guarded <- 3L
certainty_names <- c("sure", "maybe", "guarded")

state <- new.env()

main <- function() examine(read_request())

examine <- function(request) {
  path_of <- function(kind) tidy_path(to_ascii(values_of(request, kind)[[1L]]))
  script <- path_of("script")
  reset_state(path_of("workdir"), path_of("project"))
  # `at` goes everywhere: the place in the code, its variables, and how certainly it is reached.
  at <- list(file = script, line = 1L, scope = state$globals, level = sure, depth = 0L, testing = FALSE)
  suppressWarnings({
    if ("rmd" %in% values_of(request, "kind")) walk_main_document(at) else walk_main_script(at)
    walk_uncalled_functions(at)
    read_lockfile(join_path(state$project, "renv.lock"))
    read_description(join_path(state$project, "DESCRIPTION"))
  })
  emit_records()
}

reset_state <- function(workdir, project) {
  if (is.null(state$known)) state$known <- index_known_functions()
  list2env(envir = state, list(
    workdir = workdir, project = project, folder = anchored(workdir), folder_changed = FALSE,
    records = new.env(), record_count = 0L, steps = 0L, repeated_steps = 0L, effects = 0L,
    jump = NULL, possible_jumps = character(), assigned = NULL, epoch = 0L, scope_count = 0L,
    volatile = character(), functions = new.env(), function_count = 0L, finished = FALSE,
    parsed = new.env(), open_files = character(), made = new.env(), made_anything = FALSE,
    attached = character(), installed = character(), library_changed = FALSE, chunk_defaults = list()
  ))
  state$globals <- new_scope(NULL)
}
