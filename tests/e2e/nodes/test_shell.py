"""`ferry shell` from the login node. slurm/laptop/test_shell.py has it from a laptop."""
import pytest

from harness import samples
from harness.prompts import Prompt

JOB = "${SLURM_JOB_ID:-$JOB_ID}"


@pytest.fixture
def no_trace(ferry, await_nothing_left):
    def check():
        await_nothing_left()
        ferry.assert_no_run()

    return check


def test_a_terminal_in_the_project_that_leaves_no_run(ferry, site, await_nothing_left):
    last = ferry.run("--on", "local", "--", "true")["id"]
    with Prompt(ferry, "shell", "--cpus", 2, "--env", "COLOUR=teal") as shell:
        assert shell.ask("echo $PWD $COLOUR $FERRY_CPUS $TERM") == f"{ferry.work} teal 2 xterm"
        assert shell.ask("stty size") == "24 100"
        assert shell.ask(f"echo {JOB}").split() == [job.id for job in site.live_jobs()]
        assert site.name != "slurm" or shell.ask("hostname").startswith("node")
        assert ferry.status("last")["id"] == last

        shell.type("sh -c 'echo sleep$((6 * 7)); sleep 600'\r")
        shell.await_match("sleep42")
        shell.type("\x03")
        assert shell.ask("echo $?") == "130"
        shell.ask("sleep 600 &")
        assert shell.leave("exit 5") == 5
    await_nothing_left()
    assert [run["id"] for run in ferry.json("status")] == [last]


def test_a_command_gets_its_words_and_input(ferry, no_trace):
    command = ["sh", "-c", 'printf "[%s]" "$@" "$(cat)"; exit 9', "sh", "a b", "--time"]
    assert ferry("shell", "--", *command, stdin=b"typed", code=9).out == "[a b][--time][typed]"
    no_trace()


@pytest.mark.only("local")
def test_a_shell_within_a_shell_has_one_mark(ferry):
    ferry.env["FERRY_TERMINAL"] = "outer"
    variables = ferry("shell", "--", "env").out.splitlines()
    marks = [line for line in variables if line.startswith("FERRY_TERMINAL=")]
    assert len(marks) == 1 and "outer" not in marks[0]


@pytest.mark.only("local")
def test_a_command_that_is_not_there(ferry, no_trace):
    assert "no-such" in ferry("shell", "--", "no-such", code=(2, 127)).err
    no_trace()


@pytest.mark.parametrize("command", ["bash --norc", "dash"])
def test_hanging_up_frees_the_job(ferry, no_trace, command):
    with Prompt(ferry, "shell", "--", *command.split()) as shell:
        shell.ask("sleep 600 &")
        shell.ask('until [ "$(cat /proc/$!/comm)" = sleep ]; do sleep 0.1; done')
        shell.hang_up()
        shell.finish()
        no_trace()


@pytest.mark.only("gridengine")
def test_a_killed_worker_leaves_no_background_job(ferry, await_nothing_left):
    with Prompt(ferry, "shell", "--", "dash") as shell:
        shell.ask("(trap '' HUP; exec sleep 600) &")
        shell.ask('until [ "$(cat /proc/$!/comm)" = sleep ]; do sleep 0.1; done')
        shell.type("kill -KILL $PPID\r")
        shell.finish()
        await_nothing_left()


@pytest.mark.only("slurm", "gridengine")
def test_ctrl_c_gives_up_waiting(ferry, site, no_trace):
    later = {"slurm": "--hold", "gridengine": "-hold_jid other"}[site.name]
    other = site.submit(held=True)
    with Prompt(ferry, "shell", f"--option={later}") as shell:
        ferry.until(lambda: len(site.live_jobs()) == 2, "the job to wait")
        shell.type("\x03")
        assert shell.finish() == 130
    site.cancel(other)
    no_trace()


@pytest.mark.only("slurm", "gridengine")
def test_a_job_that_is_cancelled_from_outside_ends_the_shell(ferry, site, no_trace):
    with Prompt(ferry, "shell") as shell:
        site.cancel(shell.ask(f"echo {JOB}"))
        assert shell.finish() != 0
    no_trace()


@pytest.mark.only("local")
def test_the_end_of_its_time_is_told(ferry, no_trace):
    with Prompt(ferry, "shell", "--time", "2s") as shell:
        assert shell.finish() != 0
        assert "time is up" in shell.text()
    no_trace()


@pytest.mark.only("slurm", "gridengine")
def test_a_request_over_the_interactive_limit_is_told_the_limit(ferry, site):
    limit = {"slurm": "3h", "gridengine": "12h"}[site.name]
    assert f"--time {limit}" in ferry("shell", "--time", "13h", code=2).err
    site.configure(interactive_time="45m", time="2h")
    assert "--time 45m" in ferry("shell", "--time", "1h", code=2).err
    assert "for 45m" in ferry("shell", "--", "true").err
    ferry.assert_no_run()


def test_the_launcher_inside_starts_the_ranks(ferry, site, two_nodes, no_trace):
    hybrid = samples.program(ferry, "hybrid")
    with Prompt(ferry, "shell", "--ranks", 2, *two_nodes, "--cpus", 2) as shell:
        ranks = samples.ranks_in(shell.ask(f"{'srun' if site.name == 'slurm' else 'mpiexec'} {hybrid}"))
        assert [rank.threads for rank in ranks] == [2, 2]
        assert len({rank.host for rank in ranks}) == (2 if two_nodes else 1)
        assert shell.leave() == 0
    no_trace()


@pytest.mark.only("slurm")
def test_a_gpu(ferry):
    assert ferry("shell", "--gpus", 1, "--", "printenv", "CUDA_VISIBLE_DEVICES").out == "0\n"


@pytest.mark.only("local")
def test_the_projects_r_packages_are_there(ferry, repository):
    repository.add("tiny")
    ferry.write("fit.R", "library(tiny)\n")
    assert ferry("shell", "--", "Rscript", "-e", "cat(tiny::hello())").out == "tiny 1.0"


@pytest.mark.only("local")
def test_x11_needs_a_display(ferry):
    assert "DISPLAY" in ferry("shell", "--x11", code=2).err
    ferry.assert_no_run()
