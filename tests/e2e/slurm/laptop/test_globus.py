"""Large files by Globus. The `globus` command here is a stand-in: see harness/globus_stand_in.py."""
import os
import random
import shutil
import signal
from pathlib import Path

import pytest

from harness import awkward
from harness.globus_stand_in import CLUSTER, CONSENT, LAPTOP, StandIn

ABOVE = 64 << 10
LARGE = random.Random(1).randbytes(2 << 20)  # also large enough to be shared between runs
DOUBLE = ("--", "sh", "-c", "cat in.bin in.bin >out.bin")


@pytest.fixture
def globus(ferry, alice):
    service = StandIn(ferry.root / "globus")
    service.install(ferry.bin / "globus", alice.home.stat().st_uid)
    ferry.configure("hpc", globus_endpoint=CLUSTER, globus_local_endpoint=LAPTOP, globus_above="64K")
    ferry.write("in.bin", LARGE)
    return service


def names(paths):
    return sorted(Path(path).name for path in paths)


def assert_doubled(ferry):
    assert (ferry.work / "out.bin").read_bytes() == LARGE * 2


def remove_command(ferry):
    if shutil.which("globus", path=ferry.env["PATH"].partition(":")[2]):
        pytest.skip("this machine has the real globus command")
    (ferry.bin / "globus").unlink()


def interrupt_while_stalled(ferry, globus, sign, *command):
    globus.set(stall="GC_NOT_CONNECTED")
    before = len(globus.tasks())
    waiting = ferry.background(*command)
    ferry.until(lambda: "GC_NOT_CONNECTED" in [task["nice_status"] for task in globus.tasks()[before:]],
                "the task to stall")
    os.killpg(waiting.process.pid, sign)
    assert waiting.finish() != 0
    globus.set(stall=None)


def test_large_files_go_both_ways_by_globus_and_small_ones_by_rsync(ferry, globus):
    ferry.write("deep/er/exact.bin", LARGE[:ABOVE])
    ferry.write("small.bin", LARGE[:ABOVE - 1])
    ferry.write("join.sh", "mkdir made; cat in.bin deep/er/exact.bin >made/out.bin; cp small.bin copy\n")
    ferry("run", "join.sh")
    assert (ferry.work / "made/out.bin").read_bytes() == LARGE + LARGE[:ABOVE]
    assert (ferry.work / "copy").read_bytes() == LARGE[:ABOVE - 1]
    assert names(globus.sources(LAPTOP)) == ["exact.bin", "in.bin"]
    assert names(globus.sources(CLUSTER)) == ["out.bin"]
    assert [task["status"] for task in globus.tasks()] == ["SUCCEEDED"] * 2


def test_with_nothing_large_globus_is_not_needed(ferry, globus):
    globus.set(logged_out=True)
    ferry.write("in.bin", "small")
    ferry("run", *DOUBLE)
    assert ferry.read("out.bin") == "smallsmall"


def test_an_unchanged_or_ignored_file_is_not_sent(ferry, globus):
    ferry.write("ignored.bin", LARGE)
    ferry.write(".ferryignore", "ignored.bin\n")
    for _ in range(2):
        assert ferry("run", "--", "cat", "in.bin").raw_out == LARGE
    assert names(globus.sources(LAPTOP)) == ["in.bin"]
    assert len(globus.tasks()) == 1


def test_sending_an_edit_does_not_change_a_waiting_run(ferry, globus):
    probe = ferry.probe("gate; cat in.bin; exit")
    first = ferry.detach(probe.script)
    ferry.write("in.bin", LARGE[::-1])
    os.utime(ferry.work / "in.bin", (1e9, 1e9))
    assert ferry("run", "--", "cat", "in.bin").raw_out == LARGE[::-1]
    probe.open()
    ferry("wait", first)
    assert ferry("logs", first).raw_out == LARGE


def test_a_large_program_stays_executable_both_ways(ferry, globus):
    ferry.write("tool", "#!/bin/sh\ncp tool built; exit\n" + "#" * ABOVE, executable=True)
    ferry("run", "--", "./tool")
    assert names(globus.sources(CLUSTER)) == ["built"]
    assert os.access(ferry.work / "built", os.X_OK)


def test_a_file_changed_here_meanwhile_is_kept(ferry, globus):
    run = ferry.run("--no-fetch", *DOUBLE)["id"]
    ferry.write("out.bin", "mine")
    ferry("fetch", run)
    assert ferry.read("out.bin") == "mine"
    assert (ferry.work / f"out.run{run}.bin").read_bytes() == LARGE * 2


