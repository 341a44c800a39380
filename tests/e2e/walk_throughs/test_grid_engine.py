"""Walk-through 5, and what its page cannot show: the hosts, the chain's draws, the drawing and the sums."""
import csv
import html
import re
from collections import namedtuple

from harness.walk_through import Page

Record = namedtuple("Record", "host user name core_seconds is_part")

# The report's figures take in the jobs of earlier tests, and a slow machine needs more checkpoints.
VARYING = [r"(?<=^Fisheries ).*", r"(?<=^Statistics ).*", r"[\d,]+ new jobs", r"[1-9]\d* checkpoints?",
           "login1"]


def accounting(testbed):
    """Grid Engine's own records. A job on several hosts has one for the whole, and others for parts."""
    path = testbed.state / "spool/gridengine/common/accounting"
    lines = path.read_text(errors="replace").split("\n")[:-1] if path.exists() else []
    rows = [line.split(":") for line in lines if not line.startswith("#")]
    return [Record(row[1], row[3], row[4].partition(".")[0], int(row[13]) * int(row[34]), row[41] != "NONE")
            for row in rows]


def totals(records, user):
    jobs = [record for record in records if record.user == user and not record.is_part]
    return len(jobs), sum(job.core_seconds for job in jobs)


def unbroken_chain(ferry, folder):
    """The chain's result from plain R, with no ferry and no pauses."""
    plain = re.sub(r"ferry::\w+|Sys\.sleep", "identity", (folder / "chain.R").read_text())
    ferry.write("counts.csv", (folder / "counts.csv").read_text())
    ferry.shell("Rscript", ferry.write("plain.R", plain))
    return (ferry.work / "results/chain.rds").read_bytes()


def test_rmpi_checkpoints_and_usage(gridengine_site):
    ferry, testbed = gridengine_site.ferry, gridengine_site.testbed
    gridengine_site.configure(mem=None, time=None)
    folder = ferry.copy_example("salmon")
    old = len(accounting(testbed))
    testbed.testbed("run", "-u", "bob", "qsub", "-N", "anova", "-b", "y", "-j", "y", "-o", "/dev/null",
                    "sleep", "2")

    def recorded():
        records = accounting(testbed)[old:]
        names = {record.name for record in records if not record.is_part}
        return names >= {"anova", "rivers", "bootstrap", "chain", "compare"} and records

    with Page("5-grid-engine.md", ferry, folder, varying=VARYING) as page:
        page.run(before="ferry usage import")
        ours = ferry.until(recorded, "the jobs' records")
        page.run()

    assert {record.host for record in ours if record.name == "bootstrap"} == {"login1", "node5"}

    assert (folder / "results/chain.rds").read_bytes() == unbroken_chain(ferry, folder)

    arrows = re.findall(r"<title>(run\d->run\d)</title>", html.unescape((folder / "plan.svg").read_text()))
    assert sorted(arrows) == ["run2->run4", "run3->run4"]

    # A record may be written at any moment, so the report lies between what was there before and after it.
    with (folder / "usage.csv").open() as file:
        report = {row["user"]: (int(row["jobs"]), int(row["core_seconds"])) for row in csv.DictReader(file)}
    assert set(report) == {"alice", "bob"}
    for user, figures in report.items():
        for least, figure, most in zip(totals(ours, user), figures, totals(accounting(testbed), user)):
            assert least <= figure <= most, user
