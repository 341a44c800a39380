"""How a task's own failure is recorded, reported and retried."""
import re
import signal

from harness.client import counts


def test_the_report_has_task_parameters_reason_error_and_next_command(ferry):
    script = ferry.write("fit.sh", """
        [ "$1" = 1996 ] || exit 0
        echo "the first line" >&2; seq -f "line %g" 200 >&2; echo "matrix is singular" >&2
        exit 42
    """)
    report = ferry("run", script, "--each", "year=1980..1999", code=1).err
    for words in "task 17", "year=1996", "42", "matrix is singular", "ferry resume 1":
        assert words in report
    assert "the first line" not in report
    assert ferry.status()["tasks"] == counts(done=19, failed=1)
    assert "matrix is singular" in ferry("wait", "last", code=1).err
    assert "year=1996" in ferry("status", "last").out


def test_like_failures_are_grouped(ferry):
    script = ferry.write("fit.sh", """
        if [ "$1" -le 5 ]; then exit 0; fi
        if [ "$1" = 30 ]; then echo "a rare fault" >&2; exit 4; fi
        echo "a common fault" >&2; exit 3
    """)
    report = ferry("run", script, "--each", "i=1..43", "--keep-going", code=1).err
    assert report.count("a common fault") == 1 and report.count("a rare fault") == 1
    assert re.search(r"\b37\b", report)
    assert len(report.splitlines()) < 40


def test_exit_and_signal_are_told_apart(ferry):
    commands = ferry.write("list", "ulimit -c 0; kill -SEGV $$\nexit 3\n")
    report = ferry("run", "--commands", commands, code=1).err
    crashed, exited = ferry.tasks()
    assert (crashed["state"], crashed["reason"], crashed["signal"]) == ("failed", "signal", signal.SIGSEGV)
    assert (exited["state"], exited["reason"], exited["exit_code"]) == ("failed", "exit", 3)
    assert re.search("SEGV|segmentation", report, re.IGNORECASE)


def test_a_program_that_cannot_start_fails_its_task_only(ferry):
    ferry.write("good", "#!/bin/sh\n", executable=True)
    report = ferry("run", "--each", "name=good,absent", "--", "./{name}", code=1).err
    assert ferry.column("state") == ["done", "failed"]
    assert "absent" in report


def test_there_is_no_retry_by_default(ferry):
    probe = ferry.probe("exit 1")
    ferry.run(probe.script, code=1)
    assert probe.start_counts() == {1: 1}


def test_retries_stop_at_success_or_at_the_count(ferry):
    probe = ferry.probe("((FERRY_ATTEMPT >= $1)) || exit 1")
    ferry.run(probe.script, "--each", "needs=1..4", "--retries", 2, code=1)
    assert ferry.column("state") == ["done", "done", "done", "failed"]
    assert ferry.column("attempts") == [1, 2, 3, 3]
    assert probe.start_counts() == {1: 1, 2: 2, 3: 3, 4: 3}


def test_a_run_whose_first_tasks_all_fail_stops_early_and_can_be_resumed(ferry):
    probe = ferry.probe("[[ -e fixed ]] || { sleep 0.1; exit 1; }")
    report = ferry("run", probe.script, "--each", "i=1..300", "-j", 2, code=1).err
    status = ferry.status()
    assert (status["state"], status["stopped"]) == ("failed", "early_failures")
    assert status["tasks"]["failed"] + status["tasks"]["cancelled"] == 300
    assert len(probe.starts()) < 100
    assert "--keep-going" in report
    ferry.write("fixed", "")
    assert ferry.json("resume", "last")["tasks"] == counts(done=300)


def test_keep_going_runs_them_all(ferry):
    run = ferry.run("--each", "i=1..60", "--keep-going", "--", "false", code=1)
    assert (run["stopped"], run["tasks"]) == (None, counts(failed=60))


def test_a_small_sweep_is_never_stopped_early(ferry):
    assert ferry.run("--each", "i=1..20", "-j", 1, "--", "false", code=1)["tasks"] == counts(failed=20)


def test_one_early_success_keeps_the_run_going(ferry):
    run = ferry.run("--each", "i=1..60", "-j", 1, "--", "test", "{i}", "=", "1", code=1)
    assert run["tasks"] == counts(done=1, failed=59)
