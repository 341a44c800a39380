"""Listing jobs: bjobs and bhist."""
import fnmatch
import time

from ..call import Refusal, Unmodelled
from ..site import JOB_MEMORY
from .options import parse

BJOBS = """A a aff aps cname d data hms json l noheader p p0 p1 p2 p3 pe pei pi plan prio psum r rusage s
    ss sum UF W w WF WL WP X x app: G: g: J: Jd: Lp: m: N: o: P: q: sla: u:"""
BHIST = "a aff b d e l p r s t UF w app: C: D: f: g: G: J: Jd: Lp: m: N: n: P: q: S: T: u:"
MODELLED = {"a", "d", "l", "p", "r", "s", "w", "UF", "noheader", "J", "P", "q", "u", "n"}
HEADER = "JOBID   USER    STAT  QUEUE      FROM_HOST   EXEC_HOST   JOB_NAME   SUBMIT_TIME"
INDENT = " " * 21
PENDING = {"held": "The job was suspended by the user while pending",
           "error": "The job's pre-exec command exited with non-zero status: 1 host",
           "depend": "Job dependency condition not satisfied",
           "never": "Dependency condition invalid or never satisfied",
           "begin": "The job has a specified start time",
           "throttle": "The job array has reached its running element limit",
           "cores": "Not enough job slot(s): 1 host",
           "memory": "Job requirements for reserving resource (mem) not satisfied: 1 host",
           "gpus": "Job requirements for reserving resource (ngpus_physical) not satisfied: 1 host",
           "hosts": "Not enough hosts to meet the job's spanning requirement",
           None: "New job is waiting for scheduling"}
LOAD = """ SCHEDULING PARAMETERS:
           r15s   r1m  r15m   ut      pg    io   ls    it    tmp    swp    mem
 loadSched   -     -     -     -       -     -    -     -     -      -      -
 loadStop    -     -     -     -       -     -    -     -     -      -      -"""


def wrap(text):
    """At column 79, wherever in a word that falls."""
    width = 79 - len(INDENT)
    return "\n".join([text[:79], *(INDENT + text[at:at + width] for at in range(79, len(text), width))])


def stamp(moment, text):
    return f"{time.ctime(moment)[:19]}: {text}"


def pending_reason(lsf, task):
    return f" {PENDING['error' if task.in_error else lsf.obstacle(task)]};"


def submission(lsf, task, history):
    job, options = task.job, task.job.options
    parts = [f"Submitted from host <{lsf.site.host}>{' with hold' * ('H' in options)}",
             *[f"to Queue <{job.queue}>"] * history, f"CWD <{job.cwd.replace(lsf.site.home, '$HOME', 1)}>"]
    labels = {"o": "Output File", "oo": "Output File (overwrite)", "e": "Error File",
              "eo": "Error File (overwrite)", "w": "Dependency Condition", "gpu": "Requested GPU"}
    parts += [f"{label} <{options[option]}>" for option, label in labels.items() if option in options]
    parts += [f"{job.cores} Task(s)"] * (job.cores > 1)
    parts += [f"Requested Resources <{job.resources.get('R')}>"] * bool(job.resources.get("R"))
    return stamp(job.submitted, ", ".join(parts) + ";")


def events(lsf, task, history):
    job, lines, stop = task.job, [], ";" if history else "."
    if task.started:
        hosts = f"on Host(s) <{f'{job.cores}*' * (job.cores > 1)}{lsf.site.host}>"
        verb = "Dispatched" if history else f"[{task.index}] started" if task.index else "Started"
        lines.append(stamp(task.started, f"{verb} {job.cores} Task(s) {hosts}, "
                           f"Allocated {job.cores} Slot(s) {hosts}, Execution Home <{lsf.site.home}>, "
                           f"Execution CWD <{lsf.folder(task)}>;"))
    if task.state != "ended":
        return lines
    if history and task.cause == "cancel":
        lines.append(stamp(task.ended, f"Signal <KILL> requested by user or administrator <{job.owner}>;"))
    used = f". The CPU time used is 0.0 seconds{stop}"
    if lsf.state(task) == "DONE":
        return lines + [stamp(task.ended, "Done successfully" + used)]
    ending = f"Exited with exit code {lsf.exit_code(task)}{used}" if task.started else f"Exited{stop}"
    reason = f"; {lsf.reason(task)}" * bool(task.cause)
    return lines + [stamp(task.ended, ending), stamp(task.ended, f"Completed <exit>{reason}{stop}")]


