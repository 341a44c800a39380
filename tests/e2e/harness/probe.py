"""A task that keeps its own record of when and where it ran, to check ferry's record against."""
import sys
from collections import Counter, namedtuple

from .waiting import until

Event = namedtuple("Event", "kind task attempt worker host job time")

# An array's last element shares its plain id with the whole array, hence the longer form.
SCRIPT = """#!/bin/bash
job=${SLURM_ARRAY_JOB_ID:-${SLURM_JOB_ID:--}}${SLURM_ARRAY_TASK_ID:+_$SLURM_ARRAY_TASK_ID}
note() { echo "$1 $FERRY_TASK $FERRY_ATTEMPT $PPID $HOSTNAME $job $EPOCHREALTIME" >>@NAME@.events; }
gate() { until [[ -e @NAME@.gate || -e @NAME@.gate.$FERRY_TASK ]]; do sleep 0.1; done; }
hog() { @PYTHON@ -c "import time; held = b'x' * ($1 << 20); time.sleep($2)" || exit; }
note start
@BODY@
note end
echo "task $FERRY_TASK"
"""


def outputs(count):
    """What `ferry logs` gives for a finished sweep of probes."""
    return "".join(f"task {task}\n" for task in range(1, count + 1))


def once_each(count):
    return dict.fromkeys(range(1, count + 1), 1)


class Probe:
    """The body is bash, and may call `gate` (wait for open()) and `hog MEBIBYTES SECONDS`."""

    def __init__(self, work, name, body, patience):
        self._patience = patience
        self._stem = work / name
        self.script = f"{name}.sh"
        text = SCRIPT.replace("@NAME@", name).replace("@PYTHON@", sys.executable).replace("@BODY@", body)
        (work / self.script).write_text(text)
        (work / self.script).chmod(0o755)

    def open(self, *tasks):
        """Lets these tasks, or with none named all tasks, through the gate."""
        for suffix in [f".gate.{task}" for task in tasks] or [".gate"]:
            self._stem.with_name(self._stem.name + suffix).touch()

    def events(self):
        path = self._stem.with_suffix(".events")
        lines = path.read_text().split("\n")[:-1] if path.exists() else []
        return [Event(kind, int(task), int(attempt), int(worker), host, job, float(time))
                for kind, task, attempt, worker, host, job, time in map(str.split, lines)]

    def starts(self):
        return [event for event in self.events() if event.kind == "start"]

    def ends(self):
        return [event for event in self.events() if event.kind == "end"]

    def start_counts(self):
        return dict(Counter(event.task for event in self.starts()))

    def await_starts(self, count):
        until(lambda: len(self.starts()) >= count, f"{count} starts of {self.script}", self._patience)
        return self.starts()

    def await_start_of(self, task):
        return until(lambda: [event for event in self.starts() if event.task == task], f"task {task}",
                     self._patience)[-1]

    def most_at_once(self):
        """Meaningful only if every start reached its end."""
        running = most = 0
        for event in self.events():
            running += 1 if event.kind == "start" else -1
            most = max(most, running)
        return most
