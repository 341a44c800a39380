"""Finding and loading modules, with each real module system."""
import pytest

from harness import tools
from harness.modules import R_PROGRAMS, ModuleTree
from harness.schedulers.base import link_programs

WHICH = 'cat(Sys.getenv("WHICH_R"))\n'
CHAIN = ["StdEnv/2020", "gcc/9.3.0", "r/4.2.2"]


@pytest.fixture(scope="session")
def programs_but_r(tmp_path_factory):
    return link_programs(tmp_path_factory.mktemp("programs"), but=R_PROGRAMS)


@pytest.fixture(params=["lmod", "environment-modules"])
def tree(request, ferry, programs_but_r):
    return ModuleTree(ferry, request.param, programs_but_r)


def test_r_is_found_behind_its_parents_and_the_search_is_remembered(ferry, tree):
    tree.add_hierarchy()
    result = ferry("run", ferry.write("which.R", WHICH))
    assert result.out == "gcc9/r/4.2.2"
    assert "module load " + " ".join(CHAIN) in result.err
    assert "r/4.4.0" in result.err and "needs avx512" in result.err
    assert ferry.status()["modules"] == CHAIN
    searches = tree.searches()
    assert ferry("run", "--", "Rscript", "which.R").out == "gcc9/r/4.2.2"
    assert tree.searches() == searches


def test_the_sites_default_is_taken_and_resume_keeps_it(ferry, tree):
    for version in "4.1.0", "4.2.2", "4.10.0":
        tree.add_r(f"core/R/{version}")
    tree.add("core/R/.version", 'set ModulesVersion "4.2.2"')
    assert ferry("run", ferry.write("which.R", WHICH + "q(status = 1)"), code=1).out == "core/R/4.2.2"
    tree.add("core/R/.version", 'set ModulesVersion "4.1.0"')
    assert ferry("resume", 1, code=1).out == "core/R/4.2.2"
    assert ferry("resume", 1, "--module", "R/4.10.0", code=1).out == "core/R/4.10.0"
    (tree.root / "core/R/4.10.0").unlink()
    assert "no longer load" in ferry("resume", 1, code=3).err


def test_an_r_that_loads_but_cannot_start_is_passed_over(ferry, tree):
    ferry.write(ferry.root / "new/Rscript", "#!/bin/sh\nkill -ILL $$\n", executable=True)
    tree.add("core/r/4.4.0", f"prepend-path PATH {ferry.root}/new")
    tree.add_r("core/r/4.2.2")
    result = ferry("run", ferry.write("which.R", WHICH))
    assert result.out == "core/r/4.2.2" and "status 132" in result.err


def test_prerequisites_are_loaded_first(ferry, tree):
    ferry.env["MODULES_AUTO_HANDLING"] = "0"
    tree.add("core/zlib/1.3")
    tree.add("core/gcc/12", "prereq zlib")
    tree.add_r("core/lang/R/4.2.2-foss", "prereq gcc/12")
    assert ferry.run(ferry.write("which.R", WHICH))["modules"] == ["zlib/1.3", "gcc/12", "lang/R/4.2.2-foss"]


def test_a_named_module_gets_its_parents_and_r_must_suit_it(ferry, tree):
    tree.add_hierarchy()
    tree.add_r("2023/r/4.4.0")
    ferry.write("which.R", WHICH + 'cat("", Sys.getenv("HAS_GDAL"))')
    result = ferry("run", "--module", "gdal", "which.R")
    assert result.out == "gcc9/r/4.2.2 3.5.1"


def test_env_outranks_a_module_but_a_path_is_extended(ferry, tree):
    tree.add("core/tool/1", "setenv COLOUR red", "prepend-path SEARCH /theirs", "unsetenv TERM",
             "setenv OMP_NUM_THREADS 1")
    shown = ferry("run", "--module", "tool/1", "--env", "COLOUR=blue", "--env", "SEARCH=/mine", "--cpus", 2,
                  "--", "sh", "-c", 'echo "$COLOUR $SEARCH ${TERM-gone} $OMP_NUM_THREADS"')
    assert shown.out == "blue /theirs:/mine gone 2\n"


@pytest.mark.parametrize("typed, meant", [
    ("gdla", "gdal/3.5.1"), ("GDAL", "gdal/3.5.1"), ("r/4.2.1", "r/4.2.2"), ("R/4.2.2", "r/4.2.2"),
    ("x;touch${IFS}made", "ferry modules"), ("r/4.4.0", "needs avx512")])
def test_a_module_that_will_not_do_gets_advice(ferry, tree, typed, meant):
    tree.add_hierarchy()
    assert meant in ferry("run", "--module", typed, "--", "true", code=2).err
    assert not (ferry.work / "made").exists()
    ferry.assert_no_run()


def test_a_module_that_is_new_since_the_last_search_is_found(ferry, tree):
    tree.add_hierarchy()
    ferry.run("--module", "gdal", "--", "true")
    tree.add("gcc9/geos/3.11")
    assert ferry.run("--module", "geos", "--", "true")["modules"][-1] == "geos/3.11"


