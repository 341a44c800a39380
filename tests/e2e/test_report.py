"""`report` on a run, and the line at the end of a wasteful one."""
from harness.laptop import MIB


def test_asked_stands_against_used_with_the_outlier_named(ferry):
    probe = ferry.probe('hog $(($1 == 1987 ? 250 : 20)) 0.2')
    result = ferry("run", probe.script, "--each", "year=1980..1991", "--mem", "2G", "--time", "1h")
    assert "next time: --mem" in result.err and "ferry report 1" in result.err

    found = ferry.json("report", 1)
    assert found["asked"] == {"mem_bytes": 2048 * MIB, "time_seconds": 3600, "cpus": 1}
    peaks = ferry.column("max_rss_bytes")
    memory = found["mem_bytes"]
    assert (memory["least"], memory["most"]) == (min(peaks), max(peaks))
    assert sum(each["count"] for each in memory["bins"]) == 12
    assert [outlier["params"] for outlier in memory["outliers"]] == [{"year": "1987"}]
    assert max(peaks) < found["next"]["mem_bytes"] < 1.3 * max(peaks)
    hours = found["core_hours"]
    assert 0 < hours["used"] < hours["billed"]
    assert abs(hours["used"] + hours["wasted"] - hours["billed"]) < 1e-9

    text = ferry("report", "last").out
    for words in "queue wait", "####", "task 8 year=1987", "wasted", "Next time: --mem":
        assert words in text


def test_a_fair_request_earns_no_line(ferry):
    assert "next time" not in ferry("run", "--mem", "100M", "--", "true").err


def test_a_limit_that_was_too_low_is_raised(ferry):
    ferry.run(ferry.probe("hog 300 5").script, "--mem", "100M", code=1)
    found = ferry.json("report", "last")
    assert found["next"]["mem_bytes"] == 200 * MIB and found["mem_bytes"] is None
    assert "killed for needing over" in ferry("report", "last").out


def test_a_live_run_and_an_unknown_one(ferry):
    probe = ferry.probe("gate")
    ferry.detach(probe.script)
    probe.await_starts(1)
    assert ferry.json("report", "last")["state"] == "running"
    assert "no run or job 77" in ferry("report", 77, code=2).err
    assert "no job's id" in ferry("report", "--job", "--all", code=2).err


def test_this_machine_has_a_capacity_and_no_shares(ferry):
    probe = ferry.probe("gate")
    ferry.detach(probe.script, "--cpus", 3)
    probe.await_starts(1)
    [local] = ferry.json("capacity", "--on", "local", "--cpus", 2)
    assert local["cpus"] == {"allocated": 3, "idle": 1, "other": 0, "total": 4}
    assert (local["fit"]["now"], local["fit"]["obstacle"]) == (False, None)
    assert "no accounts" in ferry("share", "--on", "local").out
