"""--after, --after-any and --after-each."""
import pytest

from harness.client import counts


def test_after_waits_for_success_and_starts_by_itself(ferry):
    parent, child = ferry.probe("gate", "parent"), ferry.probe(name="child")
    ferry.detach(parent.script, "--each", "i=1..2", "--name", "prepare")
    run = ferry.unattended(child.script, "--after", "prepare")
    status = ferry.status(run["id"])
    assert status["state"] == "waiting"
    assert "prepare" in status["waiting_reason"] or "run 1" in status["waiting_reason"]
    parent.open()
    assert ferry.await_end(run) == "done"
    assert child.starts()[0].time > max(event.time for event in parent.ends())


def test_after_a_run_that_is_already_done(ferry):
    ferry.run("--", "true")
    assert ferry("run", "--after", "last", "--", "echo", "next").out == "next\n"


def test_a_failure_passes_down_a_chain_and_says_so(ferry):
    parent, child = ferry.probe("gate; exit 1", "parent"), ferry.probe(name="child")
    first = ferry.detach(parent.script, "--name", "prepare")
    second = ferry.detach(child.script, "--after", first)
    third = ferry.unattended(child.script, "--after", second)
    parent.open()
    assert ferry.await_end(third) == "cancelled"
    assert child.events() == []
    status = ferry.status(second)
    assert (status["state"], status["stopped"]) == ("cancelled", "dependency")
    assert status["tasks"] == counts(cancelled=1)
    report = ferry("wait", second, code=1).err
    assert "prepare" in report or f"run {first}" in report


def test_after_a_run_that_has_already_failed_does_not_wait(ferry):
    ferry.run("--", "false", code=1)
    ferry("run", "--after", "last", "--", "touch", "ran", code=(1, 2))
    assert not (ferry.work / "ran").exists()


@pytest.mark.parametrize("option, state", [("--after", "cancelled"), ("--after-any", "done")])
def test_a_cancelled_parent(ferry, option, state):
    parent = ferry.detach(ferry.probe("gate").script)
    run = ferry.unattended(option, parent, "--", "true")
    ferry("cancel", parent)
    assert ferry.await_end(run) == state


def test_after_any_starts_after_a_failure(ferry):
    parent, child = ferry.probe("gate; note end; exit 1", "parent"), ferry.probe(name="child")
    run = ferry.unattended(child.script, "--after-any", ferry.detach(parent.script))
    parent.open()
    assert ferry.await_end(run) == "done"
    assert child.starts()[0].time > parent.ends()[0].time


def test_several_parents_must_all_end(ferry):
    quick, slow = ferry.probe("gate", "quick"), ferry.probe("gate", "slow")
    child = ferry.probe(name="child")
    first, second = ferry.detach(quick.script), ferry.detach(slow.script)
    run = ferry.unattended(child.script, "--after", first, "--after", second)
    quick.open()
    ferry("wait", first)
    assert ferry.status(run["id"])["state"] == "waiting"
    slow.open()
    assert ferry.await_end(run) == "done"
    assert child.starts()[0].time > slow.ends()[0].time


def test_after_each_follows_the_tasks_that_succeeded(ferry):
    parent = ferry.probe('gate; [[ $1 != 1981 ]] || exit 1; echo "made in $1" >"$1.txt"')
    first = ferry.detach(parent.script, "--each", "year=1980..1982")
    run = ferry.unattended("--after-each", first, "--", "cat", "{year}.txt")
    parent.open()
    ferry.await_end(run)
    assert ferry.column("state") == ["done", "cancelled", "done"]
    assert ferry.column("params") == [{"year": "1980"}, {"year": "1981"}, {"year": "1982"}]
    assert ferry.logs() == "made in 1980\nmade in 1982\n"


def test_a_dependant_can_be_resumed_once_its_parent_is_mended(ferry):
    parent = ferry.probe("gate; [[ -e fixed ]] || exit 1")
    first = ferry.detach(parent.script)
    second = ferry.detach("--after", first, "--", "echo", "at last")
    parent.open()
    ferry("wait", second, code=1)
    ferry.write("fixed", "")
    ferry("resume", first)
    assert ferry("resume", second).out == "at last\n"
