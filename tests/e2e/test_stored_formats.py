"""What earlier releases wrote. Add a folder to stored*/ for each new format, and never change one."""
import json
import shutil
from pathlib import Path

import pytest

from harness.client import counts


def each_folder_of(name):
    folders = sorted((Path(__file__).parent / name).iterdir())
    return pytest.mark.parametrize("stored", folders, ids=lambda p: p.name)


def restore(ferry, stored):
    directory = shutil.copytree(stored / "run", ferry.home / "run")
    registration = {**json.loads((stored / "registration").read_text()), "directory": str(directory)}
    ferry.write(ferry.home / "state/ferry/runs/1", json.dumps(registration))


@each_folder_of("stored")
def test_a_stored_run_opens_whole(ferry, stored):
    restore(ferry, stored)
    assert ferry.status("fit")["tasks"] == counts(done=7, failed=1)
    seventh = ferry.tasks(1)[6]
    assert seventh["params"] == {"model": "b, c", "rate": "0.2", "i": "3"}
    assert (seventh["reason"], seventh["attempts"], seventh["host"]) == ("exit", 28, "laptop")
    logs = ferry("logs", 1)
    assert logs.out == "".join(f"{row} {i}\n" for row in ("a 0.1", "b, c 0.2") for i in range(1, 5))
    assert logs.err == "note\n" * 8


@each_folder_of("stored_laptop")
def test_a_laptops_stored_records_open_whole(ferry, stored):
    shutil.copytree(stored, ferry.home, dirs_exist_ok=True)
    ferry.write(ferry.bin / "ssh", "#!/bin/sh\necho 'connect to host: no' >&2; exit 255\n", executable=True)

    cluster = json.loads(ferry("cluster", "show", "hpc", "--json").out)
    assert (cluster["scheduler"], cluster["accounts"]) == ("slurm", ["def-alice", "def-bob"])
    [run] = ferry.json("status")
    assert (run["name"], run["cluster"], run["stale"]) == ("fit", "hpc", True)
    assert run["tasks"] == counts(done=2, failed=1)


@each_folder_of("stored_calls")
def test_stored_results_of_r_calls_open_whole(ferry, r, stored):
    restore(ferry, stored)
    assert r("""
        values <- suppressMessages(ferry_collect(1, .errors = "return"))
        list(names(values), values[c("a", "c")], conditionMessage(values$b))
    """) == [["a", "b", "c"], {"a": 10, "c": 30}, "element 2 (b): not two"]
