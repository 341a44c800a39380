"""Workspaces that lag, as NFS does, or fill up."""
import re

import pytest

from harness.client import counts
from harness.probe import once_each, outputs
from harness.testbed import NODES

ONE_WORKER_A_NODE = ("--cpus", 8, "--workers", 4)


@pytest.fixture
def lagging(ferry, slurm):
    """Only the workspace lags, so the probe's own record stays exact."""
    slurm.testbed("up", "lagging")
    ferry.configure("slurm", workspace=str(slurm.state / "spool/lagging" / ferry.root.name), cache_time="6s")


@pytest.fixture
def small_disk(ferry, slurm):
    disk = ferry.folder(ferry.root / "small")
    slurm.admin("mount", "-t", "tmpfs", "-o", "size=96m,mode=1777", "tmpfs", disk)
    yield disk
    slurm.admin("umount", "--lazy", disk)


def test_lagging_hosts_run_each_task_once(ferry, lagging):
    probe = ferry.probe("gate; sleep 0.02")
    waiting = ferry.background("run", probe.script, "--each", "i=1..600", *ONE_WORKER_A_NODE)
    assert sorted(start.host for start in probe.await_starts(4)) == NODES
    probe.open()
    assert waiting.finish() == 0
    assert ferry.logs() == outputs(600)
    assert probe.start_counts() == once_each(600)
    ferry.await_idle()


def test_a_lost_workers_results_are_not_redone_for_being_slow_to_appear(ferry, lagging):
    probe = ferry.probe("gate; ((FERRY_TASK != 100)) || ! mkdir died 2>/dev/null || { kill -9 $PPID; exit; }")
    run = ferry.unattended(probe.script, "--each", "i=1..200", *ONE_WORKER_A_NODE)
    probe.await_starts(4)
    probe.open()
    assert ferry.await_end(run) == "done"
    assert probe.start_counts() == {**once_each(200), 100: 2}
    ferry("wait", run["id"])
    assert ferry.logs() == outputs(200)


def test_cancel_and_resume_on_lagging_hosts(ferry, lagging):
    probe = ferry.probe("gate")
    run = ferry.detach(probe.script, "--each", "i=1..20", *ONE_WORKER_A_NODE)
    probe.await_starts(4)
    ferry("cancel", run)
    probe.open()
    assert ferry.json("resume", run)["tasks"] == counts(done=20)
    assert len(probe.ends()) == 20
    assert ferry.logs() == outputs(20)


@pytest.mark.parametrize("cluster", ["local", "slurm"])
def test_a_full_disk_stops_the_run_resumably_and_says_so(ferry, slurm, small_disk, cluster):
    ferry.configure(cluster, workspace=str(small_disk / "ferry"))
    probe = ferry.probe("((FERRY_TASK < 3)) || gate; head -c 1000000 /dev/zero")
    run = ferry.detach(probe.script, "--each", "i=1..10", "--workers", 1, "--on", cluster)
    probe.await_start_of(3)
    slurm.alice("cp", "/dev/zero", small_disk / "ballast", check=False)
    probe.open()
    ferry.await_idle()
    assert re.search("disk|space", ferry("wait", run, code=1).err)
    status = ferry.status(run)
    assert (status["stopped"], status["tasks"]["failed"]) == ("disk_full", 0)
    slurm.alice("rm", small_disk / "ballast")
    assert ferry.json("resume", run)["tasks"] == counts(done=10)
    logs = ferry.logs(run)
    assert (logs.count("\0"), logs.replace("\0", "")) == (10_000_000, outputs(10))
    assert probe.start_counts()[1] == 1
