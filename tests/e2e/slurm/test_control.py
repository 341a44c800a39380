"""Dependencies, mail and the early stop on Slurm, beyond what conformance/ asks of every scheduler."""
import pytest

from harness.probe import outputs


def test_a_dependant_waits_out_its_parents_repair(ferry):
    parent = ferry.probe("! mkdir died 2>/dev/null || { gate; kill -9 $PPID; exit; }", "parent")
    child = ferry.probe(name="child")
    run = ferry.unattended(child.script, "--after", ferry.detach(parent.script))
    parent.open()
    assert ferry.await_end(run) == "done"
    assert child.starts()[0].time > parent.ends()[0].time
    assert ferry.logs(run["id"]) == outputs(1)


@pytest.mark.parametrize("events, program, expected", [
    ("end", "true", 1), ("end", "false", 1), ("begin,end,fail", "true", 2), ("fail", "false", 1),
])
def test_one_mail_for_each_event_not_each_job(ferry, slurm, events, program, expected):
    address = f"{ferry.root.name}@example.invalid"
    run = ferry.unattended("--each", "i=1..6", "--mail", address, "--mail-on", events, "--", program)
    ferry.await_end(run)
    # Slurm sends mail in order, so once a later job's has come, all of the run's has.
    slurm.submit("--mail-type=END", f"--mail-user=later.{ferry.root.name}@other.invalid", "--wrap=true")
    ferry.until(lambda: slurm.mails_to(f"later.{ferry.root.name}@"), "the later job's mail")
    assert len(slurm.mails_to(address)) == expected


def test_an_early_stop_leaves_no_job(ferry):
    probe = ferry.probe("sleep 0.2; exit 1")
    run = ferry.unattended(probe.script, "--each", "i=1..600", "--workers", 6, "--cpus", 8)
    assert ferry.await_end(run) == "failed"
    assert len(probe.starts()) < 200
    assert ferry.status()["stopped"] == "early_failures"
