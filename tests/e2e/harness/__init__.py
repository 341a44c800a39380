"""What the tests share. See ../README.md."""
import pytest

pytest.register_assert_rewrite("harness.client", "harness.testbed")
