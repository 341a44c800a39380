\name{ferry_collect}
\alias{ferry_collect}
\alias{ferry_ok}
\alias{ferry_element_error}
\alias{ferry_crash}
\alias{ferry_unfinished}
\alias{ferry_error}
\title{Collect Results, and Handle Errors}
\description{
\code{ferry_collect()} gives the results of a run that \code{\link{ferry_lapply}} or a relative started, in this
session or another. It can be called again until \code{\link{ferry_clean}} removes the run. \code{ferry_ok()}
tells values from errors.
}
\usage{
ferry_collect(run, .wait = TRUE, .errors = NULL, .progress = NULL)

ferry_ok(results)
}
\arguments{
  \item{run}{A run's number, its name, \code{"last"}, or what \code{.wait = FALSE} gave.}
  \item{.wait}{\code{FALSE} gives what has finished so far.}
  \item{.errors}{\code{"stop"} or \code{"return"}. By default as the run was started, or \code{"return"} if
    \code{.wait} is \code{FALSE}.}
  \item{.progress}{As in \code{\link{ferry_lapply}}.}
  \item{results}{A list of results.}
}
\section{An element's error}{
An element without a value has a condition of class \code{ferry_element_error}. Its next class tells why:
\describe{
  \item{The error's own classes}{The call raised it. It keeps its fields, and gains \code{element} (the index),
    \code{traceback} (the calls, as text) and \code{original} (the condition as it was raised).}
  \item{\code{ferry_crash}}{R died. It has \code{element}, and a \code{reason}: \code{"signal"}, \code{"exit"},
    \code{"out_of_memory"}, \code{"timeout"} or \code{"lost"}. R is started again for the other elements; but a
    timeout ends its whole task.}
  \item{\code{ferry_unfinished}}{It has not finished, or the run was stopped first.}
}
With \code{.errors = "stop"} the first is raised, with two more fields: \code{results}, the whole list, and
\code{run}. The other elements run on after an error, unless the run's first tasks all fail.
}
\section{ferry's own errors}{
These have the class \code{ferry_error}, and most have one of these too:
\describe{
  \item{\code{ferry_bad_input}}{An argument or a setting is wrong, or there is no such run.}
  \item{\code{ferry_cannot_travel}}{An object is a connection or a pointer.}
  \item{\code{ferry_no_program}}{The program is not on \env{PATH}.}
  \item{\code{ferry_cluster_error}}{The cluster refused, or could not be reached. If that ends a wait, the run goes
    on, and the field \code{run} has its number.}
}
}
\value{
\code{ferry_collect()} gives what the call that started the run would have, and repeats its output, messages and
warnings. While any element has no value, that is a list which is not simplified.

\code{ferry_ok()} gives a logical vector, \code{FALSE} for each \code{ferry_element_error}. An error object that a
call \emph{returns} is a value.
}
\examples{
if (!inherits(try(ferry_program(), silent = TRUE), "try-error")) withAutoprint({
  run <- ferry_lapply(list(1, "a", 100), log10, .wait = FALSE,
                      .on = "local", .parallel = 2)
  results <- ferry_collect(run, .errors = "return")
  ferry_ok(results)
  results[[2]]
  ferry_clean(run)
})
}
