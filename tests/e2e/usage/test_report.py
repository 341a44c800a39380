"""What a usage report makes of the jobs."""
import csv
import datetime
import random
import re
from collections import Counter
from statistics import mean, median

import pytest

from harness.accounting import Job, log_of, moment

ZONE = "America/Toronto"


def random_jobs(seed):
    """Around a day of 23 hours and the end of a month."""
    chance = random.Random(seed)
    return [Job(number, start=moment("2025-02-25") + chance.randrange(20 * 86_400),
                wall=int(chance.lognormvariate(8, 2.5)) % 900_000 + 1,
                cores=chance.choice([1, 2, 3, 4, 5, 64]),
                user=f"u{chance.randrange(9)}", group=f"g{chance.randrange(3)}", queue=chance.choice("ab"),
                account=f"a{chance.randrange(4)}", wait=int(chance.lognormvariate(3, 4)) % 10 ** 6,
                gpus=chance.randrange(3), failed=chance.random() < 0.2) for number in range(1, 500 + seed)]


def expected(jobs, first=0, last=2 ** 32):
    ended = [job for job in jobs if first <= job.end < last]
    spent = [(job, max(0, min(job.end, last) - max(job.start, first))) for job in jobs]
    return pytest.approx({
        "jobs": len(ended), "failed": sum(job.failed for job in ended),
        "users": len({job.user for job, seconds in spent if seconds} | {job.user for job in ended}),
        "wall_seconds": sum(seconds for _, seconds in spent),
        "core_seconds": sum(seconds * job.cores for job, seconds in spent),
        "gpu_hours": sum(seconds * job.gpus for job, seconds in spent) / 3600,
        **{name: statistic([getattr(job, field) for job in ended]) if ended else None for name, statistic,
           field in [
            ("mean_wait_seconds", mean, "wait"), ("median_wait_seconds", median, "wait"),
            ("mean_wall_seconds", mean, "wall"), ("mean_cores", mean, "cores")]}}, abs=1e-5)


def agrees(row, wanted):
    assert {key: row[key] for key in wanted.expected} == wanted, row


@pytest.mark.parametrize("seed", [1, 2])
def test_every_grouping_agrees_with_plain_arithmetic(usage, seed):
    jobs = random_jobs(seed)
    usage.take(log_of(jobs))
    sizes = {1: "1", 2: "2", 3: "3-4", 4: "3-4", 5: "5-8", 64: "33-64"}
    for key in "user", "group", "account", "queue", "size":
        report = usage.report("--by", key)
        names = [sizes[job.cores] if key == "size" else getattr(job, key) for job in jobs]
        assert {row["key"]: row["jobs"] for row in report["rows"]} == Counter(names)
        agrees(report["total"], expected(jobs))
        for row in report["rows"]:
            agrees(row, expected([job for job, name in zip(jobs, names) if name == row["key"]]))


def test_time_is_spread_over_the_days_on_which_it_was_spent(usage):
    jobs = random_jobs(3)
    usage.take(log_of(jobs))
    days = usage.report("--by", "day", "--timezone", ZONE)
    agrees(days["total"], expected(jobs))
    for row in days["rows"]:
        after = datetime.date.fromisoformat(row["key"]) + datetime.timedelta(1)
        first, last = moment(row["key"], ZONE), moment(str(after), ZONE)
        agrees(row, expected(jobs, first, last))
        assert row["cores_in_use"] == pytest.approx(row["core_seconds"] / (last - first), abs=1e-5)
    february, march = usage.report("--by", "month", "--timezone", ZONE)["rows"]
    assert (february["key"], march["key"]) == ("2025-02", "2025-03")
    agrees(march, expected(jobs, moment("2025-03-01", ZONE)))


