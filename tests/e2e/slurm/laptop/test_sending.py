"""Which files go to the cluster, and when."""
import os

import pytest

from harness.laptop import MIB, noise
from harness.terminal import Terminal


def sent(ferry, *options):
    """The files that a new run finds."""
    listing = ferry("run", *options, "--", "find", ".", "!", "-type", "d", "-printf", r"%P\n")
    return sorted(listing.out.splitlines())


def write_all(ferry, *names):
    for name in names:
        ferry.write(name, "x")


def test_the_project_is_the_nearest_marked_folder_and_keeps_its_layout(ferry):
    ferry.write(".here", "")
    for marker in "ferry.toml", ".here", "study.Rproj", ".git/HEAD":
        top = "marked by " + marker.replace("/", " ") + " here"
        ferry.write(f"{top}/{marker}", "")
        ferry.write(f"{top}/data/input", marker)
        ferry.write(f"{top}/R/fit.sh", "cat ../../data/input; echo made >made\n")
        here = ferry.folder(ferry.work / f"{top}/R/empty")
        run = ferry.run("../fit.sh", cwd=here)
        assert ferry.logs(run["id"]) == marker
        assert (here / "made").exists()


def test_with_no_marker_the_project_is_the_folder_itself(ferry):
    write_all(ferry, "beside", "inner/mine")
    ferry.work /= "inner"
    assert sent(ferry) == ["mine"]


def test_a_script_outside_the_project_is_sent_with_it(ferry):
    script = ferry.write(ferry.root / "tools/count.sh", "wc -c <input\n")
    ferry.write("input", "12345")
    assert ferry("run", script).out == ferry("run", "../tools/count.sh").out == "5\n"
    assert ferry.files() == ["input"]


def test_a_script_named_by_its_full_path_inside_the_project(ferry):
    ferry.write("lib/near", "beside the script\n")
    ferry.write("lib/show.sh", 'cat "$(dirname "$0")/near"\n')
    assert ferry("run", ferry.work / "lib/show.sh").out == "beside the script\n"


def test_data_travels_but_histories_and_libraries_do_not(ferry):
    ferry.write(".gitignore", "data/\n*.rds\n")
    travel = [".Rprofile", "data/raw.rds", "env/notes.txt", "library/books.csv", "packrat/packrat.lock",
              "renv.lock", "renv/activate.R"]
    write_all(ferry, *travel, ".git/HEAD", "sub/.git/HEAD", ".Rproj.user/x", "renv/library/x",
              "renv/staging/x", "packrat/lib/x", "packrat/lib-R/x", "web/node_modules/x",
              "py/__pycache__/x.pyc", "myenv/pyvenv.cfg", "myenv/bin/python", "snake/conda-meta/history",
              "snake/bin/python", "rlib/zoo/DESCRIPTION", "rlib/zoo/Meta/package.rds")
    assert sent(ferry) == sorted([".gitignore", *travel])


def test_ferryignore_is_written_like_gitignore(ferry):
    ferry.write(".ferryignore", "# notes\n*.log\n!keep.log\n/top\nbuild/\ndeep/**/skip\n!node_modules\n")
    travel = ["keep.log", "sub/top", "other/build", "deep/a/stay", "node_modules/x", "# notes"]
    write_all(ferry, *travel, "a.log", "sub/b.log", "top", "build/x", "sub/build/x", "deep/a/b/skip")
    assert set(sent(ferry)) - {".ferryignore"} == set(travel)


def test_links(ferry):
    ferry.write("data/real", "inside\n")
    ferry.write(ferry.root / "far/file", "outside\n")
    links = {"relative": "data/real", "absolute": ferry.work / "data/real", "folder": "data",
             "dangling": "/scratch/only-there", "far-file": "../far/file", "far-folder": ferry.root / "far",
             "data/loop": ".."}
    for name, target in links.items():
        (ferry.work / name).symlink_to(target)
    before = ferry.files()
    result = ferry("run", "--", "cat", "relative", "absolute", "folder/real", "far-file", "far-folder/file")
    assert result.out.split() == ["inside"] * 3 + ["outside"] * 2
    listing = ferry("run", "--", "find", ".", "-type", "l", "-printf", r"%P %l\n").out
    there = dict(map(str.split, listing.splitlines()))
    assert sorted(there) == ["absolute", "dangling", "data/loop", "folder", "relative"]
    assert there["dangling"] == "/scratch/only-there"
    assert ferry.files() == before


def test_a_link_that_would_be_followed_for_ever_is_refused(ferry):
    (ferry.work / "far").symlink_to(ferry.folder(ferry.root / "far"))
    (ferry.root / "far/circle").symlink_to(".")
    assert "far/circle" in ferry("run", "--", "true", code=2).err


def test_modes_and_empty_folders_are_kept_and_a_pipe_is_passed_over(ferry):
    ferry.write("tool", "#!/bin/sh\necho ran >results/out\n", executable=True)
    ferry.folder(ferry.work / "results")
    os.mkfifo(ferry.work / "pipe")
    ferry.run("--", "./tool")
    assert ferry.read("results/out") == "ran\n"


