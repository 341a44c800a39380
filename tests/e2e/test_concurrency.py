"""How many tasks run at once: within a run, and between runs that share this machine."""
import re

import pytest

from harness.probe import once_each
from harness.waiting import throughout


@pytest.mark.parametrize("options, expected", [
    ([], 4), (["-j", "1"], 1), (["-j", "3"], 3), (["-j", "50"], 4), (["--workers", "2"], 2),
    (["--cpus", "2"], 2), (["--mem", "3G"], 2),
], ids=str)
def test_tasks_at_once(ferry, options, expected):
    probe = ferry.probe("gate; sleep 0.1")
    run = ferry.detach(probe.script, "--each", "i=1..10", *options)
    probe.await_starts(expected)
    throughout(0.5, lambda: len(probe.starts()) == expected, f"{expected} tasks have started")
    probe.open()
    ferry("wait", run)
    assert probe.most_at_once() == expected
    assert probe.start_counts() == once_each(10)


def test_stagger_spaces_the_starts_across_workers(ferry):
    probe = ferry.probe()
    ferry.run(probe.script, "--each", "i=1..6", "--stagger", "1s")
    times = [event.time for event in probe.starts()]
    assert max(times) - min(times) > 3  # 5 s if the gap were exact; it is an average


@pytest.mark.parametrize("request_, reason", [(["--cpus", "3"], "core|cpu"), (["--mem", "5G"], "memory")],
                         ids=["cores", "memory"])
def test_a_run_waits_for_room_says_why_and_then_starts_by_itself(ferry, request_, reason):
    first, second = ferry.probe("gate", "first"), ferry.probe(name="second")
    ferry.detach(first.script, *request_)
    first.await_starts(1)
    run = ferry.unattended(second.script, *request_)
    status = ferry.await_status(run["id"], lambda status: status["waiting_reason"], "a reason")
    assert status["state"] == "waiting"
    assert re.search(reason, status["waiting_reason"], re.IGNORECASE)
    assert status["waiting_reason"] in ferry("status", run["id"]).out
    first.open()
    assert ferry.await_end(run) == "done"
    assert second.starts()[0].time > first.ends()[0].time


def test_sweeps_share_the_cores(ferry):
    probe = ferry.probe("gate; sleep 0.1")
    runs = [ferry.detach(probe.script, "--each", "i=1..8") for _ in range(3)]
    probe.await_starts(4)
    probe.open()
    for run in runs:
        ferry("wait", run)
    assert probe.most_at_once() == 4
    assert len(probe.ends()) == 24


def test_a_run_can_be_cancelled_before_it_starts(ferry):
    first, second = ferry.probe("gate", "first"), ferry.probe(name="second")
    ferry.detach(first.script, "--cpus", 4)
    first.await_starts(1)
    run = ferry.detach(second.script)
    ferry("cancel", run)
    first.open()
    ferry.await_idle()
    assert second.events() == []
    assert ferry.status(run)["state"] == "cancelled"


def test_a_stuck_task_does_not_hold_up_the_rest_of_its_range(ferry):
    probe = ferry.probe("((FERRY_TASK != 100)) || gate")
    run = ferry.unattended(probe.script, "--each", "i=1..400", "-j", 2)
    ferry.until(lambda: len(probe.ends()) == 399, "every other task")
    probe.open()
    assert ferry.await_end(run) == "done"
    assert probe.start_counts() == once_each(400)
