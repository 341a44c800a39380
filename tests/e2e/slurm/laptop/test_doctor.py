"""`ferry doctor`: each link of the chain, broken in turn."""
import shutil
from pathlib import Path

import pytest

from harness.site import Site

OF_A_CLUSTER = {"connection", "program", "rsync", "scheduler", "account", "workspace", "space", "files",
                "locale", "R"}


@pytest.fixture
def site(alice):
    return Site(alice)


@pytest.fixture
def disk(laptop, site):
    """A small real file system, which holds the workspace of the cluster "hpc"."""
    site.slurm.admin("mount", "-t", "tmpfs", "-o", "size=1g,nr_inodes=99k,mode=1777", "tmpfs", site.scratch)
    site.account.undo.callback(site.slurm.admin, "umount", "--lazy", site.scratch)
    laptop.add(workspace=f"{site.scratch}/ferry")
    return site.scratch


def doctor(ferry, *args, code=0, **options):
    """The checks, by cluster and name."""
    rows = ferry.json("doctor", *args, code=code, **options)
    for row in rows:
        assert row.keys() == {"cluster", "check", "status", "detail", "advice"}
        assert row["status"] in ("ok", "warning", "error")
        assert row["status"] == "ok" or (row["detail"] and row["advice"]), row
    if isinstance(code, int):
        assert any(row["status"] == "error" for row in rows) == (code == 1)
    return {(row["cluster"], row["check"]): row for row in rows}


def fault(ferry, check, status="error", *args, cluster="hpc", **options):
    """Expects a check to have this status, and returns its words."""
    row = doctor(ferry, *args, code=int(status == "error"), **options)[cluster, check]
    assert row["status"] == status, row
    return f"{row['detail']}\n{row['advice']}"


def hide(alice, *programs):
    """Takes programs away from the cluster only."""
    for program in programs:
        alice.slurm.admin("mount", "--bind", "/dev/null", f"/usr/bin/{program}")
        alice.undo.callback(alice.slurm.admin, "umount", f"/usr/bin/{program}")


def test_a_healthy_cluster(laptop, site):
    laptop.add("hpc", "cluster", "--account", "def-alice", scheduler=None)
    checks = doctor(laptop)
    for key in [("local", "settings"), ("local", "ssh"), ("local", "rsync"),
                *(("hpc", check) for check in OF_A_CLUSTER - {"space", "files"})]:
        assert checks[key]["status"] == "ok", checks[key]
    assert {("hpc", "space"), ("hpc", "files")} <= checks.keys()  # this machine's disk may be nearly full
    assert site.slurm.all_jobs() == []
    text = laptop("doctor", "hpc").out
    assert all(check in text for check in OF_A_CLUSTER)


def test_with_no_cluster_only_this_machine_is_checked(laptop):
    assert {cluster for cluster, _ in doctor(laptop)} == {"local"}
    assert "nonesuch" in laptop("doctor", "nonesuch", code=2).err


def test_broken_settings_are_a_finding(ferry):
    ferry.write("ferry.toml", 'memroy = "4G"\n')
    assert "memroy" in fault(ferry, "settings", cluster="local")


@pytest.mark.parametrize("program", ["ssh", "rsync"])
def test_a_program_that_the_laptop_lacks(ferry, program):
    others = ferry.folder(ferry.root / "others")
    for path in {path.name: path for path in [*Path("/usr/bin").iterdir(), *ferry.bin.iterdir()]}.values():
        if path.name != program:
            (others / path.name).symlink_to(path)
    assert "install" in fault(ferry, program, cluster="local", env={"PATH": str(others)}).lower()


def test_an_unreachable_cluster_does_not_hide_the_others(ferry):
    ferry.add("far", "far-away", default=False)
    ferry("logout", "far")
    ferry.ssh_options("far-away", ProxyCommand="/bin/false")
    checks = doctor(ferry, code=1)
    assert (checks["far", "connection"]["status"], checks["hpc", "workspace"]["status"]) == ("error", "ok")
    assert ("far", "connection") not in doctor(ferry, "hpc")
    assert checks["far", "connection"]["advice"] in ferry("doctor", "far", code=1).out


def test_a_code_that_cannot_be_asked_for(laptop):
    laptop.add("hpc", "cluster-otp")
    laptop("logout", "hpc")
    laptop.remove_askpass()
    assert "ferry login hpc" in fault(laptop, "connection")


def test_a_deleted_program_is_put_back(ferry, alice):
    shutil.rmtree(alice.workspace / "bin")
    fault(ferry, "program", "ok")
    ferry("run", "--", "true")


def test_no_rsync_on_the_cluster(ferry, alice):
    hide(alice, "rsync")
    assert "rsync" in fault(ferry, "rsync")


def test_no_r_on_the_cluster_is_only_a_warning(ferry, alice):
    hide(alice, "R", "Rscript")
    fault(ferry, "R", "warning")


@pytest.mark.parametrize("locale, status", [("xx_XX.UTF-8", "ok"), ("C", "warning")])
def test_the_locale_that_tasks_will_get(ferry, alice, locale, status):
    """One that the cluster lacks is replaced, so it is no fault."""
    alice.on_login(f"export LANG={locale}")
    assert "xx_XX" not in fault(ferry, "locale", status).splitlines()[0]


def test_a_scheduler_that_does_not_answer(laptop, alice):
    laptop.add(scheduler=None)
    for command in "sinfo", "squeue", "scontrol", "sbatch":
        alice.wrap(command, "#!/bin/sh\necho 'error: Unable to contact slurm controller' >&2; exit 1\n")
    assert "Unable to contact" in fault(laptop, "scheduler")


