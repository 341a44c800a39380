"""`ferry debug` from the login node. slurm/laptop/test_debug.py has it from a laptop."""
import re

import pytest

from harness import samples
from harness.modules import ModuleTree
from harness.prompts import GDB, R_DEBUGGER, Prompt


def record_of(ferry, run):
    return ferry.tasks(run), ferry.logs(run), [one["id"] for one in ferry.json("status")]


@pytest.fixture
def failed_sweep(ferry):
    return ferry.run(samples.script(ferry, "fit.R"), "--each", "year=2001..2003", "--rng-seed", 7,
                     "--env", "COLOUR=teal", code=1)["id"]


@pytest.mark.only("local", "gridengine")
def test_r_stops_at_the_error_with_the_tasks_parameters_and_seed(ferry, failed_sweep, await_nothing_left):
    ferry.await_idle()
    before = record_of(ferry, failed_sweep)
    [drawn] = re.findall(r"drew (\S+)", ferry.logs(failed_sweep, "--task", 2))
    with Prompt(ferry, "debug", "last", "--task", 2, prompt=R_DEBUGGER) as debugger:
        shown = debugger.await_prompt()
        assert "singular matrix" in shown and "fit.R:5" in shown
        assert f"2002 {drawn}" in debugger.ask('sprintf("%d %.9f", year, draw)')
        assert "teal 2 2002" in debugger.ask(
            'cat(Sys.getenv(c("COLOUR", "FERRY_TASK", "FERRY_PARAM_year")), "\\n")')
        assert "no_such" in debugger.ask("no_such")
        assert debugger.leave("Q") == 1
    await_nothing_left()
    assert record_of(ferry, failed_sweep) == before


@pytest.mark.only("local")
def test_a_mended_script_runs_through_and_the_task_stays_failed(ferry, failed_sweep):
    ferry.write("fit.R", 'cat("now", commandArgs(TRUE), Sys.getenv("COLOUR"))\n')
    assert ferry("debug", failed_sweep, "--task", 2, "--env", "COLOUR=red").out == "now 2002 red"
    assert ferry.column("state") == ["done", "failed", "done"]


@pytest.mark.only("local")
def test_r_stops_at_browser_with_the_runs_modules_and_goes_on(ferry, programs):
    tree = ModuleTree(ferry, "lmod", programs)
    tree.add("core/gdal/3.5.1", "setenv HAS_GDAL 3.5.1")
    ferry.write("fit.R", 'fit <- function(x) {\n  browser()\n  x * 7\n}\ncat("gave", fit(6), "\\n")\n')
    ferry("run", "fit.R", "--module", "gdal", code=(0, 1))
    with Prompt(ferry, "debug", "last", prompt=R_DEBUGGER) as debugger:
        assert '"6 3.5.1"' in debugger.ask('paste(x, Sys.getenv("HAS_GDAL"))')
        assert debugger.leave("c") == 0
        assert "gave 42" in debugger.text()


@pytest.mark.only("local")
def test_a_task_must_be_named_and_be_there(ferry, failed_sweep):
    assert "--task" in ferry("debug", failed_sweep, code=2).err
    for task in 0, 4, "two":
        assert str(task) in ferry("debug", failed_sweep, "--task", task, code=2).err
    ferry("debug", 99, "--task", 1, code=2)
    assert len(ferry.json("status")) == len(list(ferry.home.rglob("spec.json"))) == 1


@pytest.mark.only("local")
def test_python_stops_in_pdb(ferry):
    ferry.write("fit.py", "import sys\npeople = int(sys.argv[1])\nprint(12 / people)\n")
    ferry("run", "fit.py", "--each", "people=3,0", code=1)
    with Prompt(ferry, "debug", "last", "--task", 2, prompt=r"\(Pdb\) ") as debugger:
        assert "ZeroDivisionError" in debugger.await_prompt()
        assert debugger.ask("p people") == "0"


@pytest.mark.only("local", "slurm")
def test_a_compiled_program_stops_in_gdb(ferry, await_nothing_left):
    ferry("run", "--each", "people=3,0", "--", samples.program(ferry, "divide"), code=1)
    with Prompt(ferry, "debug", "last", "--task", 2, prompt=GDB) as debugger:
        assert "share (total=12, people=0)" in debugger.await_prompt()
        assert debugger.ask("print total") == "$1 = 12"
        debugger.leave("quit")
    await_nothing_left()


def test_a_crash_gives_every_ranks_backtrace(ferry, two_nodes, await_nothing_left):
    run = ferry.run("--ranks", 3, *two_nodes, "--", samples.program(ferry, "hybrid"), "crash", code=1)["id"]
    ferry.await_idle()
    before = record_of(ferry, run)
    with Prompt(ferry, "debug", run) as terminal:
        assert terminal.finish() == 139
        groups = samples.backtraces_in(terminal.text())
        assert len({rank.host for rank in samples.ranks_in(terminal.text())}) == (2 if two_nodes else 1)
    assert list(groups) == ["rank 1", "ranks 0,2"]
    assert re.search(r"Segmentation fault\n.* misbehave .* hybrid.c:\d+\n.* main ", groups["rank 1"])
    assert "MPI_Barrier" in groups["ranks 0,2"]
    await_nothing_left()
    assert record_of(ferry, run) == before


@pytest.mark.only("local")
def test_an_abort_is_traced_and_a_sound_task_is_not(ferry):
    ferry("run", "--ranks", 2, "--each", "how=abort,well", "--", samples.program(ferry, "hybrid"), code=1)
    groups = samples.backtraces_in(ferry("debug", "last", "--task", 1, code=1).err)
    assert groups["rank 1"].startswith("called MPI_Abort") and "MPI_Barrier" in groups["rank 0"]
    sound = ferry("debug", "last", "--task", 2)
    assert len(samples.ranks_in(sound.out)) == 2 and samples.backtraces_in(sound.err) == {}


def test_ctrl_c_shows_where_ranks_hang(ferry, two_nodes, await_nothing_left):
    run = ferry.detach("--ranks", 3, *two_nodes, "--", samples.program(ferry, "hybrid"), "hang")
    ferry("cancel", run)
    with Prompt(ferry, "debug", run) as terminal:
        terminal.await_match(r"(?s)(all have started.*){3}")
        terminal.type("\x03")
        assert terminal.finish() == 130
        groups = samples.backtraces_in(terminal.text())
    assert list(groups) == ["rank 1", "ranks 0,2"]
    assert "misbehave" in groups["rank 1"] and "MPI_Barrier" in groups["ranks 0,2"]
    await_nothing_left()
