import shutil

import pytest

from harness.schedulers.base import link_programs
from harness.schedulers.commands import COMMANDS
from harness.schedulers.here import SUBMITTERS, Local, StoodIn
from harness.schedulers.installed import Installed, setting
from harness.schedulers.on_testbed import GridEngineSite, SlurmSite

INSTALLED = setting("SCHEDULER")
ON_TESTBED = {"slurm": SlurmSite, "gridengine": GridEngineSite}


def pytest_generate_tests(metafunc):
    """A test runs on every scheduler, less those that its marks `only` and `but` leave out."""
    if "scheduler" not in metafunc.fixturenames:
        return
    names = ["local", *COMMANDS]
    for mark in metafunc.definition.iter_markers():
        if mark.name in ("only", "but"):
            names = [name for name in names if (name in mark.args) == (mark.name == "only")]
    if not INSTALLED:
        cases = [pytest.param(name, marks=[pytest.mark.cluster] * (name in ON_TESTBED)) for name in names]
    elif INSTALLED in COMMANDS:
        other = pytest.mark.skipif(INSTALLED not in names, reason=f"only for {', '.join(names)}")
        cases = [pytest.param(INSTALLED, marks=[other, pytest.mark.timeout(0)])]  # each wait has a limit
    else:
        raise pytest.UsageError(f"FERRY_TEST_SCHEDULER is one of {', '.join(COMMANDS)}")
    metafunc.parametrize("scheduler", cases)


@pytest.fixture(scope="session")
def programs(tmp_path_factory):
    return link_programs(tmp_path_factory.mktemp("programs"), but=SUBMITTERS)


@pytest.fixture
def site(scheduler, request, tmp_path_factory):
    failures = request.session.testsfailed
    if INSTALLED:
        made = Installed(scheduler)
    elif scheduler in ON_TESTBED:
        made = ON_TESTBED[scheduler](request.getfixturevalue("testbed"))
    else:
        places = tmp_path_factory.mktemp("box"), request.getfixturevalue("programs")
        made = Local(*places) if scheduler == "local" else StoodIn(scheduler, *places)
    print(f"sandbox: {made.ferry.root}")
    yield made
    made.close()
    if INSTALLED and request.session.testsfailed == failures:
        shutil.rmtree(made.ferry.root, ignore_errors=True)


@pytest.fixture
def ferry(site):
    return site.ferry
