"""Each command's --json still has all that stored_json/ records, and docs/json.md names every field.

With FERRY_RECORD=1, a test whose record still holds adds any new fields and commands to it."""
import json
import os
import re
from pathlib import Path

import pytest

from harness import notebooks
from harness.accounting import Job, log_of
from harness.client import PROJECT
from harness.shapes import keys_of, losses, record_of

STORED = Path(__file__).parents[1] / "stored_json"
# Words for people, which may be improved.
PROSE = """advice backfill command detail details doubt explanation meaning message notes obstacle problem
    r_start remedy script skipped title unknown version waiting_reason warnings why"""
MEASURED = """billed_core_hours created directory elapsed_seconds jobs running_rss_bytes seconds_left
    seen_seconds_ago"""
OPAQUE = {"params", "counts"}  # their keys are data


def documented():
    """Maps each command in a heading of the reference to the fields in the first column of its table."""
    fields = {}
    for section in (PROJECT / "docs/json.md").read_text().split("\n## ")[1:]:
        named = set(re.findall(r"`(\w+)`", " ".join(re.findall(r"(?m)^\|(.*?)\|", section))))
        fields.update(dict.fromkeys(re.findall(r"`(.+?)`", section.partition("\n")[0]), named))
    return fields


def heading_for(line):
    return max((command for command in documented() if f"{line} ".startswith(f"{command} ")), key=len)


def as_text(records):
    lines = [f" {json.dumps(line)}:\n  {json.dumps(record)}" for line, record in records.items()]
    return "{\n" + ",\n".join(lines) + "\n}\n"


class Answers:
    """Calling it runs a command with --json, and checks the answer against the record."""

    def __init__(self, ferry, name):
        self.ferry = ferry
        self.path = STORED / f"{name}.json"
        self.records = json.loads(self.path.read_text()) if self.path.exists() else {}
        self.unasked = set(self.records)

    def __call__(self, line, varying="", code=0):
        before, dashes, after = line.partition(" -- ")
        result = self.ferry(*f"{before} --json{dashes}{after}".split(), code=code)
        return self.check(line, json.loads(result.raw_out), varying)

    def check(self, line, value, varying=""):
        self.unasked.discard(line)
        if line in self.records:
            assert list(losses(self.records[line], value)) == [], line
        if os.environ.get("FERRY_RECORD"):
            self.records[line] = record_of(value, f"{PROSE} {varying}".split())
            self.path.write_text(as_text(self.records))
        else:
            assert line in self.records, "record it with FERRY_RECORD=1"
            assert keys_of(value, OPAQUE) - documented()[heading_for(line)] == set(), "add to docs/json.md"
        return value

    def finish(self):
        assert self.unasked == set()


def test_looking_at_ended_runs(box):
    box.unpack(STORED.with_name("stored_homes") / "1/here.tar.gz")  # where even the measurements are fixed
    ask = Answers(box, "ended")
    for line in "status summary", "tasks fit", "tasks plot", "logs fit", "graph plot":
        ask(line)
    ask("report uneven", "bins next wait_seconds")
    ask("clean long")
    ask.finish()


def test_running(box):
    ask = Answers(box, "running")
    ask("run --dry-run --each i=1,2 -j 1 -- echo {i}")
    box.write("a.sh", "test -e mended || kill $$")
    ask("run a.sh", MEASURED, code=1)
    ask("tasks 1", "seconds cpu_seconds max_rss_bytes")
    box.write("mended", "")
    ask("resume 1", MEASURED)
    ask("wait 1", MEASURED)
    ask("status", MEASURED)
    ask("run --detach --after 1 -- sleep 600", f"{MEASURED} state tasks")
    ask("cancel 2", MEASURED)
    ask.finish()


def test_estimating(box):
    ask = Answers(box, "estimating")
    ask("estimate --scale n=1,2,4 --full 100 -- echo {n}", "*")
    ask.finish()


