"""The store counts each job once, and outlasts whatever happens to an import."""
import os
import random
import shutil
import signal
import sqlite3
import subprocess
from pathlib import Path

import pytest

from harness.accounting import HEADER, OPENINGS, Job, log_of, moment

STORED = sorted((Path(__file__).parents[1] / "stored_usage").iterdir())


@pytest.mark.parametrize("kind", OPENINGS)
def test_a_log_that_grows_from_anywhere_counts_each_job_once(ferry, usage, kind):
    text = log_of([Job(1), Job(2, cores=128, gpus=2), Job(2, start=Job.start + 900)], kind)
    whole = text.index("\n", len(OPENINGS[kind]))
    for length in range(whole + 1, len(text) + 1):
        ferry.write(f"logs/{length:05}", text[:length])
    usage("import", "logs")
    total = usage.total()
    assert (total["jobs"], total["users"], total["core_seconds"]) == (3, 1, 600 * (12 + 128 + 12))
    grown = usage.query("SELECT * FROM jobs ORDER BY ended, cores")
    usage.store.unlink()
    usage("import", ferry.write("whole", text))
    assert usage.total() == total
    assert [row[1:] for row in usage.query("SELECT * FROM jobs ORDER BY ended, cores")] == [row[1:]
                                                                                            for row in grown]


def test_a_record_that_tells_more_takes_the_stored_ones_place(usage):
    poor = f"JobID|State|End|ElapsedRaw|NCPUS\n1|COMPLETED|{Job(1).end}|600|12\n"
    assert "no column User" in usage("import", "-", stdin=poor.encode()).err
    assert usage.take(log_of([Job(1, gpus=1)]) + poor + log_of([Job(1, gpus=1)]), "--cluster",
                      "hpc") == (0, 3, 0)
    assert usage.column("gpu_seconds", "--cluster", "hpc") == usage.column("gpu_seconds") == {"ann": 600}
    assert usage.query("SELECT cluster, user FROM jobs") == [("hpc", "ann")]


def test_a_restored_backup_takes_imports(usage):
    usage.take(log_of([Job(1)]))
    backup = usage.store.read_bytes()
    for _ in range(2):
        assert usage.take(log_of([Job(2)])) == (1, 0, 0)
        usage.store.write_bytes(backup)


def test_overlapping_dumps_in_any_order_give_the_same_jobs(usage):
    chance = random.Random(1)
    jobs = [Job(1 + number % 30_000, start=Job.start + 97 * number) for number in range(80_000)]
    seen = set()
    for share in 40_000, 70_000, 80_000:
        part = chance.sample(range(len(jobs)), share)
        assert usage.take(log_of(jobs[number] for number in part)) == (len({*part} - seen),
                                                                       len({*part} & seen), 0)
        seen.update(part)
    assert usage.query("SELECT count(DISTINCT ended), count(*) FROM jobs") == [(80_000, 80_000)]


def test_equal_rows_are_two_jobs_only_within_one_dump(usage):
    assert usage.take(log_of([Job(1)] * 2) + log_of([Job(1), Job(2)])) == (3, 1, 0)
    assert usage.take(log_of([Job(1)] * 3)) == (1, 2, 0)


@pytest.mark.parametrize("kind", ["gridengine", "lsf"])
def test_an_arrays_elements_are_told_apart(usage, kind):
    record = getattr(Job(1), kind)
    assert usage.take(f"{record(1)}\n{record(2)}\n") == (2, 0, 0)
    assert usage.take(f"{record(2)}\n{record(3)}\n") == (1, 1, 0)
    assert usage.query("SELECT job FROM jobs") == [("1[1]",), ("1[2]",), ("1[3]",)]


def test_a_job_is_known_in_other_columns_and_zones(usage):
    usage.take(HEADER + Job(1).slurm("Asia/Kolkata") + "\n", "--timezone", "Asia/Kolkata")
    assert usage.take(HEADER + Job(1).slurm("Asia/Kolkata") + "\n") == (0, 1, 0)
    assert usage.take(log_of([Job(1)])) == (0, 1, 0)
    assert usage.take(f"Elapsed|End|JobID|State|AllocTRES\n10:00|{Job(1).end}|1|COMPLETED|cpu=12\n") == (0, 1,
                                                                                                         0)


def test_clusters_are_kept_apart_and_one_can_be_forgotten(usage):
    log = log_of([Job(1), Job(2)])
    assert [usage.take(log, *name)[0] for name in (["--cluster", "a"], ["--cluster", "b"], [])] == [2, 2, 0]
    usage.take("JobID|Cluster|State|Elapsed\n8|a|FAILED|01:00\n9|b|FAILED|01:00\n")
    assert "--yes" in usage("forget", "a", code=2).err
    assert "--by cluster" in usage("forget", "c", "--yes", code=2).err
    usage("forget", "a", "--yes")
    assert usage.column("jobs", "--by", "cluster") == {"b": 3} == dict(
        usage.query("SELECT cluster, count(*) FROM jobs GROUP BY 1"))
    assert [usage.take(log, "--cluster", name)[0] for name in "ab"] == [2, 0]


