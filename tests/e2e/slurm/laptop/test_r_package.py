"""The R package in a laptop's session. The cluster has R, but neither the package nor the laptop's files."""
import os
import signal

import pytest

from harness.laptop import MIB
from harness.probe import once_each
from harness.r_package import Sessions, probing

SQUARES = [1, 4, 9, 16]


def await_done(ferry, count):
    ferry.await_status(1, lambda status: status["tasks"]["done"] == count, f"{count} elements")


def test_values_output_errors_and_files_come_home_from_slurm(laptop, r_library):
    laptop.add(scheduler=None, default=False, mem="300M")
    laptop.write(".here", "")
    laptop.write("data/heights.csv", "year,height\n1980,1.5\n1981,2.5\n")
    r = Sessions(laptop, r_library)
    found = r("""
        scale <- 2
        height_in <- function(wanted) with(read.csv("../data/heights.csv"), height[year == wanted])
        fit_year <- function(year) {
          if (year == 1982) stop(errorCondition("no data", class = "gap"))
          cat("printed", year, "\\n"); message("noted ", year); warning("warned ", year)
          writeLines(format(year), paste0(year, ".txt"))
          list(height_in(year) * scale, Sys.getenv("SLURM_JOB_USER"),
               requireNamespace("ferry", quietly = TRUE))
        }
        error <- tryCatch(ferry_lapply(1980:1982, fit_year, .on = "hpc"), gap = identity)
        list(values = error$results[1:2], raised = failure(error))
    """, cwd=laptop.folder(laptop.work / "fits"))
    assert found["values"] == [[3, "alice", False], [5, "alice", False]]
    assert "element 3 (1982): no data" in found["raised"]["message"]
    assert [r.said().count(f"{how} 1981") for how in ("printed", "noted", "warned")] == [1, 1, 1]
    assert laptop.files() == [".here", "data/heights.csv", "fits/1980.txt", "fits/1981.txt"]


def test_packages_that_the_function_uses_are_installed_there_once(ferry, r, repository):
    repository.add("below")
    repository.add("attached", Imports="below", hello="below::hello()")
    for name in "named", "unused":
        repository.add(name)
    ferry.shell("Rscript", "-e", 'install.packages(c("attached", "named", "unused"), '
                f'"{r.library}", repos = "{repository.url}")')
    repository.requests.clear()
    assert r("""
        library(unused); library(attached)
        greet <- function(i) paste(hello(), named::hello())
        c(ferry_sapply(1, greet), ferry_sapply(1, greet))
    """) == ["below 1.0 named 1.0"] * 2
    assert repository.downloads() == ["attached_1.0.tar.gz", "below_1.0.tar.gz", "named_1.0.tar.gz"]
    assert r.said().count("Installing named") == 1


def test_a_session_in_the_home_folder_sends_no_file(ferry, alice, r):
    ferry.write(ferry.home / "private.txt", "mine\n")
    alice.write("there.txt", "theirs\n")
    assert r('ferry_sapply(1:2, function(i) readLines("there.txt"))', cwd=ferry.home) == ["theirs"] * 2
    assert "no files are sent" in r.said()
    assert list(alice.home.rglob("private.txt")) == [] and not (ferry.home / "there.txt").exists()


def test_a_large_shared_object_is_sent_once_and_not_kept(ferry, alice, r):
    size = 20 * MIB
    carried = ferry.traffic()
    assert r(f"""
        large <- as.raw(sample.int(256, {size}, replace = TRUE) - 1)
        identical(ferry_sapply(1:40 * 1e5, function(i) large[[i]]), large[1:40 * 1e5])
    """) is True
    assert size < carried() < size * 1.2
    assert alice.bytes_stored() < MIB