def test_awkward_names_go_and_come_back(ferry):
    names = ["two words", " padded ", "line\nbreak", "it's", 'say "hi"', "-n", "--delete", "back\\slash",
             "$(touch expanded)", "\\#012", "*", "[a]", "#hash", ";semi", "a:b", "Montréal 東京", "-dir\n/x",
             os.fsdecode(b"latin-\xe9"), "n" * 240]
    for number, name in enumerate(names):
        ferry.write(name, str(number))
    ferry.run("--", "find", ".", "-type", "f", "!", "-name", "*.out", "-exec", "sh", "-c",
              'cp "$1" "$1.out"', "sh", "{}", ";")
    assert ferry.files() == sorted(names + [name + ".out" for name in names])
    assert [ferry.read(name + ".out") for name in names] == [str(number) for number in range(len(names))]


def test_only_changes_travel(ferry):
    large = noise(6 * MIB)
    ferry.write("large.bin", large)
    write_all(ferry, "small", "doomed")
    assert "Sending 3 files" in ferry("run", "--", "true").err
    carried = ferry.traffic()
    assert "Sending" not in ferry("run", "--", "true").err
    ferry.write("small", "changed")
    (ferry.work / "doomed").unlink()
    assert "Sending 1 file" in ferry("run", "--", "true").err
    assert sent(ferry) == ["large.bin", "small"]
    ferry.write("large.bin", large + b"one more row")
    assert ferry("run", "--", "tail", "-c", 12, "large.bin").out == "one more row"
    assert carried() < 2 * MIB


@pytest.mark.parametrize("size", [1, 2 * MIB], ids=["small", "large"])
def test_an_edit_that_keeps_the_size_and_the_time_travels(ferry, size):
    for letter in "a", "b", "c":
        ferry.write("input", letter * size)
        os.utime(ferry.work / "input", (1_600_000_000, 1_600_000_000))
        assert ferry("run", "--", "head", "-c", 1, "input").out == letter


def test_a_file_can_become_a_folder_and_back(ferry):
    ferry.write("thing", "x")
    assert sent(ferry) == ["thing"]
    (ferry.work / "thing").unlink()
    ferry.write("thing/inner", "x")
    assert sent(ferry) == ["thing/inner"]
    ferry.shell("rm", "-r", "thing")
    (ferry.work / "thing").symlink_to("nowhere")
    assert sent(ferry) == ["thing"]


def test_two_projects_of_one_name_stay_apart(ferry):
    for owner in "mine", "yours", "mine":
        ferry.write(f"{owner}/study/{owner}", "")
        assert ferry("run", "--", "ls", cwd=ferry.work / owner / "study").out == f"{owner}\n"


def test_a_home_folder_is_refused(ferry, alice):
    ferry.write(ferry.home / "diary", "private")
    for folder in ferry.home, ferry.root:
        assert "home" in ferry("run", "--yes", "--", "true", cwd=folder, code=2).err
    assert list(alice.workspace.rglob("diary")) == []
    assert ferry.json("status") == []


def test_a_repository_of_dot_files_does_not_send_the_home_folder(ferry, alice):
    write_all(ferry, ferry.home / ".git/HEAD", ferry.home / "diary", ferry.home / "study/input")
    ferry("run", "--yes", "--", "true", cwd=ferry.home / "study", code=(0, 2))
    assert list(alice.workspace.rglob("diary")) == []


def test_a_huge_upload_needs_yes_without_a_terminal(ferry, alice):
    with (ferry.work / "huge.bin").open("wb") as file:
        file.truncate(3 << 30)  # a hole, which takes no space
    message = ferry("run", "--", "true", code=2).err
    assert "--yes" in message and ".ferryignore" in message
    assert list(alice.workspace.rglob("huge.bin")) == []
    assert ferry.json("status") == []
    ferry.configure("hpc", ask_above="1M")
    ferry.write("huge.bin", noise(2 * MIB))
    ferry("run", "--", "true", code=2)
    assert sent(ferry, "--yes") == ["huge.bin"]
    assert sent(ferry) == ["huge.bin"], "it is there already"


@pytest.mark.parametrize("answer", ["y", "n"])
def test_a_huge_upload_asks_on_a_terminal(ferry, answer):
    ferry.configure("hpc", ask_above="1M")
    ferry.write("huge.bin", noise(2 * MIB))
    with Terminal(ferry, "run", "--", "true") as terminal:
        terminal.await_match(r"\?")
        terminal.type(answer + "\n")
        assert (terminal.finish() == 0) == (answer == "y")
    assert len(ferry.json("status")) == (answer == "y")


def test_a_slow_upload_shows_progress_and_ctrl_c_submits_nothing(ferry):
    ferry.write("large.bin", noise(8 * MIB))
    ferry.wrap_rsync("--bwlimit=1M")
    with Terminal(ferry, "run", "--", "true") as terminal:
        terminal.await_match(r"\b[1-9]\d?%")
        terminal.type("\x03")
        assert terminal.finish() in (130, -2)
    assert ferry.json("status") == []
    assert ferry.logged_in()
