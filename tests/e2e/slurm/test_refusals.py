"""Accounts, and requests that Slurm will not take."""
import re

import pytest


def test_several_accounts_are_listed_when_none_is_named(ferry, slurm):
    ferry.configure("slurm", account=None)
    notice = ferry("run", "--", "true").err
    for words in "def-alice", "def-bob", "--account":
        assert words in notice
    assert {job.account for job in slurm.all_jobs()} == {"def-alice"}
    assert "def-alice" not in ferry("run", "--account", "def-bob", "--", "true").err


@pytest.mark.parametrize("options, code, words", [
    (["--option=--constraint=nonesuch"], 3, "Invalid feature specification"),
    (["--option=--no-such-flag"], 3, "no-such-flag"),
    (["--account", "def-nobody"], (2, 3), "--account"),
    (["--queue", "nonesuch"], (2, 3), "--queue"),
    (["--time", "2d"], (2, 3), "--time"),
    (["--mem", "500G"], (2, 3), "--mem"),
    (["--cpus", "64"], (2, 3), "--cpus"),
], ids=["feature", "flag", "account", "queue", "time", "memory", "cores"])
def test_a_refusal_says_what_to_change_and_leaves_nothing(ferry, slurm, options, code, words):
    assert words in ferry("run", *options, "--each", "i=1..3", "--", "true", code=code).err
    ferry.assert_no_run()
    assert slurm.live_jobs() == []


def test_a_sites_own_refusal_is_shown_in_its_words(ferry):
    ferry.wrap("sbatch", """
        echo "sbatch: error: Your allocation expired on 1 April." >&2
        echo "sbatch: error: Batch job submission failed: Access/permission denied" >&2
        exit 1
    """)
    assert "Your allocation expired on 1 April." in ferry("run", "--", "true", code=3).err
    ferry.assert_no_run()


def test_bad_input_reaches_no_scheduler(ferry):
    ferry.wrap("sbatch")
    ferry("run", "missing.R", "--each", "i=1..3", code=2)
    assert ferry.calls("sbatch") == 0


def test_a_waiting_run_says_why_in_plain_words(ferry, slurm):
    blocker = slurm.submit("--nodes=4", "--exclusive", "--wrap=sleep 600")
    ferry.until(lambda: slurm.live_jobs()[0].state == "RUNNING", "the cluster to fill")
    waiting = ferry.background("run", "--", "true")
    ferry.until(lambda: ferry.json("status"), "the run")
    plain = re.compile("free|busy|ahead|priority|turn")
    status = ferry.await_status(1, lambda status: plain.search(status["waiting_reason"] or ""), "a reason")
    assert status["state"] == "waiting"
    ferry.until(lambda: plain.search(waiting.text()), "the reason from `ferry run`")
    slurm.alice("scancel", blocker)
    assert waiting.finish() == 0
