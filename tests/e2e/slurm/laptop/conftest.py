import contextlib

import pytest

from harness.laptop import Laptop


@pytest.fixture
def new_laptop(alice, tmp_path_factory):
    def make():
        sandbox = Laptop(alice, tmp_path_factory.mktemp("laptop"))
        print(f"laptop: {sandbox.root}")
        stack.callback(sandbox.close)
        return sandbox

    with contextlib.ExitStack() as stack:
        yield make


@pytest.fixture
def laptop(new_laptop):
    """It knows no cluster yet."""
    return new_laptop()


@pytest.fixture
def ferry(laptop):
    """The laptop, with the cluster added as its default "hpc": by key, and with no scheduler to wait for."""
    laptop.add()
    return laptop
