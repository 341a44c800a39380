"""The R package in r/, and R sessions that use it in a sandbox."""
import json
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from .client import PROJECT, Background

# streams() is what `.seed` promises, from R's own generator alone. failure() describes an element's error.
SESSION = """
library(ferry)
streams <- function(seed, count, fun) {
  kinds <- RNGkind("L'Ecuyer-CMRG")
  on.exit(RNGkind(kinds[[1]]))
  set.seed(seed)
  stream <- .Random.seed
  lapply(seq_len(count), function(i) {
    assign(".Random.seed", stream <<- parallel::nextRNGStream(stream), globalenv())
    fun(i)
  })
}
failure <- function(error) list(classes = I(class(error)), message = conditionMessage(error))
jsonlite::write_json(source(commandArgs(TRUE)[[1]])$value, commandArgs(TRUE)[[2]], auto_unbox = TRUE,
                     digits = NA, null = "null", force = TRUE)
"""


def install(library, program="R"):
    done = subprocess.run([program, "CMD", "INSTALL", "--no-docs", "--no-test-load", f"--library={library}",
                           PROJECT / "r"], stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return library


@dataclass
class Session(Background):
    answer: Path

    def value(self):
        """Waits for the session's end, and gives the value of its last expression."""
        try:
            assert self.finish() == 0, self.text()
        finally:
            print(self.text())
        return json.loads(self.answer.read_text())


class Sessions:
    """Calling it runs code in a new R with no terminal, and gives the last value by way of JSON.

    The library is copied into the sandbox, so whoever cannot read that has no ferry package."""

    def __init__(self, ferry, library, rscript="Rscript"):
        self.ferry = ferry
        self.rscript = rscript
        self.folder = ferry.folder(ferry.root / "sessions")
        self.library = ferry.folder(self.folder / "library")
        self.last = None
        shutil.copytree(library / "ferry", self.library / "ferry")
        ferry.write(self.folder / "session.R", SESSION)

    def start(self, code, cwd=None, env=None):
        script = self.folder / f"{len(list(self.folder.glob('*.R')))}.R"
        answer = script.with_suffix(".json")
        self.ferry.write(script, code)
        # A session that is killed leaves its temporary folder behind.
        env = {"FERRY_BIN": str(self.ferry.program), "R_LIBS": str(self.library),
               "TMPDIR": str(self.folder), **(env or {})}
        started = self.ferry.spawn(self.rscript, self.folder / "session.R", script, answer, cwd=cwd, env=env)
        self.last = Session(started.process, started.output, started.patience, answer)
        return self.last

    def __call__(self, code, **options):
        return self.start(code, **options).value()

    def said(self):
        """All that the last session printed."""
        return self.last.text()


def probing(probe, value):
    """An R function of `i` that runs the probe, and then gives `value`. A task must be one element."""
    return f'function(i) {{ stopifnot(system2("./{probe.script}", stdout = FALSE) == 0); {value} }}'
