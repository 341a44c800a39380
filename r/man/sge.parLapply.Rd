\name{sge.parLapply}
\alias{sge.parLapply}
\alias{sge.parSapply}
\alias{sge.parApply}
\alias{sge.apply}
\alias{sge.parRapply}
\alias{sge.parCapply}
\alias{sge.submit}
\alias{sge.run}
\alias{sge.job.status}
\alias{sge.list.get.result}
\alias{sge.options}
\alias{sge.getOption}
\title{The Functions of Rsge}
\description{
For code that was written for the \pkg{Rsge} package: replace \code{library(Rsge)} with \code{library(ferry)}. It
runs on the cluster that the option \code{ferry.on} names, or else the program's default, whatever the scheduler.
}
\usage{
sge.parLapply(X, FUN, ..., join.method = NULL, njobs = NULL,
              batch.size = getOption("sge.block.size", 100), packages = NULL,
              global.savelist = NULL, function.savelist = NULL, savelist = NULL,
              cluster = getOption("sge.use.cluster", TRUE),
              trace = NULL, debug = NULL, file.prefix = NULL)
sge.parSapply(X, FUN, ..., USE.NAMES = TRUE, simplify = TRUE)

sge.parApply(X, MARGIN, FUN, ..., join.method = NULL, njobs = NULL,
             batch.size = getOption("sge.block.size", 100))
sge.apply(X, MARGIN, FUN, ..., join.method = NULL, njobs = NULL,
          batch.size = getOption("sge.block.size", 100))
sge.parRapply(X, FUN, ...)
sge.parCapply(X, FUN, ...)

sge.submit(func, ..., global.savelist = NULL, function.savelist = NULL,
           savelist = NULL, packages = NULL, debug = NULL, file.prefix = NULL)
sge.job.status(jobid, ...)
sge.list.get.result(list, ...)
sge.run(...)

sge.options(...)
sge.getOption(...)
}
\arguments{
  \item{X, FUN, MARGIN, USE.NAMES, simplify}{As in \code{\link{sapply}} and \code{\link{apply}}.}
  \item{...}{More arguments for the function. The apply functions also take those of \code{sge.parLapply()} here,
    and \code{sge.parRapply()} and \code{sge.parCapply()} those of \code{sge.parApply()}. \code{sge.run()} takes
    those of \code{sge.submit()}. \code{sge.options()} and \code{sge.getOption()} are \code{\link{options}} and
    \code{\link{getOption}}. Otherwise ignored.}
  \item{join.method}{A function such as \code{c} or \code{cbind}. The results are cut into \code{njobs} groups,
    which it joins. Without it, the result is base R's.}
  \item{njobs}{The most jobs at a time. ferry may use fewer.}
  \item{batch.size}{The size of a group for \code{join.method}, if there is no \code{njobs}.}
  \item{packages}{More packages to attach.}
  \item{global.savelist, function.savelist, savelist}{The names of more objects to send. Those that the function
    uses are found without them.}
  \item{cluster}{\code{FALSE} makes the calls in this session.}
  \item{trace, debug, file.prefix}{Ignored.}
  \item{func}{The function to call once.}
  \item{jobid}{The \code{jobid} that \code{sge.submit()} gave.}
  \item{list}{What \code{sge.submit()} gave.}
}
\section{Options}{
\code{sge.qsub.options} and \code{sge.user.options} hold options of \command{qsub}, such as
\code{"-l h_rt=2:00:00"}. They are read as a job script's directives, so they hold on any scheduler.
\code{sge.save.global = TRUE} sends the whole global environment.
}
\value{
The apply functions give what base R's do, and stop on an error as \code{\link{ferry_lapply}} does.

\code{sge.submit()} gives a list of \code{jobid}, which is ferry's number for the run and not the scheduler's, and
\code{filename}, the run's folder. \code{sge.job.status()} gives 1 while it waits or runs, and then 0.
\code{sge.list.get.result()} waits for the value; for a job that failed it warns, and gives a \code{"try-error"}.
\code{sge.run()} submits and waits.
}
\examples{
if (!inherits(try(ferry_program(), silent = TRUE), "try-error")) withAutoprint({
  before <- options(ferry.on = "local")
  sge.parSapply(c(1:25) / 10, function(x) exp(x), njobs = 1)

  job <- sge.submit(sum, 1:10)
  sge.list.get.result(job)
  options(before)
})
\dontrun{
options(ferry.on = "narval", sge.qsub.options = "-l h_rt=2:00:00")
sge.parRapply(measurements, fit_row, njobs = 10)
}
}
