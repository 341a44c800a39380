import functools

import pytest

from harness.dashboard import Dashboard


@pytest.fixture
def dashboard(ferry):
    """Starts `ferry web` with these options. It ends with the sandbox."""
    return functools.partial(Dashboard, ferry)
