"""From a laptop to a cluster that has R only in modules, and no route to the laptop's repository."""
import pytest

from harness.modules import R_PROGRAMS
from harness.schedulers.base import link_programs


@pytest.fixture
def modules_only(alice):
    alice.enable_modules()
    alice.on_login(f"export PATH={link_programs(alice.folder('programs'), but=R_PROGRAMS)}")


@pytest.fixture
def ferry(laptop):
    return laptop


def test_r_from_a_module_and_a_compiled_dependency_with_no_option_but_on(ferry, modules_only, repository):
    ferry.add(host="cluster-otp", scheduler=None, default=False)
    ferry.configure(mirror=None)
    ferry.write(ferry.home / ".Rprofile", f'options(repos = c(CRAN = "{repository.url}"))\n')
    ferry.account.write(".Rprofile", f'options(repos = c(CRAN = "{repository.url}"))\n')
    repository.add("fast", c="return 42;")
    repository.add("top", Imports="fast", hello="fast::hello() + 1")
    ferry.write("fit.R", 'library(top)\ncat(hello(), Sys.getenv("EBROOTR"), file = "result.txt")\n')
    said = ferry("run", "fit.R", "--on", "hpc").err
    assert ferry.read("result.txt") == "43 /usr/lib/R"
    assert "module load StdEnv/2020 gcc/9.3.0 r/4.2.2" in said and "Sending 2 packages" in said
    assert ferry.codes_asked() == 1
    assert list(ferry.account.workspace.glob("downloads/*")) == []
    repository.requests.clear()
    assert "Installing" not in ferry("run", "fit.R", "--on", "hpc").err
    assert repository.requests == []


def test_the_laptops_minor_version_outranks_the_sites_default(ferry, alice, modules_only):
    for version in "4.2.1", "4.3.0":
        alice.write(f"own/r/{version}.lua", 'prepend_path("PATH", "/usr/lib/R/bin")\n')
    alice.on_login("export MODULEPATH=$HOME/own")
    ferry.add()
    assert ferry.run(ferry.write("a.R", "1\n"))["modules"] == ["r/4.2.1"]
    assert [row["module"] for row in ferry.json("modules", "r")] == ["r/4.3.0", "r/4.2.1"]


def test_a_laptop_path_stops_a_run_before_anything_is_sent(ferry, alice):
    ferry.add()
    private = ferry.write(ferry.root / "private.csv", "x\n1\n")
    shared = alice.write("shared.csv", "x\n1\n")
    for path in private, "/Users/me/d.csv", "C:/data/d.csv", "~/Desktop/d.csv":
        assert "a.R:2: error:" in ferry("run", ferry.write("a.R", f'\nd <- read.csv("{path}")\n'), code=2).err
    assert list(alice.workspace.glob("projects/*")) == []
    ferry.write("a.R", f'if (file.exists("{private}")) read.csv("{private}")\nread.csv("~/{shared.name}")\n')
    assert ferry.json("check", "a.R") == []


def test_files_that_would_not_travel_are_warned_of(ferry):
    ferry.add()
    ferry.write(".ferryignore", "raw/\n")
    ferry.write("raw/d.csv", "")
    ferry.write("a.R", 'read.csv("raw/d.csv")\nwriteLines("x", "../up.txt")\n')
    assert [finding["code"] for finding in ferry.json("check", "a.R")] == ["ignored", "outside_project"]


def test_a_laptop_without_r_has_the_cluster_read_the_script(ferry):
    ferry.add()
    ferry.env["PATH"] = f"{ferry.bin}:{link_programs(ferry.root / 'programs', but=R_PROGRAMS)}"
    ferry.write("more.R", "x <- )\n")
    ferry.write("a.R", 'source("more.R")\n')
    assert ferry("check", "a.R", code=1).out.startswith("more.R:1: error:")
    ferry("run", "a.R", code=2)


def test_install_check_resume_and_in_all_get_packages_through_the_laptop(ferry, alice, repository):
    ferry.add()
    for name in "alpha", "beta", "gamma":
        repository.add(name)
    own = ferry.write("own.tar.gz", repository.add("own", Imports="alpha", archived=True).read_bytes())
    ferry("install", own, cwd=ferry.work)
    assert ferry.json("check", ferry.write("a.R", "library(beta)\n")) == []
    assert "did you mean 'gamma'" in ferry("check", ferry.write("a.R", "library(gama)\n"), code=1).out
    assert repository.downloads() == ["alpha_1.0.tar.gz"]
    ferry.run(ferry.write("a.R", "library(own)\nstop()\n"), code=1)
    ferry.write("a.R", "cat(own::hello(), beta::hello())\n")
    assert ferry("resume", 1).out == "own 1.0 beta 1.0"
    alice.write("there/more.R", "library(gamma)\n")
    ferry.write("a.R", 'source("more.R")\ncat(hello())\n')
    assert ferry("run", "--in", "~/there", "a.R").out == "gamma 1.0"


def test_a_cluster_that_reaches_the_mirror_downloads_for_itself(ferry, alice, repository):
    ferry.add()
    alice.write("cran/src/contrib/alpha_1.0.tar.gz", repository.add("alpha").read_bytes())
    alice.write("cran/src/contrib/PACKAGES", (repository.contrib / "PACKAGES").read_text())
    ferry.configure("hpc", mirror=str(alice.home / "cran"))
    said = ferry("install", "alpha", cwd=ferry.home).err
    assert "Installing alpha" in said and "Sending" not in said


def test_a_python_environment_is_built_again_there(ferry):
    ferry.add()
    ferry.shell("/usr/bin/python3", "-m", "venv", "--without-pip", ".venv")
    ferry.write("wheel/own.py", "print('from the wheel')\n")
    for name, text in [("METADATA", "Metadata-Version: 2.1\nName: own\nVersion: 1.0\n"), ("RECORD", ""),
                       ("WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")]:
        ferry.write(f"wheel/own-1.0.dist-info/{name}", text)
    ferry.shell("/usr/bin/python3", "-m", "zipfile", "-c", "../own-1.0-py3-none-any.whl", "own.py",
                "own-1.0.dist-info", cwd=ferry.work / "wheel")
    ferry.write("requirements.txt", "--no-index\n./own-1.0-py3-none-any.whl\n")
    assert ferry("run", ferry.write("a.py", "import own\n")).out == "from the wheel\n"
    assert "Building" not in ferry("run", "a.py").err


def test_a_sweep_is_forked_on_slurm_with_r_from_a_module(ferry, modules_only):
    ferry.add(scheduler=None, mem="300M")
    ferry.write("a.R", "n <- commandArgs(TRUE)\nlibrary(splines)\nwriteLines(n, paste0(n, '.txt'))\n")
    sweep = ["a.R", "--each", "i=1..6", "--workers", 2]
    assert "after line 2" in ferry("run", "--dry-run", *sweep).out
    assert "after line 2" in ferry.run(*sweep)["r_start"]
    assert (ferry.column("warm"), ferry.read("6.txt")) == ([True] * 6, "6\n")
    ferry.write(".Rprofile", "given <- commandArgs()\n")
    assert "a profile reads" in ferry("run", "--dry-run", *sweep).out
