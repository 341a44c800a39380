"""A very large sweep on this machine: the time of submit and status, files, and memory."""
import time
from statistics import median

from .memory import command_peak, watch_peaks
from .report import figure, megabytes, seconds, target
from .sandbox import BenchError, Sandbox, sandbox

STATUS_EVERY = 5  # seconds


def follow(box: Sandbox, tasks: int) -> list[float]:
    """Waits for the run's end, and returns how long each `status` on the way took."""
    times = []
    while True:
        elapsed, status = box.ferry("status", "last")
        times.append(elapsed)
        if status["state"] not in ("waiting", "running"):
            break
        time.sleep(STATUS_EVERY)
    if status["tasks"]["done"] != tasks:
        raise BenchError(f"the run ended {status['state']}, with {status['tasks']}")
    return times


def measure(tasks: int) -> None:
    scale = max(1.0, tasks / 1e6)  # beyond a million, time and memory may grow linearly
    print(f"  {tasks:,} x /bin/true at -j 2; `status` every {STATUS_EVERY} s", flush=True)
    with sandbox() as box:
        with watch_peaks(box) as peaks:
            start = time.perf_counter()
            submit, _ = box.ferry("run", "--on", "local", "-j", "2", "--detach", "--each", f"i=1..{tasks}",
                                  "--", "/bin/true")
            during = follow(box, tasks)
            total = time.perf_counter() - start
        after = [box.ferry("status", "last")[0] for _ in range(5)]
        files = [path for path in box.home.rglob("*") if not path.is_dir()]
        size = sum(path.lstat().st_size for path in files)
        for command in "status", "wait", "tasks", "logs":
            options = [] if command == "logs" else ["--json"]
            peaks[command] = max(peaks.get(command, 0), command_peak(box, command, "last", *options)[0])

    def timed(label: str, value: float, limit: float) -> None:
        figure(label, seconds(value), target(value <= limit * scale, f"at most {limit * scale:g} s"))

    figure("the whole run", seconds(total), f"{tasks / total:,.0f} tasks a second")
    timed("submit", submit, 0.2)
    timed("status while running, median", median(during), 0.3)
    timed("status while running, slowest", max(during), 0.3)
    timed("status afterwards, median", median(after), 0.3)
    figure("files", str(len(files)), target(len(files) < 200, "under 200"))
    figure("their size", megabytes(size))
    for role, peak in sorted(peaks.items()):
        figure(f"peak memory of ferry {role}", megabytes(peak),
               target(peak < 50e6 * scale, f"under {50 * scale:g} MB"))
