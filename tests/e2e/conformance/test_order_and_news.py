"""Runs that wait for runs, mail, and --notify, all with no ferry command running."""
from harness.waiting import throughout


def test_a_pipeline_runs_by_itself(ferry):
    parent = ferry.probe('gate; echo "made $1" >"$1.txt"')
    first = ferry.detach(parent.script, "--each", "year=1980..1982", "--workers", 2)
    second = ferry.detach("--after-each", first, "--workers", 2, "--", "cp", "{year}.txt", "{year}.copy")
    third = ferry.unattended("--after", second, "--", "sh", "-c", "cat *.copy")
    parent.open()
    assert ferry.await_end(third) == "done"
    assert ferry.logs(third["id"]) == "made 1980\nmade 1981\nmade 1982\n"


def test_no_dependant_of_a_failed_run_waits_for_ever(ferry):
    parent = ferry.probe("gate; exit 1")
    first = ferry.detach(parent.script)
    strict = ferry.unattended("--after", first, "--", "touch", "ran")
    lenient = ferry.unattended("--after-any", first, "--", "true")
    parent.open()
    assert (ferry.await_end(strict), ferry.await_end(lenient)) == ("cancelled", "done")
    assert ferry.status(strict["id"])["stopped"] == "dependency"
    assert not (ferry.work / "ran").exists()


def test_a_run_of_several_jobs_gives_one_mail_and_one_notice(ferry, site):
    assert site.mails() == []
    run = ferry.unattended("--each", "i=1..3", "--name", "survey", "--mail", site.address, "--", "true")
    assert ferry.await_end(run) == "done"
    [mail] = ferry.until(site.mails, "the mail")
    assert "survey" in mail and "done" in mail
    ferry("wait", run["id"])
    throughout(1, lambda: len(site.mails()) == 1, "there is one mail")
    assert (ferry.work / "ended.1").read_text() == "done\n"
