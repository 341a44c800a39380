\name{ferry_login}
\alias{ferry_login}
\alias{ferry_program}
\title{Log In to a Cluster, and Find the Program}
\description{
\code{ferry_login()} opens the ssh connection that later calls share, and has R answer its prompts. Other functions
call it when they need a password or code and ssh cannot ask, also when a connection drops during a wait.

\code{ferry_program()} finds the \command{ferry} program: \env{FERRY_BIN} if that is set, or else on \env{PATH},
or in \file{~/.local/bin}, \file{~/bin}, \file{/usr/local/bin} or \file{/usr/bin}. If there is none, its error says how
to install it.
}
\usage{
ferry_login(cluster, ask = NULL)

ferry_program()
}
\arguments{
  \item{cluster}{A name that was given to \command{ferry cluster add}.}
  \item{ask}{A function that takes a prompt and gives the answer, or \code{NULL} to refuse.}
}
\details{
Without \code{ask}, the option \code{ferry.askpass} answers. Failing that, ssh itself asks if R has a terminal. With
no terminal, the first of these does: the option \code{askpass}, which RStudio sets; and in an interactive session,
\code{rstudioapi::askForPassword()} or \code{askpass::askpass()}.

An answer reaches ssh through a pipe, and is never on disk. A login that fails is not tried again.

RStudio itself has not been tested: only its \code{askpass} hook has, with a stand-in.
}
\value{
\code{ferry_login()} gives \code{cluster}, invisibly. \code{ferry_program()} gives the program's path. Each raises a
\code{\link{ferry_error}} if it cannot.
}
\examples{
try(ferry_program())
\dontrun{
ferry_login("narval")
ferry_login("narval", ask = askpass::askpass)
}
}
