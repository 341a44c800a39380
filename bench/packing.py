"""How much of the held core time goes to tasks, with 1,000 simulated workers. The simulation is C++."""
import subprocess

from .sandbox import PROJECT, BenchError


def measure() -> None:
    program = PROJECT / "build/ferry_packing_bench"
    if not program.exists():
        raise BenchError(f"{program} is missing: run ./dev bench packing")
    print("  target: 95% of held core time in tasks; goal: 99%", flush=True)
    status = subprocess.run([program]).returncode
    if status != 0:
        raise BenchError(f"{program.name} exited {status}")
