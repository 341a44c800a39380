"""`usage import` and `usage report` on a large sacct dump, beside a whole R process that only reads it."""
import json
import random
import shutil
import time
from pathlib import Path
from statistics import median

from .report import figure, megabytes, seconds, target
from .sandbox import PROGRAM, BenchError, Sandbox, sandbox

FIRST_DAY = 1_700_000_000
FREAD = ("x <- data.table::fread(commandArgs(TRUE), sep = '|', header = FALSE, quote = '', nThread = 2); "
         "cat(nrow(x))")
KEYS = ("user", "queue", "day", "month", "size")


def write_dump(path: Path, rows: int) -> int:
    """XDMoD's 26 columns: 2,000 users in 8 queues, a million jobs a year. Returns the core seconds."""
    chance = random.Random(1)
    total = 0

    def date(moment: int) -> str:
        return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(moment))

    with path.open("w") as dump:
        for job in range(1, rows + 1):
            user, queue = int(2000 * chance.random() ** 3), chance.randrange(8)
            cores = 1 << int(8 * chance.random() ** 3)
            wall = min(int(chance.lognormvariate(7, 2)), 7 * 86_400)
            submit = FIRST_DAY + job * 31
            start = submit + min(int(chance.lognormvariate(5, 2.5)), 30 * 86_400)
            state = chance.choice(("COMPLETED",) * 7 + ("FAILED", "TIMEOUT", f"CANCELLED by {user}"))
            gpu = "gres/gpu=1," if queue == 0 else ""
            resources = f"billing={cores},cpu={cores},{gpu}mem={4 * cores}G,node=1"
            elapsed = f"{wall // 86_400}-" * (wall >= 86_400) + date(wall)[11:]
            dump.write(f"{job}|{job}|hpc|queue{queue}|normal|def-pi{user // 6}|pi{user // 6}|{user // 6}|"
                       f"user{user}|{user}|{date(submit)}|{date(submit)}|{date(start)}|{date(start + wall)}|"
                       f"{elapsed}|0:0|{state}|1|{cores}|{cores}|{4 * cores}G|{resources}|{resources}|"
                       f"7-00:00:00|node{job % 997}|analysis-{chance.getrandbits(64):016x}\n")
            total += wall * cores
    return total


def timed(box: Sandbox, *words: str) -> tuple[float, int, str]:
    """The seconds, the peak memory and the output of a ferry command."""
    peak = box.home / "peak"
    elapsed, text = box.execute("/usr/bin/time", "-f%M", f"-o{peak}", str(PROGRAM), "usage", *words, "--json",
                                "--timezone", "UTC")
    return elapsed, int(peak.read_text()) * 1024, text


def measure_size(box: Sandbox, rows: int, repeats: int, with_peer: bool) -> dict[str, float]:
    dump = box.home / "jobs.sacct"
    core_seconds = write_dump(dump, rows)
    times: dict[str, list[float]] = {}
    peaks: dict[str, int] = {}

    def take(name: str, *words: str) -> str:
        elapsed, peak, text = timed(box, *words)
        times.setdefault(name, []).append(elapsed)
        peaks[name] = max(peaks.get(name, 0), peak)
        return text

    for _ in range(repeats):
        if with_peer:
            elapsed, count = box.execute("Rscript", "-e", FREAD, str(dump))
            if int(count) != rows:
                raise BenchError(f"fread read {count} rows")
            times.setdefault("fread", []).append(elapsed)
        shutil.rmtree(box.home / ".local/state/ferry", ignore_errors=True)
        take("import", "import", str(dump))
        take("import again", "import", str(dump))
        for key in KEYS:
            total = json.loads(take(f"report by {key}", "report", "--by", key))["total"]
            if (total["jobs"], total["core_seconds"]) != (rows, core_seconds):
                raise BenchError(f"the totals by {key} are wrong: {total}")
    store = box.home / ".local/state/ferry/usage.sqlite"
    print(f"{rows:,} rows: {megabytes(dump.stat().st_size)}, a store of {megabytes(store.stat().st_size)}")
    found = {name: median(taken) for name, taken in times.items()}
    for name, taken in found.items():
        note = f"{megabytes(peaks[name])} at most" if name in peaks else ""
        if with_peer and name != "fread":
            ratio, most = taken / found["fread"], 1 / 30 if name.startswith("report") else 1
            note += f", {ratio:.3f} x fread {target(ratio <= most, f'at most {most:.3f} x')}"
        figure(name, seconds(taken), note)
    return found


def measure(rows: int, repeats: int) -> None:
    with sandbox() as box:
        small = measure_size(box, rows, repeats, with_peer=True)
        large = measure_size(box, 10 * rows, min(repeats, 3), with_peer=False)
    for name, taken in large.items():
        figure(f"{name}, at ten times the rows", f"{taken / small[name]:.1f} x")
