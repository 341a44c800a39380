"""What ferry costs a site: scheduler commands, jobs, files, syncs, processes and ports, on the test Slurm."""
import json
import os
import re
import shutil
import subprocess
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from .laptop import RUN, Laptop, free_port
from .report import figure
from .sandbox import PROGRAM, BenchError, check_recorded, sandbox
from .slurm import MOST_JOBS, Cluster, private_cluster

WATCHED_MINUTES = 10  # workers ask the scheduler about twice in that time
WORKERS = 10
SLURM_COMMANDS = "sbatch|squeue|scancel|scontrol|sinfo|sacctmgr|sacct|sshare|sprio|sstat|srun|salloc"
STRACE = "strace --follow-forks --seccomp-bpf -qq -ttt -e trace=%file,fsync,fdatasync -e signal=none"
# Has every job start itself again under strace.
SBATCH = """#!/bin/sh
{{ echo '#!/bin/sh'; echo '[ -n "$1" ] || exec {strace} -o {traces}/job-$$ "$0" traced'; cat; }} |
  /usr/bin/sbatch "$@"
"""


def wait_until(condition: Callable[[], bool], what: str) -> None:
    deadline = time.monotonic() + 900
    while not condition():
        if time.monotonic() > deadline:
            raise BenchError(f"gave up waiting for {what}")
        time.sleep(1)


class TracedHome:
    """A home of alice's own, and so a workspace, whose commands and jobs leave their system calls."""

    def __init__(self, cluster: Cluster, name: str) -> None:
        self.cluster = cluster
        self.home = cluster.home / name
        self.workspace = self.home / ".ferry"
        self.traces = cluster.home / f"{name}-traces"
        cluster.testbed("run", "mkdir", str(self.home), str(self.traces))
        (self.traces / "sbatch").write_text(SBATCH.format(strace=STRACE, traces=self.traces))
        (self.traces / "sbatch").chmod(0o755)

    def ferry(self, *args: str, traced: bool = False) -> str:
        tracer = [*STRACE.split(), "-o", str(self.traces / "login")] if traced else []
        return self.cluster.testbed("run", "env", "-C", str(self.home), f"HOME={self.home}",
                                    f"PATH={self.traces}:/usr/bin:/bin", *tracer,
                                    str(self.cluster.home / "ferry"), *args)

    def calls(self, pattern: str, since: float = 0, until: float = float("inf")) -> Counter[str]:
        """Each scheduler command by its name, `syncs`, and `paths` for calls that name a workspace's file."""
        counts: Counter[str] = Counter()
        for trace in self.traces.glob(pattern):
            for moment, call, rest in re.findall(r"^\d+ +([\d.]+) (\w+)\((.*)", trace.read_text(), re.M):
                if not since <= float(moment) < until:
                    continue
                if call in ("fsync", "fdatasync"):
                    counts["syncs"] += 1
                elif call != "execve":
                    counts["paths"] += f'"{self.workspace}/' in rest
                elif command := re.match(f'"/usr/bin/({SLURM_COMMANDS})"', rest):
                    counts[command[1]] += 1
        return counts


def commands_in(calls: Counter[str]) -> Counter[str]:
    return Counter({name: count for name, count in calls.items() if name not in ("syncs", "paths")})


def listed(counts: Counter[str]) -> str:
    return ", ".join(f"{count} {name}" for name, count in counts.most_common())


def files_in(folder: Path) -> str:
    """Folders count, since a quota on files counts them."""
    entries = [path.lstat() for path in folder.rglob("*")]
    return (f"{len(entries):,} files, {sum(entry.st_size for entry in entries) / 1e3:,.0f} kB, "
            f"{sum(entry.st_blocks for entry in entries) * 512 / 1e3:,.0f} kB in blocks")


