from pathlib import Path

import pytest

from harness.box import Box
from harness.laptop import Account, Laptop
from harness.schedulers.base import link_programs
from harness.schedulers.here import SUBMITTERS, StoodIn

STORED = Path(__file__).parents[1] / "stored_homes"


@pytest.fixture
def box(tmp_path_factory):
    sandbox = Box(tmp_path_factory.mktemp("box"))
    yield sandbox
    sandbox.close()


@pytest.fixture(params=sorted(STORED.iterdir()), ids=lambda path: path.name)
def release(request):
    """The folder of what one release wrote."""
    return request.param


@pytest.fixture
def here(box, release):
    """A home with the ended runs of record.py's `here`."""
    box.unpack(release / "here.tar.gz")
    return box


@pytest.fixture
def laptop(box, release):
    """A laptop and its cluster, as record.py's `laptop` left them."""
    box.unpack(release / "laptop.tar.gz")
    return box


@pytest.fixture
def site(tmp_path_factory):
    """The stand-in for PBS Pro."""
    programs = link_programs(tmp_path_factory.getbasetemp() / "no-submitters", but=SUBMITTERS)
    made = StoodIn("pbs", tmp_path_factory.mktemp("box"), programs)
    yield made
    made.close()


@pytest.fixture
def real_laptop(testbed, tmp_path_factory):
    """It reaches the test cluster by the real ssh."""
    alice = Account(testbed)
    sandbox = Laptop(alice, tmp_path_factory.mktemp("laptop"))
    yield sandbox
    sandbox.close()
    alice.close()
