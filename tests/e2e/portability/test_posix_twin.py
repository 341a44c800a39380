"""The program as a Mac gets it, with none of Linux's own calls: build/ferry_posix, run here."""
import re

import pytest

from harness.client import POSIX_TWIN, PROJECT, counts


@pytest.fixture
def ferry(ferry):
    ferry.program = POSIX_TWIN
    return ferry


def test_only_the_seam_has_linuxs_own_calls():
    own = re.compile(r'"/(proc|sys)/|<linux/|<sys/(prctl|epoll|inotify|syscall|statfs|sendfile|eventfd)'
                     r'|\b(pipe2|accept4|dup3|fdatasync|ppoll|memfd_create|copy_file_range|sched_\w+)\('
                     r'|\b(SOCK_CLOEXEC|SOCK_NONBLOCK|O_PATH|O_TMPFILE)\b')
    sources = [path for path in (PROJECT / "src").rglob("*.?pp") if path.parent.name != "preload"]
    assert [path.name for path in sources if own.search(path.read_text())] == ["platform_linux.cpp"]


def test_an_r_sweep_runs_cold_and_says_why(ferry):
    script = ferry.write("a.R", "cat(commandArgs(TRUE), '\\n')\n")
    assert ferry.run(script, "--each", "i=1..4")["tasks"] == counts(done=4)
    assert ferry.logs().split() == ["1", "2", "3", "4"]
    assert "only on Linux" in ferry.status()["r_start"]


def test_it_finds_itself_on_path(ferry):
    (ferry.bin / "ferry").symlink_to(POSIX_TWIN)
    assert ferry.shell("sh", "-c", "ferry run -- echo hello").out == "hello\n"


def test_limits_hold(ferry):
    probe = ferry.probe("if ((FERRY_TASK == 1)); then hog 300 600; else sleep 600; fi")
    ferry.run(probe.script, "--each", "i=1", "--mem", "100M", code=1)
    assert ferry.column("reason") == ["out_of_memory"]
    ferry.run("--time", "1s", "--", "sleep", 600, code=1)
    assert ferry.column("reason") == ["timeout"]


def test_nothing_that_a_task_leaves_behind_lives_on(ferry):
    ferry.run("--", "bash", "-c", "sleep 600 & (setsid sleep 600 &); true")
    ferry.await_idle()


def test_a_cancelled_run_leaves_no_process_and_can_be_resumed(ferry):
    probe = ferry.probe("(setsid sleep 600 &); gate")
    run = ferry.detach(probe.script, "--each", "i=1..2")
    probe.await_starts(2)
    ferry("cancel", run)
    ferry.await_idle()
    probe.open()
    assert ferry.json("resume", run)["tasks"] == counts(done=2)


def test_a_killed_workers_task_is_ended_and_run_again(ferry):
    probe = ferry.probe("((FERRY_ATTEMPT > 1)) || sleep 600")
    run = ferry.unattended(probe.script)
    ferry.kill(probe.await_start_of(1).worker)
    assert ferry.await_end(run) == "done"
    assert probe.start_counts() == {1: 2}


def test_a_trial_that_could_change_files_is_refused(ferry):
    assert "--on CLUSTER" in ferry("estimate", ferry.write("a.sh", "touch ran\n"), code=2).err
    assert not (ferry.work / "ran").exists()
