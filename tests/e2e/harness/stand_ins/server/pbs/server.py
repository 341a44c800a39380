"""What PBS Pro and Torque do alike: ids, dependencies, starting a script, its output files and mail."""
import contextlib
import os
import re
import shlex
from collections import namedtuple

from ..call import Refusal, Unmodelled
from ..engine import Engine
from . import changes, qstat, qsub, syntax

Depend = namedtuple("Depend", "kind parent tasks")

# The user's own start-up file, but not this machine's, which would take the stand-in off PATH.
LOGIN = """for f in ~/.bash_profile ~/.bash_login ~/.profile; do [ -r "$f" ] && { . "$f"; break; }; done
exec "$@"
"""


def command(function):
    def run(server, call):
        if call.args == ["--version"]:
            return server.print_version(call)
        try:
            function(server, call)
        except syntax.Usage as usage:
            raise Refusal(server.usage(call.name, usage.args[0]), 2) from None

    return run


class Server(Engine):
    first_number = 0
    commands = {name: command(function)
                for name, function in {"qsub": qsub.qsub, **qstat.COMMANDS, **changes.COMMANDS}.items()}

    def job_id(self, job):
        return f"{job.number}{'[]' * bool(job.indices)}.{self.site.host}"

    def task_id(self, task):
        return self.job_id(task.job).replace("[]", f"[{task.index}]")

    def usage(self, name, complaint):
        options = " ".join(f"[-{option.replace(':', ' value')}]"
                           for option in re.findall(".:?", self.options[name]))
        return f"{complaint}\n" * bool(complaint) + f"usage: {name} {options}"

    def decoy(self, number):
        return (f"x\n\nJob Id: {number}.{self.site.host}\n    Job_Name = decoy\n"
                f"    job_state = {self.finished}\n    Exit_status = 3\n    exit_status = 3\n"
                "\tfolded\n</Job></Data>")

    def remembered(self):
        return [job for job in self.jobs.values() if self.site.history or not job.ended]

    def find(self, text):
        """Returns the id in full (None if it is malformed), its tasks, and whether it names a whole array."""
        if not (match := re.fullmatch(r"(\d+)(\[(\d*)\])?(?:\.([\w.-]+))?(?:@[\w.-]+)?", text)):
            return None, [], False
        number, brackets, index, host = match.groups()
        if host and host.split(".")[0] != self.site.host:
            return None, [], False
        job = self.jobs.get(int(number))
        known = job and bool(brackets) == bool(job.indices) and (self.site.history or not job.ended)
        tasks = [task for task in job.tasks if not index or task.index == int(index)] if known else []
        return f"{number}{brackets or ''}.{self.site.host}", tasks, brackets == "[]"

    def read_depends(self, job):
        for item in filter(None, job.options["W"].get("depend", "").split(",")):
            kind, *parents = item.split(":")
            if not kind.startswith("after") or any("][" in parent for parent in parents):
                raise Unmodelled(f"this form of {kind}")
            job.depends += [Depend(kind, *self.find(parent)[:2]) for parent in parents]

    @staticmethod
    def last_to_end(tasks):
        return max(tasks, key=lambda task: task.ended or 0)

    def outcome(self, depend):
        """True once it is met, False once it cannot be, and else None."""
        kind = depend.kind.removesuffix("array")
        if kind in ("after", "afterstart"):
            return any(task.runs for task in depend.tasks) or None
        if any(task.state != "ended" for task in reversed(depend.tasks)):
            return None
        return kind == "afterany" or (kind == "afterok") == self.succeeded(depend.tasks)

    def unmet(self, job):
        return [depend for depend in job.depends if self.stranded(job, depend) or not self.outcome(depend)]

    def dependency(self, task):
        return "depend" if self.unmet(task.job) else None

    def abort(self, job, reason):
        self.mail(job.tasks[0], "a", f"Aborted by PBS Server \n{reason}")
        for task in job.tasks:
            self.stop(task, "dependency")

    def mail(self, task, point, text):
        job = task.job
        if point in job.options.get("m", "a"):
            identifier = self.task_id(task) if self.mails_for_each(job) else self.job_id(job)
            self.mails.append((job.options.get("M", f"{job.owner}@{self.site.host}"), f"PBS JOB {identifier}",
                               f"PBS Job Id: {identifier}\nJob Name:   {self.task_name(task)}\n{text}\n"))

    def launch(self, task, spool):
        job, identifier = task.job, self.task_id(task)
        script = spool / f"{identifier}.SC"
        script.write_bytes(os.fsencode(job.script))
        script.chmod(0o700)
        env = {**job.env, **self.site.login, "LOGNAME": job.owner, "SHELL": job.options.get("S", "/bin/bash"),
               "ENVIRONMENT": "BATCH", "PBS_ENVIRONMENT": "PBS_INTERACTIVE" if job.terminal else "PBS_BATCH",
               "PBS_JOBID": identifier, "PBS_JOBNAME": self.task_name(task), "PBS_QUEUE": job.queue,
               "PBS_JOBCOOKIE": os.urandom(16).hex().upper(), "PBS_MOMPORT": 15003, "PBS_NODENUM": 0,
               "PBS_TASKNUM": 1, "PBS_NODEFILE": spool / "nodes", **self.prepare(task, spool)}
        words = ["/bin/bash", "-i"] if job.terminal else [str(script), *shlex.split(job.options.get("F", ""))]
        if self.mails_for_each(job) or not any(other.runs for other in job.tasks):
            self.mail(task, "b", "Begun execution")
        out, err = {"oe": "oo", "eo": "ee"}.get(job.options.get("j"), "oe")
        return (["/bin/bash", "-c", LOGIN, "-bash", *self.command_of(job, words)],
                {name: str(value) for name, value in env.items()},
                os.path.join(job.cwd, job.options.get("d", self.site.home)),
                (os.devnull, spool / out, spool / err))

    def log_path(self, job, stream, task=None):
        """Where the stream "o" or "e" goes: for one task, or as it is listed for the job."""
        given = re.sub(r"^[\w.-]+:(?=/)", "", job.options.get(stream, ""))
        keep = job.options.get("k", "")
        folder = job.cwd
        if task and stream in keep and "d" not in keep:
            given, folder = "", self.site.home
        return self.name_log(job, stream, task, given and os.path.join(folder, given),
                             os.path.join(folder, f"{job.name}.{stream}{job.number}"))

    def deliver(self, task):
        """The files appear only now, and not at all if their folder is missing."""
        job = task.job
        limit = (job.memory or 0) >> 10
        notes = {"time": f"walltime {(job.seconds or 0) + 1} exceeded limit {job.seconds}",
                 "memory": f"mem {limit + 4}kb exceeded limit {limit}kb"}
        if task.cause in notes:
            with (self.spool(task) / ("o" if job.options.get("j") == "oe" else "e")).open("a") as file:
                print(f"=>> PBS: job killed: {notes[task.cause]}", file=file)
        for stream in "oe":
            with contextlib.suppress(OSError):
                content = (self.spool(task) / stream).read_bytes()
                with open(self.log_path(job, stream, task), "wb") as file:
                    file.write(content)

    def report(self, task):
        job = task.job
        if task.started and not job.terminal and task.cause != "node":
            self.deliver(task)
        if task.started and (self.mails_for_each(job) or job.ended):
            if task.cause in ("time", "memory", "node") and "a" in job.options.get("m", "a"):
                self.mail(task, "a", f"Aborted by PBS Server \n{self.abort_reasons[task.cause]}")
            else:
                self.mail(task, "e", f"Execution terminated\nExit_status={self.exit_status(task)}")
        for child in self.jobs.values():
            for depend in child.depends:
                if (task in depend.tasks and not self.stranded(child, depend)
                        and self.outcome(depend) is False and not child.ended):
                    self.abort(child, f"Job deleted as result of dependency on job {depend.parent}")