@pytest.mark.parametrize("key", ["user", "day", "month"])
def test_periods_and_values_filter(usage, key):
    jobs = random_jobs(4)
    usage.take(log_of(jobs))
    chosen = [job for job in jobs if job.user in ("u1", "u2") and job.queue == "a" and job.cores in (3, 4)]
    agrees(usage.total("--by", key, "--from", "2025-02-27", "--to", "2025-03-09", "--timezone", ZONE,
                       "--user", "u1", "--user", "u2", "--queue", "a", "--size", "3-4"),
           expected(chosen, moment("2025-02-27", ZONE), moment("2025-03-10", ZONE)))
    agrees(usage.total("--by", key, "--period", "2025-02"), expected(jobs, 0, moment("2025-03-01")))
    agrees(usage.total("--by", key, "--period", "2024"), expected([]))


def test_idle_days_are_shown_and_jobs_with_no_date_are_not_lost(usage):
    usage.take(log_of([Job(1), Job(2, start=Job.start + 2 * 86_400)]))
    usage.take("JobID|State|Elapsed\n3|FAILED|01:00\n")
    assert usage.column("jobs", "--by", "day") == {"2025-03-01": 1, "2025-03-02": 0, "2025-03-03": 1,
                                                   "(unknown)": 1}
    assert "1 job with no date" in usage("report", "--period", "2025").err
    assert usage.total("--user", "(unknown)")["jobs"] == 1


def test_departments_and_faculties_come_from_a_table(ferry, usage):
    usage.take(log_of([Job(1), Job(2, user="bo"), Job(3, user="cy", account="other"),
                       Job(4, user="di", account="other", group="none")]))
    assert "--map" in usage("report", "--by", "faculty", code=2).err
    table = ("\ufeffUser;Account;Group;Department;Faculty\r\n"
             "ann;;;Génie;Arts\r\n;grant;;Chem;Science\r\n;;lab;Chem;\r\n")
    people = "--map", ferry.write("people.csv", table)
    assert usage.column("jobs", "--by", "department", *people) == {"Chem": 2, "Génie": 1, "(unknown)": 1}
    ferry.write(ferry.user_settings.with_name("departments.csv"), table)
    assert usage.column("jobs", "--faculty", "Science") == {"bo": 1, "cy": 1}
    for text, word in (("name,department\nann,x\n", "no column named user"),
                       ("user,faculty\nann,x\nann,y\n", "two places")):
        assert word in usage("report", "--map", ferry.write("bad.csv", text), code=2).err


def test_names_stay_text_in_a_spreadsheet_and_on_a_terminal(usage):
    guarded = ["=1+1", "+a", "-2", "@x", "007", "1e5", "mar1", "TRUE", "\tx", '=A1,"b"']
    plain = ["ann", "42", "é", 'a,"b"', "x\x1b[2J", "mark"]
    usage.take(log_of(Job(number, user=name) for number, name in enumerate(guarded + plain, 1)))
    rows = list(csv.DictReader(usage("report", "--csv").out.splitlines()))
    assert {row["user"] for row in rows} == {"'" + name for name in guarded} | set(plain)
    assert (rows[0]["core_hours"], rows[0]["cpu_efficiency"]) == ("2", "")
    assert set(usage.column("jobs")) == set(guarded + plain)
    table = usage("report").out
    assert "\x1b" not in table and re.search(r"(?m)^total +16 +16 +32\.0 +0 +30s +30s +10m +12\.0 +0 +- +-$",
                                             table)


def test_an_empty_store_and_a_slip_say_what_to_do(usage):
    assert "usage import" in usage("report").err and usage.total()["jobs"] == 0 and not usage.store.exists()
    usage.take(log_of([Job(1, user="alice")]))
    assert "Did you mean 'alice'" in usage("report", "--user", "alcie").err
    for options, word in ((["--by", "planet"], "faculty"), (["--from", "2025-02-30"], "2025-03-01"),
                          (["--from", "2025", "--to", "2024"], "--from"), (["--csv", "--json"], "--csv"),
                          (["--period", "2024", "--period", "2025"], "one period")):
        assert word in usage("report", *options, code=2).err
