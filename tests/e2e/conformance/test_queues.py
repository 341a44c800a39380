"""Choosing a queue, keeping to the job limit, and requests that no queue would take."""
import pytest

from harness.client import counts

pytestmark = pytest.mark.but("local")


def assert_refused(ferry, site, options, advice):
    report = ferry("run", *options, "--each", "i=1..3", "--", "true", code=3).err
    assert advice in report
    ferry.assert_no_run()
    assert site.live_jobs() == []


@pytest.mark.but("gridengine")  # which chooses for itself
def test_a_job_too_long_for_the_default_queue_gets_one_that_fits(ferry, site):
    if not site.long_job:
        site.cannot("say what only a longer queue takes without FERRY_TEST_LONG_HOURS")
    probe = ferry.probe("gate")
    run = ferry.detach(probe.script, "--time", f"{site.long_job}h")
    probe.await_starts(1)
    assert site.allocation(*site.await_running()).seconds >= site.long_job * 3600
    probe.open()
    ferry("wait", run)


@pytest.mark.only("pbs", "torque", "lsf")
def test_a_site_with_no_default_queue_gets_an_open_one(ferry, site):
    site.set_rules(default_queue=False)
    assert ferry.await_end(ferry.unattended("--each", "i=1..2", "--", "true")) == "done"
    assert {job.queue for job in site.stand_in.jobs()} <= {"workq", "batch", "normal"}


def test_a_job_too_long_for_every_queue_is_refused(ferry, site):
    if not site.too_long_job:
        site.cannot("say what no queue takes without FERRY_TEST_TOO_LONG_HOURS")
    assert_refused(ferry, site, ["--time", f"{site.too_long_job}h"], "--time")


def test_a_job_too_large_or_for_an_unknown_queue_is_refused(ferry, site):
    for option, value in ("--mem", "90000G"), ("--cpus", "4000"), ("--queue", "nonesuch"):
        assert_refused(ferry, site, [option, value], option)


def test_a_sweep_keeps_within_the_job_limit(ferry, site):
    site.set_rules(max_jobs=5)
    other = site.submit(held=True)
    probe = ferry.probe("gate")
    run = ferry.unattended(probe.script, "--each", "i=1..12")
    probe.await_starts(1)
    assert len(site.live_jobs()) <= 5
    probe.open()
    ferry.until((ferry.work / "ended.1").exists, "the run to end by itself")
    site.cancel(other)
    assert ferry.status(run["id"])["tasks"] == counts(done=12)


def test_a_run_is_refused_when_the_job_limit_is_reached(ferry, site):
    site.set_rules(max_jobs=2)
    others = {site.submit(held=True) for _ in range(2)}
    assert "cancel" in ferry("run", "--", "true", code=3).err
    ferry.assert_no_run()
    assert len(site.live_jobs()) == len(others)
