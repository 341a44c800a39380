import platform
import shutil
import tempfile
from pathlib import Path

import pytest

from harness.client import PROGRAM
from harness.installing import Newcomer, make


@pytest.fixture(scope="session")
def packages(tmp_path_factory):
    return [Path(path) for path in
            make("package.sh", tmp_path_factory.mktemp("dist"), f"{platform.machine()}={PROGRAM}")]


@pytest.fixture
def tarball(packages):
    return packages[0]


@pytest.fixture
def deb(packages):
    return packages[1]


@pytest.fixture
def newcomer():
    # Only their owner can enter pytest's own folders.
    root = Path(tempfile.mkdtemp(prefix="ferry-newcomer-", dir="/var/tmp"))
    sandbox = Newcomer(root)
    yield sandbox
    sandbox.close()
    shutil.rmtree(root)


@pytest.fixture
def installed(newcomer, tarball):
    newcomer.install(tarball)
    newcomer.put_on_path()
    return newcomer