class Controller:
    """Slurm's own counts. bob asks for them, and his questions are left out."""

    def __init__(self, cluster: Cluster) -> None:
        self.cluster = cluster

    def ask(self, *command: str) -> str:
        return self.cluster.testbed("run", "-u", "bob", *command)

    def messages(self) -> int:
        by_user = self.ask("sdiag").partition("statistics by user")[2]
        return sum(int(count) for user, count in re.findall(r"(\w+) +\( *\d+\) count:(\d+)", by_user)
                   if user != "bob")

    def started_jobs(self) -> int:
        return int(re.findall(r"Jobs started: +(\d+)", self.ask("sdiag"))[0])

    def show_cost_of(self, work: Callable[[], str]) -> None:
        messages, jobs = self.messages(), self.started_jobs()
        work()
        wait_until(lambda: not self.ask("squeue", "--noheader"), "an empty queue")
        figure("jobs started", f"{self.started_jobs() - jobs:,}")
        figure("messages to slurmctld", f"{self.messages() - messages:,}")


def measure_sweep(cluster: Cluster, tasks: int) -> None:
    controller = Controller(cluster)
    expected = "".join(f"{task}\n" for task in range(1, tasks + 1))

    print(f"  {tasks:,} tasks that sleep 1 s and print a line: sbatch --array")
    logs = cluster.home / "array"
    cluster.testbed("run", "mkdir", str(logs))
    controller.show_cost_of(lambda: cluster.testbed(
        "run", "sbatch", f"--array=1-{tasks}", "--mem=100M", "--time=1", f"--output={logs}/%a.out",
        "--wrap=sleep 1; echo $SLURM_ARRAY_TASK_ID"))
    figure("left on disk", "", files_in(logs))
    if "".join((logs / f"{task}.out").read_text() for task in range(1, tasks + 1)) != expected:
        raise BenchError("the array did not give every task's output")

    print("\n  The same by ferry run, with no --time, followed to its end")
    box = TracedHome(cluster, "sweep")
    controller.show_cost_of(lambda: box.ferry("run", "--each", f"i=1..{tasks}", "--mem", "100M",
                                              "--", "sh", "-c", "sleep 1; echo $FERRY_TASK", traced=True))
    for place, pattern in (("on the login node", "login"), ("in jobs", "job-*")):
        calls = box.calls(pattern)
        figure(f"scheduler commands {place}", str(commands_in(calls).total()), listed(commands_in(calls)))
        figure(f"syncs {place}", f"{calls['syncs']:,}")
        figure(f"calls on workspace paths {place}", f"{calls['paths']:,}")
    status = json.loads(box.ferry("status", "last", "--json"))
    figure("jobs submitted", str(len(status["jobs"])))
    figure("left in the run's folder", "", files_in(Path(status["directory"])))
    figure("the workspace's programs", "", files_in(box.workspace / "bin"))
    check_recorded(json.loads(box.ferry("tasks", "last", "--json")), tasks)
    if box.ferry("logs", "last") != expected:
        raise BenchError("ferry did not give every task's output")


def login_processes(cluster: Cluster) -> str:
    """alice's, outside jobs. The nodes share the login node's process table, and slurmstepd starts a job."""
    table = cluster.testbed("run", "-u", "root", "ps", "-eo", "pid=,ppid=,user=,rss=,comm=")
    rows = {row[0]: row for row in (line.split(None, 4) for line in table.splitlines())}

    def in_job(pid: str) -> bool:
        return pid in rows and (rows[pid][4] == "slurmstepd" or in_job(rows[pid][1]))

    return ", ".join(f"{name} ({int(rss) / 1024:.0f} MiB)" for pid, _, user, rss, name in rows.values()
                     if user == "alice" and name != "strace" and not in_job(pid)) or "none"


def listening_ports(cluster: Cluster) -> int:
    uid = cluster.testbed("run", "id", "-u").strip()
    return cluster.testbed("run", "-u", "root", "ss", "-Hltune").count(f" uid:{uid} ")


