"""Memory, time and budget under a scheduler that enforces them too."""
from harness.client import counts
from harness.probe import once_each, outputs
from harness.waiting import throughout


def test_a_real_out_of_memory_kill_fails_that_task_alone(ferry):
    probe = ferry.probe("((FERRY_TASK != 2)) || hog 1000 600")
    run = ferry.unattended(probe.script, "--each", "i=1..4", "--workers", 1, "--mem", "100M")
    assert ferry.await_end(run) == "failed"
    assert ferry.column("reason") == [None, "out_of_memory", None, None]
    assert {task: count for task, count in probe.start_counts().items() if task != 2} == {1: 1, 3: 1, 4: 1}
    assert "ferry resume 1 --mem" in ferry("wait", run["id"], code=1).err


def test_max_mem_gets_the_greedy_task_a_larger_job(ferry):
    probe = ferry.probe("((FERRY_TASK != 2)) || hog 500 3")
    run = ferry.unattended(probe.script, "--each", "i=1..4", "--workers", 1, "--max-mem", "2G")
    assert ferry.await_end(run) == "done"
    starts = probe.start_counts()
    assert starts.pop(2) > 1 and set(starts.values()) == {1}
    assert ferry.logs() == outputs(4)


def test_a_greedy_task_does_not_fail_its_neighbours_on_a_whole_node(ferry):
    probe = ferry.probe("if ((FERRY_TASK == 2)); then hog 500 600; else hog 20 3; fi")
    ferry.run(probe.script, "--each", "i=1..4", "--whole-node", "--workers", 1, code=1)
    assert ferry.column("reason") == [None, "out_of_memory", None, None]


def test_a_typed_time_is_enforced_for_each_task(ferry):
    probe = ferry.probe("((FERRY_TASK != 2)) || gate")
    ferry.run(probe.script, "--each", "i=1..3", "--time", "3s", code=1)
    assert ferry.column("reason") == [None, "timeout", None]
    assert probe.start_counts() == once_each(3)


def test_max_time_retries_with_more(ferry):
    probe = ferry.probe("((FERRY_ATTEMPT > 1)) || gate; sleep 4")
    assert ferry.await_end(ferry.unattended(probe.script, "--time", "3s", "--max-time", "1m")) == "done"
    assert probe.start_counts() == {1: 2}


def test_a_worker_starts_no_task_that_it_cannot_finish(ferry):
    ferry.configure("slurm", min_job_time="1m", max_job_time="2m")
    probe = ferry.probe("sleep 25")
    run = ferry.unattended(probe.script, "--each", "i=1..5", "--time", "40s", "--workers", 1)
    assert ferry.await_end(run) == "done"
    assert probe.start_counts() == once_each(5)
    assert len({start.job for start in probe.starts()}) > 1


def test_a_budget_stops_the_run_until_it_is_raised(ferry):
    budget = 0.14  # one minute of an 8-core job, for over a minute of work
    probe = ferry.probe("sleep 0.5")
    run = ferry.unattended(probe.script, "--each", "i=1..120", "--cpus", 8, "--time", "3s",
                           "--budget", budget)
    assert ferry.await_end(run) == "failed"
    status = ferry.status()
    assert status["stopped"] == "budget"
    assert 0 < status["billed_core_hours"] <= budget
    assert ferry.json("resume", run["id"], "--budget", 10)["tasks"] == counts(done=120)


def test_time_spent_suspended_does_not_count(ferry, slurm):
    probe = ferry.probe("gate")
    run = ferry.unattended(probe.script, "--time", "10s")
    job = probe.await_start_of(1).job
    slurm.admin("scontrol", "suspend", job)
    throughout(14, lambda: not probe.ends(), "the task is suspended")
    slurm.admin("scontrol", "resume", job)
    probe.open()
    assert ferry.await_end(run) == "done"
    assert probe.start_counts() == once_each(1)