def test_awkward_names(ferry, globus):
    """A batch file cannot hold every name, so those that are not plain text go by rsync."""
    quotable = [value for value in awkward.VALUES if value.isprintable()]
    others = ["tab\there", "line\nbreak", "carriage\rreturn", "form\ffeed", "line\u2028end", "latin-\udce9"]
    content = {name: LARGE[start:start + ABOVE] for start, name in enumerate(quotable + others)}
    for name, data in content.items():
        ferry.write(f"{awkward.FOLDER}/{name}", data)
    ferry("run", "--", "sh", "-c", "cp -r ./-my* copies")
    assert {path.name: path.read_bytes() for path in (ferry.work / "copies").iterdir()} == content
    assert names(globus.sources(LAPTOP)) == sorted([*quotable, "in.bin"])
    assert names(globus.sources(CLUSTER)) == sorted(quotable)
    assert not [*ferry.root.rglob("expanded"), *ferry.account.home.rglob("expanded")]


def test_a_failed_upload_starts_no_run_and_is_tried_afresh(ferry, globus):
    globus.set(fail="QUOTA_EXCEEDED")
    message = ferry("run", *DOUBLE, code=3).err
    assert "quota" in message.lower()
    assert globus.tasks()[0]["task_id"] in message
    ferry.assert_no_run()
    globus.set(fail=None)
    ferry("run", *DOUBLE)
    assert_doubled(ferry)


def test_a_failed_fetch_leaves_no_half_file(ferry, globus):
    run = ferry.run("--no-fetch", *DOUBLE)["id"]
    globus.set(fail="QUOTA_EXCEEDED")
    ferry("fetch", run, code=3)
    assert not (ferry.work / "out.bin").exists()
    ferry("clean", run, code=2)
    globus.set(fail=None)
    ferry("fetch", run)
    assert_doubled(ferry)


@pytest.mark.parametrize("condition, mend", [("logged_out", "globus login"), ("needs_consent", CONSENT)],
                         ids=["login", "consent"])
def test_what_globus_wants_of_the_user_is_passed_on(ferry, globus, condition, mend):
    globus.set(**{condition: True})
    assert mend in ferry("run", *DOUBLE, code=3).err
    ferry.assert_no_run()


def test_no_globus_command(ferry, globus):
    remove_command(ferry)
    message = ferry("run", *DOUBLE, code=(2, 3)).err
    assert "globus" in message and "install" in message.lower()
    ferry.assert_no_run()


@pytest.mark.parametrize("endpoint", [None, "my-laptop", "33333333-3333-4333-8333-333333333333"],
                         ids=["missing", "no UUID", "unknown"])
def test_a_wrong_endpoint_is_named(ferry, globus, endpoint):
    ferry.configure("hpc", globus_local_endpoint=endpoint)
    message = ferry("run", *DOUBLE, code=(2, 3)).err
    assert "globus_local_endpoint" in message or (endpoint and endpoint in message)


def test_a_stalled_task_is_explained_and_awaited(ferry, globus):
    globus.set(stall="GC_NOT_CONNECTED")
    waiting = ferry.background("run", *DOUBLE)
    waiting.await_text("GC_NOT_CONNECTED")
    globus.set(stall=None)
    assert waiting.finish() == 0
    assert_doubled(ferry)


@pytest.mark.parametrize("sign", [signal.SIGINT, signal.SIGKILL], ids=["Ctrl-C", "kill -9"])
def test_an_interrupted_command_waits_for_the_same_task(ferry, globus, sign):
    interrupt_while_stalled(ferry, globus, sign, "run", *DOUBLE)
    run = ferry.run("--no-fetch", *DOUBLE)["id"]
    assert [task["status"] for task in globus.tasks()] == ["SUCCEEDED"]
    interrupt_while_stalled(ferry, globus, sign, "fetch", run)
    assert not (ferry.work / "out.bin").exists()
    ferry("fetch", run)
    assert [task["status"] for task in globus.tasks()] == ["SUCCEEDED"] * 2
    assert_doubled(ferry)


def test_a_large_file_added_after_an_interruption_is_sent_too(ferry, globus):
    interrupt_while_stalled(ferry, globus, signal.SIGINT, "run", *DOUBLE)
    ferry.write("more.bin", LARGE[::-1])
    assert ferry("run", "--", "cat", "in.bin", "more.bin").raw_out == LARGE + LARGE[::-1]


def test_a_task_that_globus_has_forgotten_is_replaced(ferry, globus):
    interrupt_while_stalled(ferry, globus, signal.SIGINT, "run", *DOUBLE)
    globus.forget_tasks()
    ferry("run", *DOUBLE)
    assert_doubled(ferry)


def test_doctor_checks_the_command_and_its_login(ferry, globus):
    def check(code):
        [row] = [row for row in ferry.json("doctor", code=code) if row["check"] == "globus"]
        return row

    assert check(0)["status"] == "ok"
    globus.set(logged_out=True)
    assert "globus login" in check(1)["advice"]
    remove_command(ferry)
    assert "install" in check(1)["advice"].lower()
