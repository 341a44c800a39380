"""The main job on Slurm."""
import re
import shutil
from pathlib import Path

from harness import awkward
from harness.client import counts
from harness.probe import once_each, outputs


def test_a_login_node_runs_on_its_scheduler_by_default(ferry):
    result = ferry("run", "--", "sh", "-c", "hostname; echo job $SLURM_JOB_ID >&2")
    assert re.fullmatch(r"node\d\n", result.out)
    status = ferry.status()
    assert (status["cluster"], status["state"]) == ("slurm", "done")
    [worker] = [job["id"] for job in status["jobs"] if job["role"] == "worker"]
    assert f"job {worker}" in result.err
    assert ferry.column("host") == [result.out.strip()]
    assert Path(status["directory"]).is_relative_to(ferry.home / ".ferry")
    ferry.await_idle()
    assert list(ferry.work.iterdir()) == []


def test_the_workspace_is_on_scratch_where_there_is_one(ferry):
    ferry.env["SCRATCH"] = str(ferry.folder(ferry.root / "scratch"))
    assert Path(ferry.run("--", "true")["directory"]).is_relative_to(ferry.root / "scratch/ferry")


def test_the_climate_example_gives_the_same_results_here_and_on_slurm(ferry):
    ferry.work = ferry.copy_example("climate")
    outcome = {}
    for cluster in "local", "slurm":
        run = ferry.run("climate.R", "--each", "year=1980..2017", "--on", cluster)
        assert (run["cluster"], run["tasks"]) == (cluster, counts(done=38))
        results = {path.name: path.read_text() for path in (ferry.work / "results").iterdir()}
        assert len(results) == 38
        outcome[cluster] = results, ferry.logs(run["id"])
        shutil.rmtree(ferry.work / "results")
    assert outcome["local"] == outcome["slurm"]


def test_more_tasks_than_slurm_allows_jobs(ferry, slurm):
    ferry.configure("slurm", mem=None, time=None, poll_interval=None)
    assert ferry.run("--each", "i=0..20000:10", "--on", "slurm", "--", "echo")["tasks"] == counts(done=2001)
    assert ferry.logs().split() == [str(i) for i in range(0, 20001, 10)]
    ferry.await_idle()
    assert 1 <= len(slurm.all_jobs()) <= 20


def test_every_job_carries_its_account_memory_and_time(ferry, slurm):
    probe = ferry.probe("gate")
    run = ferry.run("--detach", probe.script, "--each", "i=1..2", "--name", "fit", "--account", "def-bob",
                    "--queue", "cpubase_b2", "--cpus", 2, "--mem", "700M", "--time", "95m",
                    "--mail", "jobs@example.invalid")
    probe.await_starts(2)
    jobs = {job.id: job for job in slurm.live_jobs()}
    roles = {job["id"]: job["role"] for job in ferry.status(run["id"])["jobs"]}
    assert roles.keys() == jobs.keys()
    assert sorted(roles.values()) == ["closer", "mail", "worker", "worker"]
    for job in jobs.values():
        assert job.account == "def-bob"
        assert job.time_limit != "1:00:00", "the queue's default"
        assert "MinMemoryNode=" in slurm.alice("scontrol", "show", "job", job.id), "not the default per CPU"
        if roles[job.id] == "worker":
            assert job.name.startswith("fit.ferry-")
            assert (job.queue, job.cpus) == ("cpubase_b2", "2")
            assert 700 <= int(job.memory.removesuffix("M")) < 1000
            assert "1:35:00" <= job.time_limit <= "2:00:00"


def test_a_raw_option_reaches_slurm(ferry):
    assert ferry("run", "--option=--nodelist=node2", "--", "hostname").out == "node2\n"


def test_awkward_values_in_awkward_folders(ferry):
    ferry.work = ferry.folder(ferry.work / awkward.FOLDER)
    ferry.env["SCRATCH"] = str(ferry.folder(ferry.root / awkward.FOLDER))
    script = ferry.write("2 it's|é.sh", awkward.ECHO)
    run = ferry.run(script, "--table", ferry.write("values.csv", awkward.table()), "--workers", 2)
    assert run["directory"].startswith(ferry.env["SCRATCH"])
    assert ferry.logs() == awkward.echoed(awkward.VALUES)
    assert list(ferry.root.rglob("expanded")) == []


def test_a_task_inherits_the_submitting_shells_environment(ferry):
    result = ferry("run", "--env", "B=x,y 'z'", "--", "printenv", "A", "B", env={"A": "from the shell"})
    assert result.out == "from the shell\nx,y 'z'\n"


def test_a_run_started_inside_a_job_inherits_none_of_its_slurm_variables(ferry):
    ferry.write("outer.sh", f"#!/bin/sh\nexec {ferry.program} run --detach -- env\n")
    ferry.shell("sbatch", "--array=777", "--mem-per-cpu=77M", "--ntasks-per-node=2", "outer.sh")
    ferry.await_idle()
    variables = ferry.logs().splitlines()
    assert any(line.startswith("SLURM_JOB_ID=") for line in variables)
    assert not {"SLURM_ARRAY_TASK_ID=777", "SLURM_MEM_PER_CPU=77", "SLURM_NTASKS_PER_NODE=2"} & set(variables)


def test_resume_runs_the_failed_task_alone(ferry):
    probe = ferry.probe("((FERRY_TASK != 5)) || [[ -e fixed ]] || { echo no luck >&2; exit 3; }")
    report = ferry("run", probe.script, "--each", "i=11..18", "--workers", 2, code=1).err
    for words in "task 5", "i=15", "no luck", "ferry resume 1":
        assert words in report
    ferry.write("fixed", "")
    assert ferry.json("resume", 1)["tasks"] == counts(done=8)
    assert probe.start_counts() == {**once_each(8), 5: 2}
    assert ferry.logs() == outputs(8)
    ferry.await_idle()


def test_cancel_leaves_no_job_and_no_process(ferry, slurm):
    probe = ferry.probe("(setsid sleep 600 &); gate")
    run = ferry.detach(probe.script, "--each", "i=1..6", "--cpus", 8)  # four run, two wait
    probe.await_starts(4)
    ferry("cancel", run)
    assert slurm.live_jobs() == []
    assert ferry.processes() == {}
    status = ferry.status()
    assert (status["state"], status["tasks"]) == ("cancelled", counts(cancelled=6))
    ferry("clean", run)
    assert not Path(status["directory"]).exists()


def test_cancel_all_spares_jobs_that_are_not_ferrys(ferry, slurm):
    other = slurm.submit("--job-name=ferry", "--wrap=sleep 600")
    ferry.detach(ferry.probe("gate").script, "--each", "i=1..2")
    ferry("cancel", "--all", "--on", "slurm", "--yes")
    assert [job.id for job in slurm.live_jobs()] == [other]
