"""What a scheduler knows of all the user's jobs: which wait for which, and what they have used."""
import pytest

from harness.accounting import Job, Usage, log_of
from harness.schedulers.commands import whole

pytestmark = pytest.mark.but("local")


def test_the_graph_has_the_schedulers_own_dependencies_with_arrays_folded(ferry, site):
    parent = site.submit("parent", held=True)
    array = site.submit("many", count=3, after=parent)
    graph = ferry.json("graph", "--all-jobs")
    nodes = {node["job"]: node for node in graph["nodes"]}
    first, second = nodes[whole(parent)], nodes[whole(array)]
    assert (first["name"], first["counts"]) == ("parent", {"held": 1})
    assert (second["name"], second["counts"]) == ("many", {"waiting": 3})
    kind = "any" if site.name == "gridengine" else "success"
    assert [edge for edge in graph["edges"] if edge["to"] == second["key"]] == [
        {"from": first["key"], "to": second["key"], "kind": kind}]
    assert "waiting: 3 waiting" in ferry.shell("dot", "-Tsvg", stdin=ferry("graph", "--all-jobs").raw_out).out
    queue = ferry.json("_view", "queue", "--on", site.kind)
    assert sum(job["count"] for job in queue["jobs"]
               if whole(job["id"]) in (whole(parent), whole(array))) == 4


def test_a_runs_jobs_go_by_its_name(ferry, site):
    site.submit(held=True)
    run = ferry.detach(ferry.probe("gate").script, "--name", "mine")
    site.await_running()
    graph = ferry.json("graph", run, "--all-jobs")
    assert {(node["run"], node["name"]) for node in graph["nodes"]} == {(run, "mine")}
    assert [edge["kind"] for edge in graph["edges"]] == ["any"]


@pytest.mark.but("local", "lsf")  # whose stand-in keeps no log
def test_a_pull_brings_each_ended_job_once(ferry, site):
    usage = Usage(ferry)
    run = ferry.run("--cpus", 2, "--", "sleep", 2)
    [worker] = [whole(job["id"]) for job in run["jobs"] if job["role"] == "worker"]

    def pulled():
        # A new Grid Engine has no log until its first job is in it.
        usage("import", "--on", site.kind, "--user", ferry.env["USER"], code=(0, 3))
        return usage.store.exists() and usage.query(
            f"SELECT user, cores, state, wall_seconds FROM jobs WHERE CAST(job AS INTEGER) = {worker}")

    [found] = ferry.until(pulled, "the job in the accounts")
    assert found[:3] == (ferry.env["USER"], 2, "completed") and found[3] >= 1
    assert pulled() == [found]


@pytest.mark.only("lsf", "pbs")
def test_a_log_is_found_where_the_scheduler_keeps_it(ferry, site):
    if not hasattr(site, "stand_in"):
        site.cannot("be given a log")
    if site.name == "pbs":
        ferry.env["PBS_CONF_FILE"] = str(ferry.work / ferry.write("pbs.conf", f"PBS_HOME={ferry.work}\n"))
        log = "server_priv/accounting/20250301"
    else:
        with open(ferry.env["LSF_ENVDIR"] + "/lsf.conf", "a") as settings:
            settings.write(f'LSB_SHAREDIR="{ferry.work}"\n')
        log = ferry.shell("lsid").out.partition("My cluster name is ")[2].split()[0] + "/logdir/lsb.acct"
    ferry.write(log, log_of([Job(1), Job(2)], site.name))
    assert ferry.json("usage", "import", "--on", site.kind)["added"] == 2
