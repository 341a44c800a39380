"""`cluster add`, `list`, `show` and `remove`, and each other command on an added cluster."""
import json
import platform
from pathlib import Path

import pytest

from harness import awkward
from harness.client import counts
from harness.probe import once_each, outputs
from harness.terminal import Terminal

OTHER_CPU = f'#!/bin/sh\n/usr/bin/uname "$@" | sed s/{platform.machine()}/riscv64/g\n'


def test_add_discovers_slurm(laptop, alice):
    alice.enable_modules()
    found = laptop.add(scheduler=None, default=False)
    assert (found["name"], found["host"], found["scheduler"]) == ("hpc", "cluster", "slurm")
    assert (found["modules"], found["max_jobs"]) == ("lmod", 1000)
    assert platform.machine() in found["machine"]
    assert found["version"] in laptop("--version").out
    assert sorted(found["accounts"]) == ["def-alice", "def-bob"]
    assert found["workspace"] == str(alice.workspace)
    assert found["node_cpus"] == 8
    assert "cpubase_b1" in [queue["name"] for queue in found["queues"]]
    assert found["version"] in alice.ferry("--version")
    assert laptop.run("--", "true")["cluster"] == "local", "the default is left alone"


def test_list_and_show_do_not_connect(laptop):
    assert laptop.json("cluster", "list") == []
    found = laptop.add("one", "cluster-otp")
    laptop.add("two")
    assert laptop.json("cluster", "show", "one") == found
    laptop("logout", "one")
    listed = {cluster["name"]: cluster["logged_in"] for cluster in laptop.json("cluster", "list")}
    assert listed == {"one": False, "two": True}
    for words in "one", "cluster-otp", "two":
        assert words in laptop("cluster", "list").out
    assert found["workspace"] in laptop("cluster", "show", "one").out
    assert laptop.codes_asked() == 1


def test_adding_again_updates_and_the_account_reaches_every_run(laptop):
    assert laptop.add()["scheduler"] == "none"
    laptop.configure("hpc", cores=None, memory=None)
    found = laptop.add("hpc", "cluster", "--account", "def-bob", scheduler="slurm")
    assert (found["scheduler"], found["account"]) == ("slurm", "def-bob")
    assert len(laptop.json("cluster", "list")) == 1
    assert laptop("run", "--", "printenv", "SLURM_JOB_ACCOUNT").out == "def-bob\n"


def test_the_workspace_is_on_scratch_if_that_works(laptop, alice):
    alice.prepend(".profile", 'export SCRATCH="$HOME/scratch"')
    (alice.home / "scratch").write_text("a file where the folder should be")
    assert laptop.add()["workspace"] == str(alice.workspace)
    (alice.home / "scratch").unlink()
    workspace = alice.folder("scratch") / "ferry"
    assert laptop.add()["workspace"] == str(workspace)
    assert Path(laptop.run("--", "true")["directory"]).is_relative_to(workspace)


def test_remove_forgets_here_and_deletes_nothing_there(ferry):
    probe = ferry.probe("gate")
    run = ferry.run("--detach", probe.script)
    assert "--force" in ferry("cluster", "remove", "hpc", code=2).err
    ferry("cluster", "remove", "hpc", "--force")
    ferry.until(lambda: not ferry.masters(), "the connection to close")
    ferry.configure(default_cluster=None)
    assert ferry.json("cluster", "list") == ferry.json("status") == []
    ferry("run", "--on", "hpc", "--", "true", code=2)
    probe.open()
    ferry.until(probe.ends, "the run to go on")
    assert (Path(run["directory"]) / "project" / probe.script).exists()


@pytest.mark.parametrize("command", [
    ("cluster", "add", "local", "cluster"),
    ("cluster", "add", "slurm", "cluster"),
    ("cluster", "add", "../up", "cluster"),
    ("cluster", "add", "hpc"),
    ("cluster", "add", "hpc", "--", "-oProxyCommand=false"),
    ("cluster", "add", "hpc", "cluster", "--scheduler", "condor"),
    ("cluster", "add", "hpc", "cluster", "--ssh-config", "missing"),
    ("cluster", "show", "unknown"),
    ("cluster", "remove", "unknown"),
    ("login", "unknown"),
], ids=" ".join)
def test_bad_input_connects_nowhere(laptop, command):
    laptop(*command, code=2)
    assert laptop.sockets() == set()
    assert laptop.json("cluster", "list") == []


def test_a_host_out_of_reach_is_not_added(laptop):
    laptop.ssh_options("far", ProxyCommand="false")
    assert "far" in laptop("cluster", "add", "hpc", "far", code=3).err
    assert laptop.json("cluster", "list") == []


