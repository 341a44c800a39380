"""The laptop's R and the cluster's differ in version, and the values do not."""
import pytest

from harness import r_package, tools


# Each case is called there and here. Those that give a function are called once more, here.
COMPARISON = """
shift <- 10
compiled <- compiler::cmpfun(function(i) { total <- 0; for (k in 1:i) total <- total + k * shift; total })
adder <- function(n) function(i) i + n
warm <- function(i) switch(c("a", "b")[[i %% 2 + 1]], a = i * 2L, b = -i)
for (i in 1:5) warm(i)  # R compiles it by itself
compact <- list(long = 1:1e9, reals = as.numeric(1:100), text = as.character(1:100),
                sorted = sort(c(3, 1, 2)))
area <- function(shape) UseMethod("area")
area.square <- function(shape) shape$side^2
draw <- function(i) c(runif(1), rnorm(1), sample(1000, 2))
cases <- list(
  closure = adder(3), compiled = compiled, compiled_by_r = warm,
  compact = function(i) list(length(compact$long), compact$long[[i]], compact[-1]),
  made_compact = function(i) list(seq_len(i * 1e3), as.character(seq_len(i)), sort(c(i, 0.5))),
  made_closure = function(i) adder(i),
  made_compiled = function(i) compiler::cmpfun(function(j) i * j),
  method = function(i) area(structure(list(side = i), class = "square")),
  table = function(i) data.frame(i, word = "caf\\u00e9", level = factor("a"), day = as.Date("2020-01-01") + i,
                                 stringsAsFactors = FALSE),
  formula = function(i) round(coef(lm(mpg ~ I(wt + shift * i), datasets::mtcars)), 6)
)
settled <- function(values) lapply(values, function(value) if (is.function(value)) value(7) else value)
every <- function(i) lapply(cases, function(case) case(i))
there <- ferry_lapply(1:3, function(i) list(R = format(getRversion()), drawn = draw(i), cases = every(i)),
                      .seed = 7)
same <- sapply(1:3, function(i) mapply(identical, settled(there[[i]]$cases), settled(every(i))))
failed <- ferry_lapply(1, function(i) log(-1:1, "e"), .errors = "return")[[1]]
list(here = format(getRversion()), there = there[[1]]$R, differ = I(names(cases)[rowSums(!same) > 0]),
     seeded = identical(lapply(there, `[[`, "drawn"), streams(7, 3, draw)), failed = failure(failed))
"""


@pytest.fixture(scope="session")
def later_library(tmp_path_factory):
    return r_package.install(tmp_path_factory.mktemp("library"), tools.folder_of("r-peers") / "bin/R")


@pytest.mark.parametrize("here, there", [("system", "r-oldest"), ("system", "r-newest"),
                                         ("r-peers", "r-oldest"), ("r-peers", "system")])
def test_closures_compiled_code_compact_vectors_and_seeds(laptop, alice, request, here, there):
    if there != "system":
        programs = tools.folder_of(there).resolve() / "bin"
        if not alice.slurm.alice(programs / "Rscript", "-e", "1", check=False):
            pytest.skip(f"alice cannot reach {programs}")
        alice.wrap("Rscript", f'#!/bin/sh\nexec "{programs}/Rscript" "$@"\n')
        alice.wrap("R", f'#!/bin/sh\nexec "{programs}/R" "$@"\n')
    laptop.add()
    if here == "system":
        r = r_package.Sessions(laptop, request.getfixturevalue("r_library"))
    else:
        rscript = tools.folder_of(here) / "bin/Rscript"
        r = r_package.Sessions(laptop, request.getfixturevalue("later_library"), rscript)
    found = r(COMPARISON)
    assert found["here"] != found["there"]
    assert (found["differ"], found["seeded"]) == ([], True)
    assert "element 1: non-numeric" in found["failed"]["message"]
