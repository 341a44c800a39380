"""When tasks are forked, what is said of it, and what happens when one of them or their parent dies."""
import pytest

from harness.client import counts

SWEEP = ["--each", "i=1..6"]


def parents(ferry):
    return [pid for pid, command in ferry.processes().items() if "boot.R" in command]


def test_r_starts_once_for_a_worker_and_tasks_draw_their_own_numbers(ferry):
    ferry.write(".Rprofile", 'cat(".", file = "starts", append = TRUE)\n')
    ferry.run(ferry.write("a.R", "cat(runif(1), tempdir(), Sys.getpid(), fill = TRUE)\n"), *SWEEP, "-j", 1)
    assert ferry.column("warm") == [True] * 6
    assert (ferry.work / "starts").read_text() == "."
    assert len(set(ferry.logs().split())) == 18
    ferry.await_idle()


def test_the_random_part_of_a_temporary_name_differs_by_task(ferry):
    ferry.write("a.R", 'cat(sub(sprintf("/%x", Sys.getpid()), "", tempfile("", "")), "")\n')
    ferry.run("a.R", *SWEEP)
    assert len(set(ferry.logs().split())) == 6 and all(ferry.column("warm"))


@pytest.mark.parametrize("options, why", [
    (["--cold", *SWEEP], "--cold"), (["--each", "i=1..2"], "too few"),
    (["--with", "batch", *SWEEP], "Rscript"), ([*SWEEP, "--", "-g", "{i}"], "as it does -g")])
def test_why_tasks_start_cold(ferry, options, why):
    ferry.write("a.R", "commandArgs(TRUE)\n")
    assert why in ferry("run", "--dry-run", "a.R", *options).out
    ferry.run("a.R", *options)
    assert why in ferry("status", "last").out
    assert not any(ferry.column("warm"))


def test_a_dry_run_tells_the_fork_the_edit_that_would_gain_and_any_doubt(ferry):
    ferry.write("a.R", 'library(splines)\nfile.create(commandArgs(TRUE))\nlibrary(MASS)\n')
    said = ferry("run", "--dry-run", "a.R", *SWEEP).out
    assert "after line 1" in said and "put library(MASS) on a new line above line 2" in said
    assert [path.name for path in ferry.work.iterdir()] == ["a.R"]
    assert "put library(MASS) on a new line above line 2" in ferry("run", "a.R", *SWEEP).err
    ferry.write(".Rprofile", "given <- commandArgs(TRUE)\n")
    assert "a profile reads the task's arguments" in ferry("run", "--dry-run", "a.R", *SWEEP).out


@pytest.mark.parametrize("rest, advice", [
    ("MASS::ginv(1)", 'put invisible(loadNamespace("MASS")) on a new line above line 1.\n'),
    ('Sys.setenv(A = 1)\nlibrary(MASS)', "above line 1. Put first any setting from line 2 on"),
    ('library(MASS)\nSys.setenv(A = 1)', "above line 1.\n"), ('source("tools.R")', "put library(MASS)")])
def test_advice_keeps_what_the_script_means(ferry, rest, advice):
    ferry.write("tools.R", 'library(MASS)\nsource("tools.R")\n')
    ferry.write("a.R", f'dir.create("out")\n{rest}\n')
    assert advice in ferry("run", "--dry-run", "a.R", *SWEEP).out


def test_status_tells_of_tasks_with_an_argument_that_r_reads(ferry):
    ferry.write("values.csv", "v\n" + "--interactive\n" * 4)
    run = ferry.run(ferry.write("a.R", "1\n"), "--table", "values.csv")
    assert run["r_start"].startswith("A task starts its own R if") and "--interactive" in run["r_start"]


@pytest.mark.parametrize("package, forked", [("splines", 6), ("future", 3)])
def test_only_future_minds_the_argument_p(ferry, package, forked):
    ferry.write("a.R", f"library({package})\n")
    ferry.run("a.R", *SWEEP, "-j", 1, "--", "-p", "9999")
    assert sum(ferry.column("warm")) == forked
    assert ferry("logs", "last").err.count("Ignoring requested number") == 6 * (package == "future")


def test_a_line_that_warns_in_most_tasks_moves_the_fork_before_it(ferry):
    ferry.write("a.R", 'library(grid)\nset.seed(1, sample.kind = "Rounding")\nlibrary(splines)\n')
    run = ferry.run("a.R", *SWEEP, "-j", 1)
    assert "after line 1, since line 2 prints, warns or stops" in run["r_start"]
    assert ferry.column("warm") == [False] * 3 + [True] * 3
    assert ferry("logs", "last").err.count("non-uniform") == 6


@pytest.mark.parametrize("on_load, why", [
    ('.Call("answer", PACKAGE = "own")', "starts a thread"), ("kept <<- tempdir()", "temporary folder"),
    ("kept <<- commandArgs(TRUE)", "arguments"), ("kept <<- stats::runif(1)", "random numbers")])
