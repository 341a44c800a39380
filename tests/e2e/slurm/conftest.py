import pytest

from harness.testbed import FerryOnSlurm


@pytest.fixture
def slurm(testbed):
    yield testbed
    testbed.reset()


@pytest.fixture
def ferry(slurm):
    sandbox = FerryOnSlurm(slurm, slurm.new_box())
    print(f"sandbox: {sandbox.root}")
    # A 20-minute task fills a job of the shortest length, so --workers alone decides how many there are.
    sandbox.configure("slurm", account="def-alice", mem="100M", time="20m", poll_interval="2s")
    yield sandbox
    sandbox.close()
