"""What a waiting `ferry run` shows, and how to leave it."""
import re
import signal

import pytest

from harness.client import counts
from harness.terminal import COLOUR, Terminal

FAILING_SWEEP = ("run", "--each", "i=1..4", "--", "test", "{i}", "!=", "2")


def test_a_terminal_gets_a_bar_with_counts_failures_and_time_left(ferry):
    probe = ferry.probe("sleep 0.2; ((FERRY_TASK != 2)) || exit 1; ((FERRY_TASK < 7)) || gate")
    with Terminal(ferry, "run", probe.script, "--each", "i=1..17", "-j", 1) as terminal:
        terminal.await_match(r"\b[56] ?(/|of) ?17\b")
        terminal.await_match(r"\b1 failed")
        terminal.await_match(r"left|ETA")
        assert re.search(r"\r(?!\n)", terminal.raw()), "the bar is redrawn in place"
        probe.open()
        assert terminal.finish() == 1
        assert "task 17\r" not in terminal.text(), "a sweep's output is not streamed"


def test_without_a_terminal_there_are_a_few_plain_lines(ferry):
    result = ferry("run", "--each", "i=1..317", "--", "echo")
    assert result.out == ""
    assert "317" in result.err
    assert "\x1b" not in result.err and "\r" not in result.err
    assert len(result.err.splitlines()) < 30


@pytest.mark.parametrize("env, coloured", [({}, True), ({"NO_COLOR": "1"}, False), ({"TERM": "dumb"}, False)],
                         ids=["default", "NO_COLOR", "dumb"])
def test_colour(ferry, env, coloured):
    with Terminal(ferry, *FAILING_SWEEP, env=env) as terminal:
        assert terminal.finish() == 1
        assert bool(COLOUR.search(terminal.raw())) == coloured


def test_ctrl_c_only_detaches(ferry):
    probe = ferry.probe("gate")
    with Terminal(ferry, "run", probe.script, "--each", "i=1..2") as terminal:
        probe.await_starts(2)
        terminal.type("\x03")
        assert terminal.finish() == 130
        assert "ferry wait 1" in terminal.text() and "ferry cancel 1" in terminal.text()
    probe.open()
    assert ferry.json("wait", 1)["tasks"] == counts(done=2)
    assert probe.start_counts() == {1: 1, 2: 1}


def test_an_interrupted_wait_leaves_the_run_alone(ferry):
    probe = ferry.probe("echo attached; gate")
    waiter = ferry.background("wait", ferry.detach(probe.script))
    waiter.await_text("attached")
    waiter.process.send_signal(signal.SIGINT)
    assert waiter.finish() == 130
    assert ferry.status()["state"] == "running"


def test_a_run_outlives_its_terminal(ferry):
    probe = ferry.probe("gate")
    with Terminal(ferry, "run", probe.script, "--each", "i=1..6", "-j", 2) as terminal:
        probe.await_starts(2)
        terminal.hang_up()
        terminal.finish()
    probe.open()
    ferry.await_idle()
    assert len(probe.starts()) == len(probe.ends()) == 6
    assert ferry.status()["state"] == "done"