def test_another_cpu_type_needs_the_program_setting(laptop, alice):
    alice.wrap("uname", OTHER_CPU)
    message = laptop("cluster", "add", "hpc", "cluster", code=(2, 3)).err
    assert "riscv64" in message and "program" in message
    build = laptop.program.read_bytes() + b"another build"
    laptop.write(laptop.root / "ferry-riscv64", build, executable=True)
    assert "riscv64" in laptop.add(program=str(laptop.root / "ferry-riscv64"))["machine"]
    assert (alice.workspace / "bin/ferry").read_bytes().endswith(b"another build")
    assert laptop("run", "--", "echo", "works").out == "works\n"


def test_an_upgrade_here_needs_no_step_there_and_spares_live_runs(ferry, alice):
    probe = ferry.probe("gate")
    run = ferry.detach(probe.script, "--each", "i=1..2", "-j", 1)
    probe.await_starts(1)
    ferry.program = ferry.write(ferry.bin / "ferry", ferry.program.read_bytes() + b"newer", executable=True)
    assert ferry("run", "--", "echo", "new").out == "new\n"
    assert (alice.workspace / "bin/ferry").read_bytes().endswith(b"newer")
    probe.open()
    assert ferry.json("wait", run)["tasks"] == counts(done=2)
    assert probe.start_counts() == once_each(2)


def test_without_a_scheduler_tasks_run_on_the_server_itself(ferry):
    result = ferry("run", "--", "sh", "-c", 'echo "$(whoami)@$(hostname) $FERRY_RUN"; echo aside >&2')
    assert result.out == "alice@login1 1\n"
    assert "aside" in result.err
    assert ferry.slurm.live_jobs() == []
    status = ferry.status()
    assert (status["cluster"], status["stale"], status["purged"]) == ("hpc", False, False)


def test_runs_here_and_there_share_one_numbering(ferry):
    clusters = ["local", "hpc", "local", "hpc"]
    for number, cluster in enumerate(clusters, 1):
        result = ferry("run", "--on", cluster, "--name", cluster, "--", "printenv", "FERRY_RUN")
        assert result.out == f"{number}\n"
    assert {run["id"]: run["cluster"] for run in ferry.json("status")} == dict(enumerate(clusters, 1))
    assert [ferry.status(run)["id"] for run in ("local", "hpc", "last")] == [3, 4, 4]
    assert "hpc" in ferry("status").out


def test_a_failed_sweep_is_shown_and_resumed(ferry):
    probe = ferry.probe("((FERRY_TASK != 2)) || [[ -e fixed ]] || { echo no luck >&2; exit 7; }")
    report = ferry("run", probe.script, "--each", "i=11..13", code=1).err
    for words in "task 2", "i=12", "no luck", "ferry resume 1":
        assert words in report
    assert ferry.column("exit_code") == [0, 7, 0]
    assert [task["params"] for task in ferry.json("tasks", 1, "--failed")] == [{"i": "12"}]
    assert "12" in ferry("tasks", 1).out
    assert ferry("logs", 1, "--failed").err == "no luck\n"
    assert ferry.logs(1, "--task", 3) == "task 3\n"
    assert ferry.json("wait", 1, code=1)["tasks"] == counts(done=2, failed=1)
    ferry.write("fixed", "")
    assert ferry.json("resume", 1)["tasks"] == counts(done=3)
    assert probe.start_counts() == {**once_each(3), 2: 2}
    assert ferry.logs() == outputs(3)


def test_follow_and_watch_end_with_the_run(ferry):
    probe = ferry.probe('echo "early $FERRY_TASK"; gate')
    run = ferry.detach(probe.script, "--each", "i=1..2")
    follow, watch = ferry.background("logs", run, "--follow"), ferry.background("status", run, "--watch")
    follow.await_text("early 1")
    watch.await_text("running")
    probe.open()
    assert (follow.finish(), watch.finish()) == (0, 0)
    assert follow.text() == "early 1\ntask 1\nearly 2\ntask 2\n"
    assert "done" in watch.text()


def test_a_terminal_gets_a_bar(ferry):
    probe = ferry.probe("((FERRY_TASK < 3)) || gate")
    with Terminal(ferry, "run", probe.script, "--each", "i=1..7", "-j", 1) as terminal:
        terminal.await_match(r"\b2 ?(/|of) ?7\b")
        probe.open()
        assert terminal.finish() == 0


