"""The user's jobs that are not ferry's: listed, cancelled one by one, and otherwise harmless."""
import re

import pytest

from harness.client import counts
from harness.probe import once_each
from harness.schedulers.commands import whole

pytestmark = pytest.mark.but("local")


def other_jobs(ferry, *numbers):
    """The entries for these jobs, by id. The user may have more."""
    entries = [entry for entry in ferry.json("status", "--all-jobs") if entry["id"] is None]
    return {entry["jobs"][0]["id"]: entry for entry in entries if whole(entry["jobs"][0]["id"]) in numbers}


def test_all_jobs_shows_them_beside_the_runs(ferry, site):
    running, array = whole(site.submit("theirs")), whole(site.submit("their_array", count=3, held=True))
    site.await_running()
    probe = ferry.probe("gate")
    run = ferry.run("--detach", probe.script, "--name", "mine")
    assert [entry["id"] for entry in ferry.json("status")] == [run["id"]]

    others = other_jobs(ferry, *site.live_numbers())
    assert others.keys() == {job.id for job in site.live_jobs() if whole(job.id) in (running, array)}
    plain = others.pop(running)
    assert (plain["name"], plain["cluster"], plain["state"]) == ("theirs", site.kind, "running")
    assert [(entry["name"], entry["state"]) for entry in others.values()] == [("their_array", "waiting")] * 3

    text = ferry("status", "--all-jobs").out
    assert "mine" in text
    assert re.search(rf"(?m)^{running} +theirs +{site.kind} +running", text)
    assert re.search(rf"(?m)^{array} +their_array +{site.kind} +held +3", text)


def test_cancel_job_cancels_that_job_alone(ferry, site):
    plain, array, spared = site.submit(), site.submit(count=3, held=True), site.submit(held=True)
    site.await_running()
    elements = sorted(job.id for job in site.live_jobs() if whole(job.id) == whole(array))

    def cancel(job, *left):
        ferry("cancel", "--job", job)
        ferry.until(lambda: {job.id for job in site.live_jobs()} == set(left), f"only {job} to go")

    cancel(plain, *elements, whole(spared))
    cancel(elements[1], elements[0], elements[2], whole(spared))
    cancel(array, whole(spared))
    for unknown in plain, "999999999", "no such":
        assert "--all-jobs" in ferry("cancel", "--job", unknown, code=2).err
    ferry("cancel", "--all", "--yes")
    assert site.live_numbers() == {whole(spared)}


def test_a_spoiled_listing_breaks_nothing(ferry, site):
    probe = ferry.probe("gate")
    run = ferry.detach(probe.script, "--each", "i=1..2", "--workers", 1)
    probe.await_starts(1)
    spoiler = site.add_spoiler()
    assert whole(spoiler) in other_jobs(ferry, whole(spoiler))
    ferry("status", "--all-jobs").raw_out.decode()
    assert ferry.status(run)["tasks"] == counts(running=1, waiting=1)
    probe.open()
    ferry("wait", run)
    assert probe.start_counts() == once_each(2)
    ferry("cancel", "--job", spoiler)
    ferry.await_idle()
