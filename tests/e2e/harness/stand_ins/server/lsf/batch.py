"""How LSF runs a job, and what it writes and mails at the end."""
import os
import re
import shlex
import time
from pathlib import Path
from signal import SIGINT, SIGKILL, SIGTERM, SIGUSR2

from ..engine import Engine
from . import bjobs, bsub, changes, cluster
from .options import index_list

REASONS = {"time": "TERM_RUNLIMIT: job killed after reaching LSF run time limit",
           "memory": "TERM_MEMLIMIT: job killed after reaching LSF memory usage limit",
           "cancel": "TERM_OWNER: job killed by owner",
           "node": "TERM_ZOMBIE: job exited while LSF was not available"}
RULE = "-" * 60


class Lsf(Engine):
    first_number = 101
    follows_strays = True
    commands = {"bsub": bsub.bsub, **bjobs.COMMANDS, **changes.COMMANDS, **cluster.COMMANDS}

    def __init__(self, site):
        super().__init__(site)
        conf = site.root / "conf"
        conf.mkdir(exist_ok=True)
        lines = ["# LSF_UNIT_FOR_LIMITS=TB", f'LSF_MASTER_LIST="{site.host}"', "LSF_VERSION=10.1",
                 "LSB_GPU_NEW_SYNTAX=extend", *[f"LSF_UNIT_FOR_LIMITS={site.unit}"] * bool(site.unit)]
        (conf / "lsf.conf").write_text("\n".join(lines) + "\n")
        self.variables = {"LSF_ENVDIR": str(conf), "LSF_BINDIR": site.bin}

    def job_id(self, job):
        return str(job.number)

    def task_id(self, task):
        return f"{task.job.number}{self.suffix(task)}"

    @staticmethod
    def suffix(task):
        return f"[{task.index}]" if task.index else ""

    def decoy(self, number):
        return (f"echo '>, Status <DONE>, Queue <x>\n\nJob <{number}>, Status <EXIT>, Command <caf\udce9\n"
                f"{number}     {self.site.user}  EXIT  normal\nCompleted <exit>; {REASONS['memory']}.'")

    def remembered(self):
        """What bjobs and dependencies can see. Only bhist knows the rest."""
        return [task for task in self.tasks() if self.site.history or not task.job.ended]

    def find(self, text, among=None):
        """None if the text is no id."""
        match = re.fullmatch(r"(\d+)(?:\[(.*)\])?", text)
        indices = match and match[2] is not None and index_list(match[2], bsub.MAX_ARRAY)
        if not match or indices is None:
            return None
        return [task for task in (self.remembered() if among is None else among)
                if task.job.number == int(match[1]) and (not indices or task.index in indices)]

    def state(self, task):
        if task.state == "ended":
            return "DONE" if task.status == 0 and not task.cause else "EXIT"
        if task.state == "running":
            return "USUSP" if task.suspended else "RUN"
        return "PSUSP" if task.held or task.in_error else "PEND"

    def exit_code(self, task):
        return 143 if task.cause == "node" else task.status if task.status >= 0 else 128 - task.status

    def reason(self, task):
        return REASONS.get(task.cause)

    def dependency(self, task):
        values = [dependency.value() for dependency in task.job.depends]
        return "never" if False in values else "depend" if None in values else None

    def signals_for(self, task):
        return [SIGUSR2] * (task.cause == "time") + [SIGINT, SIGTERM, SIGKILL], self.site.grace

    def folder(self, task):
        """LSF falls back on /tmp in silence."""
        folder = os.path.join(task.job.cwd, self.expand(task, task.job.options.get("cwd", ""))).rstrip("/")
        return folder if os.path.isdir(folder or "/") else "/tmp"

    def expand(self, task, pattern):
        return pattern.replace("%J", str(task.job.number)).replace("%I", str(task.index or 0))

    def environment(self, task, spool):
        job, host = task.job, self.site.host
        for name in ("hosts", "ranks"):
            (spool / name).write_text(f"{host}\n" * job.cores)
        env = {**self.site.login, **job.env, **self.variables, "LSB_JOBID": job.number,
               "LSB_BATCH_JID": self.task_id(task), "LSB_JOBINDEX": task.index or 0, "LSB_QUEUE": job.queue,
               "LSB_JOBNAME": job.name + self.suffix(task), "LSB_HOSTS": " ".join([host] * job.cores),
               "LSB_MCPU_HOSTS": f"{host} {job.cores} ", "LSB_DJOB_NUMPROC": job.cores,
               "LSB_MAX_NUM_PROCESSORS": job.cores, "LSB_DJOB_HOSTFILE": spool / "hosts",
               "LSB_DJOB_RANKFILE": spool / "ranks", "LSB_SUB_HOST": host, "LS_SUBCWD": job.cwd,
               "LSB_JOBFILENAME": spool / "job", "LSB_PROJECT_NAME": job.options.get("P", "default"),
               "LSFUSER": job.owner, "LSB_EXIT_PRE_ABORT": 99, "LSB_TRAPSIGS": "trap # 15 10 12 2 1",
               "HOSTNAME": host, "PWD": self.folder(task)}
        if job.indices:
            step = job.indices[1] - job.indices[0] if job.indices[1:] else 1
            env.update(LSB_JOBINDEX_END=job.indices[-1], LSB_JOBINDEX_STEP=step)
        if job.gpus:
            env["CUDA_VISIBLE_DEVICES"] = ",".join(map(str, task.devices))
        if job.streams:
            env["LSB_INTERACTIVE"] = "Y"
        if task.runs:
            env["LSB_RESTART"] = "Y"
        return {name: str(value) for name, value in env.items()}

    def launch(self, task, spool):
        job, folder = task.job, self.folder(task) or "/"
        body = job.script
        if body.startswith("#!"):
            (spool / "job.shell").write_bytes(os.fsencode(body))
            (spool / "job.shell").chmod(0o700)
            body = shlex.quote(str(spool / "job.shell"))
        # The job file outlives the signals, so that it can give the command's exit status.
        (spool / "job").write_bytes(os.fsencode(f"trap : 15 10 12 2 1\n{body}\nexit $?\n"))
        if "B" in job.options:
            self.mail(task, "Began execution", f"Job <{job.name}> was dispatched to <{self.site.host}>.\n")
        source = self.path(task, "i", "is")
        streams = (source if source and os.path.isfile(source) else os.devnull, spool / "out",
                   spool / ("err" if self.path(task, "e", "eo") else "out"))
        return ["/bin/sh", str(spool / "job")], self.environment(task, spool), folder, streams

    def path(self, task, *options):
        for option in options:
            if option in task.job.options:
                path = Path(self.folder(task) or "/", self.expand(task, task.job.options[option]))
                name = f"{task.job.number}{f'.{task.index}' * bool(task.index)}"
                return path / f"{name}.{'err' if 'e' in option else 'out'}" if os.path.isdir(path) else path
        return None

    def subject(self, task, outcome):
        return f"Job {self.task_id(task)}: <{task.job.name}> in cluster <{cluster.NAME}> {outcome}"

    def mail(self, task, outcome, body):
        self.mails.append((task.job.options.get("u", task.job.owner), self.subject(task, outcome), body))

    def summary(self, task):
        job, host = task.job, self.site.host
        if self.state(task) == "DONE":
            result = "Successfully completed."
        else:
            result = f"{self.reason(task)}.\n" * bool(task.cause)
            result += f"Exited with exit code {self.exit_code(task)}."
        return (f"Job <{job.name}> was submitted from host <{host}> by user <{job.owner}>.\n"
                f"<{self.folder(task)}> was used as the working directory.\n"
                f"Started at {time.ctime(task.started)}\nResults reported on {time.ctime(task.ended)}\n\n"
                f"Your job looked like:\n\n{RULE}\n# LSBATCH: User input\n{job.script}\n{RULE}\n\n"
                f"{result}\n\nResource usage summary:\n\n    {'Run time :':45}{task.elapsed} sec.\n\n")

    def deliver(self, task, text, append, overwrite):
        """Returns whether the text reached the file that one of these options names."""
        path = self.path(task, append, overwrite)
        try:
            with open(path or "", "wb" if overwrite in task.job.options else "ab") as file:
                file.write(os.fsencode(text))
        except OSError:
            return False
        return True

    def report(self, task):
        if not task.started or task.job.streams:
            return
        out, err = (os.fsdecode(path.read_bytes()) if path.exists() else ""
                    for path in (self.spool(task) / "out", self.spool(task) / "err"))
        outcome = "Done" if self.state(task) == "DONE" else "Exited"
        options, summary = task.job.options, self.summary(task)
        by_mail = "N" in options or "Ne" in options and outcome == "Exited"
        heading = (f"Sender: LSF System <lsfadmin@{self.site.host}>\n"
                   f"Subject: {self.subject(task, outcome)}\n\n")
        footer = f"\n{RULE}\n{heading}{summary}The output (if any) is above this job summary.\n\n"
        if not self.deliver(task, err, "e", "eo"):
            out += err
        if not self.deliver(task, out + footer * (not by_mail), "o", "oo"):
            self.mail(task, outcome, f"{summary}The output (if any) follows:\n\n{out}")
        elif by_mail:
            self.mail(task, outcome, summary)
