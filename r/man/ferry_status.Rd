\name{ferry_status}
\alias{ferry_status}
\alias{ferry_tasks}
\alias{ferry_logs}
\alias{ferry_wait}
\alias{ferry_cancel}
\alias{ferry_clean}
\title{Follow, Read, Cancel and Remove Runs}
\description{
The program's commands of these names, with data frames for answers. They serve any run, whether it was started
from R or from a shell.
}
\usage{
ferry_status(run = NULL)

ferry_tasks(run, failed = FALSE)

ferry_logs(run, task = NULL, failed = FALSE)

ferry_wait(run, .progress = NULL)

ferry_cancel(run)

ferry_clean(run, force = FALSE)
}
\arguments{
  \item{run}{A run's number, its name, \code{"last"}, what started it gave, or its row of status.
    \code{ferry_status()}, \code{ferry_cancel()} and \code{ferry_clean()} take several. \code{NULL} means those
    that \command{ferry status} lists.}
  \item{failed}{Whether to give only the tasks that failed.}
  \item{task}{One task's number.}
  \item{.progress}{As in \code{\link{ferry_lapply}}.}
  \item{force}{Whether to remove a run whose results have not been collected or fetched.}
}
\details{
These count tasks. A task of \code{\link{ferry_lapply}} is a chunk of elements, and it fails on an element's error
only with \code{.errors = "stop"} or \code{retries}.

\code{ferry_wait()} waits for the end, fetches the run's files, and warns if it did not succeed.
\code{ferry_cancel()} stops a run and keeps its finished results. \code{ferry_clean()} removes a run's records, logs
and R values, but never your files. ferry never removes them by itself.
}
\value{
A data frame.
\describe{
  \item{\code{ferry_status}, \code{ferry_wait}, \code{ferry_cancel} (invisibly)}{A row for each run: \code{id},
    \code{name}, \code{cluster}, \code{state}, the counts \code{total}, \code{waiting}, \code{running},
    \code{done}, \code{failed} and \code{cancelled}, \code{waiting_reason} and \code{stopped}. For a cluster that
    does not answer, \code{ferry_status()} gives what was last known.}
  \item{\code{ferry_tasks}}{A row for each task: \code{task}, a sweep's parameters as text, \code{state},
    \code{reason}, \code{exit_code}, \code{attempts}, \code{seconds}, \code{cpu_seconds}, \code{max_rss_bytes} and
    \code{host}.}
  \item{\code{ferry_logs}}{\code{task}, \code{stdout} and \code{stderr}.}
  \item{\code{ferry_clean} (invisibly)}{\code{id}, \code{name} and \code{cluster}.}
}
}
\examples{
if (!inherits(try(ferry_program(), silent = TRUE), "try-error")) withAutoprint({
  run <- ferry_lapply(1:3, print, .wait = FALSE, .on = "local", .parallel = 2)
  ferry_wait(run)
  ferry_tasks(run)
  ferry_logs(run, task = 2)
  ferry_clean(run, force = TRUE)
})
}
