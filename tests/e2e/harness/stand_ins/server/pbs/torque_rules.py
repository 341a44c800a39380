"""What Torque's qsub and server accept, as observed on its last public source."""
import os
import re

from ..call import Refusal, Unmodelled
from ..site import CORES, GPUS
from . import qsub, syntax
from .syntax import Usage, count, size

PERMUTES = True
CHECKPOINT = r"(none|enabled|periodic|shutdown|[nscu]|(c|depth|dir|interval)=[^,]+)"
FORMS = {"N": "[!-~]{1,256}", "m": "[np]|[abef]+", "k": "n|[oe]{1,2}", "K": r"\d+",
         "c": f"{CHECKPOINT}(,{CHECKPOINT})*"}
LIMITS = "Job exceeds queue resource limits MSG="
REFUSALS = {
    "no default": ("No default queue specified MSG=requested queue not found", 15039),
    "unknown": ("Unknown queue MSG=requested queue not found", 15020),
    "disabled": ("Queue is not enabled MSG=queue is disabled: user {user}, queue {queue}", 15023),
    "private": ("Unauthorized Request  MSG=user ACL rejected the submitting user: user {user}, queue {queue}",
                15007),
    "user": ("Bad UID for job execution MSG=ruserok failed validating {user}", 15025),
    "limit": (LIMITS + "cannot satisfy queue max {limit} requirement", 15038),
    "full": ("Maximum number of jobs already in queue for user MSG=total number of current user's jobs "
             "exceeds the queue limit: user {user}, queue {queue}", 15076)}
ATTRIBUTES = set("depend umask group_list x fault_tolerant job_radix stagein stageout interactive".split())
DEPENDENCY = (r"((after|before)(ok|notok|any)?|(after|before)(start|ok|notok|any)array|syncwith)"
              r"(:\d+(\[\d*\]){,2}(\.[\w.-]+)?(@[\w.-]+)?)+|(on|synccount):\d+")


def duration(text):
    return syntax.duration(text, 4)


# Most of these mean something only to Moab; `select` is taken, and has no effect.
RESOURCES = {
    **dict.fromkeys("""nodes neednodes host other arch nice software select advres deadline depend epilogue
        feature flags gattr gres hostlist jobflags naccesspolicy nodeset opsys os partition prologue qos
        reqattr signal tpn var cpuclock""".split(), str),
    **dict.fromkeys(["mem", "pmem", "vmem", "pvmem", "file"], size),
    **dict.fromkeys(["walltime", "cput", "pcput"], duration),
    **dict.fromkeys(["ncpus", "procs", "gpus", "mics"], count)}


def rejection(words, code):
    return Refusal(f"qsub: submit error ({words})", code)


def read_script(call, job, pairs, words):
    """Even the command of -x must be a text file that qsub can open, and any arguments are dropped."""
    letters = [letter for letter, _ in pairs]
    if words and words[0] != "-":
        job.name = os.path.basename(words[0])
        job.script = qsub.read_file(
            call, words[0], f"qsub: script file '{words[0]}' cannot be loaded - No such file or directory")
        if not re.fullmatch(rb"[ -~\s]*", os.fsencode(job.script)[:50]):
            raise Refusal("qsub:  file must be an ascii script", 1)
    elif "I" not in letters:
        job.script = call.read_input()
    if re.match(r".*\r\n", job.script):
        raise Refusal("qsub:  script is written in DOS/Windows text format", 1)
    qsub.check_forms("qsub", pairs, FORMS)
    if "x" in letters:
        if "I" not in letters[:letters.index("x")]:
            raise Usage("qsub: '-x' invalid on non-interactive job")
        if not words:
            raise Usage("qsub: '-x' used without a script specified")
        job.options["command"] = ["/bin/bash", "-c", words[0]]
    if len(words) > 1 and "I" not in letters:
        raise Usage("index issues")


def set_array(job):
    ranges, _, throttle = job.options["t"].partition("%")
    job.indices, job.throttle = [], count(throttle)
    for text in ranges.split(","):
        match = re.fullmatch(r"(\d+)(?:-(\d+))?", text)
        if not match or int(match[1]) > int(match[2] or match[1]):
            raise rejection("Bad Job Array Request", 15083)  # a backward range can crash the real server
        job.indices += range(int(match[1]), int(match[2] or match[1]) + 1)


def set_nodes(server, job, text):
    job.cores = job.hosts = 0
    fits = True
    for first, *properties in (part.split(":") for part in text.split("+")):
        wanted = {name: count(value) for name, _, value in (item.partition("=") for item in properties)}
        copies, cores = int(first) if first.isdigit() else 1, wanted.pop("ppn", 1)
        if not copies or not cores or wanted.get("gpus", 0) is None:
            raise rejection("Command syntax invalid MSG=Invalid Syntax", 27)
        job.hosts, job.cores, job.gpus = job.hosts + copies, job.cores + copies * cores, wanted.pop("gpus", 0)
        fits &= first.isdigit() or first == server.site.host
        fits &= set(wanted) <= {"shared", "exclusive_process", "exclusive_thread", "default"}
    if not fits or job.hosts > 1 or job.cores > CORES or job.gpus > GPUS:
        raise rejection(LIMITS + "cannot locate feasible nodes (nodes file is empty, all systems are busy, "
                        "or no nodes have the requested feature)", 15038)


def set_resources(server, job, listed):
    for name, value in listed.items():
        if not value:
            raise Refusal(f"Cannot find an attr=value pair in comma separated value '{name}'", 1)
        if name not in RESOURCES:
            raise rejection(f"Unknown resource type  Resource_List.{name}", 15037)
        if RESOURCES[name](value) is None:
            raise rejection(f"Illegal attribute or resource value for Resource_List.{name}", 15016)
    set_nodes(server, job, listed.get("nodes", "1"))
    if "nodes" not in listed:
        job.cores = int(listed.get("procs", 1))
    job.memory = size(listed.get("mem", "")) or (size(listed.get("pmem", "")) or 0) * job.cores or None
    job.seconds = duration(listed.get("walltime", ""))
    job.exclusive = "n" in job.options or "E" in job.options
    job.resources = {"nodes": 1, **listed, "nodect": job.hosts}


def check(server, call, job, resources):
    options, attributes = job.options, job.options["W"]
    if "d" in options and not os.path.isdir(os.path.join(call.cwd, options["d"])):
        raise Usage("qsub: illegal -d value")
    depends = attributes["depend"].split(",") if "depend" in attributes else []
    if not all(re.fullmatch(DEPENDENCY, item) for item in depends):
        raise Usage(f"qsub: illegal -W dependency value: '{attributes['depend']}'")
    if "J" in options and "P" not in options:
        raise Usage("The -J option can only be used in conjunction with -P")
    if "I" in options and "t" in options:
        raise Refusal("qsub: interactive job can not be job array.", 2)
    if "I" in options and "x" not in options and not call.on_terminal():
        raise Refusal(qsub.NO_TERMINAL.format(" "), 1)
    if "P" in options:
        raise rejection(f"Bad UID for job execution MSG=User '{job.owner}' is attempting to submit a "
                        f"proxy job for user '{options['P']}' but is not a manager", 15025)
    if not {name for name, value in attributes.items() if value} <= ATTRIBUTES:
        raise rejection("Undefined attribute  MSG=detected presence of an unknown attribute", 15002)
    if unmodelled := {"stagein", "stageout", "L", "D"} & {*attributes, *options}:
        raise Unmodelled(min(unmodelled))
    if "t" in options:
        set_array(job)
    set_resources(server, job, resources)
