"""Pulling a log that a scheduler keeps in files. conformance/ has each scheduler's own."""
import gzip

from harness.accounting import Job, log_of


def test_a_pull_takes_only_what_is_new_also_after_rotation(ferry, usage):
    def pull(*options):
        found = ferry.json("usage", "import", "--on", "local", *options)
        return found["added"], found["known"], found["unreadable"]

    assert "no scheduler" in usage("import", "--on", "local", code=2).err
    log = ferry.work / "logs/accounting"
    ferry.configure("local", accounting_log=str(log))
    assert "accounting_log" in usage("import", "--on", "local", code=3).err
    text = log_of([Job(number, user="bo" if number == 3 else "ann") for number in range(1, 9001)],
                  "gridengine")
    ferry.write(log, text[:-20])
    assert pull("--user", "bo") == (1, 0, 0)
    assert [pull(), pull()] == [(8998, 1, 0), (0, 0, 0)]
    log.with_suffix(".0").write_text(text)
    log.write_text(log_of([Job(9001)], "gridengine"))
    assert pull() == (2, 0, 0)
    log.with_suffix(".1.gz").write_bytes(gzip.compress(log_of([Job(1), Job(9002)], "gridengine").encode()))
    assert [pull(), pull()] == [(1, 1, 0), (0, 0, 0)]
    assert pull("--from", "2020") == (0, 9003, 0)
