"""From a laptop to a scheduler other than Slurm."""
import pytest

from harness.client import counts
from harness.waiting import until


@pytest.fixture
def gridengine(alice):
    alice.slurm.testbed("up", "gridengine")
    yield alice.slurm
    alice.slurm.alice("qdel", "-u", "alice", check=False)
    until(lambda: not alice.slurm.alice("qstat"), "every job to end")


def test_a_sweep_comes_home_and_other_jobs_are_seen_and_cancelled(gridengine, laptop):
    found = laptop.add(scheduler="gridengine")
    assert (found["scheduler"], found["max_job_seconds"]) == ("gridengine", 12 * 3600)
    assert [queue["name"] for queue in found["queues"]] == ["all.q"]

    script = laptop.write("fit.sh", 'echo "$1 in $QUEUE" >"$1.txt"\n')
    assert laptop.run(script, "--each", "year=1980..1982")["tasks"] == counts(done=3)
    assert [laptop.read(f"{year}.txt") for year in (1980, 1982)] == ["1980 in all.q\n", "1982 in all.q\n"]

    other = gridengine.alice("qsub", "-terse", "-h", "-N", "theirs", "-b", "y", "true").strip()
    [entry] = [entry for entry in laptop.json("status", "--all-jobs") if entry["id"] is None]
    assert (entry["name"], entry["cluster"], entry["jobs"][0]["id"]) == ("theirs", "hpc", other)
    laptop("cancel", "--job", other)
    assert "theirs" not in gridengine.alice("qstat")
