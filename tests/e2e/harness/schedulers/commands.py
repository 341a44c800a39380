"""Each real scheduler as its own commands show it to an ordinary user, with no help from ferry."""
import getpass
import re
from collections import namedtuple
from xml.etree import ElementTree

# The id is an element's, as ferry writes it. The state is "waiting", for any reason, or "running".
Job = namedtuple("Job", "id name state")
# For the whole job. Grid Engine's memory is address space. A limit is given only where it is asked for apart.
Allocation = namedtuple("Allocation", "queue cores memory seconds gpus memory_limit", defaults=[None])

SLEEPER = b"#!/bin/sh\nexec sleep 300\n"


def whole(job):
    """The number that an array's elements share."""
    return re.match(r"\d+", job)[0]


def size(text):
    amount, unit = re.match(r"([\d.]+) *([kmgt]?)", text.lower()).groups()
    return int(float(amount) * 1024 ** " kmgt".index(unit or " "))


def seconds(text):
    parts = reversed(re.split("[-:]", text))
    return sum(int(part) * unit for part, unit in zip(parts, (1, 60, 3600, 86400)))


def found(pattern, text, otherwise=None):
    match = re.search(pattern, text)
    return match[1] if match else otherwise


class Commands:
    """`shell` is a sandbox's. A subclass names its commands and options, and reads their output."""

    account_option = "-A"
    hold_option = "-h"
    # Each is a pattern among the submitted words, and what to put in its place.
    shortest_time = memory_limit = None

    def __init__(self, shell, user=None, account=None):
        self.shell = shell
        self.user = user or getpass.getuser()
        self.account = [self.account_option, account] if account else []

    def output(self, *command):
        """Most of them fail for a job that has just ended, or when there is none."""
        return self.shell(*command, code=tuple(range(256))).out

    def submit(self, name, count, held, env=None, after=None):
        """Returns the id as it was printed."""
        words = [*self.submit_options(name, count), *self.account, *[self.hold_option] * held]
        words += self.after_option.format(after).split() if after else []
        printed = self.shell(self.submitters[0], *words, stdin=SLEEPER, env=env).out
        return re.search(self.printed_id, printed)[0]

    def cancel(self, jobs):
        self.output(self.canceller, *jobs)


class SlurmCommands(Commands):
    submitters = ["sbatch", "salloc", "srun"]
    canceller = "scancel"
    hold_option = "--hold"
    after_option = "--dependency=afterok:{}"
    printed_id = r"\d+"

    def submit_options(self, name, count):
        return ["--parsable", "--output=/dev/null", "--time=10", "--mem=100M", "--job-name", name,
                *[f"--array=1-{count}"] * (count > 1)]

    def live_jobs(self):
        listing = self.shell("squeue", "--noheader", "--array", "--user", self.user, "--format=%i|%T|%j").out
        return [Job(job, name, "waiting" if state == "PENDING" else "running")
                for job, state, name in re.findall(r"(?m)^([\d_]+)\|(\w+)\|(.*)", listing)]

    def allocation(self, job):
        text = self.output("scontrol", "show", "job", job)
        return Allocation(found(r"Partition=(\S+)", text), int(found(r"NumCPUs=(\d+)", text)),
                          size(found(r"TRES=\S*mem=(\w+)", text)), seconds(found(r"TimeLimit=(\S+)", text)),
                          int(found(r"TRES=\S*gres/gpu=(\d+)", text, 0)))


class GridEngineCommands(Commands):
    submitters = ["qsub", "qrsh"]
    canceller = "qdel"
    printed_id = r"\d+"
    after_option = "-hold_jid {}"
    shortest_time = "h_rt=[0-9:]+", "h_rt=5"

    def submit_options(self, name, count):
        return ["-terse", "-V", "-S", "/bin/sh", "-wd", "/", "-j", "y", "-o", "/dev/null", "-l", "h_rt=600",
                "-N", name, *["-t", f"1-{count}"] * (count > 1)]

    def _entries(self):
        listing = self.shell("qstat", "-xml", "-g", "d", "-u", self.user).out
        for entry in ElementTree.fromstring(listing).iter("job_list"):
            yield ".".join(filter(None, map(entry.findtext, ["JB_job_number", "tasks"]))), entry

    def live_jobs(self):
        return [Job(job, entry.findtext("JB_name"), entry.get("state").replace("pending", "waiting"))
                for job, entry in self._entries()]

    def allocation(self, job):
        entry = dict(self._entries())[job]
        slots = int(entry.findtext("slots"))
        asked = found(r"hard resource_list: *(.*)", self.output("qstat", "-j", whole(job)))
        memory = found(r"h_vmem=(\w+)", asked) or found(r"(?:mem_free|h_data|h_rss)=(\w+)", asked)
        return Allocation(entry.findtext("queue_name").partition("@")[0], slots, slots * size(memory),
                          seconds(found(r"h_rt=([\d:]+)", asked)),
                          round(slots * float(found(r"gpus?=([\d.]+)", asked, 0))))


