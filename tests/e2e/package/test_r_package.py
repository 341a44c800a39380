"""The R source package: installing it, and how it finds the program."""
import shutil
from pathlib import Path

import pytest

from harness.client import PROGRAM
from harness.installing import install_r_package, make, squares_from_r


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return make("package_r.sh", tmp_path_factory.mktemp("dist"), PROGRAM)[0]


def found(ferry, **env):
    return Path(ferry.shell("Rscript", "-e", "cat(ferry::ferry_program())", env=env).out)


def test_it_installs_and_finds_a_program_that_is_not_on_path(newcomer, source, tarball):
    install_r_package(newcomer, shutil.copy(source, newcomer.home))
    assert "#&gt;" in (newcomer.home / "R/ferry/doc/ferry.html").read_text(), "the vignette shows no output"
    newcomer.install(tarball)
    assert squares_from_r(newcomer) == "1 4 9"

    on_path = Path(shutil.copy(newcomer.program, newcomer.bin))
    assert found(newcomer) == on_path
    assert found(newcomer, FERRY_BIN=str(newcomer.program)) == newcomer.program


@pytest.mark.skipif(bool(shutil.which("ferry", path="/usr/local/bin:/usr/bin")), reason="ferry is installed")
def test_without_the_program_it_gives_a_command_that_installs_it(newcomer, source, tarball):
    install_r_package(newcomer, shutil.copy(source, newcomer.home))
    said = newcomer.shell("Rscript", "-e", "ferry::ferry_lapply(1, identity)", code=1).err
    assert "FERRY_BIN" in said
    shutil.copy(tarball, newcomer.work)
    newcomer.shell("sh", "-ec", next(line for line in said.splitlines() if "tar -x" in line))
    assert found(newcomer) == newcomer.program
