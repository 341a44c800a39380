"""The commands that describe the cluster."""
from ..call import Refusal, Unmodelled
from ..site import CORES, JOB_MEMORY, MEMORY
from .bjobs import LOAD
from .bsub import MAX_ARRAY, RETRY_SECONDS
from .options import VERSION, parse

NAME = "cluster1"


def read_options(call, modelled, others):
    pairs, words = parse(call.name, f"{modelled} {others}", call.args)
    for option, _ in pairs:
        if option in others.replace(":", "").split():
            raise Unmodelled(f"-{option}")
    return dict(pairs), words


def slots(lsf, wanted):
    """All, pending and running."""
    pending, running = (sum(task.job.cores for task in lsf.tasks(state) if wanted(task.job))
                        for state in ("waiting", "running"))
    return pending + running, pending, running


def columns(*values, width=6):
    return "".join(f"{value:>{width}}" for value in values)


def lsid(lsf, call):
    read_options(call, "", "")
    call.out(VERSION, "Copyright International Business Machines Corp. 1992, 2016.", "",
             f"My cluster name is {NAME}", f"My master name is {lsf.site.host}")


def queue_in_full(lsf, queue, statistics):
    default = queue.name == lsf.site.default
    policies = {"interactive": "ONLY_INTERACTIVE"}.get(queue.name, "EXCLUSIVE")
    return ["", f"QUEUE: {queue.name}",
            "  -- No description provided." + "  This is the default queue." * default,
            "", "PARAMETERS/STATISTICS",
            "PRIO NICE STATUS          MAX JL/U JL/P JL/H NJOBS  PEND   RUN SSUSP USUSP  RSV PJOBS ",
            f" 30    0  {statistics}     0     0    0     0",
            "Interval for a host to accept two jobs is 0 seconds", "",
            *["DEFAULT LIMITS:", " RUNLIMIT", f" {queue.default / 60:.1f} min", ""] * bool(queue.default),
            "MAXIMUM LIMITS:", " RUNLIMIT", f" {queue.seconds / 60:.1f} min of {lsf.site.host}", "",
            *[" TASKLIMIT", f" {queue.cores}", ""] * bool(queue.cores),
            *[" MEMLIMIT", f" {(queue.memory or 0) >> 20:6} M", ""] * bool(queue.memory),
            LOAD.strip().replace(":", ""), "", f"SCHEDULING POLICIES:  {policies}", "",
            f"USERS: {queue.users or 'all'}", "HOSTS:  all", ""]


def bqueues(lsf, call):
    options, names = read_options(call, "l r w noheader m: u:", "alloc json o:")
    for name in names:
        if name not in lsf.site.queues:
            raise Refusal(f"{name}: No such queue", 255)
    user = lsf.site.account(options.get("u", "all"))
    queues = [lsf.site.queues[name] for name in names or lsf.site.queues]
    in_full = "l" in options or "r" in options
    if not in_full and "noheader" not in options:
        call.out("QUEUE_NAME      PRIO STATUS          MAX JL/U JL/P JL/H NJOBS  PEND   RUN  SUSP ")
    usable = [queue for queue in queues if user == "all" or queue.users in (None, user)]
    for position, queue in enumerate(usable):
        statistics = (f"{'Open:Active' if queue.enabled else 'Closed:Inact':14}" + columns(*"----", width=5)
                      + columns(*slots(lsf, lambda job: job.queue == queue.name)))
        if in_full:
            call.out(*["-" * 79] * bool(position), *queue_in_full(lsf, queue, statistics))
        else:
            call.out(f"{queue.name:15}  30  {statistics}     0")


def bhosts(lsf, call):
    read_options(call, "w X", "a aff alloc attr cname e gpu json l noheader rc s x o: R:")
    used = lsf.used("cores")
    status = "ok" if used < CORES else "closed_Full" if "-w" in call.args else "closed"
    call.out("HOST_NAME          STATUS          JL/U    MAX  NJOBS    RUN  SSUSP  USUSP    RSV ",
             f"{lsf.site.host:18} {status:13}" + columns("-", CORES, used, used, 0, 0, 0, width=7))


def lshosts(lsf, call):
    read_options(call, "w", "a cname gpu json l s T o: R:")
    call.out("HOST_NAME                       type       model  cpuf ncpus maxmem maxswp server RESOURCES",
             f"{lsf.site.host:25}     X86_64    Intel_E5  12.5 {CORES:5} {MEMORY >> 30:5}G"
             "      -    Yes (mg)")


def lsload(lsf, call):
    """Its free memory is as measured, whatever the jobs have reserved."""
    read_options(call, "w", "a cname E gpu gpuload json l N s I: n: o: R:")
    free = MEMORY - (1 << 30) - JOB_MEMORY * len(lsf.running)
    load = f"{lsf.used('cores'):.1f}"
    call.out("HOST_NAME               status  r15s   r1m  r15m   ut    pg  ls    it   tmp   swp   mem",
             f"{lsf.site.host:23} {'ok':>6}{columns(load, load, load)}{lsf.used('cores') / CORES:5.0%}"
             f"   0.0   1     0   75G    0M{free / (1 << 30):5.1f}G")


def bparams(lsf, call):
    options, _ = read_options(call, "a l", "json")
    site = lsf.site
    described = [("System default queues for automatic queue selection", "DEFAULT_QUEUE", site.default or ""),
                 ("The interval for dispatching jobs by master batch daemon", "MBD_SLEEP_TIME", 10),
                 ("The largest job array", "MAX_JOB_ARRAY_SIZE", MAX_ARRAY),
                 ("The most pending jobs", "MAX_PEND_JOBS", 2147483647)]
    if "a" in options:
        values = {name: value for _, name, value in described}
        values.update(ABS_RUNLIMIT="Y", CLEAN_PERIOD=3600 * site.history, SUB_TRY_INTERVAL=RETRY_SECONDS,
                      RESOURCE_RESERVE_PER_TASK="NY"[site.reserve_per_task],
                      JOB_TERMINATE_INTERVAL=site.grace)
        call.out(f"lsb.params configuration at {NAME}", *(f"\t{name} = {values[name]}" for name in values))
    elif "l" in options:
        for meaning, name, value in described:
            call.out("", f"{meaning}:", f"    {name} = {value}")
    else:
        call.out(*[f"Default Queues:  {site.default}"] * site.default_queue,
                 "Job Dispatch Interval:  10 seconds")


def busers(lsf, call):
    options, names = read_options(call, "w", "alloc json noheader o:")
    wide = "w" in options
    call.out("USER/GROUP          JL/P    MAX  NJOBS   PEND    RUN  SSUSP  USUSP    RSV "
             + " MPEND  PJOBS MPJOBS" * wide)
    for name in map(lsf.site.account, [lsf.site.user] if names in ([], ["all"]) else names):
        counts = slots(lsf, lambda job: job.owner == name)
        pending = sum(task.job.owner == name for task in lsf.tasks("waiting"))
        limits = ["-", pending, lsf.site.max_jobs or "-"] * wide
        call.out(f"{name:17}" + columns("-", "-", *counts, 0, 0, 0, *limits, width=7))


COMMANDS = {command.__name__: command for command in
            (lsid, bqueues, bhosts, lshosts, lsload, bparams, busers)}
