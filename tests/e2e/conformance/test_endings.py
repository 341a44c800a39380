"""The scheduler, or someone else, ends a job: the run names the cause, and repairs itself or stops."""
import pytest

from harness.client import counts
from harness.probe import once_each, outputs

# The task that meets the fault waits for it; its second start passes.
STUCK_ONCE = "((FERRY_TASK != 2)) || ! mkdir stuck 2>/dev/null || {{ {}; }}"


def worker_states(status):
    return [job["state"] for job in status["jobs"] if job["role"] == "worker"]


def start_and_stick(ferry, *options, action="gate"):
    probe = ferry.probe(STUCK_ONCE.format(action))
    run = ferry.unattended(probe.script, "--each", "i=1..3", "--workers", 1, *options)
    ferry.until((ferry.work / "stuck").exists, "task 2")
    return probe, run


def assert_only_the_stuck_task_ran_twice(ferry, probe):
    assert probe.start_counts() == {**once_each(3), 2: 2}
    assert ferry.status()["tasks"] == counts(done=3)
    assert ferry.logs() == outputs(3)


def test_a_killed_worker_is_replaced_with_nobody_watching(ferry):
    probe, run = start_and_stick(ferry, action="kill -9 $PPID; exit")
    assert ferry.await_end(run) == "done"
    assert_only_the_stuck_task_ran_twice(ferry, probe)


@pytest.mark.but("local")
def test_a_worker_that_is_cancelled_from_outside_is_replaced(ferry, site):
    probe, run = start_and_stick(ferry)
    site.cancel(*site.await_running())
    assert ferry.await_end(run) == "done"
    assert_only_the_stuck_task_ran_twice(ferry, probe)
    assert worker_states(ferry.status()) == ["cancelled", "completed"]


@pytest.mark.but("local", "slurm")  # whose shortest limit, a minute, is in slurm/
def test_a_worker_that_is_ended_for_time_is_replaced(ferry, site):
    strike = site.doom("time")
    probe, run = start_and_stick(ferry)
    strike(*site.await_running())
    assert ferry.await_end(run) == "done"
    assert_only_the_stuck_task_ran_twice(ferry, probe)
    assert worker_states(ferry.status()) == ["timeout", "completed"]


@pytest.mark.but("local", "slurm")  # which kills a process, and not the job
def test_a_worker_that_is_ended_for_memory_fails_its_task_alone(ferry, site):
    strike = site.doom("memory")
    _, run = start_and_stick(ferry, "--mem", "1G", action="for _ in {1..5}; do hog 100 600 & done; wait")
    strike(*site.await_running())
    assert ferry.await_end(run) == "failed"
    assert ferry.column("reason") == [None, "out_of_memory", None]
    assert worker_states(ferry.status())[0] == "out_of_memory"
    assert "ferry resume 1 --mem" in ferry("wait", 1, code=1).err


@pytest.mark.but("local")
def test_a_worker_whose_node_is_lost_is_replaced(ferry, site):
    """With someone watching, since a scheduler may go on listing the job for as long as its node is away."""
    site.configure(poll_interval="0.5s")
    strike = site.doom("node")
    probe, run = start_and_stick(ferry)
    strike(*site.await_running())
    waiter = ferry.background("wait", run["id"])
    ferry.until(lambda: waiter.process.poll() is not None, "the run to end")
    assert waiter.finish() == 0, waiter.text()
    assert_only_the_stuck_task_ran_twice(ferry, probe)
    # Slurm's node is only marked as down, so its worker may get a signal and have time to leave.
    endings = {"node_failed", "requeued", "cancelled" if site.name == "slurm" else None}
    assert endings & set(worker_states(ferry.status()))


@pytest.mark.only("torque")
def test_a_hold_that_may_be_an_administrators_is_waited_out_and_told(ferry, site):
    site.hold_in_error()
    run = ferry.detach("--", "true")
    ferry.until(lambda: "put it on hold" in (ferry.status(run)["waiting_reason"] or ""), "the hold")
    assert ferry.status(run)["state"] == "waiting"


@pytest.mark.but("local", "slurm", "torque")
def test_a_worker_that_is_held_in_error_is_replaced(ferry, site):
    site.hold_in_error()
    assert ferry.run("--", "true")["state"] == "done"
    ferry.await_idle()
    assert worker_states(ferry.status()) == ["held_in_error", "completed"]


@pytest.mark.but("local", "slurm", "torque")
def test_a_run_whose_jobs_are_all_held_in_error_stops_and_says_why(ferry, site):
    site.hold_in_error(99)
    report = ferry("run", "--", "true", code=1).err
    assert "could not start" in report
    assert ferry.status()["stopped"] == "no_progress"
    ferry.await_idle()


@pytest.mark.but("local")
def test_cancelling_every_job_from_outside_cancels_the_run(ferry, site):
    probe = ferry.probe("gate")
    run = ferry.detach(probe.script, "--each", "i=1..4", "--workers", 2)
    probe.await_starts(2)
    site.cancel_all()
    ferry.await_idle()
    assert ferry.json("wait", run, code=1)["state"] == "cancelled"
    assert len(probe.starts()) == 2
    probe.open()
    assert ferry.json("resume", run)["tasks"] == counts(done=4)


def test_cancel_leaves_no_job_and_no_process(ferry, site):
    probe = ferry.probe("(setsid sleep 600 &); gate")
    run = ferry.detach(probe.script, "--each", "i=1..6", "--cpus", 4)  # on a small site, some wait
    probe.await_starts(1)
    ferry("cancel", run)
    assert site.live_jobs() == []
    assert ferry.processes() == {}
    status = ferry.status()
    assert (status["state"], status["tasks"]) == ("cancelled", counts(cancelled=6))
