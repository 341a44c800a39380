\name{ferry_checkpoint}
\alias{ferry_checkpoint}
\alias{ferry_restore}
\title{Carry a Long Loop Across Several Jobs}
\description{
Two lines that let a script outlast a time limit, when it is run with \samp{ferry run --checkpoint signal}.
Anywhere else they do nothing.
}
\usage{
ferry_restore(state)

ferry_checkpoint(state, every = NULL)
}
\arguments{
  \item{state}{All that the loop needs to go on. For \code{ferry_restore()}, its value at the first start.}
  \item{every}{The seconds between saves. By default \samp{--checkpoint-every}, or 10 minutes.}
}
\details{
Call \code{ferry_checkpoint()} at the end of each step. It saves the state, with that of the random numbers, when
\code{every} has passed. When the time limit is near, it saves and ends R with status 85, and ferry starts the
script again. A save replaces the one before only once it is whole.

A step must be shorter than \samp{--checkpoint-warning}. What comes before the loop runs at every start.

Each \code{ferry_restore()} begins a new loop. Loops may follow one another, in the same order at every start, but
may not be nested.
}
\value{
\code{ferry_restore()} gives the saved state, or \code{state} if there is none. \code{ferry_checkpoint()} gives,
invisibly, whether it saved.
}
\examples{
state <- ferry_restore(list(i = 0, total = 0))
while (state$i < 100) {
  state <- list(i = state$i + 1, total = state$total + runif(1))
  ferry_checkpoint(state)
}
}
