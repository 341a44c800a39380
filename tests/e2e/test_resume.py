"""`resume` runs what is not done, in the same run."""
from harness.client import counts
from harness.probe import once_each, outputs


def test_only_the_failed_task_runs_again_with_the_script_as_it_is_now(ferry):
    probe = ferry.probe("((FERRY_TASK != 3)) || { echo broken; exit 1; }")
    first = ferry.run(probe.script, "--each", "i=1..5", code=1)
    ferry.probe("true")
    second = ferry.json("resume", first["id"])
    assert (second["id"], second["state"], second["tasks"]) == (first["id"], "done", counts(done=5))
    assert probe.start_counts() == {**once_each(5), 3: 2}
    assert ferry.column("attempts") == [1, 1, 2, 1, 1]
    assert ferry.logs() == outputs(5)
    code = ferry.column("code")
    assert code[0] == code[1] == code[3] == code[4] != code[2]


def test_a_task_can_fail_again(ferry):
    ferry.run("--", "false", code=1)
    assert ferry.json("resume", "last", code=1)["state"] == "failed"
    assert ferry.column("attempts") == [2]


def test_a_cancelled_run_carries_on(ferry):
    probe = ferry.probe("((FERRY_TASK < 3)) || gate")
    run = ferry.detach(probe.script, "--each", "i=1..6", "-j", 1)
    probe.await_start_of(3)
    ferry("cancel", run)
    probe.open()
    resumed = ferry.json("resume", run)
    assert (resumed["state"], resumed["stopped"]) == ("done", None)
    assert probe.start_counts() == {**once_each(6), 3: 2}
    assert ferry.logs() == outputs(6)


def test_it_runs_in_the_runs_own_folder(ferry):
    run = ferry.run("--", "cat", "input", code=1)
    ferry.write("input", "here\n")
    assert ferry("resume", run["id"], cwd=ferry.home).out == "here\n"


def test_with_more_memory(ferry):
    ferry.run(ferry.probe("hog 200 3").script, "--mem", "50M", code=1)
    assert ferry.json("resume", "last", "--mem", "1G")["state"] == "done"


def test_with_more_time(ferry):
    ferry.run("--time", "1s", "--", "sleep", 3, code=1)
    assert ferry.json("resume", "last", "--time", "1m")["state"] == "done"


def test_a_done_run_has_nothing_to_resume(ferry):
    probe = ferry.probe()
    ferry.run(probe.script)
    assert ferry.json("resume", "last")["state"] == "done"
    assert probe.start_counts() == {1: 1}


def test_a_live_run_is_refused(ferry):
    probe = ferry.probe("gate")
    run = ferry.detach(probe.script)
    probe.await_starts(1)
    ferry("resume", run, code=2)
    probe.open()
    ferry("wait", run)
    assert probe.start_counts() == {1: 1}
