\name{ferry_lapply}
\alias{ferry_lapply}
\alias{ferry_sapply}
\alias{ferry_mapply}
\alias{ferry_map_rows}
\title{Apply a Function on This Machine or a Cluster}
\description{
As \code{\link{lapply}}, \code{\link{sapply}} and \code{\link{mapply}}, with the calls made by workers.
\code{ferry_map_rows()} calls a function for each row of a data frame, with the columns as named arguments.
}
\usage{
ferry_lapply(X, FUN, ..., .on = NULL, .parallel = NULL, .seed = NULL,
             .name = NULL, .resources = list(), .errors = "stop",
             .wait = TRUE, .export = NULL, .packages = NULL,
             .chunk_size = NULL, .progress = NULL)

ferry_sapply(X, FUN, ..., simplify = TRUE, USE.NAMES = TRUE,
             .on = NULL, .parallel = NULL, .seed = NULL,
             .name = NULL, .resources = list(), .errors = "stop",
             .wait = TRUE, .export = NULL, .packages = NULL,
             .chunk_size = NULL, .progress = NULL)

ferry_mapply(FUN, ..., MoreArgs = NULL, SIMPLIFY = TRUE, USE.NAMES = TRUE,
             .on = NULL, .parallel = NULL, .seed = NULL,
             .name = NULL, .resources = list(), .errors = "stop",
             .wait = TRUE, .export = NULL, .packages = NULL,
             .chunk_size = NULL, .progress = NULL)

ferry_map_rows(.data, FUN, ..., .on = NULL, .parallel = NULL, .seed = NULL,
               .name = NULL, .resources = list(), .errors = "stop",
               .wait = TRUE, .export = NULL, .packages = NULL,
               .chunk_size = NULL, .progress = NULL)
}
\arguments{
  \item{X, FUN, simplify, USE.NAMES, MoreArgs, SIMPLIFY}{As in base R.}
  \item{...}{More arguments for every call. In \code{ferry_mapply()}, those that vary.}
  \item{.data}{A data frame. Row names that are text name the results.}
  \item{.on}{A cluster's name, or \code{"local"}. By default the option \code{ferry.on}, or else the program's
    default cluster.}
  \item{.parallel}{The most calls that run at once.}
  \item{.seed}{A whole number, or \code{TRUE} to draw one from the session's generator. See Random numbers.}
  \item{.name}{The run's name, by which the same call picks it up again. Not a number or \code{"last"}.}
  \item{.resources}{What one call needs, and where from, as in \code{list(mem = "4G", time = "2h")}. See
    Resources.}
  \item{.errors}{\code{"stop"} raises the first failed element's error once the run is over. \code{"return"}
    puts each error in its element's place. See \code{\link{ferry_collect}}.}
  \item{.wait}{\code{FALSE} returns once the run is submitted.}
  \item{.export}{The names of more objects to send, for code that makes a name as it runs.}
  \item{.packages}{More packages to attach.}
  \item{.chunk_size}{The elements in one task. By default there are at most 32 tasks a core on this machine and
    10,000 on a cluster; or one for each element, if \code{.resources} has a \code{time}.}
  \item{.progress}{Whether to show a progress bar. By default the option \code{ferry.progress}, or else
    \code{interactive()}.}
}
\details{
Output, messages and warnings are repeated in the session, in the order of the elements. What goes straight to
standard error, or comes from a child process, is only in \code{\link{ferry_logs}}. An interrupt ends only the wait,
and says how to return to the run or cancel it.

A worker's R makes many calls, so one may see what an earlier one left in the global environment, or its
\code{setwd()}. None changes the session's variables. Calls start in the session's folder, or on an added cluster in
its copy of the project, and the files that they write there come back.

Inside a call, these functions make their own calls one by one in that worker, unless \code{.on} names a cluster.
}
\section{What is sent}{
The globals and helper functions that \code{FUN} uses are found and sent once, with the session's S3 methods and
S4 classes. So are the options \code{digits}, \code{scipen}, \code{OutDec}, \code{width}, \code{warn},
\code{contrasts}, \code{na.action}, \code{ts.eps}, \code{stringsAsFactors} and \code{expressions}. A function that
was made inside another takes all of that one's variables with it. Packages that the code uses are attached, and
installed if they are missing. Only the first 1,000 parts of a list are searched for code and classes.

A connection, an external pointer or a function that \pkg{Rcpp} compiled in the session cannot travel. It is named in
an error, and nothing is submitted.
}
\section{Resources}{
The names are options of \command{ferry run}, with \code{_} for \code{-}. \command{ferry run --help} explains
them.
\tabular{ll}{
  One call \tab \code{cpus}, \code{mem}, \code{time}, \code{gpus}, \code{max_mem}, \code{max_time}\cr
  Where \tab \code{account}, \code{queue}, \code{option}, \code{whole_node}\cr
  Software \tab \code{module}, \code{conda}, \code{container}, \code{env}, \code{no_check}, \code{no_install}\cr
  Files \tab \code{in}, \code{fetch}, \code{no_fetch}\cr
  Pace \tab \code{workers}, \code{stagger}, \code{budget}, \code{retries}, \code{keep_going}\cr
  Other \tab \code{after}, \code{after_any}, \code{mail}, \code{mail_on}, \code{notify}, \code{yes}
}
A switch is \code{TRUE}, and a vector repeats the option. A span may be a \code{difftime}, \code{env} is a named
vector, and \code{after} takes a run. \code{time} is for one task: with \code{.chunk_size}, for that many elements.
}
\section{Random numbers}{
With \code{.seed}, element \var{i} draws from the \var{i}-th L'Ecuyer-CMRG stream after the seed's, as
\code{\link[parallel]{nextRNGStream}} reaches it. So the numbers are the same for any chunks, workers, retries or
cluster. Without it, each task is seeded differently, and \code{set.seed()} in the session has no effect.
}
\section{Picking up}{
If the newest run of this \code{.name} is for the same call, its results are used: ferry waits for it if it is
live, and runs again only what failed or was cancelled. \code{.resources} may differ, so an element that ran out of
memory can be given more. But in a run that was started with \code{.errors = "return"} and no \code{retries}, an R
error counts as its element's result, and is not tried again.

If the function, the data, the globals, the seed, the options that are sent or the working folder have changed,
ferry says so and starts a new run. It does not see a change in a file that the calls read, in a package's
version or in \code{env}: then use another name. A variable whose name is made as the code runs is compared only if
\code{.export} names it.
}
\value{
What base R's function returns; a list from \code{ferry_map_rows()}. A result that holds an element's error is not
simplified.

With \code{.wait = FALSE}, a \code{ferry_run} to give to \code{\link{ferry_collect}} or \code{\link{ferry_status}}.
Its \code{id} is the run's number. An empty input starts no run, and gives its empty result at once.
}
\examples{
if (!inherits(try(ferry_program(), silent = TRUE), "try-error")) withAutoprint({
  size <- 100
  ferry_sapply(c(a = 1, b = 2), function(mu) mean(rnorm(size, mu)),
               .seed = 1, .on = "local", .parallel = 2)

  cases <- data.frame(x = c("a", "b"), times = 2:3, stringsAsFactors = FALSE)
  ferry_map_rows(cases, strrep, .on = "local", .parallel = 2)
})
\dontrun{
fits <- ferry_lapply(1980:2017, fit_year, .on = "narval", .name = "fits",
                     .resources = list(mem = "4G", time = "2h"))
}
}
