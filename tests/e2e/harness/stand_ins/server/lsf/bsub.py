"""Submitting a job."""
import fnmatch
import re
import shlex
import time

from ..attend import attend
from ..call import Refusal, Unmodelled
from ..jobs import Job
from ..site import CORES
from . import requirements
from .options import BSUB, index_list, minutes, moment, not_submitted, parse, size, usage

MAX_ARRAY = 1000
RETRY_SECONDS = 60
INTERACTIVE = {"I", "Ip", "Is", "IS", "ISp", "ISs", "IX"}
NOT_CONFIGURED = {"app": "No such application profile", "sla": "No such service class",
                  "G": "Bad user group name", "U": "Reservation ID is not valid"}
UNMODELLED = {"pack", "json", "yaml", "jsdl", "jsdl_strict", "nnodes", "hostfile", "E", "Ep", "f", "wa", "t"}


def directives(script):
    """The #BSUB lines above the first command."""
    pairs = []
    for line in script.split("\n"):
        if line.strip() and not line.lstrip().startswith("#"):
            break
        if match := re.match(r"#\s*BSUB\s(.*)", line):
            try:
                pairs += parse("bsub", BSUB, shlex.split(match[1], comments=True))[0]
            except ValueError:
                raise not_submitted("Unmatched quote") from None
    return pairs


def command_line(words):
    """A lone word goes to the shell as it is; of several, bsub protects only some characters."""
    def protect(word):
        if "$" in word and "'" not in word:
            return f"'{word}'"
        if re.search(r"\s", word):
            return f"'{word}'" if '"' in word else f'"{word}"'
        return re.sub("(['\"])", r"\\\1", word)

    return words[0] if len(words) == 1 else " ".join(map(protect, words))


def set_name(job, text):
    job.name = text
    if not text or len(text) > 4094:
        raise not_submitted("Bad job name")
    if "[" not in text:
        return
    match = re.fullmatch(r"([^\[]*)\[([^\]]*)\](?:%([1-9]\d*))?", text)
    if not match or not (indices := index_list(match[2], MAX_ARRAY)):
        raise not_submitted("Bad job name")
    if max(indices) > MAX_ARRAY:
        raise not_submitted("Job array index too large")
    if len(set(indices)) < len(indices):
        raise not_submitted("Job array index error")
    job.name, job.indices, job.throttle = match[1], indices, match[3] and int(match[3])


