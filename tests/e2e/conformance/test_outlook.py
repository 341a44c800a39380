"""`capacity`, `share`, `report --job`, `estimate` and history, on every scheduler."""
import pytest

from harness.laptop import MIB
from harness.schedulers.commands import whole

pytestmark = pytest.mark.but("local")


def capacity(ferry, site, *options):
    [found] = ferry.json("capacity", "--on", site.kind, *options)
    return found


def test_capacity_counts_a_running_job_and_says_what_fits(ferry, site):
    before = capacity(ferry, site)
    assert before["name"] == site.kind and before["cpus"]["idle"] > 0
    site.submit()
    site.await_running()
    after = capacity(ferry, site, "--cpus", 1, "--mem", "100M", "--time", "10m")
    assert after["cpus"]["allocated"] == before["cpus"]["allocated"] + 1
    assert after["cpus"]["total"] == before["cpus"]["total"]
    assert after["nodes"]["allocated"] >= 1 and after["fit"]["now"]
    assert max(queue["cpus"]["total"] for queue in after["queues"]) <= after["cpus"]["total"]
    assert capacity(ferry, site, "--cpus", 5000)["fit"]["obstacle"]
    assert "fits now in" in ferry("capacity", "--cpus", 1).out


def test_share_explains_a_held_job_and_says_what_it_cannot_tell(ferry, site):
    held = site.submit(held=True)
    [found] = ferry.json("share", "--job", held)
    assert found["accounts"] or found["unknown"]
    [job] = found["jobs"]
    assert whole(job["id"]) == whole(held) and "hold" in job["reason"]
    assert "Backfill would not" in job["backfill"]
    assert "is waiting" in ferry("share", "--job", 999999, code=2).err


def test_report_takes_a_job_that_is_not_ferrys_live_and_ended(ferry, site):
    job = site.submit("theirs")
    site.await_running()
    live = ferry.json("report", "--job", job)
    assert (live["state"], live["asked"]["cpus"], "theirs" in live["title"]) == ("running", 1, True)
    assert live["asked"]["time_seconds"] > 0 and live["wait_seconds"]["most"] < 600
    assert site.kind == "pbs" or live["seconds"]["count"] == 1  # PBS measures only now and then
    site.cancel(job)

    def ended():
        result = ferry("report", "--job", job, code=(0, 2))
        return result.code == 0 and ": running" not in result.out and result.out

    assert "Core-hours" in ferry.until(ended, "the job's record")
    assert "no job 999999" in ferry("report", "--job", 999999, code=2).err


def test_report_measures_the_elements_of_an_array(ferry, site):
    job = site.submit("theirs", count=2)
    site.await_running(2)

    def measured():
        found = ferry.json("report", "--job", job)
        return (found["seconds"] or {}).get("count") == 2 and found

    found = ferry.until(measured, "both elements' times")
    assert (found["state"], found["count"], found["wait_seconds"]["count"]) == ("running", 2, 2)


def test_an_estimate_is_made_in_a_job_and_sizes_the_next_run(ferry, site):
    site.configure(mem=None, time=None)
    probe = ferry.probe("hog 300 0.3")
    found = ferry.json("estimate", probe.script, "--cpus", 1, "--mem", "1G")
    assert 300 * MIB < found["mem_bytes"] < 400 * MIB
    assert probe.events() == []
    result = ferry("run", probe.script)
    assert "history (its estimate): --mem 3" in result.err
    assert "history (run " in ferry("run", probe.script, "--dry-run").err
    assert "--mem" not in ferry("run", probe.script, "--dry-run", "--mem", "1G").err
    ferry.await_idle()


@pytest.mark.only("gridengine")
def test_a_share_tree_gives_the_targets(ferry, site):
    if not hasattr(site, "testbed"):
        site.cannot("be given a share tree")
    nodes = [("Root", 1, "1,2"), ("alice", 25, "NONE"), ("bob", 75, "NONE")]
    ferry.write("tree", "".join(f"id={index}\nname={name}\ntype=0\nshares={shares}\nchildnodes={below}\n"
                                for index, (name, shares, below) in enumerate(nodes)))
    script = """cd "$0"; qconf -ssconf >usual
        sed 's/^weight_tickets_share .*/weight_tickets_share 1000/' usual >shared; qconf -Msconf shared
        for user in alice bob; do
          printf 'name %s\\noticket 0\\nfshare 0\\ndelete_time 0\\ndefault_project NONE\\n' $user >user
          qconf -Auser user
        done
        qconf -Astree tree"""
    site.undo.callback(site.testbed.admin, "sh", "-c", 'qconf -dstree; qconf -Msconf "$0"/usual', ferry.work)
    site.testbed.admin("sh", "-c", script, ferry.work)
    [found] = ferry.json("share", "--on", "gridengine")
    assert [(own["name"], own["target"]) for own in found["accounts"]] == [("alice", 0.25)]
