"""--notify and --mail: once a run and event."""
import pytest

ADDRESS = "alice@example.invalid"
NOTIFY = 'echo "$FERRY_RUN $FERRY_STATE" >>notified'


@pytest.mark.parametrize("program, code, state", [("true", 0, "done"), ("false", 1, "failed")])
def test_notify_runs_once_however_often_the_run_is_looked_at(ferry, program, code, state):
    run = ferry.run("--each", "i=1..8", "--notify", NOTIFY, "--", program, code=code)
    ferry("wait", "last", code=code)
    ferry.status()
    ferry.await_idle()
    assert (ferry.work / "notified").read_text() == f"{run['id']} {state}\n"


def test_notify_hears_of_a_cancel(ferry):
    run = ferry.unattended(ferry.probe("gate").script)
    ferry("cancel", run["id"])
    assert ferry.await_end(run) == "cancelled"


def test_a_failing_notify_does_not_fail_the_run(ferry):
    assert ferry.run("--notify", "exit 9", "--", "true")["state"] == "done"


@pytest.mark.parametrize("events, program, expected", [
    (None, "true", 1), (None, "false", 1), ("begin", "true", 1), ("begin,end", "true", 2),
    ("fail", "true", 0), ("fail", "false", 1),
])
def test_one_mail_for_each_event(ferry, events, program, expected):
    options = ["--mail-on", events] if events else []
    ferry.detach("--each", "i=1..8", "--name", "survey", "--mail", ADDRESS, *options, "--", program)
    ferry.await_idle()
    assert len(ferry.mails()) == expected
    assert all(ADDRESS in mail and "Subject:" in mail and "survey" in mail for mail in ferry.mails())


def test_a_broken_mail_system_does_not_fail_the_run(ferry):
    ferry.write(ferry.bin / "sendmail", "#!/bin/sh\nexit 75\n", executable=True)
    assert ferry.run("--mail", ADDRESS, "--", "true")["state"] == "done"
