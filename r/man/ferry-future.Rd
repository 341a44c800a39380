\name{ferry}
\alias{ferry}
\title{Run Futures with ferry}
\description{
A plan for \pkg{future}, and so for \pkg{future.apply} and \pkg{furrr}. Futures share workers, on this machine
or on a cluster: they are not a job each.
}
\usage{
ferry(..., workers = NULL, on = NULL, resources = list(), linger = 120)
}
\arguments{
  \item{...}{For \pkg{future}. Give \code{ferry} to \code{plan()} or \code{tweak()}, and do not call it.}
  \item{workers}{The most futures that run at once, or a function that gives that number. By default, this
    machine's cores; or 100 for a cluster. This machine runs no more than it has cores
    for.}
  \item{on}{A cluster's name, or \code{"local"}. By default the option \code{ferry.on}, or else the program's
    default cluster.}
  \item{resources}{What one future needs, and where from, as in \code{list(mem = "4G", time = "2h")}. The names
    are those of \code{.resources} in \code{\link{ferry_lapply}}.}
  \item{linger}{The seconds for which an idle worker waits for another future. On a cluster they are billed.}
}
\details{
\code{plan(ferry)} starts nothing. The first future starts a run, and later ones are added to it as tasks.
\code{future()} does not wait for a free worker: futures queue. Once the workers have left, the next future
starts another run.

A run's folder, environment variables and packages are settled as it starts, and so are the project's files that
a cluster gets. A future that needs another package there, or is made in another folder, starts another run. To
send files that have changed, call \code{plan(sequential)} and then set the plan again.

Changing the plan or ending the session frees the workers, unless futures are unfinished. Those go on, and after a
change of plan their values can still be taken. Only the session that made a future can take its value: for work
that must outlive the session, use \code{ferry_lapply()} with \code{.name}.

The cluster needs \pkg{future} 1.31.0 or later, which ferry installs if need be. It need not be the session's
version. Inside a future, the rest of a nested plan applies; a nested \code{ferry} needs this package and the
program on the workers: ferry installs neither.
}
\section{Faults}{
An error in a future keeps its classes. These are of class \code{FutureError}, and concern one future:
\describe{
  \item{\code{ferry_crash}}{R crashed, quit, or ran out of memory or time.}
  \item{\code{ferry_unfinished}}{The run was stopped first.}
  \item{\code{ferry_cluster_error}}{The cluster could not be reached. The future goes on, so call
    \code{value()} again.}
}
A future that cannot be launched is a \code{FutureError} too, from \code{future()} itself. So it is when a global
holds a connection or a pointer: the global is named, and nothing is submitted.
}
\section{Limits}{
Output and conditions arrive when their future ends, so \pkg{progressr} shows no progress within one.

\code{cancel()} ends a future at once for the session. Its work is stopped only when no other future is
unfinished, and the workers go with it.
}
\value{
\code{ferry} is a strategy for \code{plan()}.
}
\examples{
has_program <- !inherits(try(ferry_program(), silent = TRUE), "try-error")
if (has_program && requireNamespace("future", quietly = TRUE)) {
  before <- future::plan(ferry, workers = 2, on = "local")
  means <- lapply(1:4, function(i) future::future(mean(rnorm(1000, i)), seed = TRUE))
  print(unlist(future::value(means)))
  future::plan(before)
}
\dontrun{
library(future)
plan(ferry, workers = 50, on = "narval", resources = list(mem = "4G"))
fits <- future.apply::future_lapply(1980:2017, fit_year, future.seed = TRUE)

# Each future has 8 cores for futures of its own.
plan(list(tweak(ferry, on = "narval", resources = list(cpus = 8)), multisession))
}
}
