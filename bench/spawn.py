"""ferry's cost for each task: /bin/true, two at a time, against xargs, which records nothing."""
from statistics import median

from .report import figure, seconds, target
from .sandbox import check_recorded, sandbox


def measure(tasks: int, repeats: int) -> None:
    with sandbox() as box:
        (box.home / "numbers").write_text("".join(f"{number}\n" for number in range(1, tasks + 1)))
        times: dict[str, list[float]] = {"xargs": [], "ferry": []}

        def xargs() -> float:
            return box.execute("xargs", "-a", "numbers", "-P2", "-n1", "/bin/true")[0]

        def ferry() -> float:
            elapsed, _ = box.ferry("run", "--on", "local", "-j", "2", "--each", f"i=1..{tasks}",
                                   "--", "/bin/true")
            check_recorded(box.ferry("tasks", "last")[1], tasks)
            return elapsed

        # Taking turns to go first spreads any drift in the machine's speed over both.
        for round_ in range(repeats):
            for contender in (xargs, ferry) if round_ % 2 else (ferry, xargs):
                times[contender.__name__].append(contender())

    ratios = [ours / theirs for ours, theirs in zip(times["ferry"], times["xargs"])]
    ratio = median(ratios)
    print(f"  {tasks:,} x /bin/true; medians of {repeats} rounds; every status, time and memory is on record")
    figure("xargs -P2", seconds(median(times["xargs"])))
    figure("ferry run -j 2", seconds(median(times["ferry"])))
    figure("ferry / xargs", f"{ratio:.2f}",
           f"{target(ratio <= 1.0, 'at most 1.0')} {target(ratio <= 0.7, 'goal 0.7')}")
    figure("range of that ratio", f"{min(ratios):.2f}-{max(ratios):.2f}")
