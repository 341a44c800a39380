"""How many workers a run gets, and how long and large they are."""
import re

import pytest

from harness.client import counts
from harness.probe import once_each


def plan(ferry, tasks, *options):
    return ferry.run("--dry-run", "--each", f"i=1..{tasks}", *options, "--", "true")


def request(submission):
    return " ".join(submission["command"]) + "\n" + submission["script"]


def minutes(submission):
    days, clock = re.search(r"--time[= ]'?(?:(\d+)-)?([\d:]+)", request(submission)).groups()
    fields = [int(field) for field in clock.split(":")]
    if days is None and len(fields) < 3:
        return fields[0]
    return int(days or 0) * 1440 + fields[0] * 60 + fields[1]


def test_long_tasks_get_a_worker_each_and_nothing_is_submitted(ferry, slurm):
    result = plan(ferry, 38, "--time", "90m", "--option", "--nice=5", "--option=--constraint=")
    assert (result["tasks"], result["workers"]) == (38, 38)
    [submission] = result["submissions"]
    assert submission["command"][0] == "sbatch"
    assert submission["script"].startswith("#!")
    for words in "def-alice", "--mem", "--array", "--nice=5", "--constraint=":
        assert words in request(submission)
    assert 90 <= minutes(submission) <= 110
    assert slurm.all_jobs() == []
    ferry.assert_no_run()


def test_the_plan_is_explained(ferry):
    result = ferry("run", "--dry-run", "--each", "i=1..38", "--time", "90m", "--", "true")
    for words in "38 tasks", "38 workers", "sbatch":
        assert words in result.out + result.err


def test_short_tasks_are_packed_into_jobs_of_twenty_minutes(ferry):
    result = plan(ferry, 100_000, "--time", "2s")
    assert 20 <= result["workers"] <= 167
    assert all(minutes(submission) >= 20 for submission in result["submissions"])


def test_a_sites_own_minimum_is_obeyed(ferry):
    ferry.configure("slurm", min_job_time="1h")
    result = plan(ferry, 100_000, "--time", "2s")
    assert result["workers"] <= 56
    assert all(minutes(submission) >= 60 for submission in result["submissions"])


def test_little_work_gets_one_short_job(ferry):
    result = plan(ferry, 10, "--time", "10s")
    assert result["workers"] == 1
    assert minutes(result["submissions"][0]) < 20


def test_with_no_time_known_at_most_ten_workers_start(ferry):
    ferry.configure("slurm", time=None)
    assert 1 <= plan(ferry, 5000)["workers"] <= 10


def test_the_scripts_last_run_tells_the_time(ferry):
    ferry.configure("slurm", time=None)
    script = ferry.probe().script
    ferry.run(script, "--each", "i=1..20")
    assert ferry.run("--dry-run", script, "--each", "i=1..200")["workers"] == 1


@pytest.mark.parametrize("option", ["--workers", "-j"])
def test_a_typed_cap(ferry, option):
    assert plan(ferry, 38, option, 5)["workers"] == 5


def test_no_job_is_longer_than_the_queue_or_the_setting_allows(ferry):
    options = ("--time", "30m", "--workers", 2, "--queue", "cpubase_b1")
    assert 30 <= minutes(plan(ferry, 1000, *options)["submissions"][0]) <= 180
    ferry.configure("slurm", max_job_time="1h")
    assert 30 <= minutes(plan(ferry, 1000, *options)["submissions"][0]) <= 60


def test_the_job_limit_counts_the_users_other_jobs(ferry, slurm):
    assert 100 < plan(ferry, 5000, "--time", "1h")["workers"] < 1000
    slurm.submit("--hold", "--array=1-990", "--wrap=true")
    assert 1 <= plan(ferry, 5000, "--time", "1h")["workers"] < 10
    assert ferry.run("--each", "i=1..50", "--", "true")["tasks"] == counts(done=50)


def test_j_holds_across_workers(ferry):
    probe = ferry.probe("gate; sleep 0.2")
    run = ferry.detach(probe.script, "--each", "i=1..12", "-j", 3)
    assert len({start.job for start in probe.await_starts(3)}) == 3
    probe.open()
    ferry("wait", run)
    assert probe.most_at_once() == 3


@pytest.mark.parametrize("options, at_once", [([], 8), (["-j", "5"], 5)], ids=["full", "with -j"])
def test_whole_node_fills_a_node_from_one_job(ferry, slurm, options, at_once):
    probe = ferry.probe("gate; sleep 0.2")
    run = ferry.detach(probe.script, "--each", "i=1..16", "--whole-node", "--workers", 1, *options)
    [job] = {start.job for start in probe.await_starts(at_once)}
    assert [live.cpus for live in slurm.live_jobs() if live.id == job] == ["8"]
    probe.open()
    ferry("wait", run)
    assert probe.most_at_once() == at_once
    assert probe.start_counts() == once_each(16)


def test_surplus_waiting_jobs_are_cancelled(ferry, slurm):
    slurm.set_nodes("node[2-4]", "drain")
    run = ferry.unattended("--each", "i=1..12", "--cpus", 8, "--", "true")
    assert ferry.await_end(run) == "done"
    assert len([job for job in slurm.all_jobs() if job.state == "COMPLETED"]) <= 4


def test_workers_are_added_once_times_are_known(ferry, slurm):
    ferry.configure("slurm", time=None, min_job_time="10s")
    probe = ferry.probe("sleep 2")
    run = ferry.unattended(probe.script, "--each", "i=1..400")
    assert len([job for job in run["jobs"] if job["role"] == "worker"]) <= 10
    assert ferry.await_end(run) == "done"
    assert len({start.job for start in probe.starts()}) > 10
    assert probe.start_counts() == once_each(400)


def test_whole_nodes_are_filled_when_memory_is_a_guess(ferry):
    ferry.configure("slurm", mem=None)
    assert plan(ferry, 80, "--whole-node", "--time", "1h")["workers"] == 10


def test_a_quick_failure_cancels_no_waiting_worker(ferry):
    probe = ferry.probe("((FERRY_TASK > 1)) || exit 1; gate")
    run = ferry.detach(probe.script, "--each", "i=1..30", "--time", "2h", "--cpus", 8)
    probe.await_starts(5)
    status = ferry.await_status(run, lambda status: status["tasks"]["failed"] == 1, "the failure")
    assert sum(job["state"] == "cancelled" for job in status["jobs"]) <= 1


def test_the_small_jobs_ask_for_no_gpu(ferry):
    ferry.wrap("sbatch", 'echo "$*" >>"$HOME/lines"')
    ferry.run("--option=--gres=gpu:1", "--", "sleep", "1")
    lines = (ferry.home / "lines").read_text().splitlines()
    assert [("--dependency" in line, "--gres" in line) for line in lines] == [(False, True), (True, False)]


def test_a_dry_run_says_what_slurm_would_refuse(ferry):
    assert "Invalid account" in ferry("run", "--dry-run", "--account", "nobody", "--", "true").err


def test_a_raw_option_cannot_contradict_the_plan(ferry):
    assert "ferry's own --mem" in ferry("run", "--option=--mem-per-cpu=1G", "--", "true", code=2).err


def test_a_task_is_told_its_own_cores_and_not_the_nodes(ferry):
    assert ferry("run", "--whole-node", "--", "printenv", "SLURM_CPUS_PER_TASK").out == "1\n"
