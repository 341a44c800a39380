"""What comes back, and what it may never do to the files here."""
import os
from pathlib import Path

import pytest

from harness.laptop import files_under


def run_shell(ferry, commands, *options, **keywords):
    return ferry.run(*options, "--", "sh", "-c", commands, **keywords)["id"]


def contents(ferry):
    return {name: ferry.read(name).strip() for name in ferry.files()}


def test_what_was_made_or_changed_comes_back_and_nothing_is_deleted(ferry):
    for name in "changed", "deleted", "untouched":
        ferry.write(name, "sent")
    before = (ferry.work / "untouched").stat()
    run = run_shell(ferry, "mkdir -p a/b; echo made >a/b/new; chmod +x a/b/new; printf SENT >changed; "
                    "rm deleted", "--no-fetch")
    assert ferry.files() == ["changed", "deleted", "untouched"]
    report = ferry.json("fetch", run, cwd=ferry.home)
    assert (report["id"], sorted(report["fetched"])) == (run, ["a/b/new", "changed"])
    assert report["kept_both"] == report["left"] == []
    assert contents(ferry) == {"a/b/new": "made", "changed": "SENT", "deleted": "sent", "untouched": "sent"}
    assert os.access(ferry.work / "a/b/new", os.X_OK)
    assert (ferry.work / "untouched").stat().st_ctime_ns == before.st_ctime_ns
    assert not (ferry.work / ".ferry-fetch").exists()
    assert ferry.json("fetch", run)["fetched"] == []


def test_results_come_back_from_a_failed_run_and_a_cancelled_one(ferry):
    run_shell(ferry, "echo so far >failed; exit 1", code=1)
    assert ferry.read("failed") == "so far\n"
    probe = ferry.probe("echo so far >cancelled; echo written; gate")
    waiting = ferry.background("run", probe.script)
    waiting.await_text("written")
    ferry("cancel", "last")
    assert waiting.finish() == 1
    assert ferry.read("cancelled") == "so far\n"


def test_fetch_during_a_run_and_again_at_its_end(ferry):
    probe = ferry.probe("echo early >log; note wrote; gate; echo late >>log")
    run = ferry.detach(probe.script)
    ferry.until(lambda: len(probe.events()) == 2, "the first line")
    ferry("fetch", run)
    assert ferry.read("log") == "early\n"
    probe.open()
    ferry("wait", run)
    assert ferry.read("log") == "early\nlate\n"
    assert ferry.files() == ["log", probe.script]


def test_a_file_changed_here_meanwhile_is_kept_beside_the_clusters(ferry):
    ferry.write("fit.csv", "sent")
    sent = (ferry.work / "fit.csv").stat()
    run = run_shell(ferry, "echo theirs | tee fit.csv new.csv README >same.csv", "--no-fetch")
    for name in "fit.csv", "new.csv", "README":
        ferry.write(name, "mine")
    os.utime(ferry.work / "fit.csv", ns=(sent.st_atime_ns, sent.st_mtime_ns))  # the size is the same too
    ferry.write("same.csv", "theirs\n")
    report = ferry.json("fetch", run)
    assert {pair["path"]: pair["saved_as"] for pair in report["kept_both"]} == {
        "fit.csv": "fit.run1.csv", "new.csv": "new.run1.csv", "README": "README.run1"}
    expected = {"fit.csv": "mine", "new.csv": "mine", "README": "mine", "same.csv": "theirs",
                "fit.run1.csv": "theirs", "new.run1.csv": "theirs", "README.run1": "theirs"}
    assert contents(ferry) == expected
    ferry("fetch", run)
    assert contents(ferry) == expected


