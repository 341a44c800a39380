"""Each run has a copy of the project to itself, and a dependant also has what its parents made."""
from pathlib import Path

import pytest

from harness.client import counts
from harness.laptop import MIB, files_under, noise

SIZES = pytest.mark.parametrize("size", [100, 2 * MIB], ids=["small", "shared"])

# Each changes the file of its own name, and none replaces it by another.
WRITERS = {
    "append": "echo more >>append",
    "truncate": "echo new >truncate",
    "in-place": "printf XX | dd of=in-place conv=notrunc status=none",
    "read-write": "printf XX 1<>read-write",
    "shorten": "truncate -s 5 shorten",
    "copy-onto": "echo new >new && cp new copy-onto && rm new",
    "tee": "echo more | tee -a tee",
    "chmod": "chmod u+w chmod && echo more >>chmod",
    "renamed": "mv renamed moved && echo more >>moved && mv moved renamed",
    "by-link": "ln -s by-link link && echo more >>link && rm link",
    "elsewhere": 'here=$PWD && (cd / && echo more >>"$here/elsewhere")',
    "r-append": """Rscript -e 'cat("more", file = "r-append", append = TRUE)'""",
    "r-others": """Rscript -e 'con <- file("r-others", "r+b"); writeBin(1L, con); close(con)' \\
                           -e 'stopifnot(file.access("r-others", 2) == 0)'""",
}


def close_the_laptop(laptop):
    laptop("logout", "hpc")
    laptop.until(lambda: not laptop.masters(), "the connection to close")


def test_later_edits_and_runs_do_not_reach_a_waiting_run(ferry):
    probe = ferry.probe("gate; cat small; head -c 4 large; bash helper.sh")
    runs = {}
    for version in "old", "new":
        ferry.write("small", f"{version}\n")
        ferry.write("large", f"{version}\n" * MIB)
        ferry.write("helper.sh", f"echo {version}\n")
        runs[version] = ferry.detach(probe.script, "--each", "i=1..2", "-j", 1)
    ferry.shell("rm", "small", "large", "helper.sh", probe.script)
    ferry.run("--", "true")
    probe.open()
    for version, run in runs.items():
        ferry("wait", run)
        assert ferry.logs(run, "--task", 2) == f"{version}\n" * 3 + "task 2\n"
    assert ferry.files() == [], "what was deleted here does not come back"


def test_unrelated_runs_do_not_see_each_others_outputs(ferry):
    ferry.folder(ferry.work / "out")
    probe = ferry.probe('touch "out/$1"; note made; gate; ls out')
    first = ferry.detach(probe.script, "first")
    ferry.until(lambda: len(probe.events()) == 2, "the first output")
    second = ferry.detach(probe.script, "second")
    ferry.until(lambda: len(probe.events()) == 4, "the second output")
    probe.open()
    assert ferry("wait", first).out == "first\ntask 1\n"
    assert files_under(ferry.work / "out") == ["first"]
    assert ferry("wait", second).out == "second\ntask 1\n"


@SIZES
def test_writing_to_an_input_changes_it_for_that_run_alone(ferry, size):
    original = noise(size)
    expected = ferry.folder(ferry.root / "expected")
    for name in WRITERS:
        ferry.write(name, original)
        ferry.write(expected / name, original)
    ferry.write("write.sh", "set -e\n" + "".join(f"{{ {line}; }} || exit\n" for line in WRITERS.values()))
    ferry.shell("bash", ferry.work / "write.sh", cwd=expected)

    def differing(folder, wanted):
        return [name for name in WRITERS if (folder / name).read_bytes() != wanted(name)]

    probe = ferry.probe("gate")  # keeps a run live, and so its inputs in place
    earlier = ferry.detach(probe.script)
    probe.await_starts(1)
    writer = ferry.run("write.sh", "--no-fetch")["id"]
    later = ferry.detach(probe.script)
    probe.await_starts(2)
    for run in earlier, later:
        assert differing(ferry.copy_of(run), lambda name: original) == []
    assert sorted(ferry.json("fetch", writer)["fetched"]) == sorted(WRITERS)
    assert differing(ferry.work, lambda name: (expected / name).read_bytes()) == []
    assert all((ferry.work / name).stat().st_mode & 0o200 for name in WRITERS)


def test_tasks_on_several_nodes_append_to_one_shared_input(laptop):
    laptop.add(scheduler=None)
    original = "row\n" * MIB
    laptop.write("table", original)
    probe = laptop.probe('gate; echo "added $FERRY_TASK" >>table')
    run = laptop.detach(probe.script, "--each", "i=1..6", "--cpus", 4)
    onlooker = laptop.probe("gate", "bystander")
    bystander = laptop.detach(onlooker.script)
    probe.await_starts(6)
    probe.open()
    laptop("wait", run)
    added = laptop.read("table").removeprefix(original)
    assert sorted(added.splitlines()) == [f"added {task}" for task in range(1, 7)]
    onlooker.await_starts(1)  # its worker lays out the copy, once there is a core for it
    assert (laptop.copy_of(bystander) / "table").stat().st_size == len(original)


