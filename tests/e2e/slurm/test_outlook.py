"""`capacity`, `share` and `report --job` against what Slurm itself says and does."""
import pytest

from harness.laptop import MIB


def four(amounts):
    return "{allocated}/{idle}/{other}/{total}".format(**amounts)


def sleeper(slurm, *options):
    return slurm.submit("--wrap=sleep 600", *options)


def await_state(ferry, slurm, job, state):
    ferry.until(lambda: {each.state for each in slurm.live_jobs() if each.array == job} == {state}, state)


def test_the_counts_are_sinfos_and_a_node_counts_once(ferry, slurm):
    await_state(ferry, slurm, sleeper(slurm, "-c3", "--gres=gpu:1"), "RUNNING")
    slurm.set_nodes("node2", "drain")
    sleeper(slurm, "--array=1-5", "--partition=gpubase_b1", "--gres=gpu:2")
    sleeper(slurm, "--hold")
    [found] = ferry.json("capacity", "--cpus", 8, "--time", "5h")
    assert [four(found[kind]) for kind in ("cpus", "nodes", "gpus")] == ["3/21/8/32", "1/2/1/4", "1/1/0/2"]
    queues = {queue["name"]: queue for queue in found["queues"]}
    by_sinfo = dict(line.split() for line in slurm.alice("sinfo", "-h", "-o", "%R %C").splitlines())
    assert {name: four(queue["cpus"]) for name, queue in queues.items()} == by_sinfo
    assert (found["waiting_jobs"], queues["gpubase_b1"]["waiting_jobs"]) == (5, 5)
    assert queues["cpubase_b1"]["fit"]["obstacle"] == "over its time limit"
    long = queues["cpubase_b2"]
    assert (long["max_seconds"], long["fit"]["room"]) == (12 * 3600, 1)
    assert long["fit"]["starts_in_seconds"] < 60


def test_a_job_that_does_not_fit_now_is_told_when_it_would_start(ferry, slurm):
    await_state(ferry, slurm, sleeper(slurm, "--mem=20G", "--time=40"), "RUNNING")
    [found] = ferry.json("capacity", "--mem", "20G", "--time", "1h")
    assert not found["fit"]["now"]
    assert found["fit"]["starts_in_seconds"] == pytest.approx(40 * 60, abs=200)
    assert "fits nowhere now. The scheduler would start it in" in ferry("capacity", "--mem", "20G").out


def test_the_shorter_time_that_share_names_is_really_backfilled(ferry, slurm):
    await_state(ferry, slurm, sleeper(slurm, "-N3", "--exclusive", "--time=30"), "RUNNING")
    sleeper(slurm, "-N4", "--exclusive", "--time=30")
    late = sleeper(slurm, "--time=120", "--nice=10000")

    def advice():
        return ferry.json("share", late)[0]["jobs"][0]

    job = ferry.until(lambda: advice()["backfill_seconds"] and advice(), "Slurm to plan the wide job's start")
    assert job["ahead"] == 1 and 20 * 60 < job["backfill_seconds"] < 31 * 60
    slurm.alice("scontrol", "update", f"JobId={late}", f"TimeLimit={job['backfill_seconds'] // 60:.0f}")
    await_state(ferry, slurm, late, "RUNNING")


def test_accounts_have_sshares_priorities(ferry, slurm):
    await_state(ferry, slurm, sleeper(slurm, "-c2", "--account=def-bob"), "RUNNING")
    [found] = ferry.json("share")
    rows = slurm.alice("sshare", "-UnP", "--format=Account,FairShare").split()
    assert {own["name"]: own["priority"] for own in found["accounts"]} == pytest.approx(
        {name: float(priority) for name, priority in (row.split("|") for row in rows)}, abs=0.3)
    assert all(0 < own["target"] <= 0.5 and own["meaning"] for own in found["accounts"])
    busy = {group["name"]: group["running_cpus"] for group in found["heaviest"] if group["running_cpus"]}
    assert busy == {"def-bob": 2}


def test_an_arrays_memory_is_reported_while_it_runs_and_afterwards(ferry, slurm):
    probe = ferry.probe("hog 200 8")
    array = slurm.submit("--array=1-2", "--mem=2G", "-c2", f"--chdir={ferry.work}", ferry.work / probe.script)

    def report_if(state):
        result = ferry("report", array, "--json", code=(0, 2))
        found = result.code == 0 and ferry.json("report", array)
        is_measured = found and (found["mem_bytes"] or {}).get("most", 0) > 200 * MIB
        return is_measured and found["state"] == state and found

    ferry.until(lambda: report_if("running"), "a live measure")
    found = ferry.until(lambda: report_if("completed"), "the accounts")
    assert (found["count"], found["asked"]["mem_bytes"], found["asked"]["cpus"]) == (2, 2048 * MIB, 2)
    assert found["next"]["mem_bytes"] < 300 * MIB and found["next"]["cpus"] == 1


def test_a_task_that_outgrows_its_history_gets_more(ferry):
    ferry.configure("slurm", mem=None, time=None)
    probe = ferry.probe('hog "$1" 2')
    ferry.run(probe.script, "--each", "size=10")
    result = ferry("run", probe.script, "--each", "size=600")
    assert "history (run 1): --mem 256M" in result.err
    assert ferry.column("attempts") == [2]


def test_an_accounts_own_time_limit_is_kept(ferry, slurm):
    ferry.configure("slurm", time=None)
    slurm.admin("sacctmgr", "-i", "modify", "account", "def-alice", "set", "MaxWall=5")
    try:
        assert "up to 5m" in ferry("run", "--dry-run", "--checkpoint", "signal", "--", "true").out
        assert "limit of 5m" in ferry("run", "--time", "1h", "--", "true", code=3).err
        assert "allows a job only 5m" in ferry("capacity", "--on", "slurm", "--time", "1h").out
        assert "fits now" in ferry("capacity", "--on", "slurm", "--time", "1h", "--account", "def-bob").out
    finally:
        slurm.admin("sacctmgr", "-i", "modify", "account", "def-alice", "set", "MaxWall=-1")
    assert "no queue" in ferry("capacity", "--on", "slurm", "--queue", "nope", code=2).err
