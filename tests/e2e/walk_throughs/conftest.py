"""The places where a walk-through's reader sits: a laptop, or a login node of the test cluster."""
import contextlib

import pytest

from harness.laptop import Laptop
from harness.schedulers.on_testbed import GridEngineSite, SlurmSite


@pytest.fixture
def laptop(alice, tmp_path_factory):
    """It knows no cluster yet."""
    with contextlib.closing(Laptop(alice, tmp_path_factory.mktemp("laptop"))) as sandbox:
        print(f"laptop: {sandbox.root}")
        sandbox.patience = 180  # as on a login node
        yield sandbox


@pytest.fixture
def slurm_site(testbed):
    """Its `ferry` is a sandbox on the login node."""
    with contextlib.closing(SlurmSite(testbed)) as site:
        print(f"sandbox: {site.ferry.root}")
        yield site


@pytest.fixture
def gridengine_site(testbed):
    """The same, with Slurm hidden."""
    with contextlib.closing(GridEngineSite(testbed)) as site:
        print(f"sandbox: {site.ferry.root}")
        yield site
