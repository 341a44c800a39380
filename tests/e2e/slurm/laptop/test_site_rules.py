"""Sites' hard rules, enforced by Slurm itself, and the ways in which a profile reaches ferry."""
import pytest

from harness.client import SMALL_JOBS, counts
from harness.probe import once_each, outputs
from harness.site import Site, profile
from harness.testbed import FerryOnSlurm

TRILLIUM = ("whole-nodes", "no-memory-option", "read-only-home", "no-jobs-from-jobs", "clean-environment",
            "shortest-job=15")
HOUR = 3600

# The first start waits at the gate and then takes its worker with it; the second passes.
DIES_ONCE = '! mkdir "$outside/died" 2>/dev/null || { gate; kill -9 $PPID; exit; }; echo made >made.txt'


@pytest.fixture
def site(alice):
    return Site(alice)


@pytest.fixture
def login_node(site):
    """ferry typed on the cluster, with no laptop."""
    sandbox = FerryOnSlurm(site.slurm, site.account.home / "login-box")
    sandbox.configure("slurm", account="def-alice", **SMALL_JOBS)
    yield sandbox
    sandbox.close()


def add(laptop, **settings):
    laptop.add(scheduler=None, **settings)
    return laptop.json("cluster", "show", "hpc")


def own_profile(laptop, name="mine", hosts=("login1",), **keys):
    laptop.write(laptop.user_settings.parent / f"sites/{name}.toml", profile(hosts=hosts, **keys))


def minutes(job):
    *hours, whole, _ = map(int, job.time_limit.split(":"))
    return 60 * sum(hours) + whole


def roles(run):
    return {job["role"] for job in run["jobs"]}


def mails(ferry, site, address):
    """Slurm sends mail in order, so once a later job's has come, all of a run's has."""
    site.slurm.submit("--exclusive", "--time=20", f"--chdir={site.scratch}", "--mail-type=END",
                      f"--mail-user={address.upper()}", "--wrap=true")
    ferry.until(lambda: site.slurm.mails_to(address.upper()), "the later job's mail")
    return site.slurm.mails_to(address)


def lose_a_worker_unattended(ferry, site, *options):
    """Runs a parent whose only worker dies, and a dependant, with no ferry command to repair either."""
    parent = site.probe(ferry, DIES_ONCE, "parent")
    child = site.probe(ferry, "cp made.txt copy.txt || exit", "child")
    first = ferry.detach(parent.script, *options)
    second = ferry.detach(child.script, "--after", first)
    parent.open()
    site.await_no_jobs()
    assert (parent.start_counts(), len(child.ends())) == ({1: 2}, 1)
    assert ferry.json("wait", second)["state"] == "done"
    assert (ferry.work / "copy.txt").read_text() == "made\n"
    assert site.refusals() == []


# The rules are real: without them the tests below would prove nothing.

@pytest.mark.parametrize("rule, bad, good", [
    ("whole-nodes", [], ["--exclusive"]),
    ("no-memory-option", ["--mem=0"], []),
    ("shortest-job=15", ["--time=14"], ["--time=15"]),
    ("read-only-home", [], ["--chdir=/"]),
    ("queue-by-time", ["--time=30", "--partition=medium"], ["--time=31", "--partition=medium"]),
], ids=lambda value: value if isinstance(value, str) else "")
def test_slurm_refuses_a_job_that_breaks_a_rule(site, rule, bad, good):
    site.enforce(rule)
    assert site.slurm.alice("sbatch", "--hold", *bad, "--wrap=true", check=False) == ""
    assert site.slurm.submit("--hold", *good, "--wrap=true")
    assert len(site.refusals()) == 1


def test_slurm_confines_a_job(site):
    site.enforce("read-only-home", "no-jobs-from-jobs", "clean-environment")
    site.slurm.alice("env", "MINE=kept", "sbatch", "--export=ALL", f"--chdir={site.scratch}", "--output=out",
                     '--wrap=echo "MINE is ${MINE-lost}"; touch ~/written; sbatch --wrap=true')
    site.await_no_jobs()
    for words in "MINE is lost", "Read-only file system", "from a login node only":
        assert words in (site.scratch / "out").read_text()


# One rule at a time, each by another route

def test_with_no_profile_the_sites_refusal_is_shown(laptop, site):
    site.enforce("no-memory-option")
    add(laptop)
    assert "the --mem options are not allowed" in laptop("run", "--", "true", code=3).err
    laptop.assert_no_run()


def test_whole_nodes_are_filled_and_no_small_job_is_submitted(laptop, site):
    site.enforce("whole-nodes")
    own_profile(laptop, whole_nodes_only=True)
    assert add(laptop)["profile"] == "mine"
    parent = site.probe(laptop, "gate", "parent")
    child = site.probe(laptop, name="child")
    first = laptop.run("--detach", parent.script, "--each", "i=1..8", "--mail", "whole@example.invalid",
                       "--mail-on", "begin,end")
    second = laptop.detach(child.script, "--after", first["id"])
    assert roles(first) == {"worker"}
    assert len({start.job for start in parent.await_starts(8)}) == 1
    assert child.starts() == []
    parent.open()
    site.await_no_jobs()
    assert (parent.start_counts(), child.start_counts()) == (once_each(8), once_each(1))
    assert len(mails(laptop, site, "whole@example.invalid")) == 2
    assert laptop.status(second)["state"] == "done"
    assert site.refusals() == []


