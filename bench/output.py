"""One task that prints a great deal: memory must not grow with the output."""
import re
import shutil

from .memory import command_peak
from .report import figure, megabytes, target
from .sandbox import BenchError, sandbox

SMALL = 50_000_000
LARGE = 5_000_000_000
FLAT = 5_000_000  # the growth in memory, for a hundred times the output, that still counts as none

# The task's parent is its worker, whose high-water mark it notes once everything is printed.
TASK = 'yes "a line of output" | head -c "$1"; grep VmHWM "/proc/$PPID/status" >worker-peak'


def peaks_for(size: int) -> dict[str, int]:
    with sandbox() as box:
        if shutil.disk_usage(box.home).free < size * 1.2:
            raise BenchError(f"{box.home.parent} lacks room for {megabytes(size)}: set TMPDIR")
        box.ferry("run", "--on", "local", "--", "sh", "-c", TASK, "sh", str(size))
        worker = int(re.sub(r"\D", "", (box.home / "worker-peak").read_text())) * 1024
        logs, printed = command_peak(box, "logs", "last")
    if printed != size:
        raise BenchError(f"logs gave {printed:,} of {size:,} bytes")
    return {"the worker": worker, "logs": logs}


def measure() -> None:
    small, large = peaks_for(SMALL), peaks_for(LARGE)
    for name in small:
        figure(f"peak memory of {name}, 50 MB printed", megabytes(small[name]))
        figure(f"peak memory of {name}, 5 GB printed", megabytes(large[name]),
               target(large[name] - small[name] < FLAT, f"flat, within {megabytes(FLAT)}"))
