import os
import shutil
import tempfile
from pathlib import Path

import pytest

from harness import r_package
from harness.accounting import Usage
from harness.client import PROGRAM, Ferry
from harness.laptop import Account
from harness.repository import Repository
from harness.schedulers.base import link_programs
from harness.schedulers.here import SUBMITTERS
from harness.testbed import Slurm


def pytest_itemcollected(item):
    if "testbed" in item.fixturenames:
        item.add_marker(pytest.mark.cluster)


@pytest.fixture(scope="session", autouse=True)
def program_is_built():
    if not PROGRAM.exists():
        pytest.fail(f"{PROGRAM} is missing: run ./dev build", pytrace=False)


@pytest.fixture
def ferry(tmp_path_factory):
    # Not tmp_path: that is named after the test, and would put its key words into ferry's messages.
    sandbox = Ferry(tmp_path_factory.mktemp("box"))
    sandbox.configure(default_cluster="local")
    sandbox.configure("local", cores=4, memory="8G")
    yield sandbox
    sandbox.close()


@pytest.fixture(scope="session")
def programs(tmp_path_factory):
    """Takes the place of /usr/bin in PATH, and has no scheduler's commands."""
    return link_programs(tmp_path_factory.mktemp("programs"), but=SUBMITTERS)


@pytest.fixture
def usage(ferry):
    return Usage(ferry)


@pytest.fixture
def repository(ferry, tmp_path_factory):
    """The sandbox's mirror."""
    served = Repository(tmp_path_factory.mktemp("repository"))
    ferry.configure(mirror=served.url, bioc_mirror=served.url)
    yield served
    served.close()


@pytest.fixture(scope="session")
def r_library(tmp_path_factory):
    return r_package.install(tmp_path_factory.mktemp("library"))


@pytest.fixture
def r(ferry, r_library):
    """R sessions in the sandbox, with the ferry package."""
    return r_package.Sessions(ferry, r_library)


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
def alice(testbed):
    account = Account(testbed)
    yield account
    account.close()
