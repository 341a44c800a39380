\name{ferry-package}
\alias{ferry-package}
\docType{package}
\title{Apply a Function on Any Cluster}
\description{
Runs \code{lapply()} and its relatives, \pkg{foreach} loops and futures on this machine or on a cluster. The
\command{ferry} program does the logging in, transfer, installation, scheduling and repair.
\code{vignette("ferry")} is the introduction.
}
\details{
\tabular{ll}{
  \code{\link{ferry_lapply}} \tab Apply a function, with \code{ferry_sapply}, \code{ferry_mapply} and
    \code{ferry_map_rows}.\cr
  \code{\link{ferry_collect}} \tab Take results later, and see which elements failed.\cr
  \code{\link{ferry_run}} \tab Run a script, or a sweep of it.\cr
  \code{\link{ferry_status}} \tab Follow, read, cancel and remove runs.\cr
  \code{\link{ferry_checkpoint}} \tab Carry a script's loop across time limits.\cr
  \code{\link{ferry_login}} \tab Answer a password or second factor; find the program.\cr
  \code{\link{registerDoFerry}} \tab The back end for \pkg{foreach}.\cr
  \code{\link{ferry}} \tab The plan for \pkg{future}.\cr
  \code{\link{sge.parLapply}} \tab The functions of \pkg{Rsge}.
}
Add a cluster once, in a shell: \command{ferry cluster add NAME USER@HOST}. The program's settings files apply to
runs from R too. The cluster needs R, but not this package.
}
\section{Options}{
\describe{
  \item{\code{ferry.on}}{The cluster for calls that name none. By default the program's: the setting
    \code{default_cluster}, else this machine's scheduler, else \code{"local"}.}
  \item{\code{ferry.progress}}{Whether a wait shows a progress bar. By default, \code{interactive()}.}
  \item{\code{ferry.askpass}}{A function that answers ssh's prompts. See \code{\link{ferry_login}}.}
  \item{\code{ferry.check_travel}}{\code{FALSE} lets connections and pointers be sent. They do not work where
    they arrive.}
}
The environment variable \env{FERRY_BIN} names the program, if \code{\link{ferry_program}} does not find it.
}
\keyword{package}
