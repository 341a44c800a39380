"""A task's own failure has the same reason everywhere, and the same cures."""
import signal

import pytest

from harness.client import counts
from harness.probe import once_each, outputs

FOUR_WAYS = """
case $FERRY_TASK in
  2) echo no luck >&2; exit 3 ;;
  3) ulimit -c 0; kill -SEGV $$ ;;
  4) gate ;;
  5) hog 300 600 ;;
esac
"""


def test_each_failure_has_its_reason_and_resume_runs_only_those(ferry):
    probe = ferry.probe(f"if [[ ! -e fixed ]]; then {FOUR_WAYS} fi")
    report = ferry("run", probe.script, "--each", "i=1..6", "--mem", "100M", "--time", "5s", code=1).err
    tasks = ferry.tasks()
    assert [task["reason"] for task in tasks] == [None, "exit", "signal", "timeout", "out_of_memory", None]
    assert (tasks[1]["exit_code"], tasks[2]["signal"]) == (3, signal.SIGSEGV)
    assert "no luck" in report and "ferry resume 1" in report
    ferry.write("fixed", "")
    assert ferry.json("resume", 1)["tasks"] == counts(done=6)
    assert probe.start_counts() == {**once_each(6), 2: 2, 3: 2, 4: 2, 5: 2}
    assert ferry.logs() == outputs(6)


def test_max_mem_gets_the_greedy_task_a_larger_job(ferry):
    probe = ferry.probe("((FERRY_TASK != 2)) || hog 130 3")
    run = ferry.unattended(probe.script, "--each", "i=1..3", "--workers", 1, "--mem", "100M",
                           "--max-mem", "1G")
    assert ferry.await_end(run) == "done"
    assert probe.start_counts() == {1: 1, 2: 2, 3: 1}
    assert ferry.logs() == outputs(3)


@pytest.mark.only("gridengine")
def test_r_that_cannot_allocate_under_a_limit_on_address_space_is_out_of_memory(ferry):
    script = ferry.write("big.R", 'x <- raw(1100 * 2^20)\ncat("fitted\\n")\n')
    report = ferry("run", script, "--mem", "100M", code=1).err
    assert "cannot allocate vector" in report and "ferry resume 1 --mem" in report
    assert ferry.column("reason") == ["out_of_memory"]
    assert ferry("resume", 1, "--mem", "600M", "--max-mem", "3G").out == "fitted\n"
