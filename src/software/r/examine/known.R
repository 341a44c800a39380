# Looks up what the tables say of a function.

# The functions that need a walk of their own, by package. "*" is for any package.
special_functions <- function() {
  list(
    list(walk_block, "base {"), list(walk_if, "base if"), list(walk_for, "base for"),
    list(walk_while, "base while repeat"), list(walk_short_circuit, "base && ||"),
    list(walk_choice, "* switch ifelse if_else fifelse case_when %||%"),
    list(walk_try, "* try tryCatch withCallingHandlers withRestarts try_fetch safely possibly"),
    list(walk_jump, "base q quit stop return UseMethod break next", "rlang abort", "cli cli_abort",
         "knitr knit_exit"),
    list(walk_assignment, "base <- = <<-"), list(walk_assign, "base assign delayedAssign makeActiveBinding"),
    list(walk_removal, "base rm remove", "utils data"), list(walk_function, "base function"),
    list(walk_operator, paste("base", paste(chained_operators, collapse = " "))),
    list(walk_namespaced, "base :: :::"), list(walk_member, "base $ @"), list(walk_index, "base [ [["),
    list(walk_wrapper, "base ( invisible suppressWarnings suppressMessages suppressPackageStartupMessages",
         "base force identity path.expand"),
    list(walk_local, "base local"), list(walk_list, "base list"), list(walk_pipe, "* %>% %<>% %T>%"),
    list(walk_quoted, "base quote bquote substitute expression alist ~", "utils ? help",
         "rlang expr exprs quo quos"),
    list(walk_eval, "base eval evalq eval.parent", "pkgload load_all", "devtools load_all source_url"),
    list(walk_binder, "base attach list2env"),
    list(walk_do_call, "base do.call"), list(walk_source, "base source sys.source"),
    list(walk_listing, "base list.files dir"), list(walk_here, "here here"), list(walk_getwd, "base getwd"),
    list(walk_joined_path, "fs path"), list(walk_setwd, "base setwd"),
    list(walk_false, "base interactive", "rlang is_interactive", "rstudioapi isAvailable hasFun"),
    list(walk_fread, "data.table fread"), list(walk_connection, "base file gzfile bzfile xzfile"),
    list(walk_ggsave, "ggplot2 ggsave"),
    list(walk_elsewhere, "base stdout stderr tempfile textConnection nullfile"),
    list(walk_moved, "withr with_dir local_dir with_tempdir", "xfun in_dir"),
    list(walk_system, "base system system2 shell pipe", "processx run", "callr r rscript r_bg"),
    list(walk_library, "base library require"), list(walk_p_load, "pacman p_load"),
    list(walk_box_use, "box use"), list(walk_foreach, "foreach foreach"),
    list(walk_install, installers), list(walk_library_change, library_changers),
    list(walk_core_count, "* detectCores availableCores"), list(walk_options, "base options"),
    list(walk_getenv, "base Sys.getenv"), list(walk_seed, "base set.seed"),
    list(walk_interactive, "base file.choose readline", "grDevices x11 X11 windows quartz",
         "utils View choose.files choose.dir menu edit fix select.list askYesNo"),
    list(walk_download, downloaders), list(walk_knitr_options, "* opts_chunk$set opts_knit$set")
  )
}

index_known_functions <- function() {
  roles <- new.env()
  add <- function(package, name, role) roles[[name]] <- c(roles[[name]], list(c(role, package = package)))
  for (special in special_functions()) {
    for (row in lapply(unlist(special[-1L]), words)) {
      for (name in row[-1L]) add(row[[1L]], name, list(walk = special[[1L]]))
    }
  }
  add_table(add, file_functions, walk_file_function)
  add_table(add, worker_functions, walk_workers)
  add_table(add, namespace_functions, walk_namespace)
  add_table(add, applying_functions, walk_apply)
  list(
    roles = roles, folds = index_words(fold = folded_functions),
    forces = index_words(first = forcing_first, all = paste(folded_functions, forcing_all)),
    uses = index_words(uses_cores = threaded_functions, uses_parameters = argument_functions,
                       uses_random = random_functions, uses_checkpoints = "ferry_restore ferry_checkpoint"),
    common_names = words(common_names), serial_packages = words(serial_packages),
    argument_packages = words(argument_packages)
  )
}

# A row is "package(formal formal ...) function function ...". A formal may end in ":" and its part.
add_table <- function(add, table, walker) {
  for (row in strsplit(table, "[()]")) {
    formals <- strsplit(words(row[[2L]]), ":", fixed = TRUE)
    names <- vapply(formals, `[[`, "", 1L)
    kinds <- vapply(formals, function(formal) c(formal, "")[[2L]], "")
    role <- list(walk = walker, formals = names, kinds = kinds, items = names[kinds == "items"],
                 applied = names[kinds == "applied"])
    for (name in words(row[[3L]])) add(row[[1L]], name, role)
  }
}

# For each word, the name of the argument that it is in.
index_words <- function(...) {
  groups <- lapply(list(...), words)
  list2env(structure(as.list(rep(names(groups), lengths(groups))), names = unlist(groups, use.names = FALSE)))
}

find_role <- function(call) {
  for (role in state$known$roles[[call$name]]) {
    applies <- if (role$package == "*") {
      TRUE
    } else if (!is.null(call$package)) {
      call$package == role$package
    } else {
      !call$name %in% state$known$common_names || is_attached(role$package)
    }
    if (applies) return(role)
  }
  NULL
}

is_attached <- function(package) {
  package %in% c(base_packages, state$attached) || package == "purrr" && "tidyverse" %in% state$attached
}