def slow_import(ferry, *before):
    """An import that has written to its draft, and waits for more input."""
    process = subprocess.Popen(**ferry.launch_options([*before, ferry.program, "usage", "import", "-"]),
                               stdin=subprocess.PIPE, stderr=subprocess.PIPE)
    process.stdin.write(log_of(map(Job, range(100, 70_000)), "swf").encode())
    process.stdin.flush()
    return process


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_interrupted_import_leaves_the_store_as_it_was(ferry, usage, how):
    usage.take(log_of([Job(1)]))
    before = usage.store.read_bytes()
    with slow_import(ferry) as process:
        assert usage.total()["jobs"] == 1
        process.send_signal(how)
        assert process.wait() == {signal.SIGINT: 130, signal.SIGTERM: 3, signal.SIGKILL: -9}[how]
    assert usage.store.read_bytes() == before
    assert len(list(ferry.home.rglob("draft*"))) == (how == signal.SIGKILL)
    assert usage.take(log_of([Job(2)])) == (1, 0, 0)
    assert (usage.total()["jobs"], list(ferry.home.rglob("draft*"))) == (2, [])


def test_imports_on_one_host_take_turns(ferry, usage):
    logs = [ferry.write(f"log{first}", log_of(map(Job, range(first, first + 3000))))
            for first in (1, 2001, 4001)]
    assert [one.finish() for one in [ferry.background("usage", "import", log) for log in logs]] == [0, 0, 0]
    assert usage.total()["jobs"] == 7000


@pytest.mark.parametrize("is_first", [True, False])
def test_of_two_hosts_imports_the_later_is_told_to_try_again(ferry, usage, is_first):
    if os.geteuid() != 0:
        pytest.skip("another host name needs root")
    if not is_first:
        usage.take(log_of([Job(1)]))
    with slow_import(ferry, "unshare", "--uts", "sh", "-c", 'hostname login2 && exec "$@"', "sh") as process:
        usage.take(log_of([Job(2)]))
        assert b"the same command again" in process.communicate()[1] and process.returncode == 3
    assert usage.total()["jobs"] == 2 - is_first


def test_a_full_disk_loses_nothing(ferry, usage):
    if os.geteuid() != 0:
        pytest.skip("a small disk needs root")
    ferry.write("few", log_of([Job(1)]))
    ferry.write("many", log_of(map(Job, range(2, 40_000))))
    result = ferry.shell("unshare", "--mount", "sh", "-c", """
        mkdir small && mount -t tmpfs -o size=2m none small && "$0" usage import few --database small/u &&
        ! "$0" usage import many --database small/u && "$0" usage report --database small/u --csv""",
                         ferry.program)
    assert "free some space" in result.err and "\nann,1,1," in result.out


def test_users_may_query_it_and_add_to_it_but_not_change_its_jobs(usage):
    usage.take(log_of([Job(1)]))
    assert usage.store.stat().st_mode & 0o777 == 0o600
    usage.query("CREATE VIEW hours AS SELECT sum(wall_seconds * cores) / 3600 FROM jobs")
    usage.query("PRAGMA journal_mode = WAL")
    with pytest.raises(sqlite3.IntegrityError, match="usage forget"):
        usage.query("DELETE FROM jobs")
    usage.store.chmod(0o640)
    usage.take(log_of([Job(1), Job(2)]))
    assert usage.query("SELECT * FROM hours") == [(4,)] and usage.store.stat().st_mode & 0o777 == 0o640
    assert usage.query("SELECT format, timezone, added, known FROM imports")[1] == ("slurm", "UTC", 1, 1)
    assert usage.query("PRAGMA integrity_check") == [("ok",)]


@pytest.mark.parametrize("change, code, word", [("PRAGMA user_version = 2", 3, "later ferry"),
                                                ("PRAGMA application_id = 0", 2, "--database")])
def test_a_later_or_foreign_store_is_refused_and_left_alone(ferry, usage, change, code, word):
    usage.take(log_of([Job(1)]))
    usage.query(change)
    before = usage.store.read_bytes()
    for command in ["report"], ["import", ferry.write("log", log_of([Job(2)]))]:
        assert word in usage(*command, code=code).err
    assert usage.store.read_bytes() == before


@pytest.mark.parametrize("stored", STORED, ids=lambda path: path.name)
def test_a_stored_usage_database_opens_whole(ferry, usage, stored):
    shutil.copy(stored / "usage.sqlite.gz", ferry.folder(usage.store.parent))
    ferry.shell("gunzip", f"{usage.store}.gz")
    total = usage.total()
    assert [total[key]
            for key in ("jobs", "core_seconds", "gpu_seconds", "failed", "median_wait_seconds")] == [
        5, 36_000, 4800, 5, 30]
    assert usage.column("jobs", "--by", "day") == {"2025-03-01": 5}
    for number, kind in enumerate(OPENINGS, 1):
        assert usage.take(log_of([Job(number), Job(9, start=moment("2026-01-01") + number)], kind)) == (1, 1,
                                                                                                        0)
