"""What a later ferry wrote is refused with the cause and the cure, is left alone, and harms no other run."""
import json
import os
import re

import pytest

from harness import notebooks
from harness.accounting import Job, log_of


def make_later(path):
    """Gives a file the next version, and a JSON one a field of another type too. Returns the path."""
    old = path.read_bytes()
    if old.startswith(b"{"):
        value = json.loads(old)
        changed = next(key for key in sorted(value, reverse=True) if key != "format")
        new = json.dumps({**value, "format": 2, changed: [["new"]]}).encode()
    else:
        new = re.sub(rb"(?m)^(ferry-\w+|format =) 1\b", rb"\1 2", old, count=1)
    assert new != old, path
    path.write_bytes(new)
    return path


def contents(*paths):
    return {file: file.read_bytes() for path in paths for file in [path, *path.rglob("*")] if file.is_file()}


def assert_refused(ferry, paths, *commands, code=3):
    """Each command names one of the files, the cause and the next step, and changes none of them."""
    before = contents(*paths)
    names = {path.name for path in before}
    for command in commands:
        said = ferry(*command.split(), code=code).err
        assert "later ferry" in said and "upgrade ferry" in said.lower(), f"{command}: {said}"
        assert any(f"/{name} " in said for name in names), f"{command}: {said}"
    assert contents(*paths) == before


def assert_survives(ferry, paths, *commands, code=0):
    before = contents(*paths)
    for command in commands:
        ferry(*command.split(), code=code)
    assert contents(*paths) == before


def last_entry(run):
    return max((run / "log").iterdir(), key=lambda path: int(path.name))


ABOUT_FIT = ["status 1", "tasks 1", "logs 1", "report 1", "wait 1", "resume 1", "cancel 1", "clean 1",
             "clean 1 --force", "run --after-any 1 -- true"]
ABOUT_OTHERS = ["logs long", "run -- true", "status last", "graph", "cancel --all --yes", "clean 7",
                "clean --older-than 1s --force"]


@pytest.mark.parametrize("part", ["registration", "spec", "log"])
def test_a_later_run(here, part):
    run, registration = here.directory_of(1), here.state / "runs/1"
    make_later({"registration": registration, "spec": run / "spec.json", "log": last_entry(run)}[part])
    assert_refused(here, [run, registration], *ABOUT_FIT)
    assert {"long", "summary"} <= {run["name"] for run in here.json("status")}
    assert_survives(here, [run, registration], *ABOUT_OTHERS)


def test_last_or_a_name_never_means_an_older_run_than_a_later_ferrys(here):
    newest = here.run("--", "true")["id"]
    path = here.state / f"runs/{newest}"
    path.write_text(json.dumps({**json.loads(path.read_text()), "format": 2}))
    assert_refused(here, [path], "clean last", "clean true")
    assert here.run("--", "true")["id"] == newest + 1
    assert [run["name"] for run in here.json("status")].count("true") == 1  # it was not adopted anew


def test_last_or_a_name_never_means_an_older_run_than_an_unreadable_one(here):
    older, newest = (here.run("--", "true")["id"] for _ in range(2))
    path = here.state / f"runs/{newest}"
    assert_refused(here, [make_later(path)], "clean last", "clean true")
    path.write_text('{"name": "tr')
    for reference in ("last", "true", str(newest)):
        assert f"try: ferry clean {newest} --force" in here("clean", reference, code=3).err
    here("status", str(older))
    here("clean", str(newest), "--force")
    assert here.json("status", "last")["id"] == older
    assert here.run("--", "true")["id"] == newest + 1


@pytest.mark.parametrize("kind, commands", [("journal", ["tasks 1", "logs 1"]), ("output", ["logs 1"])])
def test_a_workers_later_file(here, kind, commands):
    files = [make_later(path) for path in here.directory_of(1).glob(f"workers/*.{kind}")]
    assert_refused(here, files, *commands)
    assert_survives(here, files, "status", "logs summary", "cancel 1")
    assert_survives(here, files, "resume 1", code=(1, 3))


def test_later_results_of_r_calls(here, r_library):
    here.lend_r_package(r_library)
    run = here.directory_of(8)
    for path in run.glob("workers/*.results"):
        make_later(path)
    before = contents(run)
    said = here.r('ferry_collect("calls")', code=1).err
    assert "later ferry" in said and "upgrade" in said and contents(run) == before


def test_a_later_receipt_of_r_calls(here, r_library):
    here.lend_r_package(r_library)
    receipt = here.directory_of(8) / "calls/receipt"
    here.r(f"""path <- "/mnt/{receipt.relative_to(here.root)}"
        bytes <- serialize(list(format = 2L), NULL)
        writeBin(c(writeBin(as.numeric(length(bytes)), raw()), bytes), path)""")
    before = contents(receipt.parent)
    said = here.r('ferry_collect("calls")', code=1).err
    assert "later version" in said and "Upgrade" in said and contents(receipt.parent) == before


def test_a_later_checkpoint_of_an_r_loop(here, r_library):
    here.lend_r_package(r_library)
    saved = here.directory_of(6) / "checkpoints/1/now/r-loops.rds"
    here.r(f'path <- "/mnt/{saved.relative_to(here.root)}"; '
           "saveRDS(modifyList(readRDS(path), list(format = 2L)), path)")
    here.write("mended", "")
    assert_refused(here, [saved], "resume loop", code=1)


def test_a_later_table_of_local_jobs(here):
    table = make_later(here.state / "local/laptop/jobs.json")
    assert_refused(here, [table], "run -- true", "resume 1")
    assert_survives(here, [table], "status", "logs summary", "clean 7")


