"""Bad input exits 2, names the cause, and leaves no run."""
import shlex

import pytest

BAD_RUNS = {
    "": [],
    "missing.R": ["missing.R"],
    "-- no-such-program": ["no-such-program"],
    "ok.sh --each f=data/*.csv": ["data/*.csv"],
    "ok.sh --each i=1..10:0": ["step"],
    "ok.sh --each year": ["year"],
    "ok.sh --each year=": ["year"],
    "ok.sh --each =1..3": ["name"],
    "ok.sh --each year=1..2 --each year=3..4": ["year"],
    "ok.sh --each i=1..100000001": ["100"],
    "ok.sh --each i=1..20000 --each j=1..20000": ["100"],
    "ok.sh --each i=1..4294967296 --each j=1..4294967296": ["100"],
    "ok.sh --each i=1..99999999999999999999999": [],
    "ok.sh {yaer} --each year=1..3": ["yaer", "year"],
    "ok.sh --table missing.csv": ["missing.csv"],
    "ok.sh --table short.csv": ["short.csv", "3"],
    "ok.sh --table long.csv": ["long.csv", "2"],
    "ok.sh --table header.csv": ["header.csv"],
    "ok.sh --table empty": ["empty"],
    "ok.sh --table twice.csv": ["site"],
    "ok.sh --table quote.csv": ["quote"],
    "ok.sh --table good.csv --each site=1..2": ["site"],
    "--commands missing.txt": ["missing.txt"],
    "--commands empty": ["empty"],
    "ok.sh --commands ok.sh": ["--commands"],
    "ok.sh --mem 4": ["4M", "4G"],
    "ok.sh --mem lots": ["lots"],
    "ok.sh --mem 0G": ["mem"],
    "ok.sh --mem": ["--mem"],
    "ok.sh --time 45": ["45s", "45m"],
    "ok.sh --time 1:30": ["1m30s", "1h30m"],
    "ok.sh --mem 2G --max-mem 1G": ["max"],
    "ok.sh --time 2h --max-time 1h": ["max"],
    "ok.sh --cpus 0": ["cpus"],
    "ok.sh --cpus two": ["cpus"],
    "ok.sh -j 0": [],
    "ok.sh --workers 0": ["workers"],
    "ok.sh --retries=-1": ["retries"],
    "ok.sh --budget 0": ["budget"],
    "ok.sh --env NO_VALUE": ["NO_VALUE"],
    "ok.sh --name 123": ["123"],
    "ok.sh --on nowhere": ["nowhere"],
    "ok.sh --after 99": ["99"],
    "ok.sh --mail a@example.invalid --mail-on sometimes": ["sometimes"],
    "ok.sh --array 1-3": ["--each"],
    "ok.sh --tiem 1h": ["--tiem", "--time"],
    "ok.sh --iterations 5": ["--iterations", " -- "],
}

FILES = {
    "ok.sh": "touch ran\n",
    "good.csv": "site,n\na,1\n",
    "short.csv": "site,n\na,1\nb\n",
    "long.csv": "site,n\na,1,extra\n",
    "header.csv": "site,n\n",
    "twice.csv": "site,site\na,b\n",
    "quote.csv": 'site,n\n"open,1\n',
    "empty": "",
}


@pytest.mark.parametrize("arguments", BAD_RUNS)
def test_a_bad_run(ferry, arguments):
    for name, text in FILES.items():
        ferry.write(name, text)
    result = ferry("run", *shlex.split(arguments), code=2)
    assert "error" in result.err
    for word in BAD_RUNS[arguments]:
        assert word.lower() in result.err.lower()
    assert result.out == ""
    ferry.assert_no_run()
    assert not (ferry.work / "ran").exists()


@pytest.mark.parametrize("request_", [("--cpus", "5"), ("--mem", "9G")], ids=" ".join)
def test_a_request_that_can_never_fit(ferry, request_):
    assert request_[1] in ferry("run", *request_, "--", "true", code=(2, 3)).err
    ferry.assert_no_run()


@pytest.mark.parametrize("command", ["status", "tasks", "logs", "wait", "cancel", "resume", "clean"])
def test_an_unknown_run(ferry, command):
    for run in "41", "nonesuch":
        assert run in ferry(command, run, code=2).err
    assert "error" in ferry(command, "last", code=2).err


@pytest.mark.parametrize("task", ["0", "4", "x"])
def test_an_unknown_task(ferry, task):
    ferry.run("--each", "i=1..3", "--", "echo")
    result = ferry("logs", "last", "--task", task, code=2)
    assert "task" in result.err
    assert result.out == ""


@pytest.mark.parametrize("option, value", [
    *[("--mem", size) for size in ["500M", "4G", "4gb", "4GiB", "1.5G"]],
    *[("--time", span) for span in ["90s", "30m", "1h30m", "2d", "4:00:00", "1-12:00:00"]],
])
def test_every_documented_spelling_is_accepted(ferry, option, value):
    assert ferry.run("--dry-run", option, value, "--", "true")["tasks"] == 1
