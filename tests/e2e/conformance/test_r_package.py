"""The R package gives the same values on every scheduler, and runs code that was written for Rsge."""
import pytest

from harness.r_package import probing


@pytest.fixture(autouse=True)
def room_for_r(site):
    site.configure(mem="500M")


def test_seeded_calls_and_rsges_own_example(ferry, site, r):
    assert r("""
        draw <- function(i) c(i, runif(1), rnorm(1), sample(1000, 1))
        drawn <- ferry_lapply(1:12, function(i) draw(i), .seed = 42, .chunk_size = 5)
        grown <- sge.parSapply(c(1:25)/10, function(x) exp(x), njobs = 10)
        c(identical(drawn, streams(42, 12, draw)), identical(grown, exp(c(1:25)/10)))
    """) == [True, True]
    assert [(run["cluster"], run["state"]) for run in ferry.json("status")] == [(site.kind, "done")] * 2
    ferry.await_idle()


@pytest.mark.only("gridengine")
def test_sge_submit_with_qsub_options_and_a_result_in_another_session(ferry, site, r):
    probe = ferry.probe("gate")
    assert r(f"""
        options(sge.qsub.options = "-q all.q -pe smp 2 -l h_rt=0:40:00 -l h_vmem=600M -v WORD=passed")
        job <- sge.submit({probing(probe, 'c(i, Sys.getenv(c("WORD", "NSLOTS"), names = FALSE))')}, "given")
        saveRDS(job, "job.rds")
        sge.job.status(job$jobid)
    """) == 1
    probe.await_starts(1)
    given = site.allocation(*site.await_running())
    assert (given.queue, given.cores) == ("all.q", 2)
    assert given.seconds >= 40 * 60 and given.memory >= 1200 << 20
    probe.open()
    assert r("""
        job <- readRDS("job.rds")
        while (sge.job.status(job$jobid) != 0) Sys.sleep(0.5)
        sge.list.get.result(job)
    """) == ["given", "passed", "2"]
