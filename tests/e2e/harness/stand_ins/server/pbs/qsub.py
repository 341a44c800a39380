"""The steps of a submission. The server's `rules` module decides what is acceptable."""
import os
import re

from ..attend import attend
from ..call import Refusal
from ..jobs import Job
from . import syntax
from .syntax import Usage

ADDRESSES = r"[^\s,@]+(@[^\s,@]+)?(,\s*[^\s,@]+(@[^\s,@]+)?)*"
PATH = r"(?:[\w.-]+:(?=/))?[ -9;-~]+|/[ -~]*"
FORMS = {"e": PATH, "o": PATH, "j": "oe|eo|n", "r": "[yn]", "S": r"/\S+", "M": ADDRESSES, "u": ADDRESSES,
         "p": r"[-+]?(\d{1,3}|10[01]\d|102[0-3])|-1024"}
ORIGINS = ("HOME", "LANG", "LOGNAME", "PATH", "MAIL", "SHELL", "TZ")
NO_TERMINAL = "qsub:\tstandard input and output must be a terminal for{}\n\tinteractive job submission"


def check_forms(command, pairs, forms):
    for letter, value in pairs:
        form = {**FORMS, **forms}.get(letter)
        if form and not re.fullmatch(form, value, re.ASCII) or letter == "a" and not syntax.moment(value):
            raise Usage(f"{command}: illegal -{letter} value")


def read_file(call, name, missing):
    path = os.path.join(call.cwd, name)
    if not os.path.exists(path):
        raise Refusal(missing, 1)
    if not os.path.isfile(path):
        raise Refusal("qsub: script not a file", 1)
    with open(path, "rb") as file:
        return os.fsdecode(file.read())


def with_directives(server, job, pairs):
    """The command line comes last, and so wins."""
    written = []
    for words in syntax.directives(job.script, dict(pairs).get("C", "#PBS")):
        found, others = syntax.getopt("qsub", server.options["qsub"], words)
        if others:
            raise Usage(f"qsub: directive error: {' '.join(words)}")
        written += found
    check_forms("qsub", written, server.rules.FORMS)
    return written + pairs


def gather(pairs, letter, split):
    return dict(item for option, value in pairs if option == letter for item in split(value))


def variables(server, call, job, pairs):
    env = {f"PBS_O_{name}": call.env[name] for name in ORIGINS if name in call.env}
    env.update(call.env if "V" in job.options else {})
    for name, value in gather(pairs, "v", syntax.assignments).items():
        if value is None and name not in call.env and server.site.kind == "pbs":
            raise Refusal("qsub: cannot send environment with the job", 1)
        env[name] = call.env.get(name, "") if value is None else value
    if "I" in job.options:
        env.update({name: call.env[name] for name in ["TERM"] + ["DISPLAY"] * ("X" in job.options)
                    if name in call.env})
    return {**env, "PBS_O_WORKDIR": call.cwd, "PBS_O_QUEUE": job.queue, "PBS_O_HOST": server.site.host}


def admit(server, job):
    def refuse(why):
        words, code = server.rules.REFUSALS[why]
        return server.rules.rejection(words.format(user=job.owner, queue=name, limit=limit), code)

    limit = None
    name = job.options.get("q", "").partition("@")[0] or server.site.default
    if not name:
        raise refuse("no default")
    if not (queue := server.site.queues.get(name)):
        raise refuse("unknown")
    if not queue.enabled:
        raise refuse("disabled")
    if queue.users:
        raise refuse("private")
    if server.site.account(job.options.get("u", job.owner).partition("@")[0]) != job.owner:
        raise refuse("user")
    for limit, field in (("walltime", "seconds"), ("ncpus", "cores"), ("mem", "memory")):
        if getattr(queue, field) and (getattr(job, field) or 0) > getattr(queue, field):
            raise refuse("limit")
    if server.over_max_jobs(job, "waiting", "running"):
        raise refuse("full")
    job.queue = name
    if job.seconds is None:
        job.seconds = queue.default or (queue.seconds if server.site.kind == "pbs" else None)
    if job.seconds is not None:
        job.resources["walltime"] = syntax.clock(job.seconds)


def qsub(server, call):
    rules = server.rules
    job = Job("STDIN", server.site.user, call.cwd, argv=[call.name, *call.args])
    pairs, words = syntax.getopt("qsub", server.options["qsub"], call.args, permute=rules.PERMUTES)
    rules.read_script(call, job, pairs, words)
    pairs = with_directives(server, job, pairs)
    job.options.update(pairs)
    job.options["W"] = gather(pairs, "W", syntax.attributes)
    options = job.options
    job.name, job.rerunnable = options.get("N", job.name), options.get("r") != "n" and "I" not in options
    job.begin = syntax.moment(options.get("a", "")) or 0
    if "X" in options and not call.env.get("DISPLAY"):
        raise Usage("qsub: DISPLAY not set")
    rules.check(server, call, job, gather(pairs, "l", syntax.assignments))
    if re.fullmatch("[0-7]{1,4}", options["W"].get("umask", "")):
        job.umask = int(options["W"]["umask"], 8)
    admit(server, job)
    job.env = variables(server, call, job, pairs)
    server.enqueue(job)
    identifier = server.job_id(job)
    if "I" in options:
        call.out(f"qsub: waiting for job {identifier} to start")
        attend(server, call, job, lambda: call.out(f"qsub: job {identifier} ready", ""), terminal=True)
        if not job.tasks[0].started:
            raise Refusal(f"qsub: job {identifier} apparently deleted", 1)
        call.out("", f"qsub: job {identifier} completed")  # and the status is 0, whatever the job's
        return
    call.out(*[identifier] * ("z" not in options))
    if options["W"].get("block", "").lower() == "true" and call.wait_for(lambda: job.ended):
        status = server.exit_status(server.last_to_end(job.tasks))
        call.code = 3 if status is None else status