def measure_presence(laptop: Laptop) -> None:
    cluster = laptop.cluster
    print("\n  On the login node, during a run from a laptop")
    laptop.project.mkdir()
    laptop.ferry("cluster", "add", "hpc", "cluster", "--ssh-config", laptop.config)
    laptop.ferry(*RUN, "--detach", "--", "sleep", "1000")
    wait_until(lambda: bool(json.loads(laptop.ferry("status", "last", "--json")[1])["tasks"]["running"]),
               "the task to start")
    with subprocess.Popen([PROGRAM, "wait", "last"], env=laptop.box.env, cwd=laptop.project,
                          stderr=subprocess.DEVNULL) as waiting:
        time.sleep(5)
        figure("processes, while ferry waits", "", login_processes(cluster))
        figure("listening ports, nodes included", str(listening_ports(cluster)))
        waiting.terminate()
    time.sleep(5)
    figure("processes, detached", "", login_processes(cluster))
    laptop.ferry("logout", "hpc")
    time.sleep(5)
    figure("processes, logged out", "", login_processes(cluster))
    laptop.cancel_and_await()
    laptop.ferry("cluster", "remove", "hpc")


def measure_rates(cluster: Cluster) -> None:
    """The four runs go on side by side, each with a workspace, and so a cached listing, of its own."""
    cases = {(state, attention): TracedHome(cluster, f"{state}-{attention}")
             for state in ("queued", "running") for attention in ("followed", "detached")}
    for (state, _), box in cases.items():
        box.ferry("run", "--detach", "--each", "i=1..1000", "--mem", "100M", "--time", "1m", "--workers",
                  str(WORKERS), *(["--option=--hold"] if state == "queued" else []),
                  "--", "sh", "-c", "sleep 30; echo $FERRY_TASK")
    wait_until(lambda: len(Controller(cluster).ask("squeue", "-hrt", "running").splitlines()) == 2 * WORKERS,
               "the workers to start")
    figure("processes, after four --detach there", "", login_processes(cluster))
    with ThreadPoolExecutor() as pool:
        # Each ends when its run is cancelled.
        waits = [pool.submit(box.ferry, "wait", "last", traced=True)
                 for (_, attention), box in cases.items() if attention == "followed"]
        try:
            since = time.time() + 30  # a command looks more often at first
            until = since + 60 * WATCHED_MINUTES
            time.sleep(until - time.time())
            if any(wait.done() for wait in waits):
                raise BenchError("ferry wait ended before its run")
            figure("processes, while two runs are followed there", "", login_processes(cluster))
        finally:
            for box in cases.values():
                box.ferry("cancel", "last")

    print(f"\n  A minute, over {WATCHED_MINUTES} minutes: {WORKERS} workers, and tasks of 30 s")
    for (state, attention), box in cases.items():
        calls = box.calls("login", since, until) + box.calls("job-*", since, until)
        if state == "running" and not calls["syncs"]:
            raise BenchError("the workers left no trace")
        commands = commands_in(calls)
        figure(f"{state}, {attention}: scheduler commands", f"{commands.total() / WATCHED_MINUTES:.1f}",
               listed(commands))
        figure("  syncs", f"{calls['syncs'] / WATCHED_MINUTES:.0f}")
        figure("  calls on workspace paths", f"{calls['paths'] / WATCHED_MINUTES:.0f}")


def measure(tasks: int) -> None:
    if os.geteuid() != 0:
        raise BenchError("the test cluster needs root: sudo ./dev bench footprint")
    if tasks > MOST_JOBS:
        raise BenchError(f"the test cluster takes no array of more than {MOST_JOBS} jobs")
    if not shutil.which("strace"):
        raise BenchError("strace is missing")
    with sandbox() as box, private_cluster(free_port()) as cluster:
        shutil.copy(PROGRAM, cluster.home / "ferry")  # alice may not be able to reach the build folder
        measure_sweep(cluster, tasks)
        measure_presence(Laptop(box, cluster))
        measure_rates(cluster)
