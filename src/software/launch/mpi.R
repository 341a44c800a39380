# task.R evaluates this, among its own variables, in every R of an MPI task: ranks and workers alike.

# Replaces a function with what `wrapper` makes of it.
wrap <- function(package, name, wrapper) {
  namespace <- asNamespace(package)
  original <- namespace[[name]]
  if (is.null(original)) return(NULL)
  unlockBinding(name, namespace)
  assign(name, wrapper(original), namespace)
  lockBinding(name, namespace)
}

run_before <- function(package, name, action) {
  wrap(package, name, function(original) {
    body(original) <- call("{", as.call(list(action)), body(original))
    original
  })
}

on_load <- function(package, action) setHook(packageEvent(package, "onLoad"), function(...) action())

# Random numbers ------------------------------------------------------------------------------------------

ranks <- strtoi(Sys.getenv(c("OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "SLURM_PROCID")), 10L)
is_spawned <- any(nzchar(Sys.getenv("OMPI_PARENT_PORT")), Sys.getenv("PMI_SPAWNED") == "1")
# Each spawn counts its ranks from 0 again. Open MPI numbers the spawns at the end of this name.
spawn <- suppressWarnings(as.numeric(sub(".*@", "", Sys.getenv("PMIX_NAMESPACE")))) %% 65536
# Which of the task's processes this is. A socket worker is told by the R that starts it.
place <- as.numeric(strsplit(Sys.getenv("FERRY_R_WORKER"), " ", fixed = TRUE)[[1L]])
is_socket_worker <- length(place) > 0L
Sys.unsetenv("FERRY_R_WORKER")
if (!is_socket_worker) place <- c(if (is_spawned) spawn else 0, c(ranks[!is.na(ranks)], 0)[[1L]])

seed_first_rank <- seed_task
seed_task <- function() {
  if (identical(place, c(0, 0))) return(seed_first_rank())
  seed <- strtoi(Sys.getenv("FERRY_SEED"), 10L)
  is_child <- nzchar(Sys.getenv("FERRY_SEEDED")) && !is_socket_worker
  Sys.setenv(FERRY_SEEDED = "1")
  if (anyNA(c(seed, place)) || is_child) return(NULL)
  # The generator's whole state, as one seed for each rank would soon meet another task's.
  prime <- 2^32 - 5
  state <- 0
  for (part in c(seed, place)) {
    set.seed(part)
    state <- (state * 69069 + sample.int(prime, 624L, replace = TRUE)) %% prime
  }
  kind <- globalenv()$.Random.seed[[1L]]
  assign(".Random.seed", c(kind, 624L, as.integer(state - prime %/% 2)), globalenv())
}

# Socket clusters -----------------------------------------------------------------------------------------

socket_workers <- 0L
prepare_sockets <- function(package, starter) {
  rsh <- Sys.getenv("FERRY_RSH")
  if (nzchar(rsh)) assign("rshcmd", shQuote(rsh), asNamespace(package)$defaultClusterOptions)
  wrap(package, starter, function(original) {
    function(...) {
      socket_workers <<- socket_workers + 1L
      Sys.setenv(FERRY_R_WORKER = paste(c(place, socket_workers), collapse = " "))
      on.exit(Sys.unsetenv("FERRY_R_WORKER"))
      original(...)
    }
  })
}
on_load("parallel", function() prepare_sockets("parallel", "newPSOCKnode"))
on_load("snow", function() prepare_sockets("snow", "newSOCKnode"))

# Ranks as snow's workers ---------------------------------------------------------------------------------

# As under RMPISNOW, but the other ranks follow the script up to where it asks for the cluster.
gathered <- FALSE
gather_ranks <- function() {
  if (any(gathered, is_spawned, is_socket_worker, Sys.getenv("FERRY_SPAWN") == "1")) return(NULL)
  gathered <<- TRUE
  if (Rmpi::mpi.comm.size(0L) == 1L) return(NULL)
  if (Rmpi::mpi.comm.rank(0L) == 0L) return(snow::makeMPIcluster())
  snow <- asNamespace("snow")
  sink(nullfile())
  get0("workLoop", snow, ifnotfound = snow$slaveLoop)(snow$makeMPImaster())
  Rmpi::mpi.quit()
}
on_load("snow", function() run_before("snow", "getMPIcluster", gather_ranks))

# Ending --------------------------------------------------------------------------------------------------

has_slaves <- FALSE
release_workers <- function() {
  if (!has_slaves && !isNamespaceLoaded("snow")) return(NULL)
  gathered <<- TRUE
  cluster <- if (isNamespaceLoaded("snow")) snow::getMPIcluster()
  if (!is.null(cluster)) {
    snow::stopCluster(cluster)
  } else if (has_slaves && Rmpi::mpi.comm.size(1L) > 1L) {
    Rmpi::mpi.close.Rslaves()
  }
}

# A launcher fails a rank that leaves without MPI_Finalize. After a failure that call would wait for ever.
finalize_after_success <- function() {
  status <- NULL
  note_status <- function() status <<- parent.frame()$status
  for (name in c("q", "quit")) run_before("base", name, note_status)
  # R looks this up from base, and skips it after an error. The script cannot remove it from here.
  assign(".Last.sys", function() if (is.null(status)) status <<- 0L, .AutoloadEnv)
  reg.finalizer(globalenv(), onexit = TRUE, function(...) {
    if (!isTRUE(status == 0L) || !isNamespaceLoaded("Rmpi")) return(NULL)
    # MPI itself is asked, since many scripts call Rmpi's C code to finalize.
    finalized <- tryCatch(.C("MPI_Finalized", 0L, PACKAGE = "Rmpi")[[1L]], error = function(...) 1L)
    if (finalized == 0L) Rmpi::mpi.finalize()
  })
}

on_load("Rmpi", function() {
  # In Open MPI 4 this hangs on a communicator that joins a master and its workers.
  wrap("Rmpi", "mpi.comm.disconnect", function(original) {
    function(comm = 1) {
      if (Rmpi::mpi.comm.size(comm) == 0L || Rmpi::mpi.comm.test.inter(comm)) return(original(comm))
      Rmpi::mpi.comm.free(comm)
    }
  })
  run_before("Rmpi", "mpi.spawn.Rslaves", function() {
    if (!is_spawned && Rmpi::mpi.comm.size(0L) > 1L) {
      stop("this script starts its own workers: run it with --spawn", call. = FALSE)
    }
    has_slaves <<- TRUE
  })
  for (name in c("mpi.quit", "mpi.exit", "mpi.finalize")) run_before("Rmpi", name, release_workers)
  finalize_after_success()
})