def test_a_later_notebook_address(box):
    notebooks.install_rstudio_stand_in(lambda name, text: box.write(box.bin / name, text, True))
    run = box.json("notebook", "--rstudio", "--detach")["id"]
    address = make_later(box.directory_of(run) / "notebook/address.json")
    assert_refused(box, [address], "notebook --detach", "notebook --stop")
    assert_survives(box, [address], "status", "run -- true")


@pytest.mark.parametrize("name", ["home/config/ferry/config.toml", "work/ferry.toml"])
def test_later_settings(box, name):
    path = box.write(box.root / name, 'format = 2\nunheard_of = "yet"\n')
    assert_refused(box, [path], "run -- true", "estimate -- true")


def test_a_later_site_profile(box):
    path = box.write(box.user_settings.parent / "sites/new.toml", "format = 2\nhosts = {any = true}\n")
    assert_refused(box, [path], "cluster add hpc login.example.invalid --scheduler none")
    assert_survives(box, [path], "run -- true")


def test_a_later_usage_store(ferry, usage):
    usage.take(log_of([Job(1)]), "--cluster", "hpc")
    usage.query("PRAGMA user_version = 2")
    ferry.write("log", log_of([Job(2)]))
    assert_refused(ferry, [usage.store], "usage report", "usage import log", "usage forget hpc --yes")


def test_a_later_cluster_record(laptop):
    laptop.add_cluster("other", "other.example.invalid")
    record = make_later(laptop.user_settings.parent / "clusters/hpc.json")
    assert_refused(laptop, [record, laptop.state / "runs"], "cluster show hpc", "login hpc", "tasks 1",
                   "cluster add hpc login.example.invalid", "cluster add hpc new.example.invalid",
                   "cluster remove hpc --force", "run --on hpc -- true", "clean 1 --force")
    assert [cluster["name"] for cluster in laptop.json("cluster", "list")] == ["other"]
    assert_survives(laptop, [record], "status", "run -- true", "cluster remove other")


@pytest.mark.parametrize("pattern, commands", [
    ("home/state/ferry/remote/1/receipts", ["fetch 1"]),
    ("home/state/ferry/remote/2/newer", ["fetch 2 --fetch both"]),
    ("cluster/.ferry/fit-*/fetched", ["clean 1", "resume 1"]),
    ("cluster/.ferry/fit-*/layouts/*/*.done", ["fetch 1", "clean 1", "resume 1"]),
])
def test_a_later_list_of_files(laptop, pattern, commands):
    lists = [make_later(path) for path in laptop.root.glob(pattern)]
    assert_refused(laptop, lists, *commands)
    assert_survives(laptop, lists, "status", "logs 1", "run --on hpc -- touch new")


def test_a_later_snapshot(laptop):
    lists = [make_later(path) for path in laptop.cluster.glob(".ferry/projects/*/*/list")]
    assert_refused(laptop, lists, "run --on hpc -- true")
    assert_survives(laptop, lists, "status", "logs 1", "fetch 2 --fetch both")


def test_a_later_mark_of_collected_results(laptop, r_library):
    laptop.lend_r_package(r_library)
    mark = make_later(laptop.state / "remote/3/results.json")
    before = contents(mark, mark.with_suffix(""))
    said = laptop.r('ferry_collect("calls")', code=1).err
    assert "later ferry" in said and "upgrade" in said and contents(mark, mark.with_suffix("")) == before


def test_a_later_frame(laptop, release):
    answers = (release / "frames/tasks.answers").read_bytes().replace(b"F1", b"F2", 1)
    laptop.write(laptop.root / "answers", answers)
    laptop.write(laptop.root / "far-end", "cat /mnt/answers; cat >/dev/null")
    said = laptop("tasks", 1, code=3).err
    assert "version" in said and "`program`" in said


def test_later_history_is_neither_followed_nor_replaced(here):
    here.write("ferry.toml", '[cluster.local]\nmemory = "700M"\n')
    entries = [make_later(path) for path in (here.state / "history").iterdir()]
    here.write("hog.sh", "true")
    assert "history" not in here("run", "hog.sh", "--each", "i=1..9", "--dry-run").err
    assert_survives(here, entries, "run hog.sh", "clean last", "estimate hog.sh")


def damage(path):
    path.write_bytes(path.read_bytes()[:20] + b"\xff")


@pytest.mark.parametrize("spoil", [make_later, damage])
def test_a_later_or_damaged_last_status_is_ignored(laptop, spoil):
    laptop.unplug()
    spoil(laptop.state / "remote/1/status.json")
    assert {run["name"]: run["tasks"]["done"] for run in laptop.json("status")} == {
        "fit": 0, "kept": 1, "calls": 2}


def test_later_or_damaged_answers_of_r_are_ignored(ferry):
    ferry.write("a.R", "View(1)\n")

    def remembered():  # nothing is, about a file that was changed a moment ago
        assert [finding["code"] for finding in ferry.json("check", "a.R")] == ["interactive"]
        return [path for path in (ferry.home / "state/ferry/cache").iterdir()
                if path.read_bytes().startswith(b"ferry-memory 1")]

    os.utime(ferry.work / "a.R", (1, 1))
    for spoil in make_later, damage:
        for path in ferry.until(remembered, "an answer to be kept"):
            spoil(path)
    remembered()


@pytest.mark.parametrize("spoil", [make_later, damage])
def test_a_later_or_damaged_listing_is_ignored(site, spoil):
    run = site.ferry.detach("--option=-h", "--", "true")  # held, so that no worker writes a listing
    site.ferry.status(run)
    listings = [path for path in site.ferry.home.rglob("listings/*") if path.suffix != ".lock"]
    assert listings
    for path in listings:
        spoil(path)
    assert site.ferry.status(run)["state"] == "waiting"
    assert site.ferry.json("cancel", run)[0]["state"] == "cancelled"