def test_a_package_that_is_not_safe_to_fork_is_loaded_by_each_task(ferry, repository, on_load, why):
    thread = ("extern int pause(void), pthread_create(void*, void*, void*, void*);\n"
              "static long id[8]; return pthread_create(id, 0, (void*) pause, 0);")
    repository.add("own", c=thread, hello=f"kept\nkept <- 1\n.onLoad <- function(...) {on_load}")
    run = ferry.run(ferry.write("a.R", "library(splines)\nlibrary(own)\nhello()\n"), *SWEEP)
    assert "after line 1" in run["r_start"] and why in run["r_start"]
    assert ferry.column("warm") == [True] * 6


# Each limit has a run of its own, or a slow machine would reach the other first.
@pytest.mark.parametrize("code, limit, reason, least", [
    ("tools::pskill(Sys.getpid(), 11)", [], "signal", {}),
    ("Sys.sleep(600)", ["--time", "3s"], "timeout", {"seconds": 3}),
    ("{ x <- rep(1, 6e7); Sys.sleep(600) }", ["--mem", "300M"], "out_of_memory",
     {"max_rss_bytes": (300 << 20) + 1}),
], ids=["crash", "time", "memory"])
def test_a_crash_or_a_limit_ends_one_task_and_is_recorded(ferry, code, limit, reason, least):
    ferry.write("a.R", f'library(splines)\nswitch(commandArgs(TRUE), "2" = {code})\n')
    ferry.run("a.R", *SWEEP, "-j", 1, *limit, code=1)
    tasks = ferry.tasks()
    assert [task["reason"] for task in tasks] == [None, reason, None, None, None, None]
    assert all(task["warm"] for task in tasks)
    assert all(tasks[1][figure] >= value for figure, value in least.items())


@pytest.mark.parametrize("opening", ["", "library(Matrix)"])
def test_memory_is_what_a_cold_task_needs(ferry, opening):
    ferry.write("a.R", f"{opening}\nx <- rep(1, 5e6 * as.integer(commandArgs(TRUE)))\n")
    peaks = []
    for options in ["--cold"], []:
        ferry.run("a.R", "--each", "i=0..3", *options)
        peaks.append(ferry.column("max_rss_bytes"))
    # Judging the opening leaves about 10M of garbage, which is a fifth of an R that does nothing.
    assert peaks[1] == pytest.approx(peaks[0], rel=0.2, abs=16 << 20)


def test_a_limit_that_a_cold_task_just_keeps_kills_no_forked_one(ferry):
    ferry.write("a.R", "library(MASS)\nx <- numeric(3e6)\nSys.sleep(0.4)\n")
    ferry.run("a.R", "--each", "i=1..4", "--cold")
    ferry.run("a.R", "--each", "i=1..4", "--mem", f"{(max(ferry.column('max_rss_bytes')) >> 20) + 2}M")
    assert all(ferry.column("warm"))


def test_a_dead_parent_is_replaced_and_takes_no_task_with_it(ferry):
    ferry.write("a.R", 'cat(Sys.getpid(), file = "running")\nwhile (!file.exists("go")) Sys.sleep(0.02)\n')
    run = ferry.detach("a.R", *SWEEP, "-j", 1)
    running = ferry.work / "running"
    task = int(ferry.until(lambda: running.exists() and running.read_text(), "a task"))
    [parent] = set(parents(ferry)) - {task}
    ferry.kill(parent)
    ferry.write("go", "")
    assert ferry.json("wait", run)["tasks"] == counts(done=6)
    assert ferry.column("attempts") == [1] * 6 and all(ferry.column("warm")[2:])


def test_an_edit_during_the_run_is_seen_as_a_cold_task_would_see_it(ferry):
    ferry.write("tools.R", 'word <- "old"\n')
    ferry.write("a.R", 'source("tools.R")\ncat(word, "")\n'
                'if (commandArgs(TRUE) == 2) cat("word <- 7", file = "tools.R")\n')
    ferry.run("a.R", *SWEEP, "-j", 1)
    assert ferry.logs() == "old old 7 7 7 7 "
    assert ferry.column("warm")[-1]


def test_cancel_while_r_starts(ferry):
    ferry.write(".Rprofile", 'if (file.exists("slow")) { file.create("starting"); Sys.sleep(600) }\n')
    ferry.write("slow", "")
    run = ferry.detach(ferry.write("a.R", "1\n"), *SWEEP)
    ferry.until((ferry.work / "starting").exists, "R")
    ferry("cancel", run)
    assert ferry.status()["state"] == "cancelled"
    ferry.await_idle()


def test_an_r_that_cannot_load_the_shim_starts_cold(ferry):
    ferry.run(ferry.write("a.R", "cat(commandArgs(TRUE))\n"), *SWEEP)
    [shim] = ferry.home.rglob("warm-*.so")
    shim.chmod(0o700)
    shim.write_bytes(b"\0" * shim.stat().st_size)
    assert "its own R" in ferry.run("a.R", *SWEEP)["r_start"]
    assert (ferry.logs(), ferry.column("warm")) == ("123456", [False] * 6)