def test_an_account_that_is_not_the_users(laptop):
    laptop.add(scheduler=None)
    laptop.configure("hpc", account="def-nobody")
    words = fault(laptop, "account")
    assert all(account in words for account in ("def-nobody", "def-alice", "def-bob"))


@pytest.mark.parametrize("option", ["ro", "noexec"])
def test_a_workspace_that_cannot_be_used(laptop, site, disk, option):
    site.slurm.admin("mount", "-o", f"remount,{option}", disk)
    assert str(disk) in fault(laptop, "workspace")


@pytest.mark.parametrize("check, other, column, option", [
    ("space", "files", "used", "size={}k"), ("files", "space", "iused", "nr_inodes={}"),
], ids=["bytes", "files"])
def test_a_file_system_that_fills_up(laptop, site, disk, check, other, column, option):
    site.slurm.alice("env", "-C", disk, "sh", "-c", "fallocate -l 20M filler && touch $(seq 500)")
    for percent, status in (80, "ok"), (94, "warning"), (100, "error"):
        used = int(site.slurm.alice("df", "-k", f"--output={column}", disk).split()[1])
        site.slurm.admin("mount", "-o", "remount," + option.format(used * 100 // percent), disk)
        checks = doctor(laptop, code=int(status == "error"))
        assert (checks["hpc", check]["status"], checks["hpc", other]["status"]) == (status, "ok")


# Quotas need a kernel and a file system that a test cannot count on, so `quota` and `lfs` are stand-ins that
# print the layouts of quota-tools 4.06 and Lustre 2. A row: KiB used, soft limit, hard limit, grace; then the
# same for files. A limit of 0 is none.

def stand_in(alice, name, arguments, text, code=0):
    alice.wrap(name, f'#!/bin/sh\ncase "$*" in {arguments}) ;; *) exit 2 ;; esac\n'
                     f"cat <<END\n{text}\nEND\nexit {code}\n")


def fake_quota(alice, rows):
    heading = ("Disk quotas for user alice (uid 41000): \n"
               "     Filesystem  blocks   quota   limit   grace   files   quota   limit   grace\n")
    table = "\n".join(f"{str(mount):>15} {row}" for mount, row in rows.items())
    stand_in(alice, "quota", '"-w -p --hide-device --show-mntpoint"', heading + table, int("*" in table))


def assert_room(laptop, space, files):
    checks = doctor(laptop, code=int("error" in (space, files)))
    assert (checks["hpc", "space"]["status"], checks["hpc", "files"]["status"]) == (space, files)


def test_quotas(laptop, alice, disk):
    for row, space, files in [
        ("  500000  1000000 2000000       0     500       0       0       0", "ok", "ok"),
        ("  950000  1000000 2000000       0     500    1000    2000       0", "warning", "ok"),
        ("  500000       0       0       0     950       0    1000       0", "ok", "warning"),
        (" 2000000* 1000000 2000000 1798761600     500    1000    2000       0", "error", "ok"),
        ("  500000  1000000 2000000       0    2000*   1000    2000 1798761600", "ok", "error"),
    ]:
        fake_quota(alice, {disk: row})
        assert_room(laptop, space, files)


def test_only_the_quotas_of_the_workspace_and_home_count(laptop, alice, disk):
    full = " 1000000* 1000000 1000000       0     500       0       0       0"
    fake_quota(alice, {"/elsewhere": full, str(disk)[:-1]: full})
    assert_room(laptop, "ok", "ok")
    fake_quota(alice, {alice.home.parent: full})
    assert doctor(laptop, code=(0, 1))["hpc", "space"]["status"] != "ok"


def test_lustre_quotas(laptop, alice, disk):
    wrapped = "$5\n" + " " * 15  # as older releases print a long name
    for text, space, files in [
        ("$5  500000       0       0       -     500       0       0       -", "ok", "ok"),
        (wrapped + "  950000  1000000 1000000       -     500    1000    1000       -", "warning", "ok"),
        (wrapped + "  500000  1000000 1000000       -    2000*   1000    2000   6d23h", "ok", "error"),
        ("$5 [950000] 1000000 1000000       -     500    1000    1000       -\n"
         "Some errors happened when getting quota info.", "warning", "ok"),
    ]:
        stand_in(alice, "lfs", '"quota -q -u alice /"*', text)
        assert_room(laptop, space, files)


def test_a_tiny_job_leaves_nothing_behind(laptop, site):
    laptop.add(scheduler=None)
    checks = doctor(laptop, "hpc", "--job")
    assert (checks["hpc", "job"]["status"], checks["hpc", "rules"]["status"]) == ("ok", "ok")
    site.await_no_jobs()
    assert "COMPLETED" in {job.state for job in site.slurm.all_jobs()}
    laptop.assert_no_run()
    assert list(site.account.workspace.rglob("spec.json")) == []


def test_a_job_that_the_site_refuses(laptop, site):
    site.enforce("no-memory-option")
    laptop.add(scheduler=None)
    assert "the --mem options are not allowed" in fault(laptop, "job", "error", "--job")


@pytest.mark.parametrize("rule, setting", [
    ("read-only-home", "home_writable"), ("no-jobs-from-jobs", "jobs_can_submit"),
])
def test_the_job_finds_a_rule_that_the_settings_lack(laptop, site, rule, setting):
    site.enforce(rule)
    laptop.add(scheduler=None, workspace=f"{site.scratch}/ferry")
    words = fault(laptop, "rules", "warning", "--job")
    assert [name for name in ("home_writable", "jobs_can_submit") if name in words] == [setting]
    laptop.configure("hpc", **{setting: False})
    fault(laptop, "rules", "ok", "--job")