def test_modules_lists_the_versions_and_their_lines(ferry, tree):
    tree.add_hierarchy()
    assert [(row["module"], row["load"], row["loads"]) for row in ferry.json("modules", "R")] == [
        ("r/4.4.0", ["StdEnv/2023", "r/4.4.0"], False), ("r/4.2.2", CHAIN, True)]
    assert "module load StdEnv/2020 gcc/9.3.0 gdal/3.5.1\n" in ferry("modules", "gdal").out
    assert "proj/9.0.1" in ferry("modules").out.split()
    assert "gdal" in ferry("modules", "gdl", code=2).err


@pytest.mark.parametrize("asking", [
    "if {[gets stdin] ne {y}} { exit 1 }",
    "if {[catch {open /dev/tty}]} { exit 1 }",
    "while {[gets stdin] ne {y}} { after 50 }"], ids=["input", "terminal", "for-ever"])
def test_a_modules_question_hangs_nothing(ferry, tree, asking):
    ferry.configure("local", command_timeout="4s")
    question = 'puts stderr "Do you accept the licence?"'
    tree.add("core/licensed/1", f"if {{[module-info mode load]}} {{ {question}; {asking} }}")
    assert "module load licensed" in ferry("run", "--module", "licensed/1", "--", "true", code=2).err
    ferry.await_idle()


def test_shell_code_that_starts_r_gets_it_too(ferry, tree):
    tree.add_hierarchy()
    ferry.write("which.R", WHICH)
    assert ferry("run", ferry.write("job.sh", "Rscript which.R\n")).out == "gcc9/r/4.2.2"
    assert ferry("run", "--commands", "job.sh").out == "gcc9/r/4.2.2"
    for own in "true", "source ./own.sh\nRscript a.R || true", "  ml r\nRscript a.R || true":
        assert ferry.run(ferry.write("job.sh", own))["modules"] == []


def test_conda_from_a_module(ferry, tree):
    tools.make_conda_environment(ferry, "study")
    (ferry.bin / "micromamba").rename(ferry.folder(ferry.root / "mamba") / "micromamba")
    tree.add("core/micromamba/2", f"prepend-path PATH {ferry.root}/mamba")
    assert ferry("run", "--conda", "study", "--", "printenv", "ACTIVATED").out == "yes\n"


def test_no_r_anywhere(ferry, tree):
    tree.add("core/gcc/12")
    assert "no module is called r" in ferry("run", ferry.write("which.R", WHICH), code=2).err


def test_a_projects_modules_are_ignored_where_there_are_none_but_typed_ones_are_not(ferry):
    ferry.write("ferry.toml", 'modules = ["r/4.4.0"]\n')
    assert ferry.run("--", "true")["modules"] == []
    plain = {"SHELL": "/bin/false"}  # or this machine's login shell would have Lmod
    assert "no module system" in ferry("run", "--module", "r", "--", "true", code=2, env=plain).err


def test_a_package_gets_its_system_libraries_to_build_and_to_run(ferry, tree, repository):
    tree.add_hierarchy()
    repository.add("terra", configure='[ "$HAS_GDAL $HAS_PROJ" = "3.5.1 9.0.1" ]',
                   hello='Sys.getenv("HAS_GDAL")')
    repository.add("mapper", Imports="terra", hello="terra::hello()")
    ferry.write("map.R", "cat(mapper::hello())\n")
    assert ferry("run", "map.R").out == "3.5.1"
    tree.add("gcc9/gdal/3.9.0", "setenv HAS_GDAL 3.9.0")
    again = ferry("run", "map.R")
    assert again.out == "3.5.1" and "Installing" not in again.err


def test_each_build_of_r_has_its_own_library(ferry, tree, repository):
    repository.add("alpha")
    ferry.write("use.R", "library(alpha)\n")
    for version in "4.2.2-foss", "4.2.2-intel":
        tree.add_r(f"core/r/{version}")
        assert "Installing alpha" in ferry("run", "--module", f"r/{version}", "use.R").err


def test_a_packages_module_never_replaces_the_users_own(ferry, tree, repository):
    for version in "9", "12":
        tree.add_parent(f"core/gcc/{version}", f"gcc{version}")
    tree.add_r("gcc9/r/4.2.2")
    tree.add("gcc12/gdal/3")
    repository.add("raster")
    line = 'for m in gcc/9 r; do eval "$(../tool bash load $m)"; done; "$0" run a.R'
    ferry.write("a.R", "library(raster)\n" + WHICH)
    assert ferry.shell("bash", "-c", line, ferry.program).out == "gcc9/r/4.2.2"
    assert ferry.status()["modules"] == []


def test_the_r_of_renv_lock_is_preferred_by_run_and_install(ferry, tree, repository):
    for version in "4.1.0", "4.2.2":
        tree.add_r(f"core/r/{version}")
    repository.add("alpha")
    ferry.write("renv.lock", '{"R": {"Version": "4.1.3"}, "Packages": {}}')
    ferry.write("which.R", "library(alpha)\n" + WHICH)
    assert "Installing alpha" in ferry("install").err
    result = ferry("run", "which.R")
    assert result.out == "core/r/4.1.0" and "Installing" not in result.err
