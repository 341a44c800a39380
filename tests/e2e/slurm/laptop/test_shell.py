"""`ferry shell` from a laptop to a compute node."""
import pytest

from harness.modules import R_PROGRAMS
from harness.prompts import Prompt
from harness.schedulers.base import link_programs
from harness.site import Site


@pytest.fixture
def ferry(laptop, slurm):
    laptop.add(scheduler=None)
    return laptop


def assert_no_trace(ferry):
    ferry.until(lambda: not ferry.slurm.live_jobs(), "the job to end")
    assert ferry.json("status") == []
    assert list(ferry.account.workspace.rglob("spec.json")) == []


def test_the_project_is_there_with_its_software_and_changes_come_home(laptop, slurm, alice, repository):
    alice.enable_modules()
    # As the site would hide R: the shell on the node reads .bashrc too, and that would undo the modules.
    without_r = link_programs(alice.folder("programs"), but=R_PROGRAMS)
    alice.on_login(f"[[ $SLURM_JOB_ID ]] || export PATH={without_r}")
    laptop.add(host="cluster-otp", scheduler=None)
    laptop.configure(mirror=repository.url)
    repository.add("tiny")
    laptop.write("fit.R", "library(tiny)\n")
    laptop.write("notes.txt", "from home\n")
    with Prompt(laptop, "shell", "--module", "gdal") as shell:
        assert shell.ask("hostname").startswith("node")
        assert shell.ask("stty size") == "24 100"
        assert shell.ask("cat notes.txt") == "from home"
        assert shell.ask("Rscript -e 'writeLines(tiny::hello())'") == "tiny 1.0"
        modules = shell.ask("module -t list 2>&1 | cat")
        assert "gdal/" in modules and "r/4.2.2" in modules
        shell.ask("echo from there >>notes.txt; echo new >made.txt")

        shell.type("sh -c 'echo sleep$((6 * 7)); sleep 600'\r")
        shell.await_match("sleep42")
        shell.type("\x03")
        assert shell.ask("echo $?") == "130"
        assert shell.leave("exit 5") == 5
    assert (laptop.read("notes.txt"), laptop.read("made.txt")) == ("from home\nfrom there\n", "new\n")
    assert laptop.codes_asked() == 1
    assert_no_trace(laptop)


def test_a_command_with_no_terminal(ferry):
    last = ferry.run("--on", "local", "--", "true")["id"]
    result = ferry("shell", "--", "sh", "-c", 'tr a-z A-Z; echo "$1" >&2; exit 255', "sh", "it's $odd",
                   stdin=b"quiet\n", code=255)
    assert result.out == "QUIET\n" and "it's $odd" in result.err
    assert [run["id"] for run in ferry.json("status")] == [ferry.status("last")["id"]] == [last]
    assert "--time 3h" in ferry("shell", "--time", "4h", code=2).err


def test_ctrl_c_gives_up_waiting(ferry, slurm):
    with Prompt(ferry, "shell", "--option=--hold") as shell:
        ferry.until(slurm.live_jobs, "the job to wait")
        shell.type("\x03")
        assert shell.finish() == 130
    assert_no_trace(ferry)


def test_hanging_up_frees_the_job_and_the_files_come_home(ferry):
    with Prompt(ferry, "shell") as shell:
        shell.ask("echo kept >made.txt")
        shell.hang_up()
        shell.finish()
    assert ferry.read("made.txt") == "kept\n"
    assert_no_trace(ferry)


def test_a_lost_connection_frees_the_job_and_loses_no_file(ferry):
    with Prompt(ferry, "shell") as shell:
        shell.ask("echo kept >made.txt")
        ferry.kill_connection()
        assert shell.finish() != 0
    assert ferry.read("made.txt") == "kept\n"
    assert_no_trace(ferry)


def test_x11_reaches_the_laptops_display(ferry, alice):
    Site(alice).enforce("x11")
    display = ["xvfb-run", "--auto-servernum", "--server-args=-screen 0 777x555x24"]
    command = [*display, ferry.program, "shell", "--x11", "--", "sh", "-c", "hostname; xdpyinfo"]
    errors = ferry.shell(*command, code=3).err  # it logged in with no display
    assert "ferry logout" in errors and errors.count("error:") == 1
    ferry("logout")
    shown = ferry.shell(*command).out
    assert shown.startswith("node") and "777x555" in shown
    assert_no_trace(ferry)


def test_on_grid_engine(laptop, slurm):
    slurm.testbed("up", "gridengine")
    laptop.account.undo.callback(slurm.alice, "qdel", "-u", "alice", check=False)
    laptop.add(scheduler="gridengine")
    with Prompt(laptop, "shell") as shell:
        assert shell.ask("echo $QUEUE | tee made.txt") == "all.q"
        assert shell.leave("exit 5") == 5
    assert laptop.read("made.txt") == "all.q\n"
    laptop.until(lambda: not slurm.alice("qstat"), "the job to end")
    assert_no_trace(laptop)
