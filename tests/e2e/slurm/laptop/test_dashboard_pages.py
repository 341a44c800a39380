"""The dashboard's pages about a cluster, in Chromium on a laptop, against what Slurm runs."""
from harness.browser import labelled
from harness.dashboard import Dashboard

pytest_plugins = ["harness.browser"]


def test_capacity_the_queue_shares_and_jobs_are_slurms(laptop, testbed, page):
    laptop.add(scheduler=None)
    first = testbed.submit("--wrap=sleep 600", "-c3", "--job-name=first")
    second = testbed.submit("--wrap=true", f"--dependency=afterok:{first}", "--job-name=second")
    laptop.until(lambda: any(job.state == "RUNNING" for job in testbed.live_jobs()), "the first job to start")
    wide = testbed.submit("--wrap=true", "-N4", "--exclusive")
    page.enter(Dashboard(laptop), "/clusters?on=hpc")
    page.await_figures("Capacity of hpc", Idle_cores="29", Idle_nodes="3")
    assert any(row["Queue"].startswith("cpubase_b1") for row in page.rows("Queues"))
    states = {row["Job"]: row["State"] for row in page.rows("Jobs")}
    assert states.keys() == {first, second, wide} and (states[first], states[wide]) == ("Running", "Waiting")
    page.type("Find a job", "running")
    page.await_column("Jobs", "User", ["alice (you)"])

    page.click("Fair share")
    assert "Priority" in page.await_text("def-alice", f"{labelled('Your share of hpc')} article")
    page.await_text(f"Job {wide}")

    page.click("Graph")
    page.click("Scheduler jobs")
    page.await_text("Waits for first (succeeds)", labelled("Your jobs on hpc"))


def test_a_slow_cluster_stalls_only_its_own_part(laptop, page):
    laptop.add(scheduler=None)
    laptop.run("--on", "local", "--name", "nearby", "--", "true")
    laptop.detach("--name", "afar", "--", "true")
    server = Dashboard(laptop)
    with laptop.hung(laptop.masters()):
        page.enter(server, "/clusters")
        page.await_text("Asking hpc", labelled("Capacity of hpc"))
        page.click("Runs")
        page.await_text("nearby")
    page.await_text("afar")
    page.click("Clusters")
    page.await_text("Idle cores", labelled("Capacity of hpc"))
