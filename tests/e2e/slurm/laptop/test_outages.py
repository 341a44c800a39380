"""A connection that drops or hangs harms no run, and a transfer carries on from where it broke."""
import hashlib
import shutil

import pytest

from harness.client import counts
from harness.laptop import MIB, noise
from harness.probe import once_each

HOSTS = pytest.mark.parametrize("host", ["cluster", "cluster-otp"])
SIZE = 8 * MIB


def break_a_transfer(laptop, host, *command):
    """Kills the connection when most of SIZE has travelled, and sees the command through."""
    laptop.wrap_rsync("--bwlimit=3M")
    carried = laptop.traffic()
    interrupted = laptop.background(*command)
    laptop.until(lambda: carried() > SIZE * 0.6 or interrupted.process.poll() is not None, "the transfer")
    laptop.wrap_rsync()
    assert carried() < SIZE and interrupted.process.poll() is None, interrupted.text()
    laptop.kill_connection()
    if host == "cluster":
        assert interrupted.finish() == 0, interrupted.text()
    else:
        assert interrupted.finish() == 3, interrupted.text()
        assert laptop.codes_asked() == 1
        assert "large.bin" not in laptop.files() or (laptop.work / "large.bin").stat().st_size == SIZE
        laptop(*command)
        assert laptop.codes_asked() == 2
    assert SIZE < carried() < SIZE * 1.3, "it should resume, not start again"


def test_a_start_up_file_that_misses_a_command_is_not_taken_for_a_missing_rsync(laptop, alice):
    alice.on_login("no-such-command")
    laptop.add()
    laptop.write("large.bin", noise(SIZE))
    break_a_transfer(laptop, "cluster", "run", "--", "true")


def test_clean_spares_an_upload_that_is_under_way(ferry):
    earlier = ferry.run("--", "true")["id"]
    ferry.write("large.bin", noise(SIZE))
    ferry.wrap_rsync("--bwlimit=3M")
    carried = ferry.traffic()
    interrupted = ferry.background("run", "--", "true")
    ferry.until(lambda: carried() > SIZE * 0.6, "the transfer")
    interrupted.process.terminate()
    interrupted.finish()
    ferry.until(lambda: any(ferry.account.workspace.rglob(".ferry-partial/large.bin")), "rsync to give up")
    ferry.wrap_rsync()
    ferry("clean", earlier)
    ferry.run("--", "true")
    assert carried() < SIZE * 1.3


@HOSTS
def test_the_connection_is_killed_in_mid_upload(laptop, host):
    laptop.add(host=host)
    laptop.write("large.bin", noise(SIZE))
    break_a_transfer(laptop, host, "run", "--", "sh", "-c", "sha256sum large.bin; ls -A")
    assert [run["state"] for run in laptop.json("status")] == ["done"]
    assert laptop.logs().split() == [hashlib.sha256(noise(SIZE)).hexdigest(), "large.bin", "large.bin"]


@HOSTS
def test_the_connection_is_killed_in_mid_fetch(laptop, host):
    laptop.add(host=host)
    run = laptop.detach("--", "sh", "-c", f"head -c {SIZE} /dev/urandom | tee large.bin | sha256sum")
    break_a_transfer(laptop, host, "wait", run)
    assert hashlib.sha256((laptop.work / "large.bin").read_bytes()).hexdigest() in laptop.logs()
    assert [path.name for path in laptop.work.iterdir()] == ["large.bin"]


def test_with_a_key_a_waiting_command_reconnects_and_repeats_no_output(ferry):
    probe = ferry.probe("echo before; gate; echo 42 >answer")
    waiting = ferry.background("run", probe.script)
    waiting.await_text("before")
    ferry.kill_connection()
    probe.open()
    assert waiting.finish() == 0
    assert [waiting.text().count(line) for line in ("before\n", "task 1\n")] == [1, 1]
    assert ferry.read("answer") == "42\n"
    assert probe.start_counts() == {1: 1}


