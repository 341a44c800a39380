"""A sandbox that looks the same on every machine, so that stored files open in it with no byte changed."""
import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from .client import PROGRAM, Ferry

INSIDE = Path("/mnt")
# The namespaces last until its input is closed.
KEEPER = """mount --bind "$1" "$0/bin/ferry" && mount --rbind "$0" /mnt && mount --bind /mnt/tmp /tmp &&
    hostname laptop && echo ready && exec cat"""
SETTINGS = """default_cluster = "local"
mirror = "/nowhere/cran"
bioc_mirror = "/nowhere/bioc"
[cluster.local]
cores = 4
memory = "8G"
[cluster.hpc]
cores = 4
memory = "8G"
"""


class Box(Ferry):
    """Its commands see the sandbox as /mnt, on a host named laptop, with a /tmp of their own."""

    def __init__(self, root):
        super().__init__(root, INSIDE / "bin/ferry")
        self.state = self.home / "state/ferry"
        self.cluster = self.folder(root / "cluster")
        self.umask = 0o022
        self.folder(root / "tmp").chmod(0o1777)
        self.write(self.bin / "ferry", "")
        self.write(self.bin / "ssh", Path(__file__).with_name("ssh_stand_in.sh").read_text(), executable=True)
        self.user_settings.write_text(SETTINGS)
        self.env.update(HOME="/mnt/home", XDG_CONFIG_HOME="/mnt/home/config", USER="alice",
                        XDG_STATE_HOME="/mnt/home/state", PATH="/mnt/bin:/usr/bin:/bin")
        is_root = os.geteuid() == 0
        self._keeper = subprocess.Popen(
            ["unshare", *([] if is_root else ["--map-root-user"]), "--mount", "--uts", "sh", "-c", KEEPER,
             root, PROGRAM], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        if self._keeper.stdout.readline() != b"ready\n":
            self._keeper.communicate()
            (pytest.fail if is_root else pytest.skip)("this needs root, or user namespaces")
        self._enter = ["nsenter", f"--target={self._keeper.pid}", "--mount", "--uts",
                       *([] if is_root else ["--user", "--preserve-credentials"])]

    def launch_options(self, command, cwd=None, env=None):
        options = super().launch_options([*self._enter, "env", "-C", cwd or INSIDE / "work", *command],
                                         env=env)
        return {**options, "umask": self.umask}

    def json(self, *args, **options):
        return json.loads(self(*args, "--json", **options).raw_out)

    def run(self, *args, **options):
        return super().json("run", *args, **options)

    def outside(self, path):
        return self.root / Path(path).relative_to(INSIDE)

    def directory_of(self, run):
        """Without a ferry command."""
        return self.outside(json.loads((self.state / f"runs/{run}").read_text())["directory"])

    def add_cluster(self, name="hpc", host="login.example.invalid"):
        return self.json("cluster", "add", name, host, "--scheduler", "none")

    def unplug(self):
        self("logout", "hpc")
        (self.root / "unplugged").touch()

    def lend_r_package(self, library):
        shutil.copytree(library, self.root / "library")
        self.env["R_LIBS"] = str(INSIDE / "library")

    def r(self, script, **options):
        return self.shell("Rscript", "-e", "library(ferry)", "-e", script, **options)

    def unpack(self, archive):
        subprocess.run(["tar", "--extract", "--no-same-owner", "--same-permissions", "--file", archive],
                       cwd=self.root, check=True)

    def close(self):
        super().close()
        self._keeper.communicate()
