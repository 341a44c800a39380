"""Finds a sandbox's processes by a variable they inherit, which setsid and orphaning do not shed."""
import contextlib
import os
import signal
from pathlib import Path

MARK = "E2E_SANDBOX"


def marked(value):
    """Maps the id of each live process that carries the mark to its command line."""
    wanted = os.fsencode(f"{MARK}={value}")
    found = {}
    for entry in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if wanted in (entry / "environ").read_bytes().split(b"\0"):
                found[int(entry.name)] = os.fsdecode((entry / "cmdline").read_bytes()).replace("\0", " ")
    return found


def kill_marked(value):
    """Returns whether there was none to kill."""
    pids = marked(value)
    for pid in pids:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    return not pids
