"""A fresh clone of the last commit. ccache serves its build, since the checkout has just been built."""
import os
import subprocess

import pytest

from harness.client import PROJECT
from harness.installing import install_r_package, run_main_job, squares_from_r

pytestmark = [pytest.mark.skipif(not (PROJECT / ".git").exists(), reason="this is no git checkout"),
              pytest.mark.timeout(3600)]  # enough for a build with no cache


def succeed(*command, **options):
    done = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                          text=True, **options)
    assert done.returncode == 0, done.stdout[-4000:]
    return done.stdout


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clone") / "ferry"
    succeed("git", "clone", "--depth=1", PROJECT.as_uri(), folder)
    # With the real home folder, for ccache's and npm's caches.
    succeed("./dev", "build", cwd=folder, env={**os.environ, "npm_config_prefer_offline": "true"})
    return folder


@pytest.fixture
def ferry(ferry, clone):
    ferry.program = clone / "build/ferry"
    ferry.env["PATH"] = f"{clone}/build:{ferry.env['PATH']}"
    return ferry


def test_it_runs_the_main_job_and_stays_clean(ferry, clone):
    run_main_job(ferry, clone / "examples/climate")
    assert succeed("git", "status", "--porcelain", cwd=clone) == ""


def test_the_r_package_installs_from_it(ferry, clone):
    install_r_package(ferry, clone / "r")
    assert squares_from_r(ferry) == "1 4 9"


def test_it_makes_the_three_packages(clone):
    succeed("./dev", "package", cwd=clone)
    patterns = ["ferry-*-linux-*.tar.gz", "ferry_*.deb", "ferry_*.tar.gz"]
    assert [len(list((clone / "build/dist").glob(pattern))) for pattern in patterns] == [1, 1, 1]
