"""`ferry debug` from a laptop, of a run whose results have come home."""
import re

import pytest

from harness import samples
from harness.prompts import R_DEBUGGER, Prompt


@pytest.fixture
def ferry(laptop, slurm):
    laptop.add(scheduler=None, mem="500M")
    return laptop


def test_r_stops_on_a_node_with_the_tasks_parameters_and_seed(ferry, slurm):
    run = ferry.run(samples.script(ferry, "fit.R"), "--each", "year=2001..2003", "--rng-seed", 7,
                    "--env", "COLOUR=teal", code=1)["id"]
    assert ferry.files() == ["2001.txt", "2003.txt", "fit.R"]
    before = ferry.tasks(run), ferry.logs(run)
    [drawn] = re.findall(r"drew (\S+)", ferry.logs(run, "--task", 2))
    assert "4" in ferry("debug", run, "--task", 4, code=2).err
    with Prompt(ferry, "debug", run, "--task", 2, prompt=R_DEBUGGER) as debugger:
        assert "fit.R:5" in debugger.await_prompt()
        assert f"2002 {drawn}" in debugger.ask('sprintf("%d %.9f", year, draw)')
        assert "teal node" in debugger.ask('paste(Sys.getenv("COLOUR"), Sys.info()[["nodename"]])')
        debugger.ask('writeLines("seen", "state.txt")')
        assert debugger.leave("Q") == 1
    assert ferry.read("state.txt") == "seen\n"

    ferry.write("fit.R", 'cat("mended", commandArgs(TRUE))\n')
    assert ferry("debug", run, "--task", 2).out == "mended 2002"
    assert (ferry.tasks(run), ferry.logs(run)) == before
    assert [one["id"] for one in ferry.json("status")] == [ferry.status("last")["id"]] == [run]
    ferry.until(lambda: not slurm.live_jobs(), "every job to end")
    ferry("resume", run)
    assert ferry.logs(run, "--task", 2) == "mended 2002"


def test_ctrl_c_reaches_ranks_that_hang(ferry, slurm):
    run = ferry.detach("--ranks", 2, "--nodes", 2, "--mem", "1G", "--", samples.program(ferry, "hybrid"),
                       "hang")
    ferry("cancel", run)
    with Prompt(ferry, "debug", run) as terminal:
        terminal.await_match(r"(?s)(all have started.*){2}")
        terminal.type("\x03")
        assert terminal.finish() == 130
        groups = samples.backtraces_in(terminal.text())
    assert "MPI_Barrier" in groups["rank 0"] and "misbehave" in groups["rank 1"]
    ferry.until(lambda: not slurm.live_jobs(), "every job to end")