def test_large_inputs_are_stored_once(ferry, alice):
    ferry.write("large.bin", noise(8 * MIB))
    for version in range(3):
        probe = ferry.probe(f"cksum large.bin >sum{version}; gate")
        ferry.detach(probe.script)
    probe.await_starts(3)
    assert 8 * MIB < alice.bytes_stored() < 12 * MIB
    ferry.write("large.bin", noise(8 * MIB, seed=1))
    ferry.run("--", "true")
    ferry("cancel", 1, 2, 3)
    ferry("clean", "--force", 1, 2, 3)
    assert alice.bytes_stored() < 12 * MIB, "no run needs the old version"


def test_share_above_gives_each_run_a_plain_copy(ferry):
    ferry.configure("hpc", share_above="1G")
    ferry.write("large.bin", noise(2 * MIB))
    ferry.run("--", "env", "-u", "LD_PRELOAD", "sh", "-c", "echo more >>large.bin")
    assert (ferry.work / "large.bin").stat().st_size == 2 * MIB + 5


def test_resume_sends_the_project_as_it_is_now_and_keeps_what_was_made(ferry):
    ferry.write("obsolete", "")
    ferry.write("fit.sh", 'echo "old $1" >"out$1"; [ $1 = 1 ]\n')
    ferry.run("fit.sh", "--each", "i=1..2", "--no-fetch", code=1)
    (ferry.work / "obsolete").unlink()
    ferry.write("fit.sh", 'cat out1 >"out$1"; echo "new $1" >>"out$1"; [ ! -e obsolete ]\n')
    assert ferry.json("resume", 1, cwd=ferry.home)["tasks"] == counts(done=2)
    assert len(set(ferry.column("code"))) == 2
    ferry("fetch", 1)
    assert ferry.files() == ["fit.sh", "out1", "out2"]
    assert ferry.read("out2") == "old 1\nnew 2\n"


def test_a_resumed_runs_results_replace_its_earlier_ones(ferry):
    ferry.run(ferry.write("fit.sh", "echo partial >result; exit 1\n"), code=1)
    ferry.write("fit.sh", "echo complete >result\n")
    ferry("resume", 1)
    assert ferry.files() == ["fit.sh", "result"]
    assert ferry.read("result") == "complete\n"


@pytest.mark.parametrize("scheduler", ["none", None], ids=["none", "slurm"])
def test_a_chain_passes_its_outputs_down_with_the_laptop_closed(laptop, scheduler):
    laptop.add(host="cluster-otp", scheduler=scheduler)
    laptop.write("notes", "sent\n")
    first = laptop.probe("gate; mkdir out; echo one >out/one; echo first >>notes", "first")
    parent = laptop.detach(first.script)
    child = laptop.detach("--after", parent, laptop.probe("cat out/one >two; echo second >>notes").script)
    last = laptop.probe("cat out/one two notes >three", "last")
    grandchild = laptop.detach("--after", child, last.script)
    close_the_laptop(laptop)
    first.open()
    laptop.until(last.ends, "the chain to end by itself")
    assert laptop.codes_asked() == 1
    for run in parent, child, grandchild:
        laptop("wait", run)
    assert laptop.read("three").split() == ["one", "one", "sent", "first", "second"]
    assert laptop.files() == ["first.sh", "last.sh", "notes", "out/one", "probe.sh", "three", "two"]
    assert laptop.read("notes").split() == ["sent", "first", "second"]


def test_several_parents_and_a_failed_one(ferry):
    probe = ferry.probe('gate; echo "$1" >"$1.txt"; [[ $1 == good ]] || exit 1')
    good, bad = ferry.detach(probe.script, "good"), ferry.detach(probe.script, "bad")
    ferry.detach(probe.script, "unrelated")
    child = ferry.detach("--after", good, "--after-any", bad, "--", "sh", "-c", "cat *.txt")
    probe.open()
    assert ferry("wait", child).out == "bad\ngood\n"


def test_after_each_has_its_twins_output_while_the_parent_still_runs(ferry):
    parent = ferry.probe('echo half >"$1.txt"; gate; echo "made in $1" >"$1.txt"', "parent")
    child = ferry.probe('cat "$1.txt"', "child")
    first = ferry.detach(parent.script, "--each", "year=1980..1982", "-j", 2)
    second = ferry.detach(child.script, "--after-each", first)
    close_the_laptop(ferry)
    parent.await_starts(2)
    parent.open(1)
    ferry.until(child.ends, "the first twin")
    assert len(parent.ends()) == 1
    parent.open()
    ferry.until(lambda: len(child.ends()) == 3, "the other twins")
    ferry("wait", second)
    assert ferry.logs(second) == "".join(f"made in {1979 + task}\ntask {task}\n" for task in (1, 2, 3))


