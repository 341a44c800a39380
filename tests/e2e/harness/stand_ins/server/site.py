"""The one host, its queues, and what a test may change about them."""
import os
import pwd
import socket
from collections import namedtuple
from dataclasses import dataclass
from pathlib import Path

CORES = 8
MEMORY = 16 << 30
GPUS = 2
HOUR = 3600
JOB_MEMORY = 7116 << 10  # what every job is said to use
STRANGER = "someone"

Queue = namedtuple("Queue", "name seconds enabled users cores memory default", defaults=(True, None, 0, 0, 0))


@dataclass
class Site:
    kind: str
    root: Path
    bin: str
    login: dict  # the variables that a login gives
    default_queue: bool = True
    history: bool = True  # PBS Pro's job_history_enable, Torque's keep_completed, LSF's CLEAN_PERIOD
    max_jobs: int | None = None
    unit: str | None = "MB"  # LSF_UNIT_FOR_LIMITS
    reserve_per_task: bool = False
    grace: float = 10  # seconds between the signals that end a job
    more_queues: tuple = ()  # each a dict of Queue's fields

    def __post_init__(self):
        self.root = Path(self.root)
        self.host = socket.gethostname().split(".")[0]
        self.home = self.login["HOME"]
        self._real_user = pwd.getpwuid(os.getuid()).pw_name
        self.user = self.login.get("USER", self._real_user)
        first = {"pbs": "workq", "torque": "batch", "lsf": "normal"}[self.kind]
        self.default = first if self.default_queue else None
        # The two that cannot be used come first and allow the most, to tempt a careless choice.
        queues = [Queue("closed", 96 * HOUR, enabled=False), Queue("private", 96 * HOUR, users=STRANGER),
                  Queue(first, 3 * HOUR), Queue("long", 24 * HOUR, default=HOUR), Queue("interactive", HOUR),
                  *(Queue(**fields) for fields in self.more_queues)]
        self.queues = {queue.name: queue for queue in queues}

    def account(self, name):
        """A sandbox's USER may be made up. It owns the jobs, and the real account stands for it."""
        return self.user if name == self._real_user else name
