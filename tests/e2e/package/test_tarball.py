"""The tarball, under the home folder of a user who is not root."""
import platform
import re
import subprocess

import pytest

from harness.client import PROGRAM, PROJECT
from harness.installing import documented, make, run_main_job


def files_under(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}


def test_it_runs_the_main_job_from_its_own_example(installed):
    assert installed.shell("id", "-u").out != "0\n"
    run_main_job(installed, installed.prefix / "share/doc/ferry/examples/climate")


def test_it_is_named_for_the_version_and_the_program_is_stripped(installed, tarball):
    assert tarball.name == f"ferry-{installed('--version').out.split()[1]}-linux-{platform.machine()}.tar.gz"
    assert ".symtab" not in installed.shell("readelf", "--sections", installed.program).out


def test_man_finds_the_page_and_renders_it_without_warnings(installed):
    page = installed.shell("man", "--warnings=w", "ferry", env={"MANWIDTH": "80"})
    assert page.err == ""
    for command in installed.shell("ferry", "--help").out.split("\n\n")[2].splitlines():
        assert re.search(rf"^ +ferry {command.split()[0]}$", page.out, re.MULTILINE)
    assert "ferry fetch 7 --fetch 'results/*.csv'" in page.out


def test_installing_leaves_the_users_folders_as_they_are(newcomer, tarball):
    elsewhere = newcomer.folder(newcomer.home / "elsewhere")
    newcomer.folder(newcomer.prefix).chmod(0o700)
    newcomer.folder(newcomer.prefix / "bin").chmod(0o700)
    (newcomer.prefix / "share").symlink_to(elsewhere)
    newcomer.install(tarball)
    assert (newcomer.prefix / "bin").stat().st_mode & 0o777 == 0o700
    assert (elsewhere / "man/man1/ferry.1").exists()


def test_an_upgrade_does_not_disturb_a_live_run(installed, tarball):
    task = "touch began; until [ -e go ]; do sleep 0.1; done"
    waiting = installed.background("run", "--", "sh", "-c", task)
    installed.until((installed.work / "began").exists, "the task to start")
    installed.install(tarball)
    installed.write("go", "")
    assert waiting.finish() == 0, waiting.text()


def test_removing_leaves_no_file(installed):
    assert "bin/ferry" in files_under(installed.prefix)
    installed.shell("sh", "-ec", documented("cd ~/.local"))
    assert files_under(installed.prefix) == set()


def test_it_holds_the_licence_of_each_library_and_bundled_package(installed):
    doc = installed.prefix / "share/doc/ferry"
    assert (doc / "LICENSE").read_text() == (PROJECT / "LICENSE").read_text()
    cmake = (PROJECT / "CMakeLists.txt").read_text()
    names = " ".join(re.findall(r"^link_archives\(\w+ ([^)]*)", cmake, re.MULTILINE))
    headers = re.findall(r"#include <(fmt|toml\+\+|nlohmann|utf8cpp)/", "".join(
        path.read_text() for path in (PROJECT / "src").rglob("*.?pp")))
    patterns = [f"/usr/lib/{platform.machine()}-linux-gnu/lib{name}.a" for name in [*names.split(), "c"]]
    owners = installed.shell("dpkg-query", "-S", *patterns, *{f"/usr/include/{name}" for name in headers}).out
    for package in {*re.findall(r"^[^:]+", owners, re.MULTILINE), "libstdc++6", "libgcc-s1"}:
        assert (doc / f"licences/{package}.txt").stat().st_size > 100
    assert (doc / "licences/common-licenses/LGPL-2.1").exists()
    for package, words in [("react-dom", "Permission is hereby granted"), ("echarts", "Apache License"),
                           ("zrender", "Redistribution"), ("mantine-core", "MIT"), ("wouter", "Unlicense")]:
        [file] = doc.glob(f"licences/npm/{package}-[0-9]*")
        assert words in file.read_text()


def test_a_further_build_is_carried_where_the_program_looks(newcomer, tmp_path):
    build = f"{platform.machine()}={PROGRAM}"
    newcomer.install(make("package.sh", tmp_path, build, build)[0])
    carried = newcomer.prefix / f"libexec/ferry/ferry-linux-{platform.machine()}"
    assert newcomer.shell(carried, "--version").out.startswith("ferry ")
    newcomer.shell("sh", "-ec", documented("cd ~/.local"))
    assert not carried.exists()


@pytest.mark.parametrize("build, cause", [("sparc=/bin/true", "sparc"), ("x86_64=/nowhere", "no program")])
def test_a_wrong_build_is_refused(tmp_path, build, cause):
    done = subprocess.run([PROJECT / "tools/package.sh", tmp_path, build], capture_output=True, text=True)
    assert done.returncode == 2 and cause in done.stderr
    assert files_under(tmp_path) == set()
