"""`status`, `tasks` and `wait`, and the ways to name a run."""
import json
from concurrent.futures import ThreadPoolExecutor

from harness.client import counts


def test_a_run_is_named_by_number_name_or_last(ferry):
    ids = [ferry.run("--name", name, "--", "true")["id"] for name in ("fit", "fit", "plot")]
    assert ids == [1, 2, 3]
    assert [ferry.status(run)["id"] for run in (1, "fit", "last")] == [1, 2, 3]
    assert sorted(run["id"] for run in ferry.json("status")) == ids
    table = ferry("status").out
    assert "fit" in table and "plot" in table and "done" in table


def test_last_is_the_newest_of_this_project(ferry):
    here, there = (ferry.folder(ferry.work / name) for name in ("here", "there"))
    mine = ferry.run("--", "true", cwd=here)
    ferry.run("--", "true", cwd=there)
    assert ferry.json("status", "last", cwd=here)["id"] == mine["id"]


def test_runs_started_together_get_different_numbers(ferry):
    with ThreadPoolExecutor(6) as pool:
        ids = list(pool.map(lambda word: ferry.run("--", "echo", word)["id"], range(6)))
    assert [ferry.logs(run) for run in ids] == [f"{word}\n" for word in range(6)]


def test_a_live_run_is_counted(ferry):
    probe = ferry.probe("((FERRY_TASK == 1)) || gate")
    run = ferry.detach(probe.script, "--each", "i=1..4", "-j", 1)
    expected = counts(done=1, running=1, waiting=2)
    status = ferry.await_status(run, lambda status: status["tasks"] == expected, f"the counts {expected}")
    assert status["state"] == "running"
    assert ferry.column("state") == ["done", "running", "waiting", "waiting"]
    probe.open()
    assert ferry.json("wait", run)["tasks"] == counts(done=4)


def test_status_shows_the_memory_in_use_now(ferry):
    run = ferry.detach(ferry.probe("hog 100 600").script, "--each", "i=1..2")
    status = ferry.await_status(run, lambda status: (status["running_rss_bytes"] or 0) >= 200 << 20, "200M")
    assert status["running_rss_bytes"] < 400 << 20


def test_watch_follows_a_run_to_its_end(ferry):
    probe = ferry.probe("gate")
    watch = ferry.background("status", ferry.detach(probe.script), "--watch")
    watch.await_text("running")
    probe.open()
    assert watch.finish() == 0
    assert "done" in watch.text()


def test_only_run_wait_and_resume_exit_1_for_a_failure(ferry):
    ferry("run", "--each", "word=kept,broken", "--", "test", "{word}", "=", "kept", code=1)
    assert ferry.json("wait", "last", code=1)["state"] == "failed"
    assert "failed" in ferry("status", "last").out
    assert "kept" in ferry("tasks", "last").out
    failed = ferry("tasks", "last", "--failed").out
    assert "broken" in failed and "kept" not in failed
    assert [task["task"] for task in ferry.json("tasks", "last", "--failed")] == [2]


def test_wait_streams_a_single_task_as_run_does(ferry):
    probe = ferry.probe("echo before; gate")
    run = ferry.detach(probe.script)
    probe.await_starts(1)
    waiter = ferry.background("wait", run)
    waiter.await_text("before")
    probe.open()
    assert waiter.finish() == 0
    assert "task 1" in waiter.text()


def test_every_command_that_prints_data_takes_json(ferry):
    run = ferry.detach(ferry.probe("gate").script)
    for command in "status", "tasks", "cancel", "logs", "clean":
        assert isinstance(json.loads(ferry(command, run, "--json").out), (dict, list)), command
