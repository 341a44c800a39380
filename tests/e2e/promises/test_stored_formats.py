"""What earlier releases wrote. Add a folder to stored*/ for each new format, and never change one.

record.py makes those of stored_homes/. usage/test_store.py opens stored_usage/."""
import json
import shutil
from pathlib import Path

import pytest

from harness import notebooks
from harness.accounting import Job, log_of
from harness.client import counts


def each_folder_of(name):
    folders = sorted((Path(__file__).parents[1] / name).iterdir())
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


@each_folder_of("stored_settings")
def test_stored_settings_mean_the_same(box, stored):
    shutil.copytree(stored, box.root, dirs_exist_ok=True)
    box.write("a.recipe", 'echo "$COLOUR $SHAPE $FERRY_CPUS $FERRY_ATTEMPT"; test "$FERRY_ATTEMPT" = 2')
    box.run("a.recipe")
    assert box.logs() == "blue round 2 2\n"
    box("usage", "import", box.write("log", log_of([Job(1)])))
    assert [row["key"] for row in box.json("usage", "report", "--by", "faculty")["rows"]] == ["Science"]


@each_folder_of("stored_settings")
def test_stored_site_profiles_mean_the_same(box, stored):
    shutil.copytree(stored, box.root, dirs_exist_ok=True)
    assert "cluster add example" in box("cluster", "add", "old", "former.example.invalid", code=2).err
    found = box.add_cluster()
    assert [found[key] for key in ("profile", "workspace", "max_jobs", "notes")] == [
        "example", "/mnt/cluster/scratch/ferry", 7, ["Scratch is purged."]]


def test_a_resumed_run_can_be_resumed_again_with_its_options(here):
    assert [(task["state"], task["attempts"]) for task in here.tasks("fit")] == [
        ("done", 1), ("done", 2), ("failed", 2)]
    assert here.json("report", "fit")["asked"]["mem_bytes"] == 300 << 20
    here.write("fit.sh", 'echo "mended $1 $COLOUR"')
    here("resume", "fit")
    assert here.logs("fit") == "fit a\nfit b\nmended c red\n"


def test_dependencies_are_remembered_and_followed(here):
    assert here.status("summary")["after"] == [{"id": 1, "name": "fit", "kind": "any"}]
    assert here.column("reason", "plot") == [None, None, "dependency"]
    here.write("mended", "")
    here("resume", "fit")
    here("resume", "plot")
    assert here.logs("plot") == "plot a\nplot b\nplot c\n"


def test_a_job_scripts_run_keeps_its_directives(here):
    assert here.column("state", "subjects") == ["done", "failed"]
    here.write("mended", "")
    (here.work / "subject-20.out").unlink()
    here("resume", "subjects")
    assert here.read("subject-20.out") == "subject 20\n"


def test_a_task_goes_on_from_a_stored_checkpoint(here, r_library):
    here.lend_r_package(r_library)  # or ferry would take seconds to build one
    here.write("saver.sh", 'echo "from $(<"$FERRY_CHECKPOINT_DIR/count")"')
    here("resume", "saver")
    assert here.logs("saver") == "from 41\n"


def test_an_r_loop_goes_on_from_a_stored_checkpoint_with_its_random_numbers(here, r_library):
    here.lend_r_package(r_library)
    here.write("mended", "")
    assert here("resume", "loop").out.endswith("from 2 \n68 39 1 34 \n")


def test_stored_r_calls_can_still_be_served(here, r_library):
    here.lend_r_package(r_library)
    here.write("mended", "")
    here("resume", "calls")
    assert here.r('dput(ferry_collect("calls"))').out == "list(a = 101, b = 102)\n"


def test_a_long_log_opens_from_its_stored_ledger(here):
    for entry in range(8, 64):  # so that only the ledger can tell
        (here.directory_of(7) / f"log/{entry}").unlink()
    assert here.status("long")["tasks"] == counts(done=1)
    assert here.column("attempts", "long") == [70]


