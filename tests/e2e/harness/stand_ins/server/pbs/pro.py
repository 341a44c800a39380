"""PBS Pro's own ways of running, ending and listing a job, as observed on OpenPBS 23.06."""
import os
import time
from signal import SIGKILL, SIGTERM

from ..call import Refusal
from ..site import CORES, GPUS, MEMORY
from . import pro_rules, records
from .server import Server

VERSION = "23.06.06"
STATUSES = {"time": -29, "memory": -27, "node": -20}
ENDINGS = {"time": "exceeded resource walltime", "memory": "exceeded resource mem", "cancel": "terminated"}
SUBSTATES = {"Q": 10, "H": 20, "W": 30, "R": 42, "B": 70, "X": 70}


def pbsfs(server, call):
    raise Refusal("pbsfs: Must be run by PBS_DAEMON_SERVICE_USER if set or root if not set\n: Success", 1)


class PbsPro(Server):
    commands = {**Server.commands, "pbsfs": pbsfs}
    rules = pro_rules
    finished = "F"
    line_width = 78
    options = {"qsub": "a:A:c:C:e:fhIj:J:k:l:m:M:N:o:p:q:r:R:S:u:v:VW:XzP:", "qdel": "W:x", "qhold": "h:",
               "qrls": "h:", "qalter": "a:A:c:e:h:j:k:l:m:M:N:o:p:r:R:S:u:W:P:",
               "qstat": "ainpqrstwxu:fGHJMQEBW:T1F:D:", "qselect": "a:A:c:h:HJl:N:p:q:r:s:t:Tu:xP:",
               "pbsnodes": "aC:cdD:F:HjlLoqrs:Sv"}
    abort_reasons = {"time": "Job exceeded resource walltime\nSee job standard error file",
                     "memory": "Job exceeded resource mem\nSee job standard error file",
                     "node": "Job deleted, execution node down"}

    def print_version(self, call):
        call.out(f"pbs_version = {VERSION}")

    def enqueue(self, job):
        """A dependency that cannot be met is no reason to refuse: the job is taken, then deleted."""
        self.read_depends(job)
        self.add(job, held="h" in job.options)
        if not all(depend.tasks for depend in job.depends):
            self.abort(job, f"Reject reply code=15001, aux=0, type=52, from @{self.site.host} Unknown Job Id")
        elif False in map(self.outcome, job.depends):
            self.abort(job, f"Reject reply code=15229, aux=0, type=52, from @{self.site.host} "
                            "Finished job did not satisfy dependency")

    def stranded(self, job, depend):
        """A plain job that is deleted before it starts never tells the jobs that wait for it."""
        if not depend.tasks:
            return True
        parent = depend.tasks[0]
        return (not parent.job.indices and parent.cause == "cancel" and not parent.started
                and parent.ended > job.submitted)

    def succeeded(self, tasks):
        return self.exit_status(self.last_to_end(tasks)) == 0

    def exit_status(self, task):
        if task.status is None:
            return None
        if task.cause == "cancel":
            return 256 + SIGTERM
        return STATUSES.get(task.cause, task.status if task.status >= 0 else 128 - task.status)

    def signals_for(self, task):
        return [SIGTERM, SIGKILL], self.site.grace

    def mails_for_each(self, job):
        return not job.indices or "j" in job.options.get("m", "")

    def task_name(self, task):
        return task.job.name

    def command_of(self, job, otherwise):
        """The command of an interactive job is not looked for on PATH."""
        words = job.options.get("command", otherwise)
        if job.terminal and not os.path.isfile(os.path.join(self.site.home, words[0])):
            return ["echo", f"pbs_mom, exec of {words[0]} failed with error: No such file or directory"]
        return words

    def prepare(self, task, spool):
        job, chunks = task.job, task.job.options["chunks"]
        ranks = sum(chunk.get("mpiprocs", 1) for chunk in chunks)
        (spool / "nodes").write_text(f"{self.site.host}\n" * ranks)
        (spool / "tmp").mkdir()
        threads = chunks[0].get("ompthreads", chunks[0]["ncpus"])
        env = {"NCPUS": threads, "OMP_NUM_THREADS": threads, "PBS_JOBDIR": self.site.home,
               "PBS_O_SYSTEM": "Linux", "TMPDIR": spool / "tmp"}
        if job.indices:
            env.update(PBS_ARRAY_ID=self.job_id(job), PBS_ARRAY_INDEX=task.index)
        if job.gpus:
            env["CUDA_VISIBLE_DEVICES"] = ",".join(map(str, task.devices))
        return env

    def name_log(self, job, stream, task, given, default):
        path = given or default + ".^array_index^" * bool(job.indices)
        if task and os.path.isdir(path):
            return os.path.join(path, f"{self.task_id(task)}.{'OU' if stream == 'o' else 'ER'}")
        return path.replace("^array_index^", str(task.index)) if task and job.indices else path

    def exec_host(self, job):
        return f"{self.site.host}/0" + f"*{job.cores}" * (job.cores > 1)

    def state(self, task, whole):
        """The waiting elements of an array are Q, even while it is held."""
        job = task.job
        if job.ended:
            return "F"
        failing = whole and any(other.in_error for other in job.tasks)
        if whole and not failing and any(other.runs for other in job.tasks):
            return "B"
        if whole:
            return records.waiting_state(self, task)
        if task.state == "waiting":
            return "Q" if job.indices and not task.in_error else records.waiting_state(self, task)
        return "R" if task.state == "running" else "X"

    def waiting_comment(self, task):
        job, obstacle = task.job, self.obstacle(task)
        if task.in_error:
            return "job held, too many failed attempts to run"
        if obstacle == "hosts":
            return "Can Never Run: Not enough total nodes available"
        sizes = {"cores": ("ncpus", CORES), "memory": ("mem", MEMORY), "gpus": ("ngpus", GPUS)}
        if obstacle not in sizes:
            return None
        (name, total), wanted = sizes[obstacle], getattr(job, obstacle)
        shown = pro_rules.memory_text if name == "mem" else str
        verdict = "Can Never Run" if wanted > total else "Not Running"
        return (f"{verdict}: Insufficient amount of resource: {name} "
                f"(R: {shown(wanted)} A: {shown(total - self.used(obstacle))} T: {shown(total)})")

    def comment(self, task, whole):
        job = task.job
        if whole and (failing := [other for other in job.tasks if other.in_error and not job.ended]):
            return f"Job Array Held, too many failed attempts to run subjob {self.task_id(failing[0])}"
        started = min((other.started for other in (job.tasks if whole else [task]) if other.started),
                      default=0)
        if not started:
            if task.state == "waiting":
                return self.waiting_comment(task)
            return "Subjob finished" if job.indices and not whole else None
        when = time.strftime("%a %b %d at %H:%M", time.localtime(started))
        place = f"({self.site.host}:ncpus={job.cores})"
        text = f"Job Array Began at {when}" if whole else f"Job run at {when} on {place}"
        if task.state != "ended":
            return text
        plain = "failed" if self.substate(task, whole, "F") == 93 else "finished"
        deleter = f" by {job.owner}@{self.site.host}" if task.cause == "cancel" and not whole else ""
        return f"{text} and {ENDINGS.get(task.cause, plain)}{deleter}"

    def substate(self, task, whole, state):
        if task.state == "ended" and (state == "F" or task.started):
            failed = any(map(self.exit_status, task.job.tasks if whole else [task]))
            return 91 if task.cause == "cancel" else 93 if failed else 92
        return 22 if state == "H" and not task.held and not task.in_error else SUBSTATES[state]

    def array_counts(self, job):
        states = [task.state for task in job.tasks]
        remaining = ",".join(str(task.index) for task in job.tasks if task.state == "waiting")
        submitted = job.options["J"].partition("%")[0]
        if states[1:] and set(states) == {"waiting"}:
            remaining = submitted
        return {"array": "True",
                "array_state_count": f"Queued:{states.count('waiting')} Running:{states.count('running')} "
                                     f"Exiting:0 Expired:{states.count('ended')}",
                "array_indices_submitted": submitted,
                "array_indices_remaining": remaining or "-"}

    def record(self, task, whole):
        job, state = task.job, self.state(task, whole)
        element = bool(job.indices and task.started and not whole)
        return {**records.common(self, task, whole, state, f"@{self.site.host}"),
                "stime": task.started, "obittime": task.started and task.ended,
                "substate": self.substate(task, whole, state),
                "Variable_List": records.variable_list(job, {",": "\\,", '"': "\\\\", "\\": "\\\\\\\\"}),
                "comment": self.comment(task, whole), "etime": job.submitted,
                "run_count": 21 if task.in_error else None if whole else task.runs or None,
                "Exit_status": self.exit_status(task), "Submit_arguments": " ".join(job.argv[1:]) or None,
                **(self.array_counts(job) if whole else {}),
                **({"array_id": self.job_id(job), "array_index": task.index} if element else {}),
                "project": job.options.get("P", "_pbs_project_default"), "Submit_Host": self.site.host}

    def server_record(self):
        limit = self.site.max_jobs
        return {"max_queued": limit and f"[u:PBS_GENERIC={limit}]", "resources_default.ncpus": 1,
                "default_chunk.ncpus": 1, "node_fail_requeue": 310, "max_array_size": pro_rules.MAX_ARRAY,
                "pbs_version": VERSION, "job_history_enable": "True" if self.site.history else None}

    def node_record(self):
        jobs = ", ".join(f"{self.task_id(task)}/{slot}" for task in self.running for slot in task.slots)
        return {"Mom": self.site.host, "ntype": "PBS",
                "state": "free" if self.used("cores") < CORES else "job-busy",
                "pcpus": CORES, "jobs": jobs or None, "resources_available.arch": "linux",
                "resources_available.host": self.site.host,
                "resources_available.mem": f"{MEMORY >> 10}kb", "resources_available.ncpus": CORES,
                "resources_available.ngpus": GPUS, "resources_available.vnode": self.site.host,
                "resources_assigned.mem": f"{self.used('memory') >> 10}kb",
                "resources_assigned.ncpus": self.used("cores"), "resources_assigned.ngpus": self.used("gpus"),
                "resv_enable": "True", "sharing": "default_shared"}
