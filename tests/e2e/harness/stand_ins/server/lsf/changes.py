"""Changing jobs: bkill, bstop, bresume and bmod."""
import signal

from ..call import Refusal, Unmodelled
from .bjobs import by_id, matching
from .options import BSUB, parse, usage

CHOICE = "app: g: J: m: q: sla: u:"


def each_job(lsf, call, table, verb, change):
    pairs, ids = parse(call.name, f"{table} {CHOICE}", call.args)
    options = dict(pairs)
    if not ids and not set(options) & set("Jmqu"):
        raise usage(call.name, f"{table} {CHOICE}",
                    "Job ID or one of '-m', '-u' '-q' and '-J' must be specified.")
    if ids in ([], ["0"]):
        live = matching(lsf, lsf.tasks("waiting", "running"), options)
        everything = list(dict.fromkeys(str(task.job.number) for task in live))
        ids = everything if ids or "J" in options else everything[-1:]
        if not ids:
            raise Refusal("No unfinished job found", 255)
    by_id(lsf, ids, [])
    for text in ids:
        tasks = lsf.find(text)
        live = [task for task in tasks if task.state != "ended"]
        if not tasks:
            call.fail(f"Job <{text}>: No matching job found", 255)
        elif tasks[0].job.owner != lsf.site.user:
            call.fail(f"Job <{text}>: User permission denied", 255)
        elif not live:
            call.fail(f"Job <{text}>: Job has already finished", 255)
        else:
            for task in live:
                change(task, options)
            call.out(f"Job <{text}> is being {'signaled' if options.get('s') else verb}")


def signal_number(name):
    try:
        return int(name) if name.isdigit() else signal.Signals["SIG" + name.removeprefix("SIG")]
    except KeyError:
        raise Refusal(f"{name}: Illegal signal value", 255) from None


def bkill(lsf, call):
    def change(task, options):
        number = signal_number(options.get("s", "KILL"))
        if number == signal.SIGKILL:
            lsf.stop(task, "cancel")
        elif task.state == "running":
            lsf.signal(task, number)

    each_job(lsf, call, "b d l r C: s: stat:", "terminated", change)


def bstop(lsf, call):
    def change(task, _):
        if task.state == "waiting":
            task.held = True
        else:
            task.suspended = True
            lsf.signal(task, signal.SIGSTOP)

    each_job(lsf, call, "a d C:", "stopped", change)


def bresume(lsf, call):
    def change(task, _):
        if task.suspended:
            lsf.signal(task, signal.SIGCONT)
        task.held = task.in_error = task.suspended = False

    each_job(lsf, call, "C:", "resumed", change)


def bmod(lsf, call):
    def refuse(reason):
        return Refusal(f"{reason}. Job not modified.", 255)

    resets = " ".join(name.rstrip(":") + "n" for name in BSUB.split())
    pairs, ids = parse("bmod", f"{BSUB} {resets}", call.args)
    if len(ids) != 1:
        raise refuse("Job ID must be specified")
    if set(dict(pairs)) != {"J"}:
        raise Unmodelled("any change but -J")
    if not (tasks := by_id(lsf, ids, None)[0]):
        raise refuse(f"{ids[0]}: No matching job found")
    job, name = tasks[0].job, dict(pairs)["J"]
    if job.owner != lsf.site.user:
        raise refuse("User permission denied")
    if job.ended:
        raise refuse("Job has already finished")
    if job.indices and name[:1] == "%" and name[1:].isdigit():
        job.throttle = int(name[1:])
    elif job.indices:
        raise refuse("Change job name is not allowed for job array")
    elif tasks[0].state == "running":
        raise refuse("Job parameters cannot be changed now; non-repetitive job is running")
    elif "[" in name or not name:
        raise refuse("Bad job name")
    else:
        job.name = job.options["J"] = name
    call.out(f"Parameters of job <{ids[0]}> are being changed")


COMMANDS = {"bkill": bkill, "bstop": bstop, "bresume": bresume, "bmod": bmod}
