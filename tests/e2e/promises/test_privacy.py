"""ferry's own files are private whatever the umask, and the user's follow it."""
import os
import stat
from pathlib import Path

import pytest

from harness import notebooks
from harness.accounting import Job, log_of


def mode_of(path):
    return stat.S_IMODE(path.lstat().st_mode)


def open_to_others(*folders, but=()):
    """Below a folder that `but` matches, files are a task's or R's, and the folders above guard them."""
    assert all(folder.exists() for folder in folders)
    return [f"{mode_of(path):o} {path}" for folder in folders for path in [folder, *folder.rglob("*")]
            if not path.is_symlink() and mode_of(path) & 0o077
            and not any(above.match(pattern) for above in path.parents for pattern in but)]


@pytest.fixture
def careless(box):
    box.umask = 0
    return box


def test_state_runs_and_the_usage_store_are_private(careless, r_library):
    careless.lend_r_package(r_library)
    careless.write("a.sh", '[[ -e $FERRY_CHECKPOINT_DIR/a ]] || { touch "$FERRY_CHECKPOINT_DIR/a"; exit 85; }'
                           "; false")
    careless.run("a.sh", "--each", "i=a,b", "--checkpoint", "signal", code=1)
    careless.run("--after-any", 1, "--notify", "false", careless.write("a.R", "1\n"), "--no-check")
    careless("estimate", "--", "touch", "made")
    careless.write("log", log_of([Job(1)]))
    careless("usage", "import", "log")
    careless("usage", "import", "log", "--database", "own.sqlite")
    careless.await_idle()
    assert open_to_others(careless.home / "state", *careless.work.glob("own.sqlite*"),
                          but=["checkpoints/*", "ferry/R/*", "software/library"]) == []


def test_runs_are_private_in_a_workspace_that_is_not(careless):
    shared = careless.folder(careless.root / "shared")
    shared.chmod(0o1777)
    careless.write("ferry.toml", '[cluster.local]\nworkspace = "/mnt/shared"\n')
    careless.run("--", "true")
    careless.await_idle()
    assert careless.directory_of(1).parent == shared and mode_of(shared) == 0o1777
    assert open_to_others(*shared.iterdir()) == []


def test_the_cluster_and_the_way_to_it_are_private(careless):
    careless.add_cluster()
    careless.write("data/input", "secret")
    careless.run("--on", "hpc", "--", "cp", "data/input", "output")
    careless.await_status(1, lambda run: run["over"], "the run's end")
    sockets = careless.root / f"tmp/ferry-{careless.shell('id', '-u').out.strip()}"
    careless("logout", "hpc")
    careless.await_idle()
    assert open_to_others(sockets, careless.home / "state", careless.user_settings.parent / "clusters",
                          *careless.cluster.iterdir(), but=["*/project", "projects/*/*/files"]) == []


def test_temporary_folders_and_pipes_are_private(careless, r_library):
    careless.lend_r_package(r_library)
    careless.write("look.sh", """find /tmp -mindepth 1 -maxdepth 1 -printf '%m %p\\n'
        find /tmp /mnt/home/state -type p,s -printf '%m %p\\n'; stat -c '%a %n' "$TMPDIR" """)
    listed = careless.r('writeLines(ferry_lapply(1, function(i) system("sh look.sh", TRUE))[[1]])').out
    modes = dict(reversed(line.split(" ", 1)) for line in listed.splitlines())
    assert any(path.startswith("/tmp/ferry") for path in modes) and set(modes.values()) == {"700", "600"}


def test_a_notebooks_secret_is_private(careless):
    notebooks.install_rstudio_stand_in(lambda name, text: careless.write(careless.bin / name, text, True))
    run = careless.json("notebook", "--rstudio", "--detach")["id"]
    assert open_to_others(careless.directory_of(run) / "notebook", *careless.root.glob("tmp/*")) == []


def test_the_users_own_files_follow_the_umask(box):
    umask = box.umask = 0o003
    box.run(box.write("job.sh", "#!/bin/sh\n#SBATCH --output=logs/job.out\nmkdir here; touch here/made\n"))
    box.run(box.write("warm.R", 'writeLines("", commandArgs(TRUE))\n'), "--each", "name=r1,r2")
    box("graph", "-o", "runs.dot")
    box.add_cluster()
    box.run("--on", "hpc", "--", "sh", "-c", "umask 077; mkdir there; touch there/fetched")
    for name in "logs/job.out", "here/made", "r1", "r2", "runs.dot", "there/fetched":
        assert mode_of(box.work / name) == 0o666 & ~umask, name
    for name in "logs", "here", "there":
        assert mode_of(box.work / name) == 0o777 & ~umask, name


@pytest.mark.parametrize("flaw", ["another's", "open", "link"])
def test_a_socket_folder_that_is_not_the_users_alone_is_refused(box, flaw):
    sockets = box.root / f"tmp/ferry-{box.shell('id', '-u').out.strip()}"
    real = box.folder(box.root / "tmp/elsewhere" if flaw == "link" else sockets)
    real.chmod(0o770 if flaw == "open" else 0o700)
    if flaw == "link":
        sockets.symlink_to("elsewhere")
    if flaw == "another's":
        if os.geteuid() != 0:
            pytest.skip("another user's folder needs root")
        os.chown(sockets, 4711, 4711)
    said = box("cluster", "add", "hpc", "login.example.invalid", code=3).err
    assert f"/tmp/{sockets.name} is not a private folder" in said and "remove it" in said
    assert list(real.iterdir()) == []


def test_the_real_sshs_socket_is_private(real_laptop):
    alice = real_laptop.account
    alice.on_login("umask 0")
    real_laptop.shell("sh", "-c", 'umask 0; "$0" cluster add hpc cluster --scheduler none && '
                      '"$0" run --on hpc -- true', real_laptop.program)
    [socket] = map(Path, real_laptop.sockets())
    assert (mode_of(socket), mode_of(socket.parent)) == (0o600, 0o700)
    assert {mode_of(path) for path in [alice.workspace, *alice.workspace.iterdir()]} == {0o700}
