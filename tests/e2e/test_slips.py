"""What is allowed but rarely meant gets a word, and what cannot work is refused."""
import pytest

from harness.client import counts


@pytest.mark.parametrize("arguments, words", [
    (["--each", "year=1980:2017", "--", "true"], "year=1980..2017"),
    (["--each", "year=1980, 1981", "--", "true"], "keep their spaces"),
    (["--each", "year=1980,", "--", "true"], "an empty last value"),
    (["--each", "f=a,b", "--", "bash", "-c", "echo {f}"], "$FERRY_PARAM_f"),
    (["--commands", "lines.txt"], "$FERRY_TASK"),
    (["old.sh"], "#SBATCH --qos=high"),
    (["--notify", "no-such-command", "--", "true"], "--notify exited 127"),
    (["--", "bash", "-c", "sleep 60 &"], "`wait`"),
    (["edits.sh"], "edited during the run"),
])
def test_a_likely_slip_gets_a_note(ferry, arguments, words):
    ferry.write("lines.txt", "echo {task}\n")
    ferry.write("old.sh", "#!/bin/bash\n#SBATCH --qos=high\n")
    ferry.write("edits.sh", "sleep 0.1; touch edits.sh\n")
    assert words in ferry("run", *arguments).err


@pytest.mark.parametrize("command, meant", [("logs 1 17", "ferry logs 1 --task 17"),
                                            ("clean --older-than 30", "30d")])
def test_a_refusal_says_what_was_likely_meant(ferry, command, meant):
    assert f"try: {meant}" in ferry(*command.split(), code=2).err


def test_a_plain_run_gets_none(ferry):
    assert len(ferry("run", ferry.write("plain.sh", "true\n")).err.splitlines()) == 2


def test_piped_input_is_not_dropped_in_silence(ferry):
    ferry.write("numbers", "1 2 3\n")
    assert "standard input" in ferry.shell("sh", "-c", '"$0" run -- cat <numbers', ferry.program).err


def test_a_range_may_stand_in_a_list(ferry):
    ferry.run("--each", "x=1..3,7", "--", "echo")
    assert ferry.logs() == "1\n2\n3\n7\n"


def test_a_range_of_fractions_needs_a_step(ferry):
    assert "0.1..0.5:0.1" in ferry("run", "--each", "x=0.1..0.5", "--", "true", code=2).err


def test_a_file_of_unknown_kind_is_not_fed_to_the_shell(ferry):
    ferry.write("data.csv", "precious\n")
    assert "cannot tell" in ferry("run", ferry.write("report.tex", "x > data.csv\n"), code=2).err
    assert (ferry.work / "data.csv").read_text() == "precious\n"


def test_resume_checks_for_the_interpreter(ferry):
    ferry.run(ferry.write("fails.R", "stop('no')\n"), code=1)
    assert "Rscript" in ferry("resume", "last", env={"PATH": str(ferry.bin)}, code=2).err


def test_a_task_can_start_a_run_on_its_own_cores(ferry):
    status = ferry.run("--each", "i=1..4", "--", ferry.program, "run", "--on", "local", "--", "echo", "{i}")
    assert status["tasks"] == counts(done=4)
    assert ferry.logs(status["id"]) == "1\n2\n3\n4\n"
