"""The .deb, unpacked in a sandbox and never installed."""
import re
import shutil

import pytest

from harness.installing import run_main_job


@pytest.fixture
def root(newcomer, deb):
    newcomer.shell("dpkg-deb", "--raw-extract", shutil.copy(deb, newcomer.home), newcomer.root / "unpacked")
    return newcomer.root / "unpacked"


def test_its_program_runs_the_main_job(newcomer, root):
    newcomer.program = root / "usr/bin/ferry"
    newcomer.env["PATH"] += f":{root}/usr/bin"
    run_main_job(newcomer, root / "usr/share/doc/ferry/examples/climate")


def test_it_describes_itself(newcomer, root, deb):
    fields = dict(re.findall(r"^(\S+): (.*)", (root / "DEBIAN/control").read_text(), re.MULTILINE))
    assert deb.name == "{Package}_{Version}_{Architecture}.deb".format(**fields)
    assert newcomer.shell(root / "usr/bin/ferry", "--version").out == f"ferry {fields['Version']}\n"
    assert newcomer.shell("dpkg", "--print-architecture").out.strip() == fields["Architecture"]
    assert re.fullmatch(r".+ <.+@.+>", fields["Maintainer"])
    newcomer.shell("md5sum", "--check", "--quiet", "DEBIAN/md5sums", cwd=root)


def test_its_files_are_roots_and_where_debian_looks(ferry, deb):
    entries = [line.split() for line in ferry.shell("dpkg-deb", "--contents", deb).out.splitlines()]
    assert {entry[1] for entry in entries} == {"root/root"}
    assert {entry[0] for entry in entries} == {"drwxr-xr-x", "-rwxr-xr-x", "-rw-r--r--"}
    assert {entry[-1] for entry in entries} >= {
        "./usr/bin/ferry", "./usr/share/man/man1/ferry.1.gz", "./usr/share/doc/ferry/copyright",
        "./usr/share/bash-completion/completions/ferry", "./usr/share/zsh/vendor-completions/_ferry",
        "./usr/share/fish/vendor_completions.d/ferry.fish"}
