import pytest

from harness.client import SMALL_JOBS
from harness.testbed import FerryOnSlurm


@pytest.fixture
def slurm(testbed):
    yield testbed
    testbed.reset()


@pytest.fixture
def ferry(slurm):
    sandbox = FerryOnSlurm(slurm, slurm.new_box())
    print(f"sandbox: {sandbox.root}")
    sandbox.configure("slurm", account="def-alice", **SMALL_JOBS)
    yield sandbox
    sandbox.close()
