"""What is kept about a submission, and about each of its elements."""
import time
from dataclasses import dataclass, field


@dataclass(eq=False)
class Job:
    name: str
    owner: str
    cwd: str
    queue: str = ""
    argv: list = field(default_factory=list)
    env: dict = field(default_factory=dict)
    options: dict = field(default_factory=dict)  # the last value of each option
    resources: dict = field(default_factory=dict)  # as the scheduler lists them
    script: str = ""
    umask: int = 0o077
    cores: int = 1
    memory: int | None = None  # bytes reserved for the whole job
    memory_limit: int | None = None
    seconds: int | None = None
    gpus: int = 0
    hosts: int = 1
    exclusive: bool = False
    rerunnable: bool = True
    indices: list | None = None
    throttle: int | None = None
    begin: float = 0
    depends: list = field(default_factory=list)
    streams: list | None = None  # of an interactive job
    terminal: bool = False
    number: int = 0
    tasks: list = field(default_factory=list)
    submitted: float = field(default_factory=time.time)

    @property
    def ended(self):
        return all(task.state == "ended" for task in reversed(self.tasks))


@dataclass(eq=False)
class Task:
    job: Job
    index: int | None
    held: bool = False
    in_error: bool = False
    suspended: bool = False
    state: str = "waiting"  # then "running" and "ended"
    cause: str | None = None  # "time", "memory", "node", "cancel" or "dependency"
    status: int | None = None  # as from Popen: negative for a signal
    name: str | None = None  # if it differs from the job's
    runs: int = 0
    started: float | None = None
    ended: float | None = None
    process: object = None
    slots: list = field(default_factory=list)  # the numbers of its cores
    devices: list = field(default_factory=list)
    signals: list = field(default_factory=list)  # (time, signal) still to send

    @property
    def elapsed(self):
        return int((self.ended or time.time()) - self.started) if self.started else 0