def test_on_whole_nodes_the_next_command_replaces_the_last_worker(laptop, site):
    site.enforce("whole-nodes")
    add(laptop, whole_nodes_only=True)
    probe = site.probe(laptop, DIES_ONCE)
    run = laptop.detach(probe.script)
    probe.open()
    site.await_no_jobs()
    laptop("wait", run)
    assert laptop.read("made.txt") == "made\n"
    assert site.refusals() == []


def test_with_no_memory_option_a_task_is_still_held_to_its_limit(laptop, site, alice):
    site.enforce("no-memory-option")
    alice.write(".config/ferry/sites/theirs.toml", profile(hosts=["login*"], memory_option=False))
    assert add(laptop)["profile"] == "theirs"
    probe = site.probe(laptop, "((FERRY_TASK == 1)) || hog 120 30")
    laptop("run", probe.script, "--each", "i=1..2", "--mem", "50M", "--mail", "mem@example.invalid", code=1)
    assert laptop.column("reason") == [None, "out_of_memory"]
    assert site.refusals() == []


def test_a_read_only_home(laptop, site, alice):
    site.enforce("read-only-home")
    alice.write("lab/lab.toml", profile(hosts=["*"], home_writable=False, workspace="$WORK/$USER/ferry"))
    alice.on_login(f"export WORK={site.scratch} FERRY_SITES=/nonesuch:$HOME/lab")
    found = add(laptop)
    assert (found["profile"], found["workspace"]) == ("lab", f"{site.scratch}/alice/ferry")
    laptop("run", "--", "sh", "-c", "! touch ~/written && echo made >made.txt")
    assert laptop.read("made.txt") == "made\n"
    assert site.refusals() == []


def test_a_workspace_in_a_read_only_home_is_refused_before_any_job(laptop, site):
    site.enforce("read-only-home")
    add(laptop)
    laptop.configure("hpc", home_writable=False, workspace="~/runs")
    assert "workspace" in laptop("run", "--", "true", code=2).err
    assert (site.slurm.all_jobs(), site.refusals()) == ([], [])


def test_where_jobs_cannot_submit_a_spare_replaces_a_worker(laptop, site):
    site.enforce("no-jobs-from-jobs")
    site.install_profile("campus", profile(hosts=["*"], jobs_can_submit=False))
    assert add(laptop)["profile"] == "campus"
    lose_a_worker_unattended(laptop, site)


def test_unused_spares_are_cancelled(laptop, site):
    site.enforce("no-jobs-from-jobs")
    add(laptop, jobs_can_submit=False)
    probe = site.probe(laptop, "gate")
    run = laptop.run("--detach", probe.script)
    spares = {job["id"] for job in run["jobs"] if job["role"] == "closer"}
    probe.open()
    site.await_no_jobs()
    assert [job.state for job in site.slurm.all_jobs() if job.id in spares] == ["CANCELLED"] * 2
    assert laptop.status()["state"] == "done"


def test_a_stripped_environment_is_restored_even_after_a_repair(laptop, site, alice):
    site.enforce("clean-environment")
    alice.on_login('[ -z "$SSH_CONNECTION" ] || export AT_LOGIN="by ssh"')  # not in a job's fresh login
    add(laptop)
    probe = site.probe(laptop, DIES_ONCE + '; echo "$AT_LOGIN, $TYPED, ${SLURM_JOB_ID:+job}" >seen.txt')
    probe.open()
    laptop("run", probe.script, "--env", "TYPED=typed")
    assert laptop.read("seen.txt") == "by ssh, typed, job\n"


def test_no_job_is_shorter_than_the_site_allows(laptop, site):
    site.enforce("shortest-job=45")
    own_profile(laptop, hosts=["127.0.0.1"], shortest_job="45m")
    add(laptop)
    laptop("run", "--time", "1s", "--mail", "short@example.invalid", "--", "sleep", "30", code=1)
    assert laptop.column("reason") == ["timeout"]
    assert {minutes(job) for job in site.slurm.all_jobs()} == {45}
    assert site.refusals() == []


def test_each_job_goes_to_the_shortest_queue_that_fits(laptop, site):
    site.enforce("queue-by-time")
    found = add(laptop, profile="o2")
    limits = {queue["name"]: queue["max_seconds"] for queue in found["queues"]}
    assert (limits["short"], limits["medium"], limits["long"]) == (HOUR / 2, 2 * HOUR, 10 * HOUR)
    probe = site.probe(laptop, "gate")
    for time, queue in ("5m", "short"), ("1h", "medium"), ("5h", "long"):
        run = laptop.run("--detach", probe.script, "--time", time)
        queues = {job.id: job.queue for job in site.slurm.live_jobs()}
        assert {job["role"]: queues[job["id"]] for job in run["jobs"]} == {"worker": queue, "closer": "short"}
    assert "--time" in laptop("run", "--time", "11h", "--", "true", code=(2, 3)).err
    typed = laptop.run("--dry-run", "--time", "5m", "--queue", "long", "--", "true")
    assert "--partition=long" in typed["submissions"][0]["command"]


