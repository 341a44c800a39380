"""Values reach the task unchanged, in folders named as awkwardly."""
import os

import pytest

from harness import awkward


@pytest.mark.parametrize("arguments", [[], ["{v}"]], ids=["appended", "placeholder"])
def test_values_from_a_table(ferry, arguments):
    script = ferry.write("echo.sh", awkward.ECHO)
    ferry.run(script, *arguments, "--table", ferry.write("values.csv", awkward.table()))
    assert ferry.logs() == awkward.echoed(awkward.VALUES)
    assert ferry.column("params") == [{"v": value} for value in awkward.VALUES]
    assert list(ferry.root.rglob("expanded")) == []


def test_values_from_each(ferry):
    values = ["-n", "two words", "it's", '"q"', "$(touch expanded)", "line\nbreak", "{task}", "é", "a=b"]
    ferry.run(ferry.write("echo.sh", awkward.ECHO), "--each", "v=" + ",".join(values))
    assert ferry.logs() == awkward.echoed(values)


def test_values_reach_r(ferry):
    values = ["-5", "--flag", "two words", "it's \"q\"", "$(touch expanded)", "é"]
    ferry.run(ferry.write("echo.R", "writeLines(commandArgs(TRUE))\n"), "--each", "v=" + ",".join(values))
    assert ferry.logs().splitlines() == values


@pytest.mark.parametrize("name", [awkward.FOLDER, "line\nbreak"], ids=["punctuation", "newline"])
def test_awkward_work_and_state_folders(ferry, name):
    ferry.work = ferry.folder(ferry.work / name)
    ferry.env["HOME"] = str(ferry.folder(ferry.home / name))
    ferry.env["XDG_STATE_HOME"] = str(ferry.home / name / "state")
    ferry.run(ferry.write("2 it's é.sh", "pwd -P\n"), "--each", "i=1..2")
    assert ferry.logs() == f"{ferry.work}\n" * 2
    assert list(ferry.root.rglob("expanded")) == []


def test_a_file_name_that_is_not_utf8(ferry):
    ferry.write(os.fsdecode(b"data/caf\xe9.csv"), "found\n")
    ferry.run("--each", "file=data/*.csv", "--", "cat")
    assert ferry.logs() == "found\n"
    assert ferry.column("params")[0]["file"].startswith("data/caf")
