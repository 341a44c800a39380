"""The attributes of a job that PBS Pro and Torque list alike."""
import time

from ..site import JOB_MEMORY
from .syntax import clock


def holds(server, task):
    system = task.in_error or task.state != "running" and not task.runs and server.unmet(task.job)
    return "u" * task.held + "s" * bool(system) or "n"


def waiting_state(server, task):
    return "H" if holds(server, task) != "n" else "W" if task.job.begin > time.time() else "Q"


def depend_text(server, job, suffix):
    kinds = {}
    for depend in server.unmet(job):
        kinds.setdefault(depend.kind, []).append(f"{depend.parent}{suffix}")
    for child in server.jobs.values():
        for depend in child.depends:
            if depend.parent == server.job_id(job) and not depend.kind.endswith("array"):
                kinds.setdefault(depend.kind.replace("after", "before"),
                                 []).append(server.job_id(child) + suffix)
    return ",".join(":".join([kind, *jobs]) for kind, jobs in kinds.items()) or None


def common(server, task, whole, state, suffix=""):
    """None stands for an attribute that is absent. Times are floats, for the listing to format."""
    job, options, host = task.job, task.job.options, server.site.host
    ran = bool(task.started) and not whole
    used = {"cput": "00:00:00", "mem": f"{JOB_MEMORY >> 10}kb", "vmem": "10512kb",
            "walltime": clock(task.elapsed)}
    return {"Job_Name": job.name if whole else server.task_name(task), "Job_Owner": f"{job.owner}@{host}",
            **{f"resources_used.{name}": value for name, value in used.items() if ran},
            "job_state": state, "queue": job.queue, "server": host, "Account_Name": options.get("A"),
            "Checkpoint": "u", "ctime": job.submitted, "depend": depend_text(server, job, suffix),
            "Error_Path": f"{host}:{server.log_path(job, 'e', task if ran else None)}",
            "exec_host": server.exec_host(job) if ran else None, "Execution_Time": job.begin or None,
            "Hold_Types": holds(server, task), "interactive": "True" if "I" in options else None,
            "Join_Path": options.get("j", "n"), "Keep_Files": options.get("k", "n"),
            "Mail_Points": options.get("m", "a"), "Mail_Users": options.get("M"),
            "mtime": task.ended or task.started or job.submitted,
            "Output_Path": f"{host}:{server.log_path(job, 'o', task if ran else None)}",
            "Priority": options.get("p", 0), "qtime": job.submitted, "Rerunable": str(job.rerunnable),
            **{f"Resource_List.{name}": value for name, value in job.resources.items()},
            "session_id": task.process.pid if ran else None}


def variable_list(job, escapes):
    return ",".join(f"{name}={value.translate(str.maketrans(escapes))}" for name, value in job.env.items())
