"""ferry_lapply() beside R's other ways to do the same, each a whole process with two workers, in one R."""
import math
import tempfile
from pathlib import Path
from statistics import median

from .report import figure, seconds, target
from .sandbox import PROGRAM, PROJECT, BenchError, sandbox

TOOLS = PROJECT / "build/tools/r-peers/bin"
WORK = {"tiny": "100,000 tiny calls", "million": "1,000,000 tiny calls", "shared": "A 200 MB shared object",
        "uneven": "128 calls, of which 8 take 100 times as long"}
PEERS = ["parLapply", "future.apply", "mirai", "clustermq"]
PATIENCE = 120
SLOW = 10  # a tool that takes longer is run once


def run(tool: str, work: str, library: str) -> tuple[float, str]:
    with sandbox() as box:
        box.env |= {"PATH": f"{TOOLS}:{box.env['PATH']}", "R_LIBS": library, "FERRY_BIN": str(PROGRAM),
                    "TMPDIR": str(box.home)}
        script = f'timeout {PATIENCE} Rscript "$@"; status=$?; exit $((status == 124 ? 0 : status))'
        elapsed, digest = box.execute("sh", "-c", script, "sh", str(Path(__file__).with_suffix(".R")),
                                      tool, work)
        return (elapsed, digest.splitlines()[-1]) if elapsed < PATIENCE else (math.inf, "")


def compare(work: str, library: str, repeats: int) -> None:
    times: dict[str, list[float]] = {tool: [] for tool in ["ferry", *PEERS]}
    digests = set()
    for _ in range(repeats):
        for tool, taken in times.items():
            if not taken or taken[0] < SLOW:
                elapsed, digest = run(tool, work, library)
                taken.append(elapsed)
                digests.add(digest)
    if len(digests - {""}) != 1 or math.inf in times["ferry"]:
        raise BenchError(f"the results differ: {digests}")
    ours = median(times["ferry"])
    print(f"  {WORK[work]}; medians of {repeats} rounds")
    figure("ferry_lapply(.seed = 1)", seconds(ours))
    for peer in PEERS:
        theirs = median(times[peer])
        bars = [2, 1.25, 1] if peer == "parLapply" and work != "uneven" else [1]
        marks = " ".join(target(ours / theirs < bar, f"under {bar}") for bar in bars)
        if theirs == math.inf:
            figure(peer, f"over {PATIENCE} s", marks)
        else:
            figure(peer, seconds(theirs), f"ferry takes {ours / theirs:.2f} x  {marks}")


def measure(repeats: int) -> None:
    if not TOOLS.exists():
        raise BenchError("the peers are missing: ./dev bench installs them, with micromamba")
    with tempfile.TemporaryDirectory() as library:
        with sandbox() as box:
            box.execute(str(TOOLS / "R"), "CMD", "INSTALL", "--no-docs", "-l", library, str(PROJECT / "r"))
        for work in WORK:
            compare(work, library, repeats)
