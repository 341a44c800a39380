"""The main job: finding the scheduler, and running a sweep on it."""
import shutil

import pytest

from harness import awkward
from harness.client import counts
from harness.probe import once_each, outputs


def workers(status):
    return [job for job in status["jobs"] if job["role"] == "worker"]


def test_the_scheduler_is_found_with_no_side_effect(ferry, site):
    ferry.configure(default_cluster=None)
    before = site.commands and site.submit(held=True)
    assert ferry.run("--dry-run", "--each", "i=1..3", "--", "true")["cluster"] == site.kind
    assert ferry.json("doctor", code=(0, 1))
    ferry.assert_no_run()
    assert len(site.live_jobs()) == bool(before)
    assert ferry.run("--", "true")["cluster"] == site.kind


@pytest.mark.but("local")
def test_the_climate_example_is_warm_and_gives_the_same_results_as_here(ferry, site):
    ferry.work = ferry.copy_example("climate")
    site.configure(mem=None, time=None)
    outcome = {}
    for cluster in "local", site.kind:
        run = ferry.run("climate.R", "--each", "year=1980..2017", "--on", cluster)
        assert (run["cluster"], run["tasks"]) == (cluster, counts(done=38))
        assert all(ferry.column("warm")), run["r_start"]
        results = {path.name: path.read_text() for path in (ferry.work / "results").iterdir()}
        assert len(results) == 38
        outcome[cluster] = results, ferry.logs()
        shutil.rmtree(ferry.work / "results")
    assert outcome["local"] == outcome[site.kind]


def test_many_tasks_take_few_jobs_and_leave_nothing(ferry, site):
    site.configure(mem="100M", time=None)
    run = ferry.run("--each", "i=0..20000:10", "--", "echo")
    assert run["tasks"] == counts(done=2001)
    assert ferry.logs().split() == [str(i) for i in range(0, 20001, 10)]
    ferry.await_idle()
    assert 1 <= len(ferry.status()["jobs"]) <= 20
    assert list(ferry.work.iterdir()) == []
    assert [path.name for path in ferry.home.iterdir() if ".ferry-" in path.name] == []


@pytest.mark.parametrize("options, jobs", [(["--workers", 2], 2), (["-j", 2], 2)], ids=["workers", "j"])
def test_the_pace_is_kept(ferry, options, jobs):
    probe = ferry.probe("gate")
    run = ferry.unattended(probe.script, "--each", "i=1..12", *options)
    probe.await_starts(2)
    probe.open()
    assert ferry.await_end(run) == "done"
    assert probe.most_at_once() == 2
    assert len(workers(ferry.status())) == jobs
    assert probe.start_counts() == once_each(12)
    assert ferry.logs() == outputs(12)


def test_awkward_values_names_and_variables_arrive_intact(ferry, site):
    ferry.work = ferry.folder(ferry.work / awkward.FOLDER)
    site.configure(workspace=str(ferry.folder(ferry.root / awkward.FOLDER)))
    record = 'printf "%s\\0" "$INHERITED" "$GIVEN" "$PWD" >seen.$FERRY_TASK\n'
    script = ferry.write("2 it's|é.sh", awkward.ECHO + record)
    text = " ".join(awkward.VALUES)
    run = ferry.run(script, "--table", ferry.write("values.csv", awkward.table()), "--workers", 2,
                    "--env", "GIVEN=x,y 'z'", env={"INHERITED": text + "caf\udce9"})
    assert run["name"].startswith("2 it's|é")
    assert ferry.logs() == awkward.echoed(awkward.VALUES)
    seen = (ferry.work / "seen.1").read_text(errors="surrogateescape")
    assert seen.split("\0") == [text + "caf\udce9", "x,y 'z'", str(ferry.work), ""]
    assert list(ferry.root.rglob("expanded")) == []
