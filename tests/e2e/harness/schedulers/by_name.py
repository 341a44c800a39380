"""The sites that the tests make for themselves, by their scheduler's name."""
import pytest

from .here import Local, StoodIn
from .on_testbed import GridEngineSite, SlurmSite

ON_TESTBED = {"slurm": SlurmSite, "gridengine": GridEngineSite}


def cases_for(names):
    return [pytest.param(name, marks=[pytest.mark.cluster] * (name in ON_TESTBED)) for name in names]


def make_site(name, request):
    """Asks only for the fixtures that this site needs, so that the others start no cluster."""
    fixture = request.getfixturevalue
    if name in ON_TESTBED:
        return ON_TESTBED[name](fixture("testbed"))
    places = fixture("tmp_path_factory").mktemp("box"), fixture("programs")
    return Local(*places) if name == "local" else StoodIn(name, *places)
