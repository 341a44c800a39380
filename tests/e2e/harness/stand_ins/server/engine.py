"""What the schedulers share: starting the jobs that fit, and ending them."""
import contextlib
import os
import shutil
import signal
import subprocess
import threading
import time
from pathlib import Path

from .jobs import Task
from .site import CORES, GPUS, MEMORY


def family(leader, strays):
    """The processes of a session; with `strays`, also their descendants that have left it."""
    parents, found = {}, set()
    for entry in filter(str.isdigit, os.listdir("/proc")):
        with contextlib.suppress(OSError, ValueError):
            _, parent, _, session = Path(f"/proc/{entry}/stat").read_bytes().rpartition(b")")[2].split()[:4]
            parents[int(entry)] = int(parent)
            if int(session) == leader:
                found.add(int(entry))
    while strays and (more := {pid for pid, parent in parents.items() if parent in found} - found):
        found |= more
    return sorted(found)


class Engine:
    """A scheduler adds its `commands`, and the methods launch, dependency, signals_for and report."""

    first_number = 1
    follows_strays = False
    variables = {}

    def __init__(self, site):
        self.site = site
        self.changed = threading.Condition(threading.Lock())
        self.jobs = {}
        self.running = []
        self.mails = []
        self.failing_starts = 0

    def add(self, job, held=False):
        job.number = self.first_number + len(self.jobs)
        job.tasks = [Task(job, index, held) for index in job.indices or [None]]
        self.jobs[job.number] = job
        return job

    def tasks(self, *states):
        return [task for job in self.jobs.values()
                for task in job.tasks if not states or task.state in states]

    def over_max_jobs(self, job, *states):
        mine = sum(task.job.owner == job.owner for task in self.tasks(*states))
        return self.site.max_jobs is not None and mine + len(job.indices or [None]) > self.site.max_jobs

    def used(self, resource):
        return sum(getattr(task.job, resource) or 0 for task in self.running)

    def spool(self, task):
        """A folder that lasts as long as one run of the task."""
        return self.site.root / "spool" / f"{task.job.number}.{task.index or 0}"

    def obstacle(self, task):
        """Why a waiting task cannot start now, or None."""
        job = task.job
        if task.held or task.in_error:
            return "held"
        if unmet := self.dependency(task):
            return unmet
        if job.begin > time.time():
            return "begin"
        if job.throttle is not None and sum(other.job is job for other in self.running) >= job.throttle:
            return "throttle"
        for resource, total in (("cores", CORES), ("memory", MEMORY), ("gpus", GPUS), ("hosts", 1)):
            if (getattr(job, resource) or 0) + (resource != "hosts" and self.used(resource)) > total:
                return resource
        if any(job.exclusive or other.job.exclusive for other in self.running):
            return "cores"
        return None

    def cycle(self):
        for task in list(self.running):
            self._watch(task)
        for job in self.jobs.values():
            for task in job.tasks:
                if task.state == "waiting":
                    obstacle = self.obstacle(task)
                    if obstacle is None:
                        self._start(task)
                    elif obstacle != "held":
                        break

    def _start(self, task):
        job = task.job
        if self.failing_starts:
            self.failing_starts -= 1
            task.in_error = True
            return
        taken = {device for other in self.running for device in other.devices}
        task.devices = [device for device in range(GPUS) if device not in taken][:job.gpus]
        busy = {slot for other in self.running for slot in other.slots}
        task.slots = [slot for slot in range(CORES) if slot not in busy][:job.cores]
        spool = self.spool(task)
        spool.mkdir(parents=True)
        command, env, cwd, (source, out, err) = self.launch(task, spool)
        with open(source, "rb") as source, open(out, "ab") as out, open(err, "ab") as err:
            stdin, stdout, stderr = job.streams or (source, out, err)
            task.process = subprocess.Popen(["/usr/bin/setsid", "--ctty"] * job.terminal + command, env=env,
                                            cwd=cwd, stdin=stdin, stdout=stdout, stderr=stderr,
                                            umask=job.umask, start_new_session=not job.terminal)
        task.state, task.started = "running", time.time()
        task.runs += 1
        self.running.append(task)

    def _watch(self, task):
        if task.process.poll() is None:
            if task.job.seconds and time.time() > task.started + task.job.seconds:
                self.stop(task, "time")
            if task.signals and task.signals[0][0] <= time.time():
                self.signal(task, task.signals.pop(0)[1])
            return
        self.signal(task, signal.SIGKILL)  # what it left behind
        self.running.remove(task)
        if task.cause == "node" and task.job.rerunnable:
            task.state, task.cause, task.started, task.signals = "waiting", None, None, []
        else:
            task.status = task.process.returncode
            self._finish(task)
        shutil.rmtree(self.spool(task), ignore_errors=True)

    def _finish(self, task):
        task.state, task.ended = "ended", time.time()
        self.report(task)

    def signal(self, task, number):
        for pid in family(task.process.pid, self.follows_strays or task.cause == "node"):
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, number)

    def stop(self, task, cause):
        if task.state == "ended" or task.cause:
            return
        task.cause = cause
        if task.state == "waiting":
            self._finish(task)
            return
        if cause == "node":
            self.signal(task, signal.SIGSTOP)  # so that no process sees another die
            self.signal(task, signal.SIGKILL)
            return
        (first, *later), pause = self.signals_for(task)
        self.signal(task, first)
        if task.suspended:
            self.signal(task, signal.SIGCONT)
        task.signals = [(time.time() + pause * step, number) for step, number in enumerate(later, 1)]

    def shut_down(self):
        for task in self.running:
            task.cause = None
            self.stop(task, "node")
            task.process.wait()