def set_resources(job, site, strings):
    options = job.options
    if not (match := re.fullmatch(r"(\d+)(?:,(\d+))?", options.get("n", "1"))):
        raise not_submitted("Bad argument for option -n")
    if not (slots := int(match[1])):
        raise not_submitted("The number of processors must be a positive integer")
    if "M" in options:
        if not re.fullmatch(r"0*[1-9]\d*([KMGTPE]B?)?!?", options["M"], re.IGNORECASE):
            raise not_submitted(f"{options['M']}: MEMLIMIT value should be a positive integer")
        job.memory_limit = size(options["M"].rstrip("!"), site.unit or "KB")
    if "c" in options:
        minutes(options["c"], "CPULIMIT")
    job.seconds = minutes(options.get("W", "0"), "RUNLIMIT") or None
    wanted = requirements.resources(strings, site.unit or "MB")
    if "memory" in wanted:
        per_task = wanted["scope"] == "task" or site.reserve_per_task and not wanted["scope"]
        job.memory = wanted["memory"] * (slots if per_task else 1)
    job.cores, job.hosts = slots, -(-slots // wanted.get("ptile", slots))
    job.gpus = requirements.gpus(options["gpu"], slots) if "gpu" in options else wanted.get("gpus", 0)
    job.resources = {"R": " ".join(strings)}


def admit(job, site):
    names = job.options.get("q", job.env.get("LSB_DEFAULTQUEUE") or site.default or "").split()
    if not names:
        raise not_submitted("Queue name must be specified")
    if not (queue := site.queues.get(names[0])):
        raise not_submitted(f"{names[0]}: No such queue")
    if not queue.enabled:
        raise not_submitted(f"{queue.name}: Queue has been closed")
    if queue.users:
        raise not_submitted(f"{queue.name}: User cannot use the queue")
    if job.exclusive and queue.name == "interactive":
        raise not_submitted(f"{queue.name}: Queue does not accept EXCLUSIVE jobs")
    if queue.name == "interactive" and not INTERACTIVE & set(job.options):
        raise not_submitted("Queue only accepts interactive jobs")
    if (job.seconds or 0) > queue.seconds:
        raise not_submitted("RUNLIMIT: Cannot exceed queue's hard limit(s)")
    if queue.memory and (job.memory_limit or 0) > queue.memory:
        raise not_submitted("MEMLIMIT: Cannot exceed queue's hard limit(s)")
    if job.cores > (queue.cores or CORES):
        raise not_submitted("Too many processors requested")
    for host in job.options.get("m", "").split():
        if re.split("[+!]", host)[0] not in (site.host, "others"):
            raise not_submitted(f"{host}: Bad host name, host group name or cluster name")
    job.queue, job.seconds = queue.name, job.seconds or queue.default or queue.seconds


def passed_variables(env, choice):
    passed = {}
    for item in (item.strip() for item in choice.split(",")):
        name, assigned, value = item.partition("=")
        if item == "all":
            passed.update(env)
        elif item.startswith("~"):
            passed.pop(item[1:], None)
        elif assigned or name in env:
            passed[name] = value if assigned else env[name]
    return passed


def find_parents(lsf, number, index, name):
    if name:
        return [task for task in lsf.remembered()
                if task.job.owner == lsf.site.user and fnmatch.fnmatchcase(task.job.name, name)]
    if index == "*":
        raise Unmodelled("dependencies between the elements of two arrays")
    return lsf.find(f"{number}[{index}]" if index else number)


def read_job(lsf, call):
    pairs, words = parse("bsub", BSUB, call.args)
    script = command_line(words) if words else call.read_input()
    written = [] if words else directives(script)
    options = dict(written + pairs)
    if len((INTERACTIVE | {"K"}) & set(options)) > 1:
        raise usage("bsub", BSUB)
    if not any(line.strip() and not line.lstrip().startswith("#") for line in script.split("\n")):
        raise not_submitted("No command is specified")
    for option, value in options.items():
        if option in NOT_CONFIGURED:
            raise not_submitted(f"{value}: {NOT_CONFIGURED[option]}")
        if option in UNMODELLED:
            raise Unmodelled(f"-{option}")
    job = Job(script.strip().replace("\n", ";"), lsf.site.user, call.cwd, argv=[call.name, *call.args],
              env=passed_variables(call.env, options.get("env", "all")), options=options, script=script,
              umask=call.umask, exclusive="x" in options, rerunnable="r" in options and "rn" not in options,
              begin=moment(options["b"]) if "b" in options else 0)
    if "J" in options:
        set_name(job, options["J"])
    if job.indices and INTERACTIVE & set(options):
        raise not_submitted("Interactive job not supported for job arrays")
    if "XF" in options and not call.env.get("DISPLAY"):
        raise not_submitted("The DISPLAY environment variable is not set")
    strings = [[value for option, value in source if option == "R"] for source in (pairs, written)]
    set_resources(job, lsf.site, strings[0] or strings[1])
    admit(job, lsf.site)
    if "w" in options:
        job.depends = [requirements.Dependency(options["w"], lambda *parent: find_parents(lsf, *parent))]
    return job


def await_room(lsf, call, job):
    """At the limit on pending jobs bsub tries for ever, unless LSB_NTRIES says how often."""
    tries = 0
    while lsf.over_max_jobs(job, "waiting"):
        reason = f"User <{job.owner}>: Pending job threshold reached"
        tries += 1
        if tries >= float(call.env.get("LSB_NTRIES") or "inf"):
            raise not_submitted(reason)
        call.err(f"{reason}. Retrying in {RETRY_SECONDS} seconds...")
        again = time.time() + RETRY_SECONDS
        if not call.wait_for(lambda: time.time() > again):
            raise Refusal("", 255)


def bsub(lsf, call):
    job = read_job(lsf, call)
    await_room(lsf, call, job)
    task = lsf.add(job, held="H" in job.options).tasks[0]
    kind = "queue" if "q" in job.options else "default queue"
    call.out(f"Job <{job.number}> is submitted to {kind} <{job.queue}>.")
    if mode := INTERACTIVE & set(job.options):
        if "XF" in job.options:
            call.err("<<ssh X11 forwarding job>>")
        call.err("<<Waiting for dispatch ...>>")
        attend(lsf, call, job, lambda: call.err(f"<<Starting on {lsf.site.host}>>"), mode.pop()[-1] in "ps")
    elif "K" in job.options:
        call.err("<<Waiting for dispatch ...>>")
        call.wait_for(lambda: job.ended)
        call.err("<<Job is finished>>")
    else:
        return
    call.code = 255 if task.status is None else lsf.exit_code(task)
