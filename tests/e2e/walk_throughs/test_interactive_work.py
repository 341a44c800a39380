"""From a laptop: a full Grid Engine, a Slurm where one account is busy, and then a shell and a notebook."""
import json

import pytest

from harness.notebooks import ADDRESS, api
from harness.waiting import until
from harness.walk_through import Page

VARYING = [
    r"(?<=127\.0\.0\.1:)\d+",  # the tunnel's port
    r"\b[01]\.\d\d\b",  # priorities
    r"(?<=room for 1; starts ).*|(?<=narval: about ).*",  # a slow machine's "now" can be seconds away
]
NOTEBOOK = {"cells": [], "metadata": {}, "nbformat": 4, "nbformat_minor": 4}


def as_bob(testbed, line):
    testbed.testbed("run", "-u", "bob", "sh", "-c", line)


@pytest.fixture
def full_gridengine(testbed):
    testbed.testbed("up", "gridengine")
    as_bob(testbed, "qsub -t 1-20 -l h_rt=6:00:00 -j y -o /dev/null -b y sleep 1800")
    try:
        until(lambda: testbed.admin("qstat", "-u", "bob").count("all.q@") == 12, "every slot to fill", 120)
        yield
    finally:
        testbed.admin("qdel", "-u", "bob")
        until(lambda: not testbed.admin("qstat", "-u", "*"), "bob's jobs to end", 120)


@pytest.fixture
def busy_account(testbed):
    """Only def-bob has used Slurm, and it holds every node but the first."""
    def use_of(account):
        return int(testbed.admin("sshare", "-nP", "-A", account, "--format=RawUsage").split()[0])

    testbed.admin("sacctmgr", "-i", "modify", "account", "def-alice,def-bob", "set", "RawUsage=0")
    until(lambda: use_of("def-alice") == 0, "earlier tests' use to be forgotten")
    as_bob(testbed, "sbatch --output=/dev/null --exclusive -w node2,node3,node4 -t 170 --wrap 'sleep 1800'")
    try:
        until(lambda: testbed.admin("squeue", "-h", "-o%M").strip() > "0:01", "bob's job to run a while", 120)
        testbed.stop_controller()  # it works out priorities as it starts, and then only once a minute
        testbed.start_controller()
        until(lambda: use_of("def-bob") > 0, "bob's use to count", 120)
        states = ["idle", "alloc", "alloc", "alloc"]
        until(lambda: testbed.admin("sinfo", "-hNp", "cpubase_b1", "-o%t").split() == states, "every node")
        yield
    finally:
        testbed.admin("scancel", "--user=bob", check=False)
        testbed.reset()


def test_choosing_then_a_shell_and_a_notebook(laptop, alice, full_gridengine, busy_account):
    for name, scheduler in ("campus", "gridengine"), ("narval", None):
        laptop.add(name, scheduler=scheduler, default=False, mem=None, time=None,
                   workspace=str(alice.folder(name)))
    project = laptop.copy_example("swallows")

    with Page("3-interactive.md", laptop, project, varying=VARYING) as page:
        page.run(before="ferry notebook --stop")
        url = ADDRESS.search(page.output("ferry notebook"))[0]
        assert "ir" in json.loads(api(url, "kernelspecs")[1])["kernelspecs"]
        saved = json.dumps({"type": "notebook", "content": NOTEBOOK})
        assert api(url, "contents/sites.ipynb", saved, "PUT")[0] == 201
        page.run()

    assert (project / "by-year.pdf").read_bytes().startswith(b"%PDF")
    assert json.loads((project / "sites.ipynb").read_text()) == NOTEBOOK
    laptop.until(lambda: not laptop.slurm.alice("squeue", "--noheader", "--me"), "alice's jobs to end")