@SIZES
def test_a_dependant_does_not_change_its_parents_outputs(ferry, size):
    parent = ferry.run("--no-fetch", "--", "sh", "-c", f"head -c {size} /dev/zero >made")["id"]
    child = ferry.run("--no-fetch", "--after", parent, "--", "sh", "-c", "echo more >>made")["id"]
    assert [(ferry.copy_of(run) / "made").stat().st_size for run in (parent, child)] == [size, size + 5]


def test_a_dependant_runs_its_own_code_and_a_result_edited_here_wins(ferry):
    ferry.write("helper", "old code\n")
    parent = ferry.run("--", "sh", "-c", "echo theirs | tee edited >untouched")["id"]
    ferry.write("helper", "new code\n")
    ferry.write("edited", "mine\n")
    result = ferry("run", "--after", parent, "--", "cat", "helper", "edited", "untouched")
    assert result.out == "new code\nmine\ntheirs\n"


@pytest.mark.parametrize("resumed", [False, True])
def test_an_edit_that_a_parents_output_hid_is_not_overwritten(ferry, resumed):
    ferry.write("table", "sent\n")
    parent = ferry.run("--no-fetch", "--", "sh", "-c", "echo parent >>table")["id"]
    ferry.write("table", "mine\n")
    ferry.write("summary", "from a trial here\n")
    ferry.write("step.sh", f"echo child | tee -a table >summary; exit {int(resumed)}\n")
    child = ferry.run("--no-fetch", "--after", parent, "step.sh", code=int(resumed))["id"]
    if resumed:
        ferry.write("step.sh", "true\n")
        ferry("resume", child)
    ferry("fetch", child)
    assert [ferry.read(name).split() for name in ("table", "table.run2", "summary")] == [
        ["mine"], ["sent", "parent", "child"], ["child"]]


def test_a_parent_that_only_changes_modes_passes_on_no_old_code(ferry):
    ferry.write("step.sh", "echo old\n")
    ferry.write("helper.sh", "#!/bin/sh\necho helped\n")
    parent = ferry.run("--no-fetch", "--", "sh", "-c", "chmod +x *.sh")["id"]
    ferry.write("step.sh", "echo newer; ./helper.sh\n")
    assert ferry("run", "--after", parent, "--", "sh", "step.sh").out == "newer\nhelped\n"


def test_a_checkpoint_that_a_later_run_shares_stays_writable_on_the_login_node(ferry, alice):
    ferry.write("job.sh", "[ -e state ] || { head -c 2M /dev/zero >state; exit 1; }; echo more >>state\n")
    run = ferry.run("--name", "fit", "job.sh", code=1)["id"]
    ferry.run("--", "true")
    alice.ferry("resume", "fit")
    assert (ferry.copy_of(run) / "state").stat().st_size == 2 * MIB + 5


def test_a_live_parent_on_another_cluster_is_refused(ferry):
    here = ferry.detach("--on", "local", "--", "sleep", 600)
    there = ferry.detach("--", "sleep", 600)
    ferry("run", "--after", here, "--", "true", code=2)
    ferry("run", "--on", "local", "--after", there, "--", "true", code=2)
    assert len(ferry.json("status")) == 2


def test_clean_removes_the_copy_but_not_results_that_were_never_fetched(ferry):
    run = ferry.run("--no-fetch", "--", "sh", "-c", "mkdir out; echo 42 >out/answer; chmod a-w out")
    assert "--force" in ferry("clean", run["id"], code=2).err
    ferry("fetch", run["id"])
    ferry("clean", run["id"])
    assert not Path(run["directory"]).exists()
    assert ferry.read("out/answer") == "42\n"
    unwanted = ferry.run("--no-fetch", "--", "touch", "unwanted")
    ferry("clean", "--force", unwanted["id"])
    assert not Path(unwanted["directory"]).exists()
    assert ferry.json("status") == []


def test_clean_by_age_needs_force_for_results_that_were_never_fetched(ferry):
    fetched = ferry.run("--", "touch", "safe")
    run = ferry.run("--no-fetch", "--", "touch", "precious")
    ferry.until(lambda: "--force" in ferry("clean", "--older-than", "1s").err, "the run to age")
    assert not Path(fetched["directory"]).exists()
    assert (ferry.copy_of(run["id"]) / "precious").exists()
    ferry("clean", "--older-than", "1s", "--force")
    assert not Path(run["directory"]).exists()


def test_a_folder_that_a_task_closed_is_fetched_resumed_and_cleaned(ferry):
    ferry.write("data/input", "old")
    ferry.write("job.sh", "cat data/input; mkdir -p out\n"
                "echo made >out/file; chmod 0 out; chmod 500 data; exit 1\n")
    run = ferry.run("job.sh", code=1)
    assert ferry.read("out/file") == "made\n"
    ferry.write("data/input", "newer")
    assert ferry("resume", run["id"], code=1).out == "newer"
    ferry("clean", run["id"])
    assert not Path(run["directory"]).exists()