def test_another_session_collects_a_part_then_all_and_only_then_may_it_be_cleaned(ferry, r):
    probe = ferry.probe("((FERRY_TASK != 3)) || gate")
    assert r(f'ferry_sapply(1:4, {probing(probe, "i^2")}, .name = "squares", .wait = FALSE)$id') == 1
    await_done(ferry, 3)
    values, ok, missing = r("""
        part <- ferry_collect("squares", .wait = FALSE)
        list(part[-3], ferry_ok(part), failure(part[[3]]))
    """, cwd=ferry.home)
    assert (values, ok) == ([1, 4, 16], [True, True, False, True])
    assert "ferry_unfinished" in missing["classes"]
    probe.open()
    ferry("wait", 1)
    assert "ferry_collect(1)" in ferry("clean", 1, code=2).err
    assert r('ferry_collect("squares")') == SQUARES
    ferry("clean", 1)
    assert ferry.json("status") == [] and probe.start_counts() == once_each(4)


def test_after_a_killed_session_the_same_call_picks_up_and_a_changed_one_does_not(ferry, r):
    probe = ferry.probe("((FERRY_TASK != 3)) || gate")
    call = f'ferry_sapply(1:4, {probing(probe, "i^power")}, .name = "powers")'
    killed = r.start(f"power <- 2; {call}")
    probe.await_starts(4)
    await_done(ferry, 3)
    os.kill(killed.process.pid, signal.SIGKILL)
    killed.finish()
    again = r.start(f"power <- 2; {call}")
    again.await_text("3 of 4 elements are done")
    probe.open()
    assert again.value() == SQUARES and probe.start_counts() == once_each(4)
    assert r(f"power <- 3; {call}") == [1, 8, 27, 64]
    assert "data changed since run 1" in r.said()


def test_a_lost_connection_costs_no_element_and_repeats_no_output(ferry, r):
    probe = ferry.probe("((FERRY_TASK != 3)) || gate")
    session = r.start(f"""ferry_sapply(1:4, {probing(probe, 'message("heard ", i); i^2')})""")
    session.await_text("heard 2")
    ferry.kill_connection()
    probe.open()
    assert session.value() == SQUARES and probe.start_counts() == once_each(4)
    assert [session.text().count(f"heard {i}") for i in range(1, 5)] == [1] * 4


@pytest.mark.parametrize("option", ["ferry.askpass", "askpass"])
def test_a_second_factor_is_answered_in_r_at_first_and_after_a_lost_connection(laptop, r_library, option):
    laptop.add(host="cluster-otp")
    laptop("logout", "hpc")
    r = Sessions(laptop, r_library)
    if option == "askpass":  # as RStudio has it, with an askpass program that cannot answer a busy session
        laptop.env["RSTUDIO"] = "1"
    else:
        laptop.remove_askpass()
        assert "ferry login hpc" in r("tryCatch(ferry_lapply(1, identity), error = conditionMessage)")
    probe = laptop.probe("((FERRY_TASK != 3)) || gate")
    session = r.start(f"""
        asked <- 0
        options({option} = function(prompt) {{
          asked <<- asked + 1
          system2("{laptop.slurm.ssh / "askpass"}", shQuote(prompt), stdout = TRUE)
        }})
        list(ferry_sapply(1:4, {probing(probe, 'message("heard ", i); i^2')}), asked)
    """)
    session.await_text("heard 2")
    laptop.kill_connection()
    probe.open()
    assert session.value() == [SQUARES, 2]
    assert laptop.codes_asked() == 1 and probe.start_counts() == once_each(4)


def test_a_script_is_run_and_its_tasks_and_logs_are_data_frames(ferry, r):
    ferry.write("fit.R", 'place <- commandArgs(TRUE)\nif (place == "1..2") stop("no such place")\n'
                         'writeLines(place, paste0(place, ".txt"))\n')
    [status], tasks, [log] = r("""
        status <- ferry_run("fit.R", each = list(place = c("a, b", "1..2", "c")))
        list(status, ferry_tasks(status$id), ferry_logs(status$id, failed = TRUE))
    """)
    assert (status["cluster"], status["done"], status["failed"]) == ("hpc", 2, 1)
    assert [(task["place"], task["state"]) for task in tasks] == [
        ("a, b", "done"), ("1..2", "failed"), ("c", "done")]
    assert log["task"] == 2 and "no such place" in log["stderr"]
    assert ferry.files() == ["a, b.txt", "c.txt", "fit.R"]
