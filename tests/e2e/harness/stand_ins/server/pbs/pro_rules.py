"""What PBS Pro's qsub and server accept, as observed on OpenPBS 23.06."""
import os
import re

from ..call import Refusal, Unmodelled
from . import qsub, syntax
from .syntax import Usage, count, size

PERMUTES = False
MAX_ARRAY = 10000
FORMS = {"N": r"[\w+.-]+", "m": "n|[abej]*[abe][abej]*", "k": "n|[oed]{1,3}", "R": "[oe]{1,2}",
         "c": r"[nsuc]|[cw](=\d+)?", "J": r"\d+-\d+(:0*[1-9]\d*)?(%\d+)?",
         "p": qsub.FORMS["p"] + "|[a-z].*"}
REFUSALS = {"no default": ("No default queue specified", 15037), "unknown": ("Unknown queue", 15018),
            "disabled": ("Queue is not enabled", 15021), "private": ("Unauthorized Request ", 15007),
            "user": ("Bad UID for job execution", 15023),
            "limit": ("Job violates queue and/or server resource limits", 15036),
            "full": ("would exceed complex's per-user limit", 15142)}
ATTRIBUTES = set("""depend block umask group_list stagein stageout sandbox run_count max_run_subjobs pwd
    release_nodes_on_stageout tolerate_node_failures create_resv_from_job""".split())
DEPENDENCY = r"(after|before)(ok|notok|any)?(:\d+(\[\])?(\.[\w.-]+)?(@[\w.-]+)?)+|on:\d+|runone(:[\w.]+)+"


def duration(text):
    return syntax.duration(text, 3)


def place(text):
    word = r"(free|pack|scatter|vscatter|excl|exclhost|shared|group=\w+)"
    return re.fullmatch(f"{word}(:{word})*", text)


IN_CHUNKS = {"ncpus": count, "ngpus": count, "mpiprocs": count, "ompthreads": count, "mem": size,
             "vmem": size,
             "naccelerators": count, "host": str, "vnode": str, "arch": str, "aoe": str}
JOB_WIDE = {"walltime": duration, "min_walltime": duration, "max_walltime": duration, "cput": duration,
            "pcput": duration, "pmem": size, "pvmem": size, "file": size, "nice": str, "software": str,
            "select": str, "nodes": str, "place": place}


def rejection(words, code):
    return Refusal(f"qsub: {words}", code)


def read_script(call, job, pairs, words):
    qsub.check_forms("qsub", pairs, FORMS)
    if words[:1] == ["--"] and words[1:]:
        job.options["command"] = words[1:]
    elif len(words) > 1:
        raise Usage(None)
    elif words and words[0] not in ("-", "--"):
        job.name = os.path.basename(words[0])
        job.script = qsub.read_file(call, words[0], "qsub: script file:: No such file or directory")
    elif "I" not in dict(pairs):
        job.script = call.read_input()


def set_array(job):
    first, last, step, throttle = re.fullmatch(r"(\d+)-(\d+):?(\d*)%?(\d*)", job.options["J"]).groups()
    if int(first) >= int(last):
        raise Usage("qsub: illegal -J value")
    if "I" in job.options:
        raise Usage("qsub: interactive job can not be array job")
    if not job.rerunnable:
        raise Usage("qsub:  cannot submit non-rerunable Array Job")
    indices = range(int(first), int(last) + 1, int(step or 1))
    if len(indices) > MAX_ARRAY:
        raise rejection("Array job exceeds server or queue size limit", 3)
    job.indices, job.throttle = list(indices), count(throttle or job.options["W"].get("max_run_subjobs", ""))


def read_chunks(select):
    """Each chunk's resources, once for each copy of it."""
    chunks = []
    for text in select.split("+"):
        parts = text.split(":")
        copies = int(parts.pop(0)) if parts[0].isdigit() else 1
        chunk = {"ncpus": 1}
        for name, _, value in (part.partition("=") for part in parts):
            if name in JOB_WIDE:
                raise rejection(f'Resource invalid in "select" specification: {name}', 4)
            if name not in IN_CHUNKS:
                raise rejection(f"Unknown resource: {name}", 15035)
            chunk[name] = IN_CHUNKS[name](value)
            if chunk[name] is None:
                raise rejection(f"Illegal attribute or resource value select.{name}", 15014)
        if not copies:
            raise rejection("Illegal attribute or resource value", 15014)
        chunks += [chunk] * copies
    return chunks


