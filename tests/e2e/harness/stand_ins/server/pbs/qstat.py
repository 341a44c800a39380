"""The commands that only look: qstat, qselect and pbsnodes."""
import html
import time
from collections import namedtuple

from ..call import Unmodelled
from .syntax import Usage, clock, fold, getopt

Entry = namedtuple("Entry", "id task whole")


def entries(server, tasks, whole, expand):
    """An array is shown by one of its tasks. Expanded, it keeps its own entry only on PBS Pro."""
    own = [Entry(server.task_id(task), task, False) for task in tasks if expand or not whole]
    if not whole or expand and server.site.kind == "torque":
        return own
    live = [task for task in tasks if task.state != "ended"]
    shown = max(live, key=lambda task: task.in_error) if live else server.last_to_end(tasks)
    return [Entry(server.job_id(shown.job), shown, True), *own]


def all_entries(server, expand, history):
    return [entry for job in server.remembered() if history or not job.ended
            for entry in entries(server, job.tasks, bool(job.indices), expand)]


def present(record):
    return {name: value for name, value in record.items() if value is not None}


def print_full(server, call, title, record):
    call.out(title)
    for name, value in present(record).items():
        value = time.ctime(value) if isinstance(value, float) else str(value)
        if {"w", "1"} & set(call.options):
            call.out(f"    {name} = " + (value.replace("\n", "\\n") if "w" in call.options else value))
        else:
            call.out(fold(name, value, server.line_width))
    call.out("")


def xml(server, entry):
    fields = {"Job_Id": entry.id}
    for name, value in present(server.record(entry.task, entry.whole)).items():
        text = html.escape(str(int(value) if isinstance(value, float) else value)).replace("&#x27;", "&apos;")
        group, _, member = name.partition(".")
        fields[group] = fields.get(group, "") + (f"<{member}>{text}</{member}>" if member else text)
    return "<Job>%s</Job>" % "".join(f"<{name}>{text}</{name}>" for name, text in fields.items())


def print_jobs(server, call, chosen):
    pro = server.site.kind == "pbs"
    if "x" in call.options and not pro:
        if chosen:  # one document for each argument
            call.out('<?xml version="1.0"?>',
                     "<Data>%s</Data>" % "".join(xml(server, entry) for entry in chosen))
        return
    width = 17 if pro else 25
    for entry in chosen:
        record = server.record(entry.task, entry.whole)
        if "f" in call.options:
            print_full(server, call, f"Job Id: {entry.id}", record)
            continue
        if not call.headed:
            title = "Job id" if pro else "Job ID"
            call.out(f"{title:{width}} Name             User              Time Use S Queue",
                     f"{'-' * width} {'-' * 16} {'-' * 16}  -------- - -----")
            call.headed = True
        call.out(f"{entry.id:{width}.{width}} {record['Job_Name']:16.16} {entry.task.job.owner:17.16} "
                 f"{record.get('resources_used.cput', 0):>8} {record['job_state']} {record['queue']:16}")


def show_argument(server, call, text):
    pro, expand = server.site.kind == "pbs", "t" in call.options
    history = not pro or "x" in call.options
    identifier, tasks, whole = server.find(text)
    if pro and history and not server.site.history:
        call.err(f"qstat: PBS is not configured to maintain job history {identifier or text}")
    elif not text or text in server.site.queues:
        print_jobs(server, call, [entry for entry in all_entries(server, expand, history)
                                  if text in ("", entry.task.job.queue)])
    elif not text[0].isdigit():
        call.fail(f"qstat: Unknown queue destination {text}", 170 if pro else 172)
    elif not identifier:
        call.fail(f"qstat: illegally formed job identifier: {text}", 1)
    elif not tasks:
        call.fail(f"qstat: Unknown Job Id {'' if pro else 'Error '}{identifier}", 153)
    elif tasks[0].job.ended and not history:
        call.fail(f"qstat: {identifier} Job has finished, "
                  "use -x or -H to obtain historical job information", 35)
    elif whole and not expand and not pro:  # Torque then lists everyone's jobs
        print_jobs(server, call, all_entries(server, False, True))
    else:
        print_jobs(server, call, entries(server, tasks, whole, expand))


