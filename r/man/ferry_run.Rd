\name{ferry_run}
\alias{ferry_run}
\title{Run a Script, or a Sweep of It}
\description{
Does what \command{ferry run} does in a shell. The script may be in any language, or be a scheduler's job script.
}
\usage{
ferry_run(script, args = character(), each = list(), table = NULL,
          .on = NULL, .parallel = NULL, .seed = NULL, .name = NULL,
          .resources = list(), .wait = TRUE, .progress = NULL)
}
\arguments{
  \item{script}{The script's path.}
  \item{args}{Its arguments. \code{"{NAME}"} is replaced by a parameter's value, and \code{"{task}"} by the task's
    number. If no argument names a parameter, the values are appended.}
  \item{each}{A named list of vectors: a task for each combination. Values are taken as they are, never as ranges
    or globs.}
  \item{table}{A data frame, or the path of a CSV or TSV file: a task for each row, crossed with \code{each}.}
  \item{.on, .parallel, .progress}{As in \code{\link{ferry_lapply}}.}
  \item{.seed}{A whole number, or \code{TRUE} to draw one. Each task gets a repeatable seed of its own, as with
    \option{--rng-seed}.}
  \item{.name}{The run's name; by default the script's. Every call starts a new run.}
  \item{.resources}{As in \code{\link{ferry_lapply}}, and also \code{ranks}, \code{nodes}, \code{spawn},
    \code{with}, \code{cold}, \code{after_each}, \code{checkpoint}, \code{checkpoint_warning} and
    \code{checkpoint_every}.}
  \item{.wait}{\code{FALSE} returns once the run is submitted. \code{\link{ferry_wait}} takes it up.}
}
\value{
The run's row of \code{\link{ferry_status}}. A task that fails gives a warning, not an error. What the tasks
printed is in \code{\link{ferry_logs}}.
}
\examples{
if (!inherits(try(ferry_program(), silent = TRUE), "try-error")) withAutoprint({
  script <- tempfile(fileext = ".sh")
  writeLines("echo year $1", script)
  run <- ferry_run(script, each = list(year = 1980:1982),
                   .on = "local", .parallel = 2)
  ferry_logs(run)
  ferry_clean(run)
})
\dontrun{
ferry_run("climate.R", each = list(year = 1980:2017), .on = "narval")
}
}
