"""Accounting logs that a test writes, in each scheduler's form, and other people's in ../shared."""
import datetime
import json
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from zoneinfo import ZoneInfo

from .client import PROJECT

SAMPLES = PROJECT.parent / "shared/samples/accounting"
HEADER = "JobID|User|Group|Account|Partition|State|Submit|Start|End|ElapsedRaw|NCPUS|AllocTRES|JobName\n"


def moment(text, zone="UTC"):
    return int(datetime.datetime.fromisoformat(text).replace(tzinfo=ZoneInfo(zone)).timestamp())


@dataclass
class Job:
    id: int
    start: int = moment("2025-03-01T10:00:00")
    wall: int = 600
    cores: int = 12
    user: str = "ann"
    group: str = "lab"
    account: str = "grant"
    queue: str = "short"
    wait: int = 30
    gpus: int = 0
    failed: bool = False
    name: str = "fit"

    @property
    def end(self):
        return self.start + self.wall

    @property
    def submit(self):
        return self.start - self.wait

    def slurm(self, zone="UTC"):
        dates = [datetime.datetime.fromtimestamp(when, ZoneInfo(zone)).strftime("%Y-%m-%dT%H:%M:%S")
                 for when in (self.submit, self.start, self.end)]
        return "|".join(map(str, [self.id, self.user, self.group, self.account, self.queue,
                                  "FAILED" if self.failed else "COMPLETED", *dates, self.wall, self.cores,
                                  f"cpu={self.cores},gres/gpu={self.gpus},mem=4G", self.name]))

    def pbs(self):
        return (f"03/01/2025 10:10:00;E;{self.id}.server;user={self.user} group={self.group} "
                f'account="{self.account}" jobname={self.name} queue={self.queue} ctime={self.submit} '
                f"start={self.start} exec_vnode=(n1:ncpus={self.cores}:ngpus={self.gpus}) "
                f"Resource_List.mem=4gb end={self.end} Exit_status={int(self.failed)} "
                f"resources_used.cput=01:00:00 resources_used.mem=1048576kb "
                f"resources_used.walltime={self.wall // 3600:02}:{self.wall // 60 % 60:02}:"
                f"{self.wall % 60:02}")

    def gridengine(self, task=0):
        return ":".join(map(str, [
            self.queue, "n1", self.group, self.user, self.name, self.id, "sge", 0, self.submit, self.start,
            self.end, 0, int(self.failed), self.wall, 1, 1, 1048576, *[0] * 14, self.account, "all", "smp",
            self.cores, task, 3600, 0, 0, f"-l gpu={self.gpus},h_vmem={4096 / self.cores}M", 0, "NONE", 0, 0,
            0]))

    def lsf(self, task=0):
        return (f'"JOB_FINISH" "10.1" {self.end} {self.id} 1000 0 1 {self.submit} 0 0 {self.start} '
                f'"{self.user}" "{self.queue}" "rusage[mem=4096:ngpus_physical={self.gpus}]" "" "" "login" '
                f'"dir" "" "" "" "f" 1 "n9" 1 "{self.cores}*n1" {32 if self.failed else 64} 1.0 '
                f'"{self.name}" "echo ""a b""" 3000.0 600.0 {"0 " * 17}"" "{self.account}" 0 1 "" "" '
                f'{task} 1048576 0 "" "" "" "" 0 "" 0')

    def swf(self):
        return (f"{self.id} {self.submit - 1} {self.wait} {self.wall} {self.cores} {3600 / self.cores} "
                f"{1048576 / self.cores} 1 -1 {4194304 / self.cores} {int(not self.failed)} "
                "7 8 -1 9 -1 -1 -1")


OPENINGS = {"slurm": HEADER, "pbs": "", "gridengine": "# Version: 8.1.9\n", "lsf": "",
            "swf": "; UnixStartTime: 1\n"}


def log_of(jobs, kind="slurm"):
    return OPENINGS[kind] + "".join(getattr(job, kind)() + "\n" for job in jobs)


class Usage:
    """The usage commands in a sandbox."""

    def __init__(self, ferry):
        self.ferry = ferry
        self.store = ferry.home / "state/ferry/usage.sqlite"

    def __call__(self, *args, **options):
        return self.ferry("usage", *args, **options)

    def take(self, log, *options):
        """Imports text or bytes. Returns how many jobs were added, known and unreadable."""
        data = log if isinstance(log, bytes) else log.encode()
        found = json.loads(self("import", "-", "--json", "--timezone", "UTC", *options, stdin=data).out)
        return found["added"], found["known"], found["unreadable"]

    def report(self, *options):
        return json.loads(self("report", "--json", "--timezone", "UTC", *options).out)

    def total(self, *options):
        return self.report(*options)["total"]

    def column(self, field, *options):
        return {row["key"]: row[field] for row in self.report(*options)["rows"]}

    def query(self, sql):
        with closing(sqlite3.connect(self.store)) as database, database:
            return database.execute(sql).fetchall()
