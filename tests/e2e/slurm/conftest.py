import os
import shutil
import tempfile
from pathlib import Path

import pytest

from harness.testbed import FerryOnSlurm, Slurm


@pytest.fixture(scope="session")
def testbed(request):
    """One cluster for each pytest process. Its folder is kept if a test failed, for the logs."""
    if os.geteuid() != 0:
        pytest.skip("the test cluster needs root")
    cluster = Slurm(Path(tempfile.mkdtemp(prefix="ferry-e2e-", dir="/var/tmp")))
    try:
        cluster.up()
        yield cluster
    finally:
        cluster.testbed("down")
    if not request.session.testsfailed:
        shutil.rmtree(cluster.state)


@pytest.fixture
def slurm(testbed):
    yield testbed
    testbed.reset()


@pytest.fixture
def ferry(slurm):
    sandbox = FerryOnSlurm(slurm, slurm.home / f"box{len(list(slurm.home.glob('box*')))}")
    print(f"sandbox: {sandbox.root}")
    # A 20-minute task fills a job of the shortest length, so --workers alone decides how many there are.
    sandbox.configure("slurm", account="def-alice", mem="100M", time="20m", poll_interval="2s")
    yield sandbox
    sandbox.close()
