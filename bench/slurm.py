"""Short tasks on the test cluster's Slurm: a ferry sweep against a job array."""
import json
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from .report import figure, seconds, target
from .sandbox import PROGRAM, PROJECT, BenchError, check_recorded, execute

MOST_JOBS = 1000  # that the test cluster lets a user submit
WAYS: dict[str, list[str]] = {"no --time": [], "--time 1m": ["--time", "1m"]}


class Cluster:
    def __init__(self, state: Path, ssh_port: int | None) -> None:
        self.state = state
        self.ssh_port = ssh_port
        self.home = state / "home/alice"

    def testbed(self, *args: str) -> str:
        env = {**os.environ, "TESTBED_DIR": str(self.state), "TESTBED_SSH_PORT": str(self.ssh_port or "")}
        return execute([str(PROJECT / "tests/cluster/testbed"), *args], env, PROJECT)[1]

    def time_until_idle(self, *command: str) -> float:
        """Both sides are timed to an empty queue, to the same share. (`sbatch --wait` polls slowly.)"""
        start = time.perf_counter()
        self.testbed("run", *command)
        while self.testbed("run", "squeue", "--noheader"):
            time.sleep((time.perf_counter() - start) / 50)
        return time.perf_counter() - start


@contextmanager
def private_cluster(ssh_port: int | None = None) -> Iterator[Cluster]:
    """Slurm, and with a port sshd too."""
    with tempfile.TemporaryDirectory(prefix="ferry-bench-", dir="/var/tmp") as state:
        cluster = Cluster(Path(state), ssh_port)
        cluster.testbed("install")
        try:
            cluster.testbed("up", "slurm", *(["ssh"] if ssh_port else []))
            yield cluster
        finally:
            cluster.testbed("down")


def time_array(cluster: Cluster, tasks: int) -> tuple[float, str]:
    elapsed = cluster.time_until_idle("sbatch", f"--array=1-{tasks}", "--mem=100M", "--time=1",
                                      "--output=array-%a.out", "--wrap=/bin/echo $SLURM_ARRAY_TASK_ID")
    files = [cluster.home / f"array-{task}.out" for task in range(1, tasks + 1)]
    return elapsed, "".join(file.read_text() for file in files if file.exists())


def time_ferry(cluster: Cluster, tasks: int, *options: str) -> tuple[float, str, int]:
    """The time, the output and the number of jobs, with no earlier run to plan by."""
    cluster.testbed("run", "rm", "-rf", ".ferry", ".local/state/ferry", "scratch/ferry")
    shutil.copy(PROGRAM, cluster.home / "ferry")  # alice may not be able to reach the build folder
    elapsed = cluster.time_until_idle("./ferry", "run", "--on", "slurm", "--each", f"i=1..{tasks}",
                                      "--mem", "100M", *options, "--", "/bin/echo")
    check_recorded(json.loads(cluster.testbed("run", "./ferry", "tasks", "last", "--json")), tasks)
    jobs = len(json.loads(cluster.testbed("run", "./ferry", "status", "last", "--json"))["jobs"])
    return elapsed, cluster.testbed("run", "./ferry", "logs", "last"), jobs


def measure(tasks: int, repeats: int) -> None:
    if os.geteuid() != 0:
        raise BenchError("the test cluster needs root: sudo ./dev bench slurm")
    if tasks > MOST_JOBS:
        raise BenchError(f"the test cluster takes no array of more than {MOST_JOBS} jobs")
    if not PROGRAM.exists():
        raise BenchError(f"{PROGRAM} is missing: run ./dev build")
    expected = "".join(f"{task}\n" for task in range(1, tasks + 1))
    with private_cluster() as cluster:
        # Slurm starts jobs once a second, which is much of ferry's time and little of the array's.
        ours = {name: [time_ferry(cluster, tasks, *options) for _ in range(repeats)]
                for name, options in WAYS.items()}
        theirs, their_output = time_array(cluster, tasks)
    if {their_output, *(output for rounds in ours.values() for _, output, _ in rounds)} != {expected}:
        raise BenchError("ferry or the array did not give every task's output")
    print(f"  {tasks:,} x /bin/echo, each asking for 100M; from submission to an empty queue")
    figure(f"sbatch --array --time=1 ({tasks:,} jobs)", seconds(theirs))
    for name, rounds in ours.items():
        times = [elapsed for elapsed, _, _ in rounds]
        elapsed, jobs = median(times), max(jobs for _, _, jobs in rounds)
        ratio = theirs / elapsed
        figure(f"ferry run, {name} ({jobs} jobs)", seconds(elapsed),
               f"median of {repeats}, from {min(times):.1f} to {max(times):.1f}")
        figure("times faster", f"{ratio:.1f}",
               f"{target(ratio >= 5, 'at least 5')} {target(ratio >= 20, 'goal 20')}")