def test_stored_history_sizes_the_next_run(here):
    here.write("ferry.toml", '[cluster.local]\nmemory = "700M"\n')
    assert "history (its estimate): -j 2" in here("run", "hog.sh", "--each", "i=1..9", "--dry-run").err


def test_runs_that_were_live_are_finished(box, release):
    box.unpack(release / "interrupted.tar.gz")
    box.write("open", "")
    (box.work / "began.1").unlink()
    assert box.json("wait", "slow")["tasks"] == counts(done=3)
    assert box.logs("slow") == "task 1\ntask 2\ntask 3\n" and not (box.work / "began.1").exists()
    box("wait", "next")
    assert box.logs("next") == "at last\n"


def test_the_stored_job_table_goes_on_counting(here):
    table = json.loads((here.state / "local/laptop/jobs.json").read_text())
    jobs = here.detach("--", "sleep", 600)
    assert int(here.status(jobs)["jobs"][0]["id"].split("_")[0]) == table["last_id"] + 1


def test_a_stored_notebook_address_is_rejoined(box, release):
    notebooks.install_rstudio_stand_in(lambda name, text: box.write(box.bin / name, text, True))
    run = box.json("notebook", "--rstudio", "--detach")["id"]
    shutil.copy(release / "address.json", box.directory_of(run) / "notebook")
    stored = json.loads((release / "address.json").read_text())
    found = box.json("notebook", "--detach")
    assert (found["url"], found["secret"]) == (f"http://127.0.0.1:{stored['port']}/", stored["secret"])


def test_stored_lists_tell_what_was_fetched_and_what_was_not(laptop):
    assert "'both'" in laptop("clean", "kept", code=2).err
    assert laptop.json("fetch", "kept", "--fetch", "both")["fetched"] == ["both"]
    assert laptop.read("both") == "3\n4\n"
    laptop("clean", "fit")


def test_a_result_with_a_stored_receipt_does_not_come_twice(laptop):
    laptop.write("out.1", "edited")
    laptop("wait", "fit", code=1)
    assert [path.read_text() for path in laptop.work.glob("out*")] == ["edited"]


def test_a_stored_copy_and_snapshot_serve_a_resume(laptop):
    laptop.write("mended", "")
    laptop("resume", "fit")
    assert (laptop.read("out.1"), laptop.read("out.2")) == ("3\n", "4\n")
    assert len(list(laptop.cluster.glob(".ferry/projects/*"))) == 1


def test_another_laptop_finds_the_stored_runs(laptop):
    shutil.rmtree(laptop.state)
    assert laptop.status("fit")["tasks"] == counts(done=1, failed=1)


def test_results_that_had_come_need_no_cluster(laptop, r_library):
    laptop.lend_r_package(r_library)
    laptop.unplug()
    assert laptop.r('dput(ferry_collect("calls"))').out == "list(a = 10, b = 20)\n"


@pytest.mark.parametrize("far_end", ['{ cat /mnt/requests; cat >/dev/null; } | "$@"',
                                     "cat /mnt/answers; cat >/dev/null"], ids=["requests", "answers"])
def test_stored_frames_are_understood(laptop, release, far_end):
    def ask(command):
        for side in "requests", "answers":
            shutil.copy(release / f"frames/{command}.{side}", laptop.root / side)
        return laptop.json(command, 1)

    laptop("tasks", 1)  # which puts the program there
    laptop.write(laptop.root / "far-end", far_end)
    status = ask("status")
    assert (status["tasks"], status["stale"]) == (counts(done=1, failed=1), False)
    assert [(task["params"]["i"], task["exit_code"]) for task in ask("tasks")] == [("1", 0), ("2", 1)]
    assert [log["stdout"] for log in ask("logs")] == ["fit 1\n", "fit 2\n"]
    assert ask("report")["count"] == 2
    assert [run["state"] for run in ask("cancel")] == ["failed"]