def add_select(listed):
    """Turns the older ways of asking into select and place."""
    loose = {name: listed[name] for name in sorted(listed) if name in IN_CHUNKS}
    if "select" in listed or "place" in listed:
        if "nodes" in listed:
            raise rejection("Cannot be used with select or place: nodes", 6)
        if loose:
            raise rejection(f'"-lresource=" cannot be used with "select" or "place", '
                            f'resource is: {min(loose)}', 5)
        if "select" not in listed:
            raise rejection('Cannot have "place" without "select"', 7)
        listed.setdefault("place", "free")
        return
    copies, loose = 1, {**loose, "ncpus": loose.get("ncpus", 1)}
    if "nodes" in listed:
        if not (match := re.fullmatch(r"([1-9]\d*)(?::ppn=(\d+))?", listed["nodes"])):
            raise rejection("node(s) specification error", 241)
        copies = int(match[1])
        loose.update(ncpus=match[2] or 1, mpiprocs=match[2] or 1)
        if "mem" in loose:
            loose["mem"] = f"{size(loose['mem']) // copies >> 10}KB"
    listed["select"] = ":".join([str(copies), *(f"{name}={value}" for name, value in loose.items())])
    listed["place"] = "scatter" if "nodes" in listed else "pack"


def memory_text(amount):
    power = max(power for power in range(5) if amount % (1 << 10 * power) == 0 and (amount or not power))
    return f"{amount >> 10 * power}{' kmgt'[power]}b".replace(" ", "")


def set_resources(job, asked):
    listed = {name: value for name, value in asked.items() if value}
    for name, value in listed.items():
        if not (reader := {**IN_CHUNKS, **JOB_WIDE}.get(name)):
            raise rejection(f"Unknown resource Resource_List.{name}", 15035)
        if reader(value) is None:
            raise rejection(f"Illegal attribute or resource value Resource_List.{name}", 15014)
    add_select(listed)
    chunks = job.options["chunks"] = read_chunks(listed["select"])
    totals = {name: sum(chunk.get(name, 0) for chunk in chunks)
              for name in ("mem", "mpiprocs", "ncpus", "ngpus")
              if any(name in chunk for chunk in chunks)}
    job.cores, job.memory, job.gpus = totals["ncpus"], totals.get("mem"), totals.get("ngpus", 0)
    job.hosts, job.exclusive = len(chunks) if "scatter" in listed["place"] else 1, "excl" in listed["place"]
    job.seconds = duration(listed.get("walltime", ""))
    if "mem" in totals:
        totals["mem"] = memory_text(job.memory)
    job.resources = dict(sorted({**listed, **totals, "nodect": len(chunks)}.items()))


def check(server, call, job, resources):
    options, attributes = job.options, job.options["W"]
    if len(job.name) > 230:
        raise Refusal("qsub: Job name is too long ", 2)
    depends = attributes["depend"].split(",") if "depend" in attributes else []
    if not all(attributes.values()) or not all(re.fullmatch(DEPENDENCY, item) for item in depends):
        raise Usage("qsub: illegal -W value")
    if "J" in options:
        set_array(job)
    elif "j" in options.get("m", ""):
        raise Refusal("qsub: mail option 'j' can not be used without array job", 1)
    if "X" in options and "I" not in options:
        raise Usage("qsub: X11 Forwarding possible only for interactive jobs")
    if "I" in options and not call.on_terminal():
        raise Refusal(qsub.NO_TERMINAL.format(""), 1)
    if not set(attributes) <= ATTRIBUTES:
        raise rejection("Error (15002) submitting job", 15002)
    if unmodelled := {"stagein", "stageout"} & set(attributes):
        raise Unmodelled(f"-W {min(unmodelled)}")
    if re.search(r"""[][/\\";:|<>+,?*]""", options.get("P", "")):
        raise rejection("Illegal attribute or resource value project", 15014)
    set_resources(job, resources)