def test_the_climate_example_survives_a_kill_at_every_stage(laptop):
    """Up, while Slurm runs it, and down: each costs one new code, and no task runs twice."""
    laptop.work = laptop.copy_example("climate")
    laptop.add(host="cluster-otp", scheduler=None)
    laptop.write("stations.bin", noise(4 * MIB))
    probe = laptop.probe('((FERRY_TASK > 1)) || { gate; cp stations.bin copy.bin; }; Rscript climate.R "$1"')
    run = "run", probe.script, "--each", "year=1980..1985"
    laptop.wrap_rsync("--bwlimit=2M")

    def kill_when(command, moment):
        carried = laptop.traffic()
        interrupted = laptop.background(*command)
        laptop.until(lambda: moment(carried()), "the moment to kill the connection")
        laptop.kill_connection()
        assert interrupted.finish() == 3, interrupted.text()
        return interrupted.text()

    kill_when(run, lambda carried: carried > 2 * MIB)
    message = kill_when(run, lambda carried: probe.starts())
    [number] = [status["id"] for status in laptop.json("status")]
    assert f"ferry wait {number}" in message
    probe.open()
    laptop.until(lambda: len(probe.ends()) == 6, "the run to end with nobody attached")
    kill_when(("wait", number), lambda carried: carried > 2 * MIB)
    assert laptop.json("wait", number)["tasks"] == counts(done=6)
    assert laptop.codes_asked() == 4
    assert probe.start_counts() == once_each(6)
    assert sorted(path.stem for path in laptop.work.glob("results/*")) == [str(y) for y in range(1980, 1986)]
    assert (laptop.work / "copy.bin").read_bytes() == noise(4 * MIB)


def test_status_shows_what_it_last_knew_and_asks_for_no_code(laptop):
    laptop.add(host="cluster-otp")
    probe = laptop.probe("gate")
    run = laptop.detach(probe.script)
    laptop.await_status(run, lambda status: status["tasks"] == counts(running=1), "the task to start")
    laptop.kill_connection()
    probe.open()
    laptop.until(probe.ends, "the task to end")
    for status in laptop.status(run), *laptop.json("status"):
        assert (status["state"], status["tasks"], status["stale"]) == ("running", counts(running=1), True)
        assert 0 <= status["seen_seconds_ago"] < laptop.patience
        assert status["problem"]
    for result in laptop("status"), laptop("status", run):
        assert "ago" in result.out + result.err and "ferry login hpc" in result.out + result.err
    assert laptop.codes_asked() == 1
    laptop("login", "hpc")
    assert not laptop.await_status(run, lambda status: status["state"] == "done", "the news")["stale"]


def test_status_reconnects_where_a_key_is_enough(ferry):
    run = ferry.detach(ferry.probe("gate").script)
    ferry.kill_connection()
    assert not ferry.status(run)["stale"]
    assert ferry.logged_in()


def test_a_hung_cluster_does_not_hold_up_the_others(laptop, alice):
    probe = laptop.probe("gate")
    laptop.add("hung", "cluster-otp", workspace=str(alice.home / "hung"), status_timeout="1s")
    laptop.detach(probe.script)
    masters = laptop.masters()
    laptop.add("well", workspace=str(alice.home / "well"))
    laptop.detach(probe.script)
    laptop.run("--on", "local", "--", "true")
    with laptop.hung(masters):
        stale = {run["cluster"]: run.get("stale", False) for run in laptop.json("status")}
        assert stale == {"hung": True, "well": False, "local": False}
        assert laptop.status(1)["problem"]
        assert laptop("run", "--on", "well", "--", "echo", "fine").out == "fine\n"
    laptop.configure("hung", status_timeout=None)
    assert not laptop.status(1)["stale"]
    assert laptop.codes_asked() == 1


def test_cancel_out_of_reach_does_not_pretend(laptop):
    laptop.add(host="cluster-otp")
    run = laptop.detach(laptop.probe("gate").script)
    laptop("logout", "hpc")
    laptop.remove_askpass()
    for command in ("cancel", run), ("cancel", "--all", "--yes"), ("logs", run), ("clean", run, "--force"):
        assert "ferry login" in laptop(*command, code=3).err
    assert laptop.status(run)["state"] != "cancelled"


def test_a_purged_workspace_is_reported_as_that_and_filled_again(ferry, alice):
    ferry.write("input", "still here\n")
    run = ferry.run("--no-fetch", "--", "cp", "input", "output")["id"]
    shutil.rmtree(alice.workspace)
    assert ferry.status(run)["purged"]
    assert [status["purged"] for status in ferry.json("status")] == [True]
    assert "purged" in ferry("status").out
    for command in "wait", "fetch", "logs":
        assert "purged" in ferry(command, run, code=3).err
    assert ferry("run", "--", "cat", "input").out == "still here\n"
    ferry("clean", run)
    assert run not in [status["id"] for status in ferry.json("status")]


def test_inputs_that_a_purge_took_are_sent_again(ferry, alice):
    ferry.write("small", "small\n")
    ferry.write("large", "large\n" * MIB)
    ferry.run("--", "true")
    for name in "small", "large":  # a purge takes old files, and leaves newer ones and the folders
        for path in list(alice.workspace.rglob(name)):
            path.unlink()
    assert ferry("run", "--", "head", "-qn1", "small", "large").out == "small\nlarge\n"
