"""Shows that the simulator can fail: plants one bug at a time in a copy of the sources, and plays its seeds.

usage: plant_bugs.py SCRATCH_FOLDER
"""

import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

PROJECT = Path(__file__).resolve().parent.parent
SEEDS = 1000


class Bug(NamedTuple):
    name: str
    file: str
    right: str
    wrong: str


BUGS = [
    Bug("a link that reports failure is believed", "store/claim_log.cpp",
        "return last_folded_ == bytes;", "return false;"),
    Bug("a dead worker's journal is read before the cache time is over", "plan/roll_call.cpp",
        "? ledger_.site().cache_time : 0", "? 0 : 0"),
    Bug("one listing is enough to give a job up", "plan/roll_call.cpp",
        "const bool confirmed = certain ||", "const bool confirmed = true || certain ||"),
    Bug("a listing older than the job counts", "plan/roll_call.cpp",
        "seat.changed_at < sight_.listed_after &&", ""),
    Bug("a duplicate job takes the seat", "repair/duties.cpp",
        "|| (!found->job.empty() && found->job != self.job)", ""),
    Bug("the journal is not synced before a settlement", "store/journal.cpp", "file_->sync();", ""),
    Bug("a gone worker's unstarted tasks are not reopened", "model/fold.cpp",
        "for (const auto& claim : seat.held) ledger_.open.add(claim.lane.needs, claim.lane.tasks);", ""),
    Bug("joining workers ignore -j", "plan/claims.cpp", "taken += other.slots;", "taken += 0;"),
    Bug("a lost worker uses up a retry", "plan/tally.cpp", "needs.strikes += strikes;",
        "own_fault = strikes > 0;"),
    Bug("no closing job is submitted", "plan/reconcile.cpp",
        "&& !has_waiting_closer(ledger))", "&& false)"),
]


def play(copy: Path) -> list[str]:
    """The seeds that broke an invariant, each with its first."""
    subprocess.run(["cmake", "--build", copy / "build", "--target", "ferry_sim"], check=True,
                   stdout=subprocess.DEVNULL)
    try:
        played = subprocess.run([copy / "build/ferry_sim", "1", str(SEEDS)], capture_output=True, text=True,
                                timeout=120)
    except subprocess.TimeoutExpired:
        return ["the simulation never ends"]
    broken = [line for line in played.stdout.splitlines() if line.startswith("seed ")]
    return broken if broken or played.returncode == 0 else ["the simulation crashes"]


def main(scratch: str) -> int:
    copy = Path(scratch).resolve()
    for folder in ("src", "tests", "bench", "cmake"):
        shutil.rmtree(copy / folder, ignore_errors=True)
        # With their old times, the sources would not replace what an earlier run built with a bug.
        shutil.copytree(PROJECT / folder, copy / folder, copy_function=shutil.copy)
    shutil.copy(PROJECT / "CMakeLists.txt", copy)
    subprocess.run(["cmake", "-S", copy, "-B", copy / "build", "-G", "Ninja", "-DCMAKE_BUILD_TYPE=Release",
                    "-DFERRY_TESTS=ON", "-DCMAKE_CXX_FLAGS=-w"], check=True, stdout=subprocess.DEVNULL)
    if broken := play(copy):
        sys.exit(f"with no bug planted, {broken[0]}")
    missed = 0
    for bug in BUGS:
        source = copy / "src" / bug.file
        text = source.read_text()
        planted, count = re.subn(r"\s+".join(map(re.escape, bug.right.split())), bug.wrong, text)
        if count != 1:
            sys.exit(f"{bug.file} no longer has exactly one `{bug.right}`: update this list")
        source.write_text(planted)
        broken = play(copy)
        source.write_text(text)
        missed += not broken
        verdict = f"caught by {len(broken)} ({broken[0]})" if broken else "MISSED"
        print(f"{bug.name}: {verdict}", flush=True)
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
