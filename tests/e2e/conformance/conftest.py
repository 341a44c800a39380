import shutil

import pytest

from harness.schedulers.by_name import cases_for, make_site
from harness.schedulers.commands import COMMANDS
from harness.schedulers.installed import Installed, setting

INSTALLED = setting("SCHEDULER")


def pytest_generate_tests(metafunc):
    """A test runs on every scheduler, less those that its marks `only` and `but` leave out."""
    if "scheduler" not in metafunc.fixturenames:
        return
    names = ["local", *COMMANDS]
    for mark in metafunc.definition.iter_markers():
        if mark.name in ("only", "but"):
            names = [name for name in names if (name in mark.args) == (mark.name == "only")]
    if not INSTALLED:
        cases = cases_for(names)
    elif INSTALLED in COMMANDS:
        other = pytest.mark.skipif(INSTALLED not in names, reason=f"only for {', '.join(names)}")
        cases = [pytest.param(INSTALLED, marks=[other, pytest.mark.timeout(0)])]  # each wait has a limit
    else:
        raise pytest.UsageError(f"FERRY_TEST_SCHEDULER is one of {', '.join(COMMANDS)}")
    metafunc.parametrize("scheduler", cases)


@pytest.fixture
def site(scheduler, request):
    failures = request.session.testsfailed
    made = Installed(scheduler) if INSTALLED else make_site(scheduler, request)
    print(f"sandbox: {made.ferry.root}")
    yield made
    made.close()
    if INSTALLED and request.session.testsfailed == failures:
        shutil.rmtree(made.ferry.root, ignore_errors=True)


@pytest.fixture
def ferry(site):
    return site.ferry