# All at once, with the shipped profile

def test_trillium_from_a_laptop(laptop, site, alice):
    site.enforce(*TRILLIUM)
    alice.on_login(f"export CC_CLUSTER=trillium SCRATCH={site.scratch}")
    found = add(laptop)
    assert (found["profile"], found["workspace"]) == ("trillium", f"{site.scratch}/ferry")
    lose_a_worker_unattended(laptop, site, "--time", "1m", "--mail", "trillium@example.invalid")
    assert len(mails(laptop, site, "trillium@example.invalid")) == 1
    probe = site.probe(laptop)
    assert laptop.run(probe.script, "--each", "i=1..20")["tasks"] == counts(done=20)
    assert laptop.logs() == outputs(20)
    assert site.refusals() == []


def test_trillium_on_the_login_node(login_node, site):
    site.enforce(*TRILLIUM)
    login_node.env.update(CC_CLUSTER="trillium", SCRATCH=str(site.scratch), MINE="kept")
    assert login_node("run", "--", "printenv", "MINE").out == "kept\n"  # typed in the read-only home
    login_node.work = login_node.folder(site.scratch / "work")
    lose_a_worker_unattended(login_node, site)


def test_an_administrators_profile_applies_on_the_login_node(login_node, site):
    site.enforce("no-memory-option", "shortest-job=45")
    login_node("run", "--", "true", code=3)
    site.install_profile("campus", profile(hosts=["*"], memory_option=False, shortest_job="45m"))
    assert login_node.run("--", "true")["state"] == "done"


# Which profile, and what outranks it

def test_settings_outrank_the_scheduler_which_outranks_the_profile(laptop):
    own_profile(laptop, max_jobs=3, max_job_time="10m", node_cores=192, node_memory="745G")
    found = add(laptop)
    assert (found["max_jobs"], found["node_cpus"]) == (1000, 8)
    assert found["max_job_seconds"] >= 3 * HOUR
    assert found["node_memory_bytes"] <= 32000 << 20
    sweep = ("--dry-run", "--each", "i=1..30", "--time", "1h", "--", "true")
    assert laptop.run(*sweep)["workers"] == 30
    laptop.configure("hpc", max_jobs=10)
    assert laptop.run(*sweep)["workers"] <= 10


def test_the_profile_tells_what_the_scheduler_does_not(laptop, alice):
    alice.wrap("sacctmgr", "#!/bin/sh\necho 'Slurm accounting storage is disabled' >&2; exit 1\n")
    own_profile(laptop, max_jobs=7)
    assert add(laptop)["max_jobs"] == 7


def test_the_first_profile_that_matches_is_used(laptop, site, alice):
    def chosen(**settings):
        return add(laptop, **settings)["profile"]

    alice.on_login("export CC_CLUSTER=narval FERRY_SITES=$HOME/lab")
    own_profile(laptop, "elsewhere", hosts=["*.example.invalid"])
    assert chosen() == "narval"
    site.install_profile("campus", profile(hosts=["*"]))
    assert chosen() == "campus"
    alice.write("lab/lab.toml", profile(hosts=["*"]))
    assert chosen() == "lab"
    alice.write(".config/ferry/sites/theirs.toml", profile(hosts=["*"]))
    assert chosen() == "theirs"
    own_profile(laptop)
    assert chosen() == "mine"
    assert chosen(profile="fir") == "fir"
    assert not chosen(profile="none")


def test_a_profile_hides_a_shipped_one_of_its_name(laptop, site, alice):
    alice.on_login("export CC_CLUSTER=narval")
    site.install_profile("narval", profile(variable="CC_CLUSTER=narval", notes=["Closed on Sundays."]))
    assert add(laptop)["notes"] == ["Closed on Sundays."]
    assert "Closed on Sundays." in laptop("cluster", "show", "hpc").out


def test_an_unknown_key_in_a_profile_is_only_a_warning(laptop):
    own_profile(laptop, from_the_future=1)
    result = laptop("cluster", "add", "hpc", "cluster")
    assert "from_the_future" in result.out + result.err
    assert laptop.json("cluster", "show", "hpc")["profile"] == "mine"


def test_an_administrators_broken_profile_is_named(laptop, site):
    site.install_profile("campus", profile(hosts=["*"], shortest_job="15"))
    message = laptop("cluster", "add", "hpc", "cluster", code=2).err
    assert "/etc/ferry/sites/campus.toml" in message and "shortest_job" in message
    assert not add(laptop, profile="none")["profile"]
