"""What a test may ask of any site, and what an ordinary user can do at every one."""
import contextlib
import os
import shlex
import shutil

import pytest

from ..client import SMALL_JOBS
from .commands import COMMANDS, whole

WRAPPER = '#!/bin/bash\n{body}\nexec {real} "$@"\n'
# Changes one of the words, or an option with its value, in the next few lines that submit a job.
REWRITE = """
pattern={pattern}
for turn in $(seq {count}); do
  [[ " $* " != *" --test-only "* && " $* " != *" -w v "* ]] || break
  mkdir {folder}/rewritten.$turn 2>/dev/null || continue
  words=("$@")
  for at in "${{!words[@]}}"; do
    if [[ ${{words[at]}} =~ $pattern ]]; then words[at]=${{words[at]/"$BASH_REMATCH"/{new}}}
    elif [[ ${{words[*]:at:2}} =~ $pattern && $pattern == ^-?" "* ]]; then words[at+1]={value}
    fi
  done
  set -- "${{words[@]}}"
  break
done
"""
SPOILING = {"LATIN": "caf\udce9", "QUOTES": "a,b \"c\" 'd' \\ <e> &f;",
            "LINES": "one\n\nJob Id: 1.server\n    job_state = F\n1 user DONE"}


def link_programs(folder, but):
    """Makes a folder that can take the place of /usr/bin in PATH, and that lacks some commands."""
    folder.mkdir(parents=True, exist_ok=True)
    for name in set(os.listdir("/usr/bin")) - set(but) - set(os.listdir(folder)):
        (folder / name).symlink_to(f"/usr/bin/{name}")
    return folder


class Site:
    """A scheduler, with `ferry`, a sandbox that submits to it. What a site cannot do skips the test."""

    gpus = 0  # on one node
    # In hours: a job too long for the default queue that another takes, and one too long for all.
    long_job = too_long_job = None

    def __init__(self, name, ferry):
        self.name = name
        self.kind = {"torque": "pbs"}.get(name, name)  # as --on has it
        self.ferry = ferry
        self.address = f"{ferry.root.name}@example.invalid"
        self.undo = contextlib.ExitStack()
        self.commands = COMMANDS[name](ferry.shell, ferry.env["USER"]) if name in COMMANDS else None
        ferry.site = self
        ferry.configure(default_cluster=self.kind)
        if self.commands:
            self.configure(**SMALL_JOBS)

    def configure(self, **settings):
        self.ferry.configure(self.kind, **settings)

    def cannot(self, what):
        pytest.skip(f"{self} cannot {what}")

    def __str__(self):
        return self.name

    # Jobs

    def submit(self, name="other", count=1, held=False, env=None, after=None):
        """Submits a job, or an array, that is not ferry's and only sleeps. Returns its id as printed."""
        return self.commands.submit(name, count, held, env, after)

    def live_jobs(self):
        """This test's jobs that wait or run, an array as its elements."""
        return self.commands.live_jobs()

    def live_numbers(self):
        return {whole(job.id) for job in self.live_jobs()}

    def await_running(self, count=1):
        def running():
            jobs = [job.id for job in self.live_jobs() if job.state == "running"]
            return len(jobs) >= count and jobs

        return self.ferry.until(running, f"{count} running jobs")

    def allocation(self, job):
        """What the scheduler has given a running job."""
        return self.commands.allocation(job)

    def cancel(self, *jobs):
        self.commands.cancel(jobs)

    def cancel_all(self):
        """Those that wait go first, so that none starts meanwhile."""
        jobs = sorted(self.live_jobs(), key=lambda job: job.state == "running")
        if jobs:
            self.cancel(*[job.id for job in jobs])
        return not jobs

    def mails(self):
        """The text of each mail to `address`."""
        self.cannot("show its mail")

    # Faults and rules

    def wrap(self, command, body):
        """Runs some bash before each use of a command, in jobs too."""
        real = shutil.which(command, path=self.ferry.env["PATH"].partition(":")[2])
        self.ferry.write(self.ferry.bin / command, WRAPPER.format(body=body, real=shlex.quote(real)), True)

    def rewrite(self, pattern, new, count=1):
        """Changes what the next jobs ask for, behind ferry's back."""
        self.wrap(self.commands.submitters[0], REWRITE.format(
            pattern=shlex.quote(pattern), new=shlex.quote(new), value=shlex.quote(new.split()[-1]),
            count=count, folder=shlex.quote(str(self.ferry.root))))

    def doom(self, how):
        """Has the next job end for "time", "memory" or the loss of its "node". Call this before the run, and
        what it returns with the running job's id. For memory, its task must then hold 500M in 5 processes."""
        if how == "time":
            self.rewrite(*self.commands.shortest_time)
        elif (how, self.name) == ("memory", "gridengine"):
            self.rewrite("h_vmem=[0-9]+M", "h_vmem=350M")
        else:
            self.cannot(f"end a job for its {how}")
        return lambda job: None

    def hold_in_error(self, count=1):
        """The next jobs cannot start, and are held."""
        if self.name != "gridengine":
            self.cannot("hold a job in error")
        self.rewrite("^/dev/null$", "/nowhere/log", count)

    def add_spoiler(self):
        """Adds a held job with text that is not UTF-8, in its name if that is allowed. Returns its id."""
        name = "caf\udce9\udcff" if self.name in ("slurm", "lsf") else "spoiler"
        return self.submit(name, held=True, env=SPOILING)

    def set_rules(self, **rules):
        """The names are the options of a stand-in, such as max_jobs. Call this before any job."""
        self.cannot(f"be given {', '.join(rules)}")

    def close(self):
        with self.undo:
            self.ferry.close()


class AtSite:
    """For a sandbox whose runs are idle only when the site has none of its jobs."""

    def await_idle(self):
        self.until(lambda: not self.site.live_jobs(), "every job to end")
        self.until(lambda: not self.processes(), "every process to end")
