"""The packaged program alone in a root folder: no libraries, /etc/passwd, /proc, /dev or /tmp."""
import os
import shutil
import subprocess
import tarfile

import pytest

STRANGER = 54321


@pytest.fixture
def alone(tmp_path, tarball):
    with tarfile.open(tarball) as archive, (tmp_path / "ferry").open("wb") as program:
        [name] = [name for name in archive.getnames() if name.endswith("/bin/ferry")]
        shutil.copyfileobj(archive.extractfile(name), program)
    (tmp_path / "home").mkdir()
    for path in (tmp_path, tmp_path / "ferry", tmp_path / "home"):
        path.chmod(0o777)
    becoming = ["--setuid", "--setgid"] if os.geteuid() == 0 else ["--map-user", "--map-group"]
    start = [shutil.which("unshare"), f"--root={tmp_path}", *(f"{option}={STRANGER}" for option in becoming)]
    return lambda *args, **env: subprocess.run([*start, "/ferry", *args], env=env, input="", text=True,
                                               capture_output=True)


@pytest.mark.parametrize("args, words", [(["--version"], "ferry "), (["run", "--help"], "--each")])
def test_it_starts_with_no_home(alone, args, words):
    done = alone(*args)
    assert (done.returncode, done.stderr) == (0, "") and words in done.stdout


def test_a_command_that_needs_a_home_says_so(alone):
    done = alone("status")
    assert done.returncode == 2 and "HOME" in done.stderr


def test_with_a_home_it_works(alone):
    done = alone("status", "--json", HOME="/home")
    assert (done.returncode, done.stdout.strip()) == (0, "[]"), done.stderr