def test_a_conflict_is_reported_and_its_spare_name_overwrites_nothing(ferry):
    probe = ferry.probe("gate; echo theirs >fit.csv")
    run = ferry.detach(probe.script)
    ferry.write("fit.csv", "mine")
    ferry.write("fit.run1.csv", "also mine")
    probe.open()
    message = ferry("wait", run).err
    assert (ferry.read("fit.csv"), ferry.read("fit.run1.csv")) == ("mine", "also mine")
    [saved] = [name for name, text in contents(ferry).items() if text == "theirs"]
    assert saved in message


def test_a_result_edited_here_survives_another_fetch(ferry):
    run = run_shell(ferry, "echo theirs >fit.csv")
    ferry.write("fit.csv", "edited")
    ferry("wait", run)
    assert contents(ferry) == {"fit.csv": "edited"}
    for _ in range(2):
        ferry("fetch", run)
        assert contents(ferry) == {"fit.csv": "edited", "fit.run1.csv": "theirs"}


def test_runs_that_are_fetched_at_once_lose_nothing(ferry):
    runs = [run_shell(ferry, f"for i in $(seq 300); do echo {c} >$i; done", "--no-fetch") for c in "abc"]
    assert [fetch.finish() for fetch in [ferry.background("fetch", run) for run in runs]] == [0, 0, 0]
    assert sorted(contents(ferry).values()) == sorted("abc" * 300)


def test_a_later_run_replaces_a_result_but_a_concurrent_one_does_not(ferry):
    run_shell(ferry, "echo first >fit.csv")
    run_shell(ferry, "echo second >fit.csv")
    assert contents(ferry) == {"fit.csv": "second"}
    for run in [run_shell(ferry, f"echo {word} >fit.csv", "--detach") for word in ("third", "fourth")]:
        ferry("wait", run)
    assert contents(ferry) == {"fit.csv": "third", "fit.run4.csv": "fourth"}


def test_a_file_and_a_folder_of_one_name_are_both_kept(ferry):
    run = run_shell(ferry, "echo their-file >a; mkdir b; echo their-inner >b/inner", "--no-fetch")
    ferry.write("a/inner", "my-inner")
    ferry.write("b", "my-file")
    ferry("fetch", run)
    found = contents(ferry)
    assert (found["a/inner"], found["b"]) == ("my-inner", "my-file")
    assert sorted(found.values()) == ["my-file", "my-inner", "their-file", "their-inner"]


def test_links_that_lead_out_and_git_stay_behind(ferry):
    ferry.write(".git/config", "mine")
    run = run_shell(ferry, f"""
        echo made >result; ln -s result latest
        ln -s {ferry.home} absolute; ln -s ../home up; ln -s . self; ln -s self/.. roundabout
        mkdir -p .git/hooks sub/.git; echo theirs | tee .git/config .git/hooks/pre-commit >sub/.git/config
        mkfifo pipe""", "--no-fetch")
    report = ferry.json("fetch", run)
    assert set(ferry.files()) - {"self"} == {".git/config", "latest", "result"}
    assert os.readlink(ferry.work / "latest") == "result"
    assert ferry.read(".git/config") == "mine"
    assert {"absolute", "up", "roundabout"} <= set(report["left"])


def test_nothing_is_written_through_a_link_here(ferry):
    outside = ferry.folder(ferry.root / "outside")
    ferry.write(outside / "input", "mine")
    (ferry.work / "out").symlink_to(outside)
    (ferry.work / "linked").symlink_to(outside / "input")
    run = run_shell(ferry, "mkdir late; echo theirs | tee out/new out/input linked late/new >trap",
                    "--no-fetch")
    (ferry.work / "late").symlink_to(outside)
    (ferry.work / "trap").symlink_to(outside / "sprung")
    assert "ferry-run1" in ferry("fetch", run).err
    assert files_under(outside) == ["input"]
    assert (outside / "input").read_text() == "mine"
    assert {"late/new", "out/input", "out/new"} <= set(files_under(ferry.work / "ferry-run1"))
    assert all((ferry.work / name).is_symlink() for name in ("out", "linked", "late", "trap"))


