"""The R package on a login node, with workers that real Slurm limits, kills and frees."""
import pytest

from harness.probe import once_each
from harness.r_package import probing


@pytest.fixture(autouse=True)
def room_for_r(ferry):
    ferry.configure("slurm", mem="300M")


def worker_states(ferry):
    return [job["state"] for job in ferry.status()["jobs"] if job["role"] == "worker"]


def test_resources_reach_the_job(ferry, slurm, r):
    assert r("""
        ferry_sapply(1, function(i) Sys.getenv("WORD"), .resources = list(
          cpus = 2, mem = "700M", time = "2h", account = "def-bob", env = c(WORD = "two words"),
          option = "--comment=from-r"))
    """) == "two words"
    [worker] = [job["id"] for job in ferry.status()["jobs"] if job["role"] == "worker"]
    given = dict(word.split("=", 1) for word in slurm.alice("scontrol", "show", "job", worker).split()
                 if "=" in word)
    assert (given["NumCPUs"], given["Account"], given["Comment"]) == ("2", "def-bob", "from-r")
    assert 700 <= int(given["MinMemoryNode"].removesuffix("M")) < 1000
    assert given["TimeLimit"].startswith("02:")


@pytest.mark.parametrize("chunk_size", [1, 8])
def test_a_segfault_and_a_real_out_of_memory_lose_no_other_element(ferry, r, chunk_size):
    found = r(f"""
        draw <- function(i) runif(1)
        fit <- function(i) {{
          if (i == 3) tools::pskill(Sys.getpid(), 11)
          if (i == 6) {{ held <- rep(1.5, 1e8); Sys.sleep(600) }}
          draw(i)
        }}
        error <- tryCatch(ferry_lapply(setNames(1:8, letters[1:8]), fit, .seed = 1,
                                       .chunk_size = {chunk_size},
                                       .resources = list(workers = 1)), error = identity)
        ok <- unname(ferry_ok(error$results))
        list(lost = which(!ok), same = identical(unname(error$results[ok]), streams(1, 8, draw)[ok]),
             raised = failure(error), each = lapply(error$results[!ok], failure))
    """)
    assert (found["lost"], found["same"]) == ([3, 6], True)
    assert "ferry_crash" in found["raised"]["classes"] and "6 of 8 results" in found["raised"]["message"]
    assert all(words in found["each"]["c"]["message"] for words in ("element 3 (c)", "segfault"))
    assert all(words in found["each"]["f"]["message"] for words in ("element 6 (f)", "out of memory"))


def test_an_r_that_the_kernel_ends_before_the_worker_looks_ran_out_of_memory(ferry, r):
    ferry.write("blind.sh", """
        worker=$(ps -o ppid= -p "$1")
        kill -STOP $worker
        exec &>/dev/null
        { while [[ $(ps -o stat= -p "$1") == [RSD]* ]]; do sleep 0.1; done; kill -CONT $worker; } &
    """)
    found = r("""
        fit <- function(i) {
          if (i == 2) { system2("bash", c("blind.sh", Sys.getpid())); held <- rep(1.5, 1e8) }
          i
        }
        results <- ferry_lapply(1:3, fit, .chunk_size = 3, .errors = "return", .resources = list(workers = 1))
        list(ok = ferry_ok(results), message = conditionMessage(results[[2]]))
    """)
    assert found["ok"] == [True, False, True] and "out of memory" in found["message"]


def test_a_worker_that_is_cancelled_from_outside_is_replaced(ferry, slurm, r):
    probe = ferry.probe("((FERRY_TASK != 2)) || ! mkdir stuck 2>/dev/null || gate")
    session = r.start(f"""
        drawn <- ferry_lapply(1:4, {probing(probe, "runif(1)")}, .seed = 1, .resources = list(workers = 1))
        identical(drawn, streams(1, 4, function(i) runif(1)))
    """)
    ferry.until((ferry.work / "stuck").exists, "element 2")
    slurm.alice("scancel", probe.await_start_of(2).job)
    assert session.value() is True
    assert probe.start_counts() == {**once_each(4), 2: 2}
    ferry.await_idle()
    assert worker_states(ferry) == ["cancelled", "completed"]


def test_futures_share_few_jobs_which_end_with_the_plan(ferry, slurm, r):
    values, later = r("""
        library(future)
        plan(ferry, workers = 2, linger = 900)
        futures <- lapply(1:10, function(i) future(c(i^2, as.numeric(Sys.getenv("SLURM_JOB_ID")))))
        values <- value(futures)
        later <- future.apply::future_sapply(1:4, function(i) -i)
        plan(sequential)
        list(values, later)
    """)
    assert ([square for square, _ in values], later) == ([i * i for i in range(1, 11)], [-1, -2, -3, -4])
    assert len({job for _, job in values}) <= 2
    ferry.await_idle()
    assert [(run["state"], run["tasks"]["failed"]) for run in ferry.json("status")] == [("done", 0)]
    workers = [job for job in ferry.status()["jobs"] if job["role"] == "worker"]
    # The second is withdrawn if the work is over before it starts.
    assert len(workers) <= 2 and {job["state"] for job in workers if job["host"]} == {"completed"}
