"""`logs`: each task's last attempt, in order, byte for byte."""
import random

from harness.probe import outputs


def test_order_is_by_task_not_by_time(ferry):
    probe = ferry.probe("((FERRY_TASK != 1)) || gate")
    run = ferry.detach(probe.script, "--each", "i=1..4")
    ferry.until(lambda: len(probe.ends()) == 3, "the later tasks")
    probe.open()
    ferry("wait", run)
    assert ferry.logs() == outputs(4)


def test_the_streams_stay_apart_with_nothing_added(ferry):
    ferry.run("--each", "i=1..3", "--", "sh", "-c", "printf o{i}; printf e{i} >&2")
    result = ferry("logs", "last")
    assert (result.out, result.err) == ("o1o2o3", "e1e2e3")


def test_large_binary_output_on_both_streams(ferry):
    blobs = [random.Random(seed).randbytes(3_000_001) for seed in range(3)]
    for task, blob in enumerate(blobs, 1):
        ferry.write(f"{task}.bin", blob)
    ferry.run("--each", "i=1..3", "--", "sh", "-c", "cat {i}.bin & cat {i}.bin >&2; wait")
    result = ferry("logs", "last")
    same = [stream == b"".join(blobs) for stream in (result.raw_out, result.raw_err)]  # too long to diff
    assert same == [True, True]


def test_output_written_through_dev_stdout_is_kept(ferry):
    ferry.run("--each", "i=1..2", "-j", 1, "--", "sh", "-c", "echo a{i}; echo b{i} >/dev/stdout; echo c{i}")
    assert ferry.logs().split() == ["a1", "b1", "c1", "a2", "b2", "c2"]


def test_one_task_or_the_failed_ones(ferry):
    ferry.run("--each", "i=1..4", "--", "sh", "-c", "echo {i}; exit $(({i} % 2))", code=1)
    assert ferry.logs("last", "--task", 2) == "2\n"
    assert ferry.logs("last", "--failed") == "1\n3\n"


def test_only_the_last_attempt_is_shown(ferry):
    ferry.run("--retries", 2, "--", "sh", "-c", "echo try $FERRY_ATTEMPT; [ $FERRY_ATTEMPT = 2 ]")
    assert ferry.logs() == "try 2\n"


def test_follow_shows_output_as_it_comes_and_ends_with_the_run(ferry):
    probe = ferry.probe('echo "early $FERRY_TASK"; gate')
    follow = ferry.background("logs", ferry.detach(probe.script, "--each", "i=1..2"), "--follow")
    follow.await_text("early 1")
    probe.open()
    assert follow.finish() == 0
    assert follow.text() == "early 1\ntask 1\nearly 2\ntask 2\n"


def test_a_closed_pipe_is_not_an_error_message(ferry):
    ferry.run("--", "seq", 200_000)
    result = ferry.shell("sh", "-c", '"$0" logs last | head -n 1', ferry.program)
    assert (result.out, result.err) == ("1\n", "")
