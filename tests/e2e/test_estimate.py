"""`estimate`: what it measures, what it proposes, and that its trial changes nothing."""
import shlex
import sys

import pytest

from harness.laptop import MIB

HOLD = "import sys, time\nheld = b'x' * (int(sys.argv[1]) << 20)\ntime.sleep(0.3)\n"


def test_the_largest_task_sets_the_memory_and_the_printed_command_runs(ferry):
    script = ferry.write("my hold.py", HOLD)
    found = ferry.json("estimate", script, "--each", "size=10..200:10", "--env", "A=b c", "--keep-going")
    tried = [int(sample["params"]["size"]) for sample in found["samples"]]
    assert {10, 200} <= set(tried) and len(tried) < 10
    assert 200 * MIB < found["mem_bytes"] < 270 * MIB
    assert (found["cpus"], found["tasks"], found["warnings"]) == (1, 20, [])
    assert found["time_seconds"] >= 1 and found["core_hours"] > 0
    ferry.assert_no_run()
    assert ferry.json(*shlex.split(found["command"])[1:])["tasks"]["done"] == 20


def test_the_smallest_and_largest_input_files_are_tried(ferry):
    for number in range(30):
        ferry.write(f"data/{number:02}.txt", "x" * {7: 1, 13: 9000}.get(number, 100 + number))
    text = ferry("estimate", "--each", "file=data/*.txt", "--", "cat", "{file}").out
    rows = {line.split("file=")[1].split()[0]: line for line in text.splitlines() if " file=data/" in line}
    assert "smallest input" in rows["data/07.txt"] and "largest input" in rows["data/13.txt"]
    assert "core-hours" in text and "-- cat '{file}'" in text


@pytest.mark.parametrize("path, each, argument", [
    ("data/{}.txt", "key=10..39", "data/{key}.txt"),
    ("data/{}.txt", "key=10..39", "--in=data/{key}.txt"),
    ("data/{}/reads.txt", "key=data/*", "{key}"),
])
def test_an_input_may_be_a_folder_or_named_within_an_argument(ferry, path, each, argument):
    for number in range(10, 40):
        ferry.write(path.format(number), "x" * {17: 1, 23: 9000}.get(number, 100 + number))
    samples = ferry.json("estimate", "--each", each, "--", "echo", argument)["samples"]
    assert [sample["task"] for sample in samples[:2]] == [8, 14]


def test_a_sample_that_lacks_memory_raises_the_proposal(ferry):
    ferry.write("hold.py", HOLD)
    found = ferry.json("estimate", "hold.py", "--each", "size=10,400", "--mem", "100M", code=1)
    assert found["mem_bytes"] > 200 * MIB and "ran out of memory" in found["warnings"][0]


def test_a_brief_peak_in_a_child_is_seen(ferry):
    spike = f"{sys.executable} -c \"b'x' * (300 << 20)\""
    found = ferry.json("estimate", ferry.write("late.sh", f"sleep 1; {spike}; sleep 0.2"))
    assert 300 * MIB < found["mem_bytes"] < 390 * MIB


def test_processes_that_hold_memory_together_are_added_up(ferry):
    ferry.write("hold.py", HOLD.replace("0.3", "2"))
    ferry.write("three.sh", f"for i in 1 2 3; do {sys.executable} hold.py 80 & done; wait")
    found = ferry.json("estimate", "three.sh")
    assert 240 * MIB < found["mem_bytes"] < 340 * MIB


def test_cores_are_those_used_and_not_those_offered(ferry):
    assert ferry.json("estimate", "--cpus", 4, "--", "sleep", 1)["cpus"] == 1


def test_scaling_extrapolates_memory_with_a_range(ferry):
    ferry.write("hold.py", HOLD)
    found = ferry.json("estimate", "hold.py", "--scale", "size=20,40,80,160", "--full", 4000)
    growth = found["memory_growth"]
    assert growth["exponent"] == pytest.approx(1, abs=0.1)
    assert growth["low"] <= 4010 * MIB <= growth["high"] * 1.01
    assert 4000 * MIB < found["mem_bytes"] < 5400 * MIB
    assert "--each size=4000" in found["command"]


def test_a_poor_fit_is_called_so(ferry):
    ferry.write("odd.py", HOLD.replace("int(sys.argv[1])", "[0, 150, 10, 200, 20][int(sys.argv[1])]"))
    assert "fit for memory is poor" in ferry("estimate", "odd.py", "--scale", "n=1,2,3,4", "--full", 100).err


def test_a_sample_that_does_not_finish_is_stopped_and_named(ferry):
    result = ferry("estimate", "--within", "2s", "--", "sleep", 600)
    assert "did not finish" in result.err and "--within" in result.err
    ferry.await_idle()


def test_a_failing_sample_keeps_its_log(ferry):
    result = ferry("estimate", "--", "sh", "-c", "echo broken >&2; exit 3", code=1)
    assert "broken" in result.err and "ferry run" not in result.out
    assert "broken" in ferry("logs", "last").err and "ferry debug 1 --task 1" in result.err
    assert "trial" in ferry("resume", "last", code=2).err
    assert "trial" in ferry("run", "--after", "last", "--", "true", code=2).err


def test_a_trial_changes_no_file_and_reads_what_it_wrote(ferry):
    kept = {ferry.work / ferry.write(name, "precious\n"): "precious\n"
            for name in ("out/a.csv", "out/b.csv", "log.txt", "../outside.txt", "../home/notes.txt")}
    ferry.write("vandal.R", f"""
        writeLines("new", "out/a.csv")
        cat("more\\n", file = "log.txt", append = TRUE)
        stopifnot(readLines("out/a.csv") == "new", readLines("log.txt") == c("precious", "more"))
        unlink("out/b.csv")
        writeLines("new", "{ferry.work}/out/a.csv")
        writeLines("new", "../outside.txt")
        system("echo new > ~/notes.txt; mkdir fresh; mv log.txt fresh/; rm -r out")
    """)
    ferry("estimate", "vandal.R")
    assert {path: path.read_text() for path in kept} == kept
    assert not (ferry.work / "fresh").exists()


def compiled(ferry, body, *options):
    ferry.write("main.c", f"#include <stdio.h>\nint main(void) {{ {body} }}\n")
    ferry.shell("gcc", "main.c", "-o", "program", *options)
    return "./program"


def test_a_static_program_cannot_reach_a_large_output(ferry):
    ferry.write("large.bin", "x" * 5 * MIB)
    ferry("estimate", "--", compiled(ferry, 'return !fopen("large.bin", "w");', "-static"), code=1)
    assert (ferry.work / "large.bin").stat().st_size == 5 * MIB


def test_a_trial_may_have_a_nameless_file(ferry):
    found = ferry.json("estimate", "--", compiled(ferry, "return !tmpfile();"))
    assert found["samples"][0]["state"] == "finished"


@pytest.mark.parametrize("options, words", [
    (["--scale", "n=1,2,4"], "--full"),
    (["--scale", "n=1", "--full", 9], "several sizes"),
    (["--scale", "n=a,b", "--full", 9], "no size"),
    (["--scale", "1,2"], "names no parameter"),
    (["--full", 9], "--scale"),
    (["--within", 5], "5m"),
    (["--samples", 0], "--samples"),
])
def test_bad_options_are_refused(ferry, options, words):
    assert words in ferry("estimate", *options, "--", "echo", code=2).err
    ferry.assert_no_run()
