# R reads this through R_TESTS, after .Renviron and before any profile, so the user has the last word.
local({
  libraries <- strsplit(Sys.getenv("FERRY_R_LIBS"), ":", fixed = TRUE)[[1L]]
  if (length(libraries) > 0L && identical(normalizePath(R.home()), Sys.getenv("FERRY_R_HOME"))) {
    add_libraries <- function(...) .libPaths(c(libraries, .libPaths()))
    add_libraries()
    # Again after the profiles, which may set paths of their own.
    setHook(packageEvent("stats", "attach"), add_libraries)
    Sys.setenv(R_LIBS = paste(union(libraries, strsplit(Sys.getenv("R_LIBS"), ":")[[1L]]), collapse = ":"))
  }

  if (Sys.getenv("R_DEFAULT_PACKAGES") != "NULL" || commandArgs()[[1L]] == "littler") {
    options(defaultPackages = unique(c(getOption("defaultPackages"), "methods")))
  }

  cores <- strtoi(Sys.getenv(c("FERRY_CPUS", "MC_CORES")), 10L)
  if (!is.na(cores[[2L]])) options(mc.cores = cores[[2L]])
  if (!is.na(cores[[1L]])) {
    setHook(packageEvent("parallel", "onLoad"), function(...) {
      namespace <- asNamespace("parallel")
      original <- namespace$detectCores
      replacement <- function(...) {
        # That package holds a job's CPU numbers against the machine's, and finds the task's cores otherwise.
        if (environmentName(topenv(parent.frame())) == "parallelly") original(...) else cores[[1L]]
      }
      unlockBinding("detectCores", namespace)
      assign("detectCores", replacement, namespace)
      lockBinding("detectCores", namespace)
    })
  }

  seed_task <- function() {
    seed <- strtoi(Sys.getenv("FERRY_SEED"), 10L)
    # An R that this one starts must not draw the same numbers.
    if (any(is.na(seed), nzchar(Sys.getenv("FERRY_SEEDED")))) return(NULL)
    set.seed(seed)
    Sys.setenv(FERRY_SEEDED = "1")
  }

  if (nzchar(Sys.getenv("FERRY_RANKS"))) {
    eval(parse(file.path(dirname(Sys.getenv("R_TESTS")), "mpi.R"), keep.source = FALSE))
  }

  # The first of its lines is the code of an R that is to be forked.
  orders <- strsplit(Sys.getenv("FERRY_WARM"), "\n", fixed = TRUE)[[1L]]
  Sys.unsetenv("FERRY_WARM")
  if (length(orders) == 0L) {
    seed_task()
  } else {
    # Below base's namespace, so that nothing of the user's can hide a function from it.
    warm <- list2env(list(seed_task = seed_task), parent = .BaseNamespaceEnv)
    eval(parse(orders[[1L]], keep.source = FALSE), warm)
    warm$start_parent(orders[-1L])
  }
}, new.env(parent = .BaseNamespaceEnv))
