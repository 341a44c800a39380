"""Changing jobs: qdel, qhold, qrls and qalter."""
from ..call import Unmodelled
from .qsub import check_forms
from .syntax import Usage, getopt


def pro_objection(command, identifier, tasks, whole):
    if not tasks:
        return f"Unknown Job Id {identifier}", 153
    if tasks[0].job.ended:
        return "Job has finished" + f" {identifier}" * (command == "qdel"), 35
    if tasks[0].job.indices and not whole:
        if command != "qdel":
            return f"Invalid request {identifier}", 156
        if tasks[0].state == "ended":
            return f"Request invalid for finished array subjob {identifier}", 55
    return None


def torque_objection(command, identifier, tasks, whole):
    if not tasks:
        return f"nonexistent job id: {identifier}" if command == "qdel" else None, 153
    if not whole and tasks[0].state == "ended":
        return f"Request invalid for state of job MSG=invalid state for job - COMPLETE {identifier}", 170
    return None


def each_job(server, call, modelled):
    """Yields the options, and the live tasks of each argument that may be changed."""
    pairs, words = getopt(call.name, server.options[call.name], call.args)
    check_forms(call.name, pairs, {**server.rules.FORMS, "h": "n|[uosp]+"} if call.name != "qdel" else {})
    if not words:
        raise Usage(None)
    options = dict(pairs)
    if others := set(options) - set(modelled):
        raise Unmodelled(f"-{min(others)}")
    object_to = pro_objection if server.site.kind == "pbs" else torque_objection
    for text in words:
        identifier, tasks, whole = server.find(text)
        if not identifier:
            objection = f"illegally formed job identifier: {text}", 1
        elif tasks and (tasks[0].job.owner != server.site.user or set(options.get("h", "")) - set("un")):
            objection = f"Unauthorized Request  {identifier}", 159
        else:
            objection = object_to(call.name, identifier, tasks, whole)
        if not objection:
            yield options, [task for task in tasks if task.state != "ended"], whole
        elif objection[0]:
            call.fail(f"{call.name}: {objection[0]}", objection[1])
        else:
            call.code = objection[1]


def qdel(server, call):
    for _, tasks, _ in each_job(server, call, "Wxam"):
        for task in tasks:
            server.stop(task, "cancel")


def set_hold(server, call):
    """Only the user's hold: one that the system placed stays."""
    for _, tasks, _ in each_job(server, call, "h"):
        for task in tasks:
            task.held = call.name == "qhold"


def qalter(server, call):
    for options, tasks, whole in each_job(server, call, "N"):
        for task in tasks if "N" in options else []:
            task.name = options["N"]
            if whole or not task.job.indices:
                task.job.name = options["N"]


COMMANDS = {"qdel": qdel, "qhold": set_hold, "qrls": set_hold, "qalter": qalter}
