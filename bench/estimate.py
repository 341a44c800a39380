"""Whether what `estimate` proposes is enough, and how far it is above the peak that is measured here."""
import contextlib
import json
import os
import random
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from .report import figure, megabytes, target
from .sandbox import PROGRAM, Sandbox, sandbox

PYTHON = ["python3", str(Path(__file__).with_name("programs") / "costs.py")]
R = ["Rscript", str(Path(__file__).with_name("programs") / "costs.R")]


@dataclass
class Case:
    name: str
    command: list[str]
    values: list[str]
    small: str = ""  # sizes for --scale


def tasks(count: int) -> list[str]:
    return [str(number) for number in range(1, count + 1)]


def cases(seed: str, box: Sandbox) -> list[Case]:
    dice = random.Random(seed)
    files = [f"{number}.txt" for number in range(12)]
    for name in files:
        (box.home / name).write_text(dice.randbytes(int(2e6 * dice.lognormvariate(0, 0.8))).hex("\n", 4))
    swept = {"flat": 12, "skewed": 20, "random": 20, "late_spike": 2, "growing": 12, "forking": 2,
             "threaded": 2}
    return [
        *(Case(kind, [*PYTHON, kind, seed], tasks(count)) for kind, count in swept.items()),
        Case("regression", [*R, "regression", seed], tasks(8)),
        Case("mclapply", [*R, "mclapply", seed], tasks(2)),
        Case("sort, by file", ["sort", "--parallel=1", "-o", "/dev/null"], files),
        Case("linear", [*PYTHON, "linear", seed], ["30000000"], "500000,1000000,2000000,4000000"),
        Case("quadratic time", [*PYTHON, "quadratic_time", seed], ["32000"], "1000,2000,4000,6000"),
        Case("quadratic memory", [*R, "distances", seed], ["20000"], "2000,3000,4000,6000"),
        Case("n log n", [*R, "sorting", seed], ["50000000"], "1000000,2000000,4000000,8000000"),
    ]


def memory_of_tree(pid: int) -> int:
    """Shared pages count once."""
    with contextlib.suppress(OSError, IndexError):
        own = int(Path(f"/proc/{pid}/smaps_rollup").read_text().split("Pss:")[1].split()[0]) * 1024
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        return own + sum(memory_of_tree(int(child)) for child in children)
    return 0


def true_peak(command: list[str], box: Sandbox) -> int:
    """Without ferry: the kernel's mark for the largest process, or the most that the tree held at once."""
    timed = subprocess.Popen(["/usr/bin/time", "-f", "%M", *command], cwd=box.home, env=box.env,
                             stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    most = 0
    while timed.poll() is None:
        most = max(most, memory_of_tree(timed.pid))
        time.sleep(0.02)
    return max(most, int(timed.communicate()[1].split()[-1]) * 1024)


def try_case(case: Case, box: Sandbox) -> tuple[bool, float]:
    sweep = ["--each", "n=" + ",".join(case.values)]
    scale = ["--scale", f"n={case.small}"] if case.small else []
    _, found = box.ferry("estimate", "--on", "local", *sweep, *scale, "--", *case.command)
    limits = ["--mem", f"{found['mem_bytes'] // 1024}K", "--time", f"{found['time_seconds']}s",
              "--cpus", str(found["cpus"])]
    run = subprocess.run([PROGRAM, "run", "--on", "local", "--json", "--keep-going", *limits, *sweep, "--",
                          *case.command], cwd=box.home, env=box.env, stdin=subprocess.DEVNULL,
                         capture_output=True)
    killed = json.loads(run.stdout)["tasks"]["failed"]
    longest = max(row["seconds"] for row in box.ferry("tasks", "last")[1])
    peak = max(true_peak([*case.command, value], box) for value in case.values)
    ratio = found["mem_bytes"] / peak
    figure(case.name, f"{ratio:.2f} x",
           f"of {megabytes(peak)}; {found['time_seconds']} s for {longest:.1f} s; "
           f"{found['cpus']} of {len(os.sched_getaffinity(0))} cores"
           + (f"; {killed} KILLED" if killed else ""))
    return killed == 0, ratio


def measure(rounds: int) -> None:
    results = []
    for seed in tasks(rounds):
        print(f"  seed {seed}: the memory that is asked for, over the true peak", flush=True)
        with sandbox() as box:
            results += [try_case(case, box) for case in cases(seed, box)]
    spared = sum(is_whole for is_whole, _ in results)
    middle = median(ratio for _, ratio in results)
    figure("cases with no task killed", f"{spared} of {len(results)}",
           target(spared >= 0.95 * len(results), "95%"))
    figure("median request", f"{middle:.2f} x", target(middle <= 1.3, "at most 1.3 x"))
