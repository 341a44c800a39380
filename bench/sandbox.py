"""A throw-away home for ferry, so that a benchmark neither reads nor leaves the user's settings and runs."""
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

PROJECT = Path(__file__).resolve().parents[1]
PROGRAM = Path(os.environ.get("FERRY_BIN", PROJECT / "build/ferry")).resolve()


class BenchError(Exception):
    """The work was not done properly, so its figures mean nothing."""


def execute(command: Sequence[str], env: dict[str, str], cwd: Path) -> tuple[float, str]:
    """Returns the seconds that a command took, and its output."""
    start = time.perf_counter()
    done = subprocess.run(command, env=env, cwd=cwd, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    elapsed = time.perf_counter() - start
    if done.returncode != 0:
        raise BenchError(f"{' '.join(command)} exited {done.returncode}:\n{done.stderr[-2000:]}")
    return elapsed, done.stdout


def check_recorded(rows: list[dict[str, Any]], count: int) -> None:
    """Speed counts only if every task has its status, time and memory on record."""
    good = {row["task"] for row in rows
            if row["state"] == "done" and row["exit_code"] == 0 and row["seconds"] is not None
            and row["cpu_seconds"] is not None and row["max_rss_bytes"]}
    if len(rows) != count or good != set(range(1, count + 1)):
        raise BenchError(f"only {len(good)} of {count} tasks have a recorded status, time and memory")


class Sandbox:
    def __init__(self, home: Path) -> None:
        self.home = home
        self.env = {"HOME": str(home), "USER": os.environ.get("USER", "bench"), "PATH": "/usr/bin:/bin",
                    "LANG": "C.UTF-8"}

    def execute(self, *command: str) -> tuple[float, str]:
        return execute(command, self.env, self.home)

    def ferry(self, command: str, *args: str) -> tuple[float, Any]:
        """Returns the seconds that a ferry command took, and its JSON answer."""
        elapsed, text = self.execute(str(PROGRAM), command, "--json", *args)
        return elapsed, json.loads(text)


@contextmanager
def sandbox() -> Iterator[Sandbox]:
    if not PROGRAM.exists():
        raise BenchError(f"{PROGRAM} is missing: run ./dev build")
    # /tmp is often in memory, which would flatter ferry's writes.
    with tempfile.TemporaryDirectory(prefix="ferry-bench-", dir=os.environ.get("TMPDIR", "/var/tmp")) as home:
        box = Sandbox(Path(home))
        try:
            yield box
        finally:
            box.execute(str(PROGRAM), "cancel", "--all", "--on", "local", "--yes")
