"""Torque's own ways of running, ending and listing a job, as observed on its last public source."""
import os
from itertools import groupby
from signal import SIGKILL, SIGTERM

from ..site import CORES, GPUS, MEMORY
from . import records, torque_rules
from .server import Server

VERSION = "6.1.3"
STATUSES = {"time": -11, "memory": -10, "node": -4, "cancel": 256 + SIGTERM}


def ranges(numbers):
    """As in `0-3,6`."""
    runs = [[number for _, number in run]
            for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])]
    return ",".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)


class Torque(Server):
    rules = torque_rules
    finished = "C"
    line_width = 77
    options = {"qsub": "a:A:b:c:C:d:D:e:EfF:hi:Ij:J:k:K:l:L:m:M:nN:o:p:P:q:r:S:t:T:u:v:Vw:W:Xxz",
               "qdel": "ab:cm:pW:t:", "qhold": "h:t:", "qrls": "h:t:",
               "qalter": "a:A:c:e:h:j:k:l:L:m:M:n:N:o:p:qr:S:t:u:v:W:x:",
               "qstat": "acCeE:filn1pqrstu:xGMQRBW:",
               "qselect": "a:A:ec:h:l:N:p:q:r:s:u:", "pbsnodes": "aA:cdlm:nN:opqrs:x"}
    abort_reasons = {"time": "Job exceeded its walltime limit. Job was aborted\nSee Administrator for help",
                     "memory": "Job exceeded a memory resource limit (vmem, pvmem, etc.). Job was aborted",
                     "node": "Job aborted on PBS Server initialization"}

    def print_version(self, call):
        call.err(f"Version: {VERSION}\nCommit: ")

    def usage(self, name, complaint):
        if name == "qsub":
            complaint = f"{complaint}\n[exiting]\n" if " -- '" in complaint else f"[{complaint}]\n"
        return super().usage(name, complaint)

    def enqueue(self, job):
        """A parent must be known. A plain one that has already met the condition is refused too."""
        self.read_depends(job)
        for depend in job.depends:
            on_array = depend.kind.endswith("array")
            if (not depend.tasks or on_array and "[]" not in depend.parent
                    or "[]" not in depend.parent and depend.tasks[0].ended and self.outcome(depend)):
                raise torque_rules.rejection("Invalid Job Dependency", 208)
        self.add(job, held="h" in job.options)

    def stranded(self, job, depend):
        """A plain condition on a whole array is accepted, and never met."""
        return "[]" in depend.parent and not depend.kind.endswith("array")

    def succeeded(self, tasks):
        return all(self.exit_status(task) == 0 for task in tasks)

    def exit_status(self, task):
        if task.status is None:
            return None
        return STATUSES.get(task.cause, task.status if task.status >= 0 else 256 - task.status)

    def signals_for(self, task):
        return [SIGTERM, SIGKILL], int(task.job.options.get("K", 2))

    def mails_for_each(self, job):
        return True

    def task_name(self, task):
        return task.name or task.job.name + f"-{task.index}" * bool(task.job.indices)

    def command_of(self, job, otherwise):
        return job.options.get("command", otherwise)

    def prepare(self, task, spool):
        job, host = task.job, self.site.host
        (spool / "nodes").write_text(f"{host}\n" * job.cores)
        if job.gpus:
            (spool / "gpus").write_text("".join(f"{host}-gpu{device}\n" for device in task.devices))
        optional = {"PBS_ARRAYID": task.index, "PBS_WALLTIME": job.seconds,
                    "PBS_O_INITDIR": job.options.get("d")}
        return {"HOSTNAME": host, "LANG": "C.UTF-8", "PBS_GPUFILE": spool / "gpus",
                "PBS_MICFILE": spool / "mics",
                "PBS_NP": job.cores, "PBS_NUM_NODES": 1, "PBS_NUM_PPN": job.cores, "PBS_O_SERVER": host,
                "PBS_VERSION": f"TORQUE-{VERSION}", "PBS_VNODENUM": 0,
                **{name: value for name, value in optional.items() if value is not None}}

    def name_log(self, job, stream, task, given, default):
        path = os.path.join(given, os.path.basename(default)) if os.path.isdir(given) else given or default
        if not task:
            return path
        path = path.replace("$PBS_JOBID", self.task_id(task)).replace("$PBS_JOBNAME", self.task_name(task))
        return path + f"-{task.index}" * (bool(job.indices) and path != os.devnull)

    def exec_host(self, job):
        return f"{self.site.host}/0" + f"-{job.cores - 1}" * (job.cores > 1)

    def state(self, task, whole):
        """A held array is Q, while its elements are H; so are those that its limit keeps waiting."""
        if whole:
            return "C" if task.job.ended else "R" if any(other.runs for other in task.job.tasks) else "Q"
        if task.state == "waiting":
            return "H" if self.obstacle(task) == "throttle" else records.waiting_state(self, task)
        return "R" if task.state == "running" else "C"

    def record(self, task, whole):
        job, ran = task.job, task.started and not whole
        escapes = {character: "\\" + character for character in ",\"'\\\n"}
        return {**records.common(self, task, whole, self.state(task, whole)),
                "Variable_List": records.variable_list(job, escapes), "euser": job.owner, "queue_type": "E",
                "etime": job.submitted, "exit_status": None if whole else self.exit_status(task),
                "submit_args": " ".join(job.argv[1:]) or None, "job_array_id": None if whole else task.index,
                "job_array_request": job.options["t"] if whole else None,
                "start_time": ran and task.started or None,
                "start_count": ran and task.runs or None, "fault_tolerant": "False",
                "comp_time": ran and task.ended or None, "job_radix": 0, "submit_host": self.site.host,
                "init_work_dir": job.cwd, "request_version": 1}

    def server_record(self):
        return {"pbs_version": VERSION, "keep_completed": 3600 if self.site.history else None}

    def node_record(self):
        jobs = ",".join(f"{ranges(task.slots)}/{self.task_id(task)}" for task in self.running)
        status = (f"opsys=linux,totmem={MEMORY >> 10}kb,availmem={MEMORY - self.used('memory') >> 10}kb,"
                  f"physmem={MEMORY >> 10}kb,ncpus={CORES},loadave=0.00,gres=,state=free,varattr= ,"
                  f"jobs={' '.join(map(self.task_id, self.running))}")
        return {"state": "free" if self.used("cores") < CORES else "job-exclusive", "power_state": "Running",
                "np": CORES, "ntype": "cluster", "jobs": jobs or None, "status": status,
                "mom_service_port": 15002, "mom_manager_port": 15003, "gpus": GPUS}
