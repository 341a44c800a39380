"""Polling, so that a test takes no longer than the thing it waits for."""
import time


def until(condition, what, timeout=60):
    """Returns the first true value of condition()."""
    deadline = time.monotonic() + timeout
    pause = 0.02
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"waited {timeout} s for {what}")
        time.sleep(pause)
        pause = min(pause * 1.5, 0.3)
    return value


def throughout(seconds, condition, what):
    """For what must not happen, and so has no moment to wait for."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        if not condition():
            raise AssertionError(f"no longer true: {what}")
        time.sleep(0.1)
