"""Peak resident memory of ferry's processes."""
import contextlib
import os
import re
import subprocess
import threading
from collections.abc import Iterator
from pathlib import Path

from .sandbox import PROGRAM, BenchError, Sandbox


def command_peak(box: Sandbox, *args: str) -> tuple[int, int]:
    """Returns a ferry command's peak, and the number of bytes it printed.

    GNU time starts it: a direct child would inherit this larger process's peak.
    """
    record = box.home / "peak"
    command = ["/usr/bin/time", "--format=%M", f"--output={record}", str(PROGRAM), *args]
    printed = 0
    with subprocess.Popen(command, env=box.env, cwd=box.home, stdout=subprocess.PIPE) as process:
        assert process.stdout is not None
        while chunk := process.stdout.read(1 << 20):
            printed += len(chunk)
    if process.returncode != 0:
        raise BenchError(f"ferry {' '.join(args)} exited {process.returncode}")
    return int(record.read_text()) * 1024, printed


def sample(box: Sandbox, peaks: dict[str, int]) -> None:
    mark = os.fsencode(f"HOME={box.home}")
    for entry in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if not (entry / "exe").readlink().name.startswith(("ferry", PROGRAM.name)):
                continue
            if mark not in (entry / "environ").read_bytes().split(b"\0"):
                continue
            words = os.fsdecode((entry / "cmdline").read_bytes()).split("\0")[1:3]
            role = " ".join(word for word in words if re.fullmatch(r"[a-z_][a-z_-]*", word))
            peak = re.search(r"VmHWM:\s*(\d+)", (entry / "status").read_text())
            if role and peak:
                peaks[role] = max(peaks.get(role, 0), int(peak[1]) * 1024)


@contextlib.contextmanager
def watch_peaks(box: Sandbox) -> Iterator[dict[str, int]]:
    """Gathers the peak of the sandbox's ferry processes by subcommand, for those that nobody here waits on.

    The kernel keeps the high-water mark, so sampling misses only a process's last tenth of a second.
    """
    peaks: dict[str, int] = {}
    finished = threading.Event()

    def watch() -> None:
        while not finished.wait(0.1):
            sample(box, peaks)

    thread = threading.Thread(target=watch)
    thread.start()
    try:
        yield peaks
    finally:
        finished.set()
        thread.join()
