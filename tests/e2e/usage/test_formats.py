"""Each kind of accounting log gives the right jobs."""
import csv
import gzip
import json

import pytest

from harness.accounting import HEADER, OPENINGS, SAMPLES, Job, log_of, moment

SONAR = ("JobID,JobIDRaw,User,Account,State,Start,End,AveCPU,AveDiskRead,AveDiskWrite,AveRSS,AveVMSize,"
         "ElapsedRaw,ExitCode,Layout,MaxRSS,MaxVMSize,MinCPU,ReqCPUS,ReqMem,ReqNodes,Reservation,Submit,"
         "Suspended,SystemCPU,TimelimitRaw,UserCPU,NodeList,Partition,AllocTRES,Priority,JobName")
each_kind = pytest.mark.parametrize("kind", OPENINGS)


@each_kind
def test_every_sample_gives_its_expected_totals(usage, kind):
    if not SAMPLES.exists():
        pytest.skip(f"{SAMPLES} is missing")
    rows = list(csv.DictReader((SAMPLES / kind / "expected.tsv").read_text().splitlines(), delimiter="\t"))
    assert rows
    for row in rows:
        name = row.pop("file")
        store = "--database", name + ".sqlite"
        for _ in range(2):
            usage("import", SAMPLES / kind / name, *store, *["--columns", SONAR] * name.startswith("sonar"))
        for key in "user", "day":
            total = usage.total(*store, "--by", key)
            assert {field: str(total[field]) for field in row} == row, name


@each_kind
def test_a_job_has_all_its_figures(usage, kind):
    job = Job(7, cores=8, gpus=2, failed=True)
    assert usage.take(log_of([job], kind)) == (1, 0, 0)
    names = ("7", "8", None, "9") if kind == "swf" else ("ann", None if kind == "lsf" else "lab", "grant",
                                                         "short")
    assert usage.query("SELECT user, unix_group, account, queue FROM jobs") == [names]
    assert usage.query("SELECT cluster, state, submitted, started, ended, wait_seconds, wall_seconds, cores, "
                       "gpus, mem_asked_bytes FROM jobs") == [
        (kind, "failed", job.submit, job.start, job.end, 30, 600, 8, 0 if kind == "swf" else 2, 4 << 30)]
    total = usage.total()
    assert (total["cpu_efficiency"], total["memory_efficiency"]) == ((None,) * 2
                                                                     if kind == "slurm" else (0.75, 0.25))


def test_what_lsf_reserves_for_each_task_counts_for_each(usage):
    text = log_of([Job(7, cores=4, gpus=1)], "lsf")
    usage.take(text.replace("mem=4096:ngpus_physical=1", "mem=1024.00/task:ngpus_physical=1.00/task"))
    assert usage.query("SELECT gpus, mem_asked_bytes FROM jobs") == [(4, 4 << 30)]


def test_an_absurd_count_of_lsf_gpus_is_left_out(usage):
    usage.take(log_of([Job(7, gpus=10 ** 12)], "lsf"))
    assert usage.query("SELECT gpus FROM jobs") == [(0,)]


@each_kind
def test_a_log_is_read_however_it_was_saved(usage, kind):
    text = log_of([Job(1, name="café"), Job(2)], kind)
    half = len(text) // 2
    forms = [text.replace("\n", "\r\n"), text.replace("\n", "\r"), "\ufeff" + text, "\n\n" + text + "\n \n",
             text.rstrip("\n"), text.encode("cp1252"), text.encode("utf-16"), gzip.compress(text.encode()),
             gzip.compress(text[:half].encode()) + gzip.compress(text[half:].encode())]
    for index, form in enumerate(forms):
        assert usage.take(form, "--cluster", index) == (2, 0, 0), form
    name = None if kind == "swf" else "café"
    assert usage.query("SELECT DISTINCT name FROM jobs WHERE job LIKE '1%'") == [(name,)]


@each_kind
def test_unreadable_lines_are_shown_and_the_rest_is_kept(ferry, usage, kind):
    text = log_of([Job(1)], kind) + "the disk was \0 full\n" + getattr(Job(2), kind)() + "\n"
    line = OPENINGS[kind].count("\n") + 2
    result = usage("import", ferry.write("log", text), "--json")
    assert f"log:{line}: " in result.err and "1 unreadable line" in result.err
    [log] = json.loads(result.out)["logs"]
    assert (log["format"], log["added"], [one["line"] for one in log["unreadable_lines"]]) == (kind, 2,
                                                                                               [line])