def test_software(box):
    ask = Answers(box, "software")
    ask(f"check {box.write('a.R', 'View(1)')}")
    ask("install absent", code=1)
    box.write("modules/gdal/3.5", "#%Module\nsetenv GDAL 3.5\n")
    box.write("modules/gdal/3.6", "#%Module\nputs stderr broken; exit 1\n")
    box.env.update(LMOD_CMD="/usr/share/lmod/lmod/libexec/lmod", MODULEPATH="/mnt/work/modules")
    ask("modules gdal")
    ask.finish()


def test_usage(box):
    ask = Answers(box, "usage")
    box.write("log", log_of([Job(1, gpus=1), Job(2, failed=True)], "pbs") + "03/01/2025 10:10:00;E;3\n")
    ask("usage import log --cluster hpc --timezone UTC")
    ask("usage report --by day --period 2025-03-01 --timezone UTC")
    ask("usage forget hpc --yes")
    ask.finish()


def test_servers(box):
    ask = Answers(box, "servers")
    notebooks.install_rstudio_stand_in(lambda name, text: box.write(box.bin / name, text, True))
    ask("notebook --rstudio --detach", "url secret")
    web = box.background("web", "--port", 0, "--json")
    web.await_text("}\n")
    ask.check("web --port 0", json.loads(re.search("{.*}", web.text())[0]), "url port")
    ask.finish()


def test_a_cluster(box):
    ask = Answers(box, "cluster")
    ask("cluster add hpc login.example.invalid --scheduler none", "machine modules")
    ask("cluster list", "machine modules")
    ask("cluster show hpc", "machine modules")
    box.run("--on", "hpc", "--no-fetch", "--", "sh", "-c", "echo theirs | tee new >both")
    box.write("both", "mine")
    ask("fetch 1 --fetch *")
    ask("doctor hpc", "*")
    ask("logout hpc", "machine modules")
    ask("login hpc", "machine modules")
    box.unplug()
    ask("status 1", MEASURED)
    ask("cluster remove hpc", "machine modules")
    ask.finish()


def test_a_scheduler(site):
    ask = Answers(site.ferry, "scheduler")
    site.ferry.run("--on", "local", "--", "true")
    job = site.submit("theirs", held=True)
    ask("capacity --on pbs --cpus 2 --mem 1G --time 1h")
    ask.check("share --job ID", site.ferry.json("share", "--job", job), "id reason")
    ask("status 1 --all-jobs", MEASURED)
    ask("graph --all-jobs --on pbs", "key job")
    ask.check("cancel --job ID", site.ferry.json("cancel", "--job", job), "jobs")
    ask.finish()


def test_slurm(real_laptop):
    """For what no stand-in has: accounts, fair shares and limits."""
    ask = Answers(real_laptop, "slurm")
    real_laptop.add(scheduler=None)
    ask("cluster show hpc", "*")
    real_laptop.detach("--", "sleep", 600)
    real_laptop.await_status("last", lambda run: run["tasks"]["running"], "the task")
    [found] = real_laptop.json("share", "--on", "hpc")
    ask.check("share --on hpc", [{**found, "jobs": []}], "*")  # the closer may be among them, or not
    ask.finish()


def test_the_reference_has_every_command_and_only_recorded_fields(ferry):
    recorded = {}
    for path in STORED.iterdir():
        for line, record in json.loads(path.read_text()).items():
            recorded.setdefault(heading_for(line), set()).update(keys_of(record, OPAQUE))
    reference = documented()
    assert set(recorded) == set(reference)
    for command, fields in reference.items():
        neighbours = [recorded[other] for other in reference if reference[other] is fields]
        assert fields == set().union(*neighbours), command
    commands = set(re.findall(r"(?m)^  (\w+) ", ferry("--help").out)) - {"ferry"}
    assert commands - {command.split()[0] for command in reference} == {"shell", "debug"}


@pytest.mark.parametrize("record, value, lost", [
    ({"a": 1.0, "b": ["<each>", "<number>"]}, {"a": 1, "b": [1, 2.5], "new": 0}, 0),
    ({"a": 1, "b": None, "c": "x"}, {"a": True, "c": "y"}, 3),
    ({"a": "<integer>", "b": ["<each>", {}], "c": [1]}, {"a": 1.5, "b": [], "c": [1, 2]}, 3),
])
def test_only_additions_pass(record, value, lost):
    assert len(list(losses(record, value))) == lost
