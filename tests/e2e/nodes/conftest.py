"""MPI, GPUs and interactive work: on local, Slurm and Grid Engine, or on those that the mark `only` names."""
import contextlib
import os
from pathlib import Path

import pytest

from harness.samples import MPI_AS_ROOT
from harness.schedulers.by_name import ON_TESTBED, cases_for, make_site


def pytest_generate_tests(metafunc):
    only = metafunc.definition.get_closest_marker("only")
    metafunc.parametrize("scheduler", cases_for(only.args if only else ["local", *ON_TESTBED]))


@pytest.fixture
def site(scheduler, request):
    made = make_site(scheduler, request)
    if scheduler in ON_TESTBED:
        made.configure(mem="1G")
    else:
        made.ferry.env.update(MPI_AS_ROOT)
    print(f"sandbox: {made.ferry.root}")
    yield made
    made.close()


@pytest.fixture
def ferry(site):
    return site.ferry


@pytest.fixture
def two_nodes(site):
    return ["--nodes", 2] * (site.name != "local")


@pytest.fixture
def await_nothing_left(ferry):
    """A rank on another host may lack the sandbox's mark, so processes are also looked for by folder."""
    def works_here(process):
        with contextlib.suppress(OSError):
            return Path(os.readlink(process / "cwd")).is_relative_to(ferry.root)

    def wait():
        ferry.await_idle()
        ferry.until(lambda: not any(map(works_here, Path("/proc").glob("[0-9]*"))), "every rank to end")

    return wait
