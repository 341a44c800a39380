"""One task: what can be run, what it sees, and what comes back."""
import json
import os
import socket

import pytest

from harness.client import counts


def test_a_command_streams_its_output_and_ferry_speaks_on_stderr(ferry):
    result = ferry("run", "--", "sh", "-c", "echo to-out; echo to-$((1 + 1))-err >&2")
    assert result.out == "to-out\n"
    assert "to-2-err" in result.err


def test_output_is_streamed_before_the_task_ends(ferry):
    probe = ferry.probe("echo early-words; gate")
    run = ferry.background("run", probe.script)
    run.await_text("early-words")
    assert probe.ends() == []
    probe.open()
    assert run.finish() == 0
    assert run.text().count("early-words") == 1


@pytest.mark.parametrize("name, text, executable", [
    ("plain.sh", 'echo "got $1"\n', False),
    ("shebang.sh", '#!/bin/bash\nwords=(got "$1"); echo "${words[*]}"\n', False),
    ("no_suffix", '#!/bin/sh\necho "got $1"\n', True),
    ("script.R", 'cat("got ", commandArgs(TRUE)[1], "\\n", sep = "")\n', False),
], ids=["shell", "shebang", "executable", "R"])
def test_kinds_of_script(ferry, name, text, executable):
    assert ferry("run", ferry.write(name, text, executable), "this").out == "got this\n"


def test_an_r_error_fails_the_task(ferry):
    result = ferry("run", ferry.write("bad.R", 'stop("no such station")\n'), code=1)
    assert "no such station" in result.err
    assert ferry.column("reason") == ["exit"]


def test_options_stand_anywhere_before_the_double_dash(ferry):
    script = ferry.write("args.sh", 'printf "%s\\n" "$@"\n')
    result = ferry("run", "--name", "mixed", script, "a", "--cpus", "2", "b", "--", "--json", "--cpus", "--")
    assert result.out.splitlines() == ["a", "b", "--json", "--cpus", "--"]
    assert ferry.status()["name"] == "mixed"


def test_a_task_sees_ferrys_variables(ferry):
    run = ferry.run("--each", "Year=1996", "--cpus", "2", "--", "sh", "-c", "env")
    assert set(ferry.logs().splitlines()) >= {
        f"FERRY_RUN={run['id']}", "FERRY_TASK=1", "FERRY_ATTEMPT=1", "FERRY_CPUS=2", "FERRY_PARAM_Year=1996"}


def test_a_task_inherits_the_environment_and_env_overrides_it(ferry):
    result = ferry("run", "--env", "B=typed", "--env", "C=x=y $(z)", "--env", "D=", "--", "env",
                   env={"A": "inherited", "B": "inherited"})
    assert set(result.out.splitlines()) >= {"A=inherited", "B=typed", "C=x=y $(z)", "D="}


def test_a_task_starts_where_run_was_typed(ferry):
    ferry.write("scripts/where.sh", "pwd -P\n")
    here = ferry.folder(ferry.work / "deep/down")
    assert ferry("run", "../../scripts/where.sh", cwd=here).out == f"{here}\n"


def test_a_task_that_reads_its_input_does_not_hang(ferry):
    assert ferry("run", "--", "cat", stdin=b"meant for ferry").out == ""


def test_a_task_starts_with_default_signal_handling(ferry):
    result = ferry("run", "--", "bash", "-c", 'yes | head -n 1; echo "${PIPESTATUS[0]}"')
    assert result.out == "y\n141\n"


def test_json_is_all_that_standard_output_holds(ferry):
    result = ferry("run", "--json", "--", "echo", "not JSON")
    assert json.loads(result.out)["state"] == "done"


def test_shape_of_a_status(ferry):
    run = ferry.run(ferry.write("model.sh", "true\n"))
    for status in run, ferry.status(), ferry.json("wait", run["id"]), *ferry.json("status"):
        assert (status["id"], status["name"], status["cluster"]) == (1, "model", "local")
        assert (status["state"], status["stopped"], status["tasks"]) == ("done", None, counts(done=1))
        assert os.path.isfile(os.path.join(status["directory"], "spec.json"))
        assert "worker" in [job["role"] for job in status["jobs"]]
        assert all(isinstance(job["id"], str) and isinstance(job["state"], str) for job in status["jobs"])


def test_shape_of_a_task(ferry):
    ferry.run(ferry.probe("hog 64 0.3").script, "--each", "year=1980")
    [task] = ferry.tasks()
    expected = {"task": 1, "params": {"year": "1980"}, "state": "done", "reason": None, "exit_code": 0,
                "attempts": 1, "warm": False}
    assert {key: task[key] for key in expected} == expected
    assert task["seconds"] >= 0.3
    assert 0 < task["cpu_seconds"] < task["seconds"]
    assert 64 << 20 <= task["max_rss_bytes"] < 128 << 20
    assert task["host"].split(".")[0] == socket.gethostname().split(".")[0]


def test_dry_run_plans_and_runs_nothing(ferry):
    probe = ferry.probe()
    plan = ferry.run(probe.script, "--each", "i=1..38", "--dry-run")
    assert (plan["tasks"], plan["workers"]) == (38, 4)
    words = ferry("run", probe.script, "--each", "i=1..38", "--dry-run")
    assert "38" in words.out + words.err
    ferry.assert_no_run()
    assert probe.events() == []


def test_the_climate_example(ferry):
    example = ferry.copy_example("climate")
    run = ferry.run("climate.R", "--each", "year=1980..2017", "--on", "local", cwd=example)
    years = [str(year) for year in range(1980, 2018)]
    assert run["tasks"] == counts(done=38)
    assert sorted(path.stem for path in (example / "results").iterdir()) == years
    assert [line.split(":")[0] for line in ferry.logs(run["id"]).splitlines()] == years
    assert ferry.logs(run["id"], "--task", 17) == ferry.shell("Rscript", "climate.R", 1996, cwd=example).out
