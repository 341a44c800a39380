"""Several clusters at once: `--on auto`, and `capacity`, `estimate` and `report` from a laptop."""
from harness.laptop import MIB, noise


def chosen(laptop, *options):
    result = laptop("run", "--on", "auto", "--dry-run", "--json", *options)
    return result.out.split('"cluster":"')[1].split('"')[0], result.err


def test_auto_goes_where_the_run_fits_and_ends_first(laptop, slurm):
    laptop.add("hpc", scheduler=None)
    laptop.add("box", cores=2)
    laptop.write("job.sh", "echo $1\n")
    cluster, why = chosen(laptop, "job.sh", "--each", "i=1..100")
    assert cluster == "hpc" and "32 tasks can start now" in why and "box: about" in why

    cluster, why = chosen(laptop, "job.sh", "--cpus", 6)
    assert cluster == "hpc" and "box: --cpus 6 is more" in why

    full = slurm.submit("-N4", "--exclusive", "--time=180", "--wrap=sleep 600")
    laptop.until(lambda: slurm.live_jobs()[0].state == "RUNNING", f"job {full}")
    run = laptop("run", "--on", "auto", "job.sh", "--table", "-", stdin=b"word\nhello\n")
    assert run.out == "hello\n" and "Chose box" in run.err and "a wait of" in run.err


def test_auto_prefers_the_cluster_that_has_the_data_and_the_better_account(laptop, slurm, alice):
    laptop.add("a", scheduler=None, workspace=str(alice.folder("a")))
    laptop.add("b", scheduler=None, workspace=str(alice.folder("b")))
    laptop.write("big.bin", noise(30 * MIB))
    laptop.run("--on", "b", "--", "true")
    change = ["sacctmgr", "-i", "modify", "user", "alice", "where", "account=def-alice", "set"]
    slurm.admin(*change, "MaxSubmitJobs=0")
    try:
        cluster, why = chosen(laptop, "--", "true")
    finally:
        slurm.admin(*change, "MaxSubmitJobs=1000")
    assert cluster == "b" and "30M to send" in why and "Chose the account def-bob" in why
    assert "Chose the account" not in chosen(laptop, "--account", "def-alice", "--", "true")[1]
    own = laptop.write("own.sh", "#!/bin/sh\n#SBATCH -A def-alice\ntrue\n")
    assert "Chose the account" not in chosen(laptop, own)[1]


def test_auto_and_capacity_never_ask_for_a_code(laptop):
    laptop.add("locked", "cluster-otp")
    laptop("logout", "locked")
    asked = laptop.codes_asked()
    assert "locked: not logged in" in laptop("run", "--on", "auto", "--", "true", code=3).err
    laptop.add("open")
    assert chosen(laptop, "--", "true")[0] == "open"
    found = {each["name"]: each for each in laptop.json("capacity")}
    assert found["locked"]["problem"] and found["open"]["cpus"]["total"] == 4
    assert laptop.codes_asked() == asked


def test_a_trial_on_a_cluster_brings_nothing_home_and_a_report_comes(ferry):
    ferry.write("out.txt", "precious\n")
    ferry.write("job.sh", "echo new >out.txt; echo new >made.txt\n")
    assert ferry.json("estimate", "job.sh")["mem_bytes"] > 0
    assert (ferry.files(), ferry.read("out.txt")) == (["job.sh", "out.txt"], "precious\n")
    ferry.run("job.sh")
    assert ferry.json("report", "last")["seconds"]["count"] == 1


def test_a_failed_trial_has_nothing_to_fetch(ferry):
    ferry.write("out.txt", "precious\n")
    ferry("estimate", ferry.write("job.sh", "echo new >out.txt; exit 1\n"), code=1)
    assert "trial" in ferry("fetch", "last", code=2).err
    ferry("clean", "last")
    assert ferry.read("out.txt") == "precious\n"


def test_an_estimate_on_one_cluster_sizes_a_run_on_another(laptop, alice):
    for name in "ab":
        laptop.add(name, scheduler=None, workspace=str(alice.folder(name)), mem=None, time=None)
    laptop("estimate", laptop.write("job.sh", "true\n"), "--on", "a")
    assert "history (its estimate)" in laptop("run", "job.sh", "--on", "b", "--dry-run").err
