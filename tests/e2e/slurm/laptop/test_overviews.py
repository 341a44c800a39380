"""Usage, the graph and the dashboard, of a cluster that is reached by ssh."""
from harness.accounting import Usage
from harness.dashboard import EVERY_LOOK, Dashboard


def test_the_dashboard_shows_and_steers_a_run_on_a_cluster(laptop):
    laptop.add(scheduler=None)
    probe = laptop.probe("gate")
    laptop.detach(probe.script)
    probe.await_starts(1)
    server = Dashboard(laptop)
    assert "hpc" in server.get("site")["machines"]
    assert {server.settled("/api/" + look.replace("local", "hpc")).status for look in EVERY_LOOK} == {200}
    assert {node["run"] for node in server.get("graph?on=hpc&jobs=1")["nodes"]} == {1}
    assert server.post("runs/1/cancel")["state"] == "cancelled"
    probe.open()
    server.post("runs/1/resume")
    assert server.await_value("runs?on=hpc", lambda runs: runs[0]["over"])[0]["state"] == "done"


def test_looking_at_a_page_never_asks_for_a_second_factor(laptop):
    laptop.answer_codes()
    laptop.add("hpc", "cluster-otp")
    laptop.run("--", "true")
    laptop("logout", "hpc")
    asked = laptop.codes_asked()
    server = Dashboard(laptop)
    assert server.get("runs/1")["stale"]
    assert "ferry login hpc" in server.get("runs/1/map", 502)["next"]
    assert "ferry login hpc" in server.get("capacity?on=hpc", 502)["next"]
    assert laptop.codes_asked() == asked


def test_a_pull_and_a_dump_of_the_same_jobs_count_once(laptop, testbed):
    laptop.add(scheduler=None)
    usage = Usage(laptop)
    worker = laptop.run("--", "sleep", 1)["jobs"][0]["id"].partition("_")[0]

    def pulled():
        usage("import", "--on", "hpc", env={"TZ": "Asia/Tokyo"})
        return usage.store.exists() and usage.query(f"SELECT cluster FROM jobs WHERE job + 0 = {worker}")

    assert laptop.until(pulled, "the job in the accounts") == [("hpc",)]
    dump = testbed.alice("sacct", "--parsable2", "--format=ALL", "--jobs", worker)
    assert usage.take(dump) == (0, 1, 0)
