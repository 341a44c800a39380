"""The command line: runs the named benchmarks, or all of them."""
import argparse
import os
import platform
import sys
from collections.abc import Callable
from pathlib import Path

from . import (capacity, estimate, footprint, lapply, laptop, million, output, packing, slurm, spawn, usage,
               warm)
from .sandbox import BenchError

NEED_ROOT = ("slurm", "laptop", "capacity", "footprint")


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def machine() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    model = next((line.split(":", 1)[1].strip() for line in lines if line.startswith("model name")), "?")
    return (f"{len(os.sched_getaffinity(0))} cores of {model}, Linux {platform.release()}, "
            f"load {os.getloadavg()[0]:.1f}")


def main() -> int:
    benchmarks: dict[str, Callable[[], None]] = {
        "spawn": lambda: spawn.measure(options.tasks or 10_000, options.repeats),
        "slurm": lambda: slurm.measure(options.tasks or 1000, options.repeats),
        "laptop": lambda: laptop.measure(options.tasks or 10_000, options.repeats),
        "warm": lambda: warm.measure(options.tasks or 200, options.repeats),
        "lapply": lambda: lapply.measure(options.repeats),
        "estimate": lambda: estimate.measure(min(options.repeats, 3)),
        "capacity": lambda: capacity.measure(options.repeats),
        "footprint": lambda: footprint.measure(options.tasks or 1000),
        "usage": lambda: usage.measure(options.tasks or 1_000_000, options.repeats),
        "million": lambda: million.measure(options.tasks or 1_000_000),
        "output": output.measure,
        "packing": packing.measure,
    }
    parser = argparse.ArgumentParser(prog="./dev bench", description="Measures ferry beside its peers.")
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(benchmarks) + " (default: all)")
    parser.add_argument("--tasks", type=positive, help="another size, as in: million --tasks 10000000")
    parser.add_argument("--repeats", type=positive, default=7,
                        help="rounds, where there are several (default: 7; estimate at most 3)")
    options: argparse.Namespace = parser.parse_args()
    for name in options.names:
        if name not in benchmarks:
            parser.error(f"no such benchmark: {name}")

    print(machine(), flush=True)
    status = 0
    for name in options.names or benchmarks:
        print(f"\n== {name}", flush=True)
        if name in NEED_ROOT and not options.names and os.geteuid() != 0:
            print(f"not run, since it needs root: sudo ./dev bench {name}")
            continue
        try:
            benchmarks[name]()
        except BenchError as error:  # a missed target is only reported, since a busy machine can cause one
            print(f"error: {error}", file=sys.stderr)
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
