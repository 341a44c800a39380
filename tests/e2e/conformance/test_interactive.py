"""`ferry shell` and `ferry doctor --job`, which each take one job and leave nothing."""
from harness.terminal import Terminal


def assert_nothing_is_left(ferry):
    ferry.await_idle()
    ferry.assert_no_run()


def test_shell_runs_a_command_with_no_terminal(ferry):
    script = 'echo "$KEPT" >here; echo "on $FERRY_CPUS cores"; exit 4'
    result = ferry("shell", "--cpus", 2, "--", "sh", "-c", script, env={"KEPT": "a 'b'"}, code=4)
    assert "on 2 cores" in result.out
    assert (ferry.work / "here").read_text() == "a 'b'\n"
    assert_nothing_is_left(ferry)


def test_shell_runs_a_command_on_a_terminal(ferry):
    script = 'test -t 0 && test -t 1 && printf "%s?" ready && read word && echo "got $word" && exit 5'
    with Terminal(ferry, "shell", "--", "sh", "-c", script) as terminal:
        ferry.until(lambda: "ready?" in terminal.text(), "the command's prompt")
        terminal.type("this\r")
        assert terminal.finish() == 5
        assert "got this" in terminal.text()
    assert_nothing_is_left(ferry)


def test_doctor_runs_a_tiny_job(ferry, site):
    rows = ferry.json("doctor", site.kind, "--job")
    assert {row["check"]: row["status"] for row in rows}["job"] == "ok", rows
    assert_nothing_is_left(ferry)
