"""Slurm's commands hang, fail or mislead: no false failure, no double run, and no flood of requests."""
import pytest

from harness.client import counts
from harness.probe import once_each
from harness.waiting import throughout

TIMED_OUT = "echo 'sbatch: error: Batch job submission failed: Socket timed out on send/recv operation' >&2"
UNREACHABLE = "echo 'slurm_load_jobs error: Unable to contact slurm controller (connect failure)' >&2"

SBATCH_FAULTS = {
    "fails": f"{TIMED_OUT}; exit 1",
    "hangs": "exec sleep 600",
    "accepts and fails": f'real "$@" >/dev/null; {TIMED_OUT}; exit 1',
    "accepts and hangs": 'real "$@" >/dev/null; exec sleep 600',
    "submits twice": 'script=$(cat); real "$@" <<<"$script" >/dev/null; real "$@" <<<"$script"; exit',
    "chatters": 'echo "NOTE: 2 days to maintenance"; echo "sbatch: warning: 3 notes" >&2',
}


@pytest.fixture(autouse=True)
def short_timeout(ferry):
    ferry.configure("slurm", command_timeout="5s")


@pytest.mark.parametrize("fault, call", [*[(fault, 1) for fault in SBATCH_FAULTS], ("accepts and fails", 2)])
def test_one_sbatch_goes_wrong(ferry, fault, call):
    ferry.wrap("sbatch", f"if ((call == {call})); then {SBATCH_FAULTS[fault]}; fi")
    probe = ferry.probe("sleep 0.3")
    assert ferry.run(probe.script, "--each", "i=1..8", "--workers", 2)["tasks"] == counts(done=8)
    ferry.await_idle()
    assert probe.start_counts() == once_each(8)
    assert probe.most_at_once() <= 2


@pytest.mark.parametrize("fault", ["fails", "accepts and fails"])
def test_sbatch_goes_wrong_during_a_repair(ferry, fault):
    ferry.wrap("sbatch", f'if rm "$HOME/armed" 2>/dev/null; then {SBATCH_FAULTS[fault]}; fi')
    probe = ferry.probe("! mkdir stuck 2>/dev/null || gate")
    run = ferry.unattended(probe.script, "--each", "i=1..3", "--workers", 1)
    ferry.until((ferry.work / "stuck").exists, "the first task")
    armed = ferry.write(ferry.home / "armed", "")
    ferry.kill(probe.starts()[0].worker)
    assert ferry.await_end(run) == "done"
    assert not armed.exists()
    assert probe.start_counts() == {1: 2, 2: 1, 3: 1}


@pytest.mark.parametrize("fault, times", [
    (f"{UNREACHABLE}; exit 1", 3), ("exec sleep 600", 2), ("exit 0", 1),
], ids=["fails", "hangs", "omits the jobs once"])
def test_squeue_goes_wrong_while_tasks_run(ferry, fault, times):
    probe = ferry.probe("gate")
    run = ferry.detach(probe.script, "--each", "i=1..4", "--workers", 2)
    probe.await_starts(2)
    ferry.wrap("squeue", f"if ((call <= {times})); then {fault}; fi")
    waiter = ferry.background("wait", run)
    ferry.until(lambda: ferry.calls("squeue") > times + 1, "squeue to work again")
    assert ferry.status(run)["tasks"] == counts(running=2, waiting=2)
    probe.open()
    assert waiter.finish() == 0
    assert probe.start_counts() == once_each(4)


def test_results_can_be_read_while_slurm_is_silent(ferry):
    ferry.run("--", "echo", "kept")
    ferry.await_idle()
    for command in "squeue", "sacct", "sinfo", "scontrol":
        ferry.wrap(command, f"{UNREACHABLE}; exit 1")
    assert ferry.status()["state"] == "done"
    assert ferry.logs() == "kept\n"


def test_watchers_share_one_poll_in_thirty_seconds(ferry):
    ferry.configure("slurm", poll_interval=None, command_timeout=None)
    commands = ["squeue", "sacct", "sinfo", "scontrol", "sstat", "sacctmgr"]
    for command in commands:
        ferry.wrap(command)
    probe = ferry.probe("gate")
    runs = [ferry.detach(probe.script, "--each", "i=1..2") for _ in range(3)]
    probe.await_starts(6)
    watchers = [ferry.background("wait", run) for run in runs]
    watchers += [ferry.background("status", run, "--watch") for run in runs]
    ferry.until(lambda: all(watcher.text() for watcher in watchers), "the watchers to attach")
    before = {command: ferry.calls(command) for command in commands}
    throughout(40, lambda: all(ferry.calls(command) - before[command] <= 3 for command in commands),
               "no command has been run more than three times")
    probe.open()
    assert [watcher.finish() for watcher in watchers] == [0] * 6


def test_a_scheduler_that_never_answers_is_reported_and_leaves_no_run(ferry):
    ferry.wrap("sbatch", f"{TIMED_OUT}; exit 1")
    result = ferry("run", "--", "true", code=3)
    assert "will try again" in result.err and "Socket timed out" in result.err
    ferry.assert_no_run()