@pytest.mark.parametrize("name", [".ferry-fetch", "ferry-run1"])
def test_ferrys_own_folders_are_not_a_way_out_either(ferry, name):
    outside = ferry.folder(ferry.root / "outside")
    run = run_shell(ferry, "mkdir out; echo theirs >out/new", "--no-fetch")
    for link in "out", name:
        (ferry.work / link).symlink_to(outside)
    ferry("fetch", run, code=(0, 2, 3))
    assert list(outside.iterdir()) == []


def test_a_files_name_cannot_drive_the_terminal(ferry):
    name = "\x1b]0;title\x07\x1b[2J"
    run = ferry.run("--no-fetch", "--", "touch", name)["id"]
    ferry.write(name, "mine")
    result = ferry("fetch", run)
    assert "\x1b" not in result.out + result.err
    assert len(ferry.files()) == 2


def test_fetch_patterns_are_relative_to_where_the_run_was_typed(ferry):
    ferry.write(".here", "")
    make = "mkdir -p plots deep/er; touch a.csv deep/er/b.csv plots/c.png big.tmp ../top.rds ../other.rds"
    run = run_shell(ferry, make, "--fetch", "*.csv", "--fetch", "plots/", "--fetch", "../top.rds",
                    cwd=ferry.folder(ferry.work / "R"))
    assert ferry.files() == [".here", "R/a.csv", "R/deep/er/b.csv", "R/plots/c.png", "top.rds"]
    assert (ferry.copy_of(run) / "R/big.tmp").exists()


def test_a_pattern_that_fits_nothing_is_told_and_loses_nothing(ferry):
    assert "2 files" in ferry("run", "--fetch", "results/*", "--", "touch", "a.csv", "b.rds").err
    assert "--force" in ferry("clean", 1, code=2).err
    assert "1 file. For all" in ferry("fetch", 1, "--fetch", "*.csv").err
    assert "For all" not in ferry("fetch", 1, "--fetch", "*").err
    ferry("clean", 1)
    assert ferry.files() == ["a.csv", "b.rds"]


def test_a_parent_that_was_not_fetched_is_named(ferry):
    parent = run_shell(ferry, "echo 1 >first", "--detach")
    said = ferry("run", "--after", parent, "--", "cp", "first", "second").err
    assert f"ferry fetch {parent}" in said and "(0.1K)" in said
    ferry("fetch", parent)
    assert "not here yet" not in ferry("wait", "last").err


def test_no_fetch_holds_for_a_later_wait(ferry):
    ferry("wait", run_shell(ferry, "touch result", "--no-fetch", "--detach"))
    assert ferry.files() == []


def test_in_works_in_a_folder_on_the_cluster_and_sends_only_the_script(ferry, alice):
    for name in "a", "b":
        alice.write(f"my data/{name}.csv", f"{name}\n")
    data = alice.home / "my data"
    ferry.write("local.csv", "stays here")
    script = ferry.write("fit.sh", 'cp "$1" "$1.out"; cp "$1" "$1.tmp"\n')
    first = ferry.run(script, "--in", data, "--each", "file=*.csv")
    assert ferry.column("params") == [{"file": "a.csv"}, {"file": "b.csv"}]
    assert ferry.files() == ["fit.sh", "local.csv"]
    assert list(alice.home.rglob("local.csv")) == []
    second = ferry.run(script, "--in", "~/my data", "--each", "file=*.csv", "--fetch", "*.out")
    assert ferry.files() == ["a.csv.out", "b.csv.out", "fit.sh", "local.csv"]
    ferry("clean", first["id"], second["id"])
    assert not Path(first["directory"]).exists()
    assert files_under(data) == [name + end for name in "ab" for end in (".csv", ".csv.out", ".csv.tmp")]


def test_in_a_folder_that_is_not_there(ferry, alice):
    assert "missing" in ferry("run", "--in", alice.home / "missing", "--", "true", code=2).err
    assert ferry.json("status") == []