@pytest.mark.parametrize("kind, separator, needed",
                         [("slurm", "|", 11), ("gridengine", ":", 35), ("swf", " ", 12), ("lsf", " ", 27)])
def test_a_row_may_lack_what_counting_does_not_need(usage, kind, separator, needed):
    def row(job, count):
        return separator.join(getattr(Job(job), kind)().split(separator)[:count]) + "\n"

    assert usage.take(log_of([Job(1)], kind) + row(2, needed) + row(3, needed - 1)) == (2, 0, 1)
    assert usage.total()["core_seconds"] == 2 * 600 * 12


def test_sacct_steps_give_a_jobs_memory(usage):
    assert usage.take("JobID|State|Elapsed|NCPUS|NNodes|ReqMem|TotalCPU|MaxRSS|NTasks|\n"
                      "5|CANCELLED by 17|1-00:00:00|4|2|2Gn|2-00:00:00|||\n"
                      "5.batch|CANCELLED|1-00:00:01|2|1||00:01.5|100M|1|\n"
                      "5.0|COMPLETED|23:00:00|4|2||1-23:59:58|256M|4|\n"
                      "6|RUNNING|00:10|1|1|1Gc|00:00:00|||\n"
                      "6.0|COMPLETED|00:05|1|1||00:00:00|3G|1|\n") == (1, 0, 0)
    total = usage.total()
    assert [total[key]
            for key in ("cancelled", "failed", "cpu_efficiency", "memory_efficiency")] == [1, 0, 0.5, 0.25]


@pytest.mark.parametrize("header", [True, False])
def test_a_job_name_may_hold_the_separator(usage, header):
    columns = "JobName|JobID|User|State|Elapsed|NCPUS"
    rows = "a|b|c|5|ann|COMPLETED|10:00|1.50K\nd|6|ann|COMPLETED|10:00|2|\n"
    options = [] if header else ["--columns", columns.replace("|", "%20,")]
    assert usage.take((columns + "\n") * header + rows, *options) == (2, 0, 0)
    assert usage.query("SELECT name, job, cores FROM jobs") == [("a|b|c", "5", 1536), ("d", "6", 2)]


@pytest.mark.parametrize("name", ["fit", "zcat|sort", "new\nline", "a|\n\nb"])
def test_free_text_in_several_columns_moves_no_other(usage, name):
    texts = [("", ""), ("sky|cascade", "sbatch"),
             ("", f"sbatch -J {name} --wrap for\n  echo  jobid $ID | wc\ndone")]
    log = "JobID|JobName|User|Account|Constraints|State|Elapsed|SubmitLine|NCPUS|MaxRSS\n" + "".join(
        f"{job}|{name}|ann|lab|{wish}|COMPLETED|10:00|{line}|4|\n" for job, (wish, line) in enumerate(texts)
        if job != 1 or "|" not in name)  # with nothing of a known kind between them, either could hold it
    added, _, unreadable = usage.take(log)
    assert (added, unreadable) == (3 - ("|" in name), 0)
    assert usage.query("SELECT DISTINCT name, user, account, cores FROM jobs") == [(name, "ann", "lab", 4)]


def test_a_short_row_is_not_joined_to_what_follows(ferry, usage):
    log = ("JobID|JobName|State|Elapsed|Partition|Account\n1|a|FAILED|01:00\n"
           "JobID|State\n2|b|FAILED|01:00\noops\n")
    result = usage("import", ferry.write("log", log))
    assert usage.total()["jobs"] == 2 and "log:3: " in result.err and "log:5: " in result.err
    assert "no core-hours" in result.err


def test_the_records_of_a_parallel_jobs_tasks_are_pointed_out(ferry, usage):
    log = Job(1).gridengine().replace(":0:NONE:", ":0:1.node5:") + "\n" + Job(1).gridengine() + "\n"
    advice = usage("import", ferry.write("FILE", log), "--database",
                   "all").err.partition("out: ")[2].splitlines()[0]
    ferry.shell("sh", "-c", advice.replace("ferry", str(ferry.program)))
    assert usage.total()["jobs"] == 1


@pytest.mark.parametrize("separator", ",;\t|")
def test_a_dump_that_a_spreadsheet_has_saved(usage, separator):
    rows = [line.split("|") for line in log_of([Job(1, gpus=3)]).splitlines()]
    assert usage.take("".join(separator.join(f'"{cell}"' for cell in row) + "\n" for row in rows)) == (1, 0,
                                                                                                       0)
    assert usage.total()["gpu_seconds"] == 1800


