"""A run can be taken over by a second laptop, or on the login node."""
import json

from harness.client import counts
from harness.laptop import files_under


def test_a_second_laptop_adopts_a_run_under_its_own_number(ferry, new_laptop):
    probe = ferry.probe("gate; mkdir out; echo 42 >out/answer")
    run = ferry.run("--detach", "--name", "fit", probe.script)
    second = new_laptop()
    second.run("--on", "local", "--", "true")
    second.add("other-name")
    adopted = second.status("fit")
    assert (adopted["id"], adopted["cluster"]) == (2, "other-name")
    assert adopted["directory"] == run["directory"]
    probe.open()
    assert second("wait", 2).out == "task 1\n"
    assert second.files() == ["out/answer"]
    assert len(second.json("status")) == 2
    ferry("wait", run["id"])
    assert ferry.read("out/answer") == "42\n", "each laptop gets the results"


def test_a_run_is_adopted_by_the_name_that_its_job_script_gave_it(ferry, new_laptop):
    ferry.write("job.sh", "#!/bin/bash\n#SBATCH --job-name=tides\ntrue\n")
    run = ferry.run("job.sh")
    second = new_laptop()
    second.add()
    assert second.status("tides")["directory"] == run["directory"]


def test_status_finds_later_runs_and_either_laptop_can_cancel_and_clean(ferry, new_laptop):
    second = new_laptop()
    second.add()
    probe = ferry.probe("gate")
    first = ferry.detach(probe.script, "--name", "listed")
    assert [run["name"] for run in second.json("status")] == ["listed"]
    named = ferry.detach(probe.script, "--name", "named")
    second("cancel", "named", "listed")
    assert [ferry.status(run)["state"] for run in (first, named)] == ["cancelled", "cancelled"]
    second("clean", "--force", "named")
    assert [run["name"] for run in second.json("status")] == ["listed"]
    assert ferry.status(named)["purged"]


def test_results_go_to_the_project_of_the_first_fetch_and_overwrite_nothing(ferry, new_laptop):
    ferry.write("table.csv", "sent\n")
    ferry.run("--name", "fit", "--no-fetch", "--", "sh", "-c", "echo theirs | tee table.csv >new.csv")
    second = new_laptop()
    second.add()
    second.write("study/.here", "")
    second.write("study/table.csv", "the second laptop's own\n")
    second("fetch", "fit", cwd=second.folder(second.work / "study/R"))
    second("fetch", "fit", cwd=second.folder(second.work / "another"))
    assert second.files() == ["study/.here", "study/new.csv", "study/table.csv", "study/table.run1.csv"]
    assert second.read("study/table.csv") == "the second laptop's own\n"


def test_resuming_an_adopted_run_overwrites_nothing_either(ferry, new_laptop):
    ferry.write("fit.sh", "echo theirs >table.csv; exit 1\n")
    ferry.run("--name", "fit", "fit.sh", code=1)
    second = new_laptop()
    second.add()
    second.write("fit.sh", "true\n")
    second.write("table.csv", "own\n")
    second("resume", "fit")
    assert (second.read("table.csv"), second.read("table.run1.csv")) == ("own\n", "theirs\n")


def test_a_moved_project_is_found_again_and_no_other_is_taken_for_it(ferry):
    ferry.write("study/fit.sh", "touch made\n")
    ferry.run("--no-fetch", "fit.sh", cwd=ferry.work / "study")
    (ferry.work / "study").rename(ferry.work / "moved")
    assert "no longer at" in ferry("fetch", 1, cwd=ferry.folder(ferry.work / "unrelated"), code=2).err
    ferry("fetch", 1, cwd=ferry.work / "moved")
    assert ferry.files() == ["moved/fit.sh", "moved/made"]


def test_two_laptops_with_one_project_path_do_not_mix(ferry, new_laptop):
    second = new_laptop()
    second.add()
    second.work = ferry.work
    for laptop, version in (ferry, "one"), (second, "two"), (ferry, "two"), (second, "one"):
        if ferry.files() == [] or ferry.read("input") != version:
            ferry.write("input", version)
        assert laptop("run", "--", "cat", "input").out == version


def test_one_cluster_under_two_names_lists_each_run_once(ferry):
    ferry.run("--", "true")
    ferry.add("again")
    assert [run["cluster"] for run in ferry.json("status")] == ["hpc"]


def test_the_login_node_adopts_a_run_and_says_where_the_results_are(laptop, alice):
    laptop.add(scheduler=None)
    probe = laptop.probe('gate; echo "$1" >"answer$1"')
    run = laptop.run("--detach", "--name", "fit", probe.script, "--each", "i=1..2")
    laptop("logout", "hpc")
    [adopted] = json.loads(alice.ferry("status", "--json"))
    assert (adopted["name"], adopted["cluster"], adopted["directory"]) == ("fit", "slurm", run["directory"])
    probe.open()
    here = alice.folder("here")
    assert f"{run['directory']}/project" in alice.ferry("wait", "fit", cwd=here)
    assert files_under(here) == []
    assert alice.ferry("logs", "fit") == "task 1\ntask 2\n"
    alice.ferry("fetch", "fit", cwd=here)
    assert files_under(here) == ["answer1", "answer2"]
    assert laptop.json("wait", run["id"])["tasks"] == counts(done=2)
    assert laptop.files() == ["answer1", "answer2", probe.script]


def test_a_read_only_folder_holds_up_no_result(ferry, alice):
    """alice fetches, since no folder is closed to root."""
    commands = "mkdir -p raw/new; touch raw/a raw/new/b summary"
    ferry.run("--name", "fit", "--no-fetch", "--", "sh", "-c", commands)
    here = alice.folder("here")
    alice.folder("here/raw").chmod(0o555)
    alice.ferry("fetch", "fit", cwd=here)
    assert files_under(here) == ["ferry-run1/raw/a", "ferry-run1/raw/new/b", "summary"]


def test_the_server_itself_adopts_a_run_that_has_no_scheduler(ferry, alice):
    probe = ferry.probe("gate")
    run = ferry.detach("--name", "fit", probe.script)
    probe.await_starts(1)
    assert json.loads(alice.ferry("status", "fit", "--json"))["state"] == "running"
    alice.ferry("cancel", "fit")
    assert ferry.status(run)["state"] == "cancelled"
    assert probe.start_counts() == {1: 1}


def test_a_laptop_adopts_a_run_that_began_on_the_login_node(laptop, alice):
    here = alice.folder("study")
    alice.ferry("run", "--detach", "--name", "there", "--account", "def-alice", "--mem", "100M", "--",
                "sh", "-c", "echo printed; touch made", cwd=here)
    laptop.add(scheduler=None)
    assert laptop("wait", "there").out == "printed\n"
    laptop("clean", "there")
    assert files_under(here) == ["made"]