def counts(server, queue=None):
    states = [server.state(entry.task, entry.whole) for entry in all_entries(server, False, True)
              if queue in (None, entry.task.job.queue)]
    names = ["Transit", "Queued", "Held", "Waiting", "Running", "Exiting"]
    names.append("Begun" if server.site.kind == "pbs" else "Complete")
    return {"total_jobs": len(states),
            "state_count": "".join(f"{name}:{states.count(name[0])} " for name in names)}


def show_queue(server, call, name):
    pro = server.site.kind == "pbs"
    if not (queue := server.site.queues.get(name)):
        detail = name if pro else f"MSG=cannot locate queue {name} "
        call.fail(f"qstat: Unknown queue {detail}", 170 if pro else 172)
        return
    print_full(server, call, f"Queue: {name}", {
        "queue_type": "Execution", "max_user_queuable": None if pro else server.site.max_jobs,
        **counts(server, name), "acl_user_enable": queue.users and "True", "acl_users": queue.users,
        "resources_max.mem": f"{queue.memory >> 20}mb" if queue.memory else None,
        "resources_max.ncpus": queue.cores or None, "resources_max.walltime": clock(queue.seconds),
        "resources_default.walltime": clock(queue.default) if queue.default else None,
        "enabled": str(queue.enabled), "started": str(queue.enabled)})


def read_options(server, call, modelled):
    pairs, words = getopt(call.name, server.options[call.name], call.args)
    call.options, call.headed = dict(pairs), False
    if call.name == "qstat" and server.site.kind == "pbs" and {"F", "u"} <= set(call.options):
        raise Usage("qstat: conflicting options.")
    if others := set(call.options) - set(modelled):
        raise Unmodelled(f"-{min(others)}")
    return call.options, words


def qstat(server, call):
    options, words = read_options(server, call, "ftxwQB1")
    if {"Q", "B"} & set(options) and "f" not in options:
        raise Unmodelled("the short form")
    if "Q" in options:
        for name in words or server.site.queues:
            show_queue(server, call, name)
    elif "B" in options:
        print_full(server, call, f"Server: {server.site.host}", {
            "server_state": "Active", "scheduling": "True", **counts(server),
            "default_queue": server.site.default, "query_other_jobs": "True", **server.server_record()})
    else:
        for text in words or [""]:
            show_argument(server, call, text)


def qselect(server, call):
    """PBS Pro names an array once. Torque names each element, and completed jobs too."""
    options, words = read_options(server, call, "uxsNqT")
    if words:
        raise Usage(None)
    torque = server.site.kind == "torque"
    if "x" in options and not server.site.history:
        call.fail("qselect: PBS is not configured to maintain job history", 36)
        return
    users = [server.site.account(name.partition("@")[0]) for name in options.get("u", "").split(",") if name]
    for entry in all_entries(server, torque or "T" in options, torque or "x" in options):
        job = entry.task.job
        if ((not users or job.owner in users) and options.get("q") in (None, job.queue)
                and options.get("N") in (None, server.task_name(entry.task))
                and ("s" not in options or server.state(entry.task, entry.whole) in options["s"])):
            call.out(entry.id)


def pbsnodes(server, call):
    options, words = read_options(server, call, "av")
    if not options and not words and server.site.kind == "pbs":
        call.fail(server.usage("pbsnodes", None), 1)
    elif set(words) - {server.site.host}:
        call.fail(f"Node: {words[0]},  Error: Unknown node ", 1)
    else:
        call.out(server.site.host,
                 *(f"     {name} = {value}" for name, value in present(server.node_record()).items()), "")


COMMANDS = {"qstat": qstat, "qselect": qselect, "pbsnodes": pbsnodes}