@pytest.mark.parametrize("request_, cores, gpus", [
    ("exec_host=a/0-3,6+b/1+c/0*4 exec_gpus=a-gpu/0+a-gpu/1", 10, 2),
    ("Resource_List.nodes=2:ppn=8:gpus=1+big:ppn=4+small", 21, 2), ("Resource_List.ncpus=5", 5, 0)])
def test_each_spelling_of_cores_in_pbs(usage, request_, cores, gpus):
    usage.take(f"03/01/2025 10:10:00;E;1.s;user=ann jobname=two words start=100 end=160 {request_}\n"
               f"03/01/2025 10:10:00;E;2[].s;user=ann start=100 end=160 {request_}\n"
               f"03/01/2025 10:10:00;R;3.s;user=ann start=100 end=160 {request_}\n")
    assert usage.query("SELECT wall_seconds, cores, gpus FROM jobs") == [(60, cores, gpus)]


def test_dates_are_read_in_the_zone_that_is_named(ferry, usage):
    # Clocks went back at 02:00, so this job ends at an earlier reading than it starts.
    job = Job(1, start=moment("2025-11-02T05:50:00"), wall=1200)
    later = Job(2, start=moment("2025-11-02T06:30:00"), wall=5400, wait=7200)
    log = ferry.write("log", HEADER + "".join(one.slurm("America/Toronto") + "\n" for one in (job, later)))
    assert "America/Toronto" in usage("import", log, env={"TZ": "America/Toronto"}).err
    usage("import", log, "--timezone", "+05:30", "--cluster", "a", "--database", "other")
    assert usage.query("SELECT started, ended FROM jobs") == [(job.start, job.end), (later.start, later.end)]
    assert usage.report("--database", "other")["last_day"] == "2025-11-01"
    assert "America/Toronto" in usage("import", log, "--timezone", "Mars/Base", code=2).err


@pytest.mark.parametrize("content, options, word", [
    ("Dear all,\nthe cluster is down.\n", [], "no accounting log"),
    ("1|ann|COMPLETED|10:00\n", [], "--columns"),
    ("1|ann|COMPLETED|10:00\n", ["--columns", "JobID,User,State"], "Elapsed"),
    ("1|ann|COMPLETED|10:00\n", ["--columns", "JobID,State,User,Elapsed"], "--columns"),
    ("JobID        JobName  State  Elapsed\n------------ -------- ------ -------\n", [], "--parsable2"),
    (b"\xfd7zXZ\0 and more", [], "xzcat"),
    (log_of([Job(1)]), ["--format", "pbs"], "no pbs log"),
    (log_of([Job(1)]), ["--format", "condor"], "gridengine"),
    (log_of([Job(1)]), ["--by", "user"], "--by")])
def test_what_is_no_log_is_refused_with_the_next_step(ferry, usage, content, options, word):
    assert word in usage("import", ferry.write("log", content), *options, code=2).err
    assert not usage.store.exists()


def test_a_folder_is_read_whole_and_what_is_no_log_is_named(ferry, usage):
    ferry.write("logs/20250301", log_of([Job(1)], "pbs"))
    ferry.write("logs/old/accounting.gz", gzip.compress(log_of([Job(2)], "gridengine").encode()))
    ferry.write("logs/README", "Copied in March.\n")
    ferry.write("logs/empty", "")
    assert "skipped logs/README" in usage("import", "logs").err
    assert usage.column("jobs", "--by", "cluster") == {"pbs": 1, "gridengine": 1}
    assert "missing" in usage("import", "logs", "missing", code=2).err


def test_a_gzip_that_breaks_off_is_kept_and_a_damaged_one_is_not(ferry, usage):
    packed = gzip.compress(log_of(map(Job, range(1, 2001)), "pbs").encode())
    assert "damaged" in usage("import", ferry.write("log", packed[:-8] + bytes(8)), code=3).err
    assert not usage.store.exists()
    added, _, unreadable = usage.take(packed[:len(packed) // 2])
    assert 0 < added < 2000 and unreadable > 0
    assert usage.take(packed) == (2000 - added, added, 0)


def test_an_endless_line_is_passed_over(usage):
    assert usage.take(log_of([Job(1)]) + "x" * (17 << 20) + "\n" + Job(2).slurm() + "\n") == (2, 0, 1)