def test_a_closed_pipe_is_not_an_error_message(ferry):
    ferry.run("--", "seq", 200_000)
    result = ferry.shell("sh", "-c", '"$0" logs last | head -n 1', ferry.program)
    assert (result.out, result.err) == ("1\n", "")


def test_cancel_and_cancel_all_on_slurm(laptop):
    laptop.add(scheduler=None)
    slurm = laptop.slurm
    other = slurm.submit("--job-name=ferry", "--account=def-alice", "--wrap=sleep 600")
    probe = laptop.probe("gate")
    first, second = laptop.detach(probe.script), laptop.detach(probe.script)
    probe.await_starts(2)
    assert "cancel" in laptop("clean", first, code=2).err
    laptop("cancel", first)
    assert "--yes" in laptop("cancel", "--all", code=2).err
    assert [laptop.status(run)["state"] for run in (first, second)] == ["cancelled", "running"]
    laptop("cancel", "--all", "--on", "hpc", "--yes")
    assert laptop.json("wait", second, code=1)["tasks"] == counts(cancelled=1)
    assert [job.id for job in slurm.live_jobs()] == [other]


def test_every_command_that_prints_data_takes_json(ferry):
    run = ferry.detach(ferry.probe("echo noise; gate").script)
    for command in "status", "tasks", "cancel", "logs", "fetch", "clean":
        assert isinstance(json.loads(ferry(command, run, "--json").out), (dict, list)), command


def test_a_dry_run_sends_and_submits_nothing(laptop, alice):
    laptop.add(scheduler=None)
    for name in "a", "b", "c":
        laptop.write(f"data/{name}.csv", name)
    plan = laptop.run("--dry-run", laptop.write("fit.sh", "true\n"), "--each", "file=data/*.csv")
    assert plan["tasks"] == 3
    assert plan["submissions"][0]["command"][0] == "sbatch"
    assert laptop.json("status") == []
    assert laptop.slurm.live_jobs() == []
    assert list(alice.workspace.rglob("*.csv")) == []


def test_bad_input_is_bad_input_on_either_side(ferry):
    assert "missing.R" in ferry("run", "missing.R", code=2).err
    assert "yaer" in ferry("run", "--each", "year=1..2", "--", "echo", "{yaer}", code=2).err
    assert "/nowhere" in ferry("run", "--each", "file=/nowhere/*.csv", "--", "true", code=2).err
    assert ferry.json("status") == []


def test_awkward_values_from_standard_input(ferry, alice):
    ferry.work = ferry.folder(ferry.work / awkward.FOLDER)
    ferry.run(ferry.write("2 it's|é.sh", awkward.ECHO), "--table", "-", stdin=awkward.table().encode())
    assert ferry.logs() == awkward.echoed(awkward.VALUES)
    assert [*ferry.root.rglob("expanded"), *alice.home.rglob("expanded")] == []


def test_tables_and_commands_are_read_here(ferry):
    table = ferry.write(ferry.root / "outside.csv", "site,n\nLévis,02\n")
    assert ferry("run", "--table", table, "--", "echo").out == "Lévis 02\n"
    ferry.run("--commands", ferry.write("table.dat", "1 echo one\n2 echo two >two.txt\n"))
    assert (ferry.logs(), ferry.read("two.txt")) == ("one\n", "two\n")


def test_a_relative_glob_is_expanded_here_and_an_absolute_one_there(ferry, alice):
    for name in "b", "a":
        ferry.write(f"data/{name}.csv", f"here {name}\n")
    ferry.write(".here", "")
    ferry.run("--each", "file=../data/*.csv", "--", "cat", cwd=ferry.folder(ferry.work / "R"))
    assert ferry.column("params") == [{"file": "../data/a.csv"}, {"file": "../data/b.csv"}]
    assert ferry.logs() == "here a\nhere b\n"
    # /var/spool is the testbed's own, so this machine has no such folder.
    alice.undo.callback(ferry.slurm.admin, "rm", "-r", "/var/spool/data")
    ferry.slurm.admin("sh", "-c", "mkdir /var/spool/data && echo there >/var/spool/data/c.csv")
    assert ferry("run", "--each", "file=/var/spool/data/*.csv", "--", "cat").out == "there\n"


def test_a_cluster_that_is_there_can_be_named_without_its_host_or_an_option(ferry):
    assert ferry.json("cluster", "add", "hpc", "--account", "def-bob")["account"] == "def-bob"
    assert [cluster["name"] for cluster in ferry.json("capacity", "hpc")] == ["hpc"]
    assert "ferry cluster add big me@big.example" in ferry("cluster", "add", "me@big.example", code=2).err
