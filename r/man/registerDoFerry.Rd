\name{registerDoFerry}
\alias{registerDoFerry}
\title{Run foreach Loops with ferry}
\description{
Makes ferry the back end of \code{\%dopar\%}. It starts nothing: each loop is a run, as of
\code{\link{ferry_lapply}}.
}
\usage{
registerDoFerry(.on = NULL, .parallel = NULL, .seed = NULL,
                .resources = list(), .chunk_size = NULL, .progress = NULL)
}
\arguments{
  \item{.on, .parallel, .seed, .resources, .chunk_size, .progress}{As in \code{\link{ferry_lapply}}, for every
    loop. A number for \code{.seed} gives every loop the same streams; \code{TRUE} draws a seed for each.}
}
\details{
Variables and packages are found as for \code{ferry_lapply()}. \code{.export} and \code{.packages} add to them, and
\code{.noexport} takes away. \code{.options.ferry = list(seed = 1, name = "fits")} sets any of the arguments above,
or the run's name, for one loop.

Loops that are joined by \code{\%:\%} are one run. A \code{\%dopar\%} in a loop's body runs in that worker.

\code{.errorhandling} treats a crash as an error. With \code{"stop"} the error is a
\code{\link{ferry_element_error}}, which holds the other results.

The iterators are read to their end before the run starts, and \code{.combine} is applied once it is over.
\code{getDoParWorkers()} gives \code{.parallel}; or else this machine's cores, or 100 for a cluster.
}
\value{
No useful value.
}
\examples{
has_program <- !inherits(try(ferry_program(), silent = TRUE), "try-error")
if (has_program && require("foreach", quietly = TRUE)) {
  registerDoFerry(.on = "local", .parallel = 2)
  print(foreach(i = 1:3, .combine = rbind) \%dopar\% c(i, sqrt(i)))
  registerDoSEQ()
}
\dontrun{
registerDoFerry(.on = "narval", .resources = list(mem = "4G"))
fits <- foreach(year = 1980:2017) \%dopar\% fit_year(year)
}
}
