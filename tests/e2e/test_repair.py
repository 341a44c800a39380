"""Local workers die, and the run finishes with no ferry command running."""
import os
from pathlib import Path

import pytest

from harness import processes
from harness.client import counts
from harness.probe import once_each, outputs


@pytest.mark.parametrize("signal", ["KILL", "TERM"])
def test_a_killed_worker_is_replaced_and_only_its_task_runs_again(ferry, signal):
    probe = ferry.probe("((FERRY_TASK != 3)) || gate")
    run = ferry.unattended(probe.script, "--each", "i=1..6", "-j", 1)
    ferry.kill(probe.await_start_of(3).worker, signal)
    ferry.until(lambda: probe.start_counts()[3] == 2, "task 3 to start again")
    probe.open()
    assert ferry.await_end(run) == "done"
    assert probe.start_counts() == {**once_each(6), 3: 2}
    assert ferry.logs() == outputs(6)


def test_all_workers_are_killed_at_once(ferry):
    probe = ferry.probe("gate")
    run = ferry.unattended(probe.script, "--each", "i=1..12")
    for start in probe.await_starts(4):
        ferry.kill(start.worker)
    probe.open()
    assert ferry.await_end(run) == "done"
    assert len(probe.starts()) == 16
    assert ferry.logs() == outputs(12)


def test_a_killed_workers_task_does_not_run_on(ferry):
    probe = ferry.probe("[[ -e again ]] || { touch again; sleep 600 & gate; }")
    run = ferry.unattended(probe.script)
    ferry.until((ferry.work / "again").exists, "the first attempt")
    ferry.kill(probe.starts()[0].worker)
    assert ferry.await_end(run) == "done"
    assert len(probe.ends()) == 1


def test_a_lost_attempt_uses_up_no_retry(ferry):
    probe = ferry.probe("case $(grep -c ^start probe.events) in 1) kill -9 $PPID; exit ;; 2) exit 1 ;; esac")
    assert ferry.await_end(ferry.unattended(probe.script, "--retries", 1)) == "done"
    assert probe.start_counts() == {1: 3}


def test_a_task_that_keeps_killing_its_worker_fails_alone(ferry):
    probe = ferry.probe("((FERRY_TASK != 4)) || { kill -9 $PPID; exit; }")
    run = ferry.unattended(probe.script, "--each", "i=1..10", "-j", 2)
    assert ferry.await_end(run) == "failed"
    assert probe.start_counts() == {**once_each(10), 4: 3}
    assert ferry.status()["tasks"] == counts(done=9, failed=1)
    assert ferry.tasks()[3]["reason"] == "lost"


def test_after_a_reboot_the_next_command_carries_on_past_torn_files(ferry):
    probe = ferry.probe("((FERRY_TASK != 3)) || gate")
    run = ferry.run("--detach", probe.script, "--each", "i=1..6", "-j", 1)
    probe.await_start_of(3)
    ferry.until(lambda: processes.kill_marked(ferry.root), "every process to die")
    journals = list(Path(run["directory"]).glob("workers/*.journal"))
    assert journals != []
    for journal in journals:
        with journal.open("ab") as file:
            file.write(b"\x17half a record")
    probe.open()
    assert ferry.json("wait", run["id"])["tasks"] == counts(done=6)
    assert ferry.logs() == outputs(6)
    assert probe.start_counts() == {**once_each(6), 3: 2}


def test_replacing_the_program_does_not_disturb_a_run(ferry):
    installed = ferry.program
    ferry.program = ferry.write(ferry.bin / "ferry", installed.read_bytes(), executable=True)
    probe = ferry.probe("gate")
    run = ferry.unattended(probe.script)
    worker = probe.await_start_of(1).worker
    ferry.program.unlink()
    ferry.program = installed
    ferry.kill(worker)
    probe.open()
    assert ferry.await_end(run) == "done"


def test_a_brief_command_finishes_a_run_whose_last_worker_died_at_its_end(ferry):
    ferry.detach("--", "true")
    ferry.await_idle()
    [log] = ferry.home.rglob("log")
    last = max(log.iterdir(), key=lambda entry: int(entry.name))
    assert '"close"' in last.read_text()
    last.unlink()
    for entry in log.iterdir():
        os.utime(entry, (0, entry.stat().st_mtime - 60))
    assert ferry.status()["over"]