class PbsCommands(Commands):
    submitters = ["qsub"]
    canceller = "qdel"
    printed_id = r"\d\S*"
    after_option = "-W depend=afterok:{}"
    shortest_time = "walltime=[0-9:]+", "walltime=00:00:05"
    memory_limit = "mem=[0-9]+mb", "mem={}"
    array_option = "-J"
    live_options = []

    def submit_options(self, name, count):
        return ["-V", "-m", "n", "-j", "oe", "-o", "/dev/null", "-l", "walltime=00:10:00", "-N", name,
                *[self.array_option, f"1-{count}"] * (count > 1)]

    def _records(self, jobs):
        """By short id. Of like records or keys the first wins, since a variable may imitate either."""
        records = {}
        for text in re.split("(?m)^Job Id: ", self.output("qstat", "-f", "-t", *jobs))[1:] if jobs else []:
            pairs = re.findall(r"(?m)^    (\S+) = (.*)", text.replace("\n\t", ""))
            records.setdefault(re.match(r"[^.\s]*", text)[0], dict(reversed(pairs)))
        return records

    def live_jobs(self):
        selected = self.shell("qselect", "-u", self.user, *self.live_options).out.split()
        records = self._records(sorted({re.sub(r"\[\d+\]", "[]", job) for job in selected}))
        return [Job(job, record["Job_Name"], "running" if record["job_state"] in "RES" else "waiting")
                for job, record in records.items()
                if not job.endswith("[]") and record.get("job_state", "F") not in "CFX"]

    def cancel(self, jobs):
        for job in jobs:  # a list with running subjobs can crash the server of OpenPBS 23.06
            super().cancel([job])

    def allocation(self, job):
        record = self._records([job])[job]
        asked = {key.removeprefix("Resource_List."): value for key, value in record.items()}
        nodes = asked.get("nodes", "")
        return Allocation(record["queue"], int(found(r"ppn=(\d+)", nodes, asked.get("ncpus"))),
                          size(asked["mem"]), seconds(asked["walltime"]),
                          int(found(r"gpus=(\d+)", nodes, asked.get("ngpus", 0))))


class TorqueCommands(PbsCommands):
    array_option = "-t"
    live_options = ["-s", "EHQRTW"]


class LsfCommands(Commands):
    submitters = ["bsub"]
    canceller = "bkill"
    account_option = "-P"
    hold_option = "-H"
    after_option = "-w done({})"
    printed_id = r"(?<=Job <)\d+"
    shortest_time = "^-W [0-9]+$", "-W 1"
    memory_limit = "^-M [0-9]+$", "-M {}"

    def submit_options(self, name, count):
        return ["-o", "/dev/null", "-W", "10", "-J", name + f"[1-{count}]" * (count > 1)]

    def live_jobs(self):
        rows = re.findall(r"(?m)^(\d+) +\S+ +([A-Z]+) .* (\S+?)(\[\d+\])? +\w+ +\d+ +\d+:\d+",
                          self.output("bjobs", "-w"))
        return [Job(job + index, name, "waiting" if state in ("PEND", "PSUSP") else "running")
                for job, state, name, index in rows]

    def allocation(self, job):
        """It takes `rusage` to be in megabytes or gigabytes, whichever is nearer the limit."""
        text = self.output("bjobs", "-l", job).replace("\n" + " " * 21, "")
        limit = size(found(r"MEMLIMIT\s+([\d.]+ \w)", text))
        reserved = float(found(r"rusage\[[^]]*?mem=([\d.]+)", text))
        cores = int(found(r"(\d+) (?:Processors|Task)", text, 1))
        parameters = self.output("bparams", "-a") or self.output("bparams", "-l")
        if re.search(r"(?i)RESOURCE_RESERVE_PER_(TASK|SLOT) *= *y", parameters):
            reserved *= cores
        unit = 1 << (30 if limit / reserved > 1 << 27 else 20)
        return Allocation(found("Queue <(.*?)>", text), cores, reserved * unit,
                          60 * float(found(r"RUNLIMIT\s+([\d.]+) min", text)),
                          int(found(r"Requested GPU <num=(\d+)", text, 0)), limit)


COMMANDS = {"slurm": SlurmCommands, "gridengine": GridEngineCommands, "pbs": PbsCommands,
            "torque": TorqueCommands, "lsf": LsfCommands}
