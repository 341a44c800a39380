"""Real faults on Slurm, repaired with no ferry command running."""
import pytest

from harness.client import counts
from harness.probe import once_each, outputs

FAULTS = {
    "kill -9": lambda slurm, at: slurm.alice("kill", "-9", at.worker),
    "scancel": lambda slurm, at: slurm.alice("scancel", at.job),
    "requeue": lambda slurm, at: slurm.admin("scontrol", "requeue", at.job),
    "node down": lambda slurm, at: slurm.fail_node(at.host),
    "time limit": lambda slurm, at: slurm.admin("scontrol", "update", f"JobId={at.job}", "TimeLimit=1"),
}

# The task that meets the fault waits for it; its second start passes.
STUCK_ONCE = "((FERRY_TASK != 3)) || ! mkdir stuck 2>/dev/null || gate"


def start_and_stick(ferry, *options):
    probe = ferry.probe(STUCK_ONCE)
    run = ferry.unattended(probe.script, "--each", "i=1..6", *options)
    ferry.until((ferry.work / "stuck").exists, "task 3")
    return probe, run, probe.await_start_of(3)


def assert_only_the_stuck_task_ran_twice(ferry, probe):
    assert probe.start_counts() == {**once_each(6), 3: 2}
    assert ferry.status()["tasks"] == counts(done=6)
    assert ferry.logs() == outputs(6)


@pytest.mark.parametrize("fault", FAULTS)
def test_the_only_worker_is_lost(ferry, slurm, fault):
    probe, run, stuck = start_and_stick(ferry, "--workers", 1)
    FAULTS[fault](slurm, stuck)
    assert ferry.await_end(run) == "done"
    assert_only_the_stuck_task_ran_twice(ferry, probe)


@pytest.mark.parametrize("fault", ["kill -9", "scancel", "requeue"])
def test_one_worker_of_an_array_is_lost(ferry, slurm, fault):
    probe, run, stuck = start_and_stick(ferry, "--workers", 3)
    FAULTS[fault](slurm, stuck)
    assert ferry.await_end(run) == "done"
    assert_only_the_stuck_task_ran_twice(ferry, probe)


def test_a_worker_is_lost_at_a_site_with_no_accounting(ferry, slurm):
    for command in "sacct", "sacctmgr":
        ferry.wrap(command, "echo 'Slurm accounting storage is disabled' >&2; exit 1")
    probe, run, stuck = start_and_stick(ferry, "--workers", 1)
    FAULTS["kill -9"](slurm, stuck)
    assert ferry.await_end(run) == "done"
    assert_only_the_stuck_task_ran_twice(ferry, probe)


def test_where_jobs_cannot_submit_the_next_command_repairs(ferry, slurm):
    ferry.wrap("sbatch", """
        [[ $HOSTNAME == login1 ]] ||
            { echo "sbatch: error: Batch job submission failed: Access/permission denied" >&2; exit 1; }
    """)
    probe, run, stuck = start_and_stick(ferry, "--workers", 1)
    FAULTS["kill -9"](slurm, stuck)
    ferry.until(lambda: ferry.calls("sbatch") > 2 or not slurm.live_jobs(), "a job to try the repair")
    ferry("wait", run["id"])
    assert_only_the_stuck_task_ran_twice(ferry, probe)


def test_cancelling_the_closing_job_cancels_the_run(ferry, slurm):
    probe = ferry.probe("gate")
    run = ferry.run("--detach", probe.script, "--each", "i=1..4", "--workers", 2)
    probe.await_starts(2)
    slurm.alice("scancel", *[job["id"] for job in run["jobs"] if job["role"] == "closer"])
    assert ferry.json("wait", run["id"], code=1)["state"] == "cancelled"
    ferry.await_idle()


def test_cancelling_all_of_the_users_jobs_brings_none_back(ferry, slurm):
    probe = ferry.probe("gate")
    run = ferry.detach(probe.script, "--each", "i=1..4", "--workers", 2)
    probe.await_starts(2)
    slurm.alice("scancel", "--user=alice")
    ferry.await_idle()
    assert ferry.json("wait", run, code=1)["state"] == "cancelled"
    assert len(probe.starts()) == 2
    probe.open()
    assert ferry.json("resume", run)["tasks"] == counts(done=4)


def test_work_goes_on_while_the_controller_restarts(ferry, slurm):
    probe = ferry.probe("gate")
    run = ferry.unattended(probe.script, "--each", "i=1..8", "--workers", 2)
    probe.await_starts(2)
    slurm.stop_controller()
    probe.open()
    probe.await_starts(8)
    slurm.start_controller()
    assert ferry.await_end(run) == "done"
    assert probe.start_counts() == once_each(8)


def test_a_task_that_keeps_killing_its_worker_fails_alone(ferry):
    probe = ferry.probe("((FERRY_TASK != 4)) || { kill -9 $PPID; exit; }")
    run = ferry.unattended(probe.script, "--each", "i=1..8", "--workers", 2)
    assert ferry.await_end(run) == "failed"
    assert probe.start_counts() == {**once_each(8), 4: 3}
    assert ferry.column("reason") == [None] * 3 + ["lost"] + [None] * 4


def test_a_node_that_fails_everything_is_avoided(ferry):
    # node1 fails only once the others have succeeded, so that this is not a run whose first tasks all fail.
    probe = ferry.probe("""
        gate; sleep 0.3
        [[ $HOSTNAME != node1 ]] || { until grep -q ^end probe.events; do sleep 0.1; done; exit 1; }
    """)
    run = ferry.unattended(probe.script, "--each", "i=1..120", "--cpus", 8, "--workers", 4)
    assert "node1" in {start.host for start in probe.await_starts(4)}
    probe.open()
    assert ferry.await_end(run) == "done"
    assert ferry.status()["avoided_hosts"] == ["node1"]
    assert ferry.logs() == outputs(120)


def test_a_frozen_worker_is_not_taken_for_dead(ferry):
    ferry.wrap("squeue")
    probe = ferry.probe("gate")
    run = ferry.detach(probe.script, "--each", "i=1..2", "--workers", 1)
    worker = probe.await_start_of(1).worker
    ferry.kill(worker, "STOP")
    waiter = ferry.background("wait", run)
    listings = ferry.calls("squeue")
    ferry.until(lambda: ferry.calls("squeue") >= listings + 4, "several listings")
    ferry.kill(worker, "CONT")
    probe.open()
    assert waiter.finish() == 0
    assert probe.start_counts() == once_each(2)


def test_a_dead_worker_is_replaced_while_the_others_still_work(ferry, slurm):
    ferry.configure("slurm", poll_interval="0.5s")
    probe = ferry.probe("gate")
    run = ferry.unattended(probe.script, "--each", "i=1..2", "--time", "1h")
    dead = probe.await_starts(2)[0]
    slurm.alice("kill", "-9", dead.worker)
    assert probe.await_starts(3)[2].task == dead.task
    probe.open()
    assert ferry.await_end(run) == "done"
