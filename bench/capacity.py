"""`capacity` beside sinfo, on a real Slurm controller that is told of 10,000 nodes in 40 partitions."""
import json
import shutil
import time
from statistics import median

from .report import figure, seconds
from .sandbox import PROGRAM, BenchError
from .slurm import private_cluster

NODES = 10_000
# Cloud nodes need no daemon, and count as idle. Each is in four partitions.
CONFIG = "\n".join([
    "SuspendProgram=/bin/true", "ResumeProgram=/bin/true", "SuspendTime=100000", "SuspendExcNodes=node[1-4]",
    "PrivateData=cloud", "TreeWidth=65533", f"NodeName=many[1-{NODES}] State=CLOUD CoresPerSocket=64",
    *(f"PartitionName=part{index} Nodes=many[{index % 10 * 1000 + 1}-{index % 10 * 1000 + 1000}] "
      f"MaxTime={index + 1}:00:00" for index in range(40))])
RESTART = """echo "$0" >>/etc/slurm/slurm.conf; pid=$(cat /run/slurmctld.pid); kill "$pid"
while kill -0 "$pid"; do sleep 0.1; done; slurmctld; until scontrol ping | grep UP; do sleep 0.2; done"""


def measure(repeats: int) -> None:
    with private_cluster() as cluster:
        program = shutil.copy(PROGRAM, cluster.home)
        cluster.testbed("run", "-u", "root", "sh", "-c", RESTART, CONFIG)
        [found] = json.loads(cluster.testbed("run", program, "capacity", "--json"))
        counts = found["nodes"]["total"], found["cpus"]["total"], len(found["queues"])
        if counts != (NODES + 4, NODES * 64 + 32, 45):
            raise BenchError(f"the counts are wrong: {found['nodes']}, {found['cpus']}")
        commands = {"sinfo": ["sinfo", "--format=%P %C %F"],
                    "ferry capacity": [program, "capacity"],
                    "ferry capacity --cpus 8 --time 2h": [program, "capacity", "--cpus", "8", "--time", "2h"]}
        times: dict[str, list[float]] = {name: [] for name in commands}
        for _ in range(repeats):
            for name, command in commands.items():
                start = time.perf_counter()
                cluster.testbed("run", *command)
                times[name].append(time.perf_counter() - start)
        for name, taken in times.items():
            figure(name, seconds(median(taken)), f"{median(taken) / median(times['sinfo']):.2f} x")