def long_form(lsf, task, fold, history):
    job = task.job
    named = "J" in job.options or not job.argv
    parts = [f"Job <{lsf.task_id(task)}>", *[f"Job Name <{job.name}{lsf.suffix(task)}>"] * named,
             f"User <{job.owner}>", f"Project <{job.options.get('P', 'default')}>",
             *[f"Status <{lsf.state(task)}>", f"Queue <{job.queue}>"] * (not history),
             "Command <%s>" % job.script.strip().replace("\n", ";")]
    lines = ["", fold(", ".join(parts)), fold(submission(lsf, task, history))]
    lines += ["", " RUNLIMIT", f" {job.seconds / 60:.1f} min"]
    if job.memory_limit:
        lines += ["", " MEMLIMIT", f" {job.memory_limit / (1 << 20):6g} M"]
    lines += map(fold, events(lsf, task, history))
    if history:
        waited = int((task.started or task.ended or time.time()) - job.submitted)
        times = (waited, 0, task.elapsed, 0, 0, 0, waited + task.elapsed)
        return lines + ["", f"Summary of time in seconds spent in various states by  {time.ctime()[:19]}",
                        "  PEND     PSUSP    RUN      USUSP    SSUSP    UNKWN    TOTAL",
                        "  " + "".join(f"{seconds:<9}" for seconds in times)]
    if task.state == "waiting":
        lines += [" PENDING REASONS:", pending_reason(lsf, task)]
    memory = f"{JOB_MEMORY >> 20} Mbytes"
    if task.state == "running":
        pid = task.process.pid
        lines += [stamp(time.time(), "Resource usage collected."),
                  f"{INDENT}MEM: {memory};  SWAP: 0 Mbytes", f"{INDENT}PGID: {pid};  PIDs: {pid} "]
    if task.started:
        lines += ["", " MEMORY USAGE:", f" MAX MEM: {memory};  AVG MEM: {memory}"]
    return lines + ["", LOAD, ""]


def print_long(lsf, call, tasks, options):
    for position, task in enumerate(tasks):
        call.out(*["-" * 78] * bool(position),
                 *long_form(lsf, task, str if "UF" in options else wrap, call.name == "bhist"))


def row(lsf, task, wide):
    job, host = task.job, lsf.site.host
    name, owner, queue = job.name + lsf.suffix(task), job.owner, job.queue
    if not wide:
        name = name if len(name) <= 10 else "*" + name[-9:]
        owner, queue, host = owner[:7], queue[:10], host[:11]
    place = f"{job.cores}*" * (job.cores > 1) + host if task.started else "   -"
    return (f"{job.number:<7} {owner:7} {lsf.state(task):5} {queue:10} {host:11} {place:11} {name:10} "
            + time.ctime(job.submitted)[4:16])


def read_options(call, table):
    pairs, ids = parse(call.name, table, call.args)
    if others := set(dict(pairs)) - MODELLED:
        raise Unmodelled(f"-{min(others)}")
    return dict(pairs), ids


def matching(lsf, tasks, options):
    user = lsf.site.account(options.get("u", lsf.site.user))
    return [task for task in tasks if user in ("all", task.job.owner)
            and options.get("q", task.job.queue) == task.job.queue
            and options.get("P") in (None, task.job.options.get("P", "default"))
            and fnmatch.fnmatchcase(task.job.name, options.get("J", "*"))]


def by_id(lsf, ids, among):
    found = {text: lsf.find(text, among) for text in ids}
    for text, tasks in found.items():
        if tasks is None:
            raise Refusal(f"{text}: Illegal job ID.", 255)
    return [task for tasks in found.values() for task in tasks], [text for text in found if not found[text]]


def bjobs(lsf, call):
    options, ids = read_options(call, BJOBS)
    tasks, missing = by_id(lsf, ids, lsf.remembered())
    kinds = {"p": ("pending ", "PEND PSUSP"), "r": ("running ", "RUN"), "s": ("suspended ", "PSUSP USUSP"),
             "d": ("recently finished ", "DONE EXIT"), "a": ("", "PEND PSUSP RUN USUSP DONE EXIT")}
    chosen = [kinds[key] for key in kinds if key in options]
    chosen = chosen or [kinds["a"] if ids else ("unfinished ", "PEND PSUSP RUN USUSP")]
    states = " ".join(names for _, names in chosen).split()
    if not ids:
        order = ["running", "waiting", "ended"]
        tasks = sorted(matching(lsf, lsf.remembered(), options), key=lambda task: order.index(task.state))
    tasks = [task for task in tasks if lsf.state(task) in states]
    if not tasks and not missing:
        words = f"Job <{options['J']}> is not found" if "J" in options else f"No {chosen[0][0]}job found"
        raise Refusal(words, 255)
    if "l" in options or "UF" in options:
        print_long(lsf, call, tasks, options)
    elif tasks:
        call.out(*[HEADER] * ("noheader" not in options))
        for task in tasks:
            call.out(row(lsf, task, "w" in options))
            if "p" in options and task.state == "waiting":
                call.out(pending_reason(lsf, task))
    for text in missing:
        call.fail(f"Job <{text}> is not found", 255)


def bhist(lsf, call):
    options, ids = read_options(call, BHIST)
    tasks = by_id(lsf, ids, lsf.tasks())[0] if ids else matching(lsf, lsf.tasks(), options)
    if not ids and "a" not in options:
        tasks = [task for task in tasks if (task.state == "ended") == ("d" in options)]
    if tasks and "l" not in options and "UF" not in options:
        raise Unmodelled("the short form")
    print_long(lsf, call, tasks, options)
    if not tasks:
        call.out("No matching job found")
        call.code = 255


COMMANDS = {"bjobs": bjobs, "bhist": bhist}
