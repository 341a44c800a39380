"""Installing ferry as docs/install.md says, and a sandbox whose user is not root."""
import os
import re
import shutil
import subprocess

from .client import PROJECT, Ferry

NOBODY = 65534


def make(script, *args):
    """Runs a script of tools/, and returns the paths that it prints."""
    done = subprocess.run([PROJECT / "tools" / script, *args], stdin=subprocess.DEVNULL, capture_output=True,
                          text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


def documented(start):
    """The block of commands in docs/install.md that starts so."""
    blocks = re.findall(r"(?:^    .*\n)+", (PROJECT / "docs/install.md").read_text(), re.MULTILINE)
    [block] = [block for block in blocks if block.lstrip().startswith(start)]
    return block


class Newcomer(Ferry):
    """Has the default folders, and no ferry until one is installed. It is nobody if the tests are root."""

    def __init__(self, root):
        super().__init__(root, root / "home/.local/bin/ferry")
        self.prefix = self.home / ".local"
        self.user_settings = self.folder(self.home / ".config/ferry") / "config.toml"
        del self.env["XDG_CONFIG_HOME"], self.env["XDG_STATE_HOME"]
        self.configure(default_cluster="local")
        self.configure("local", cores=4, memory="8G")

    def launch_options(self, command, cwd=None, env=None):
        options = super().launch_options(command, cwd, env)
        if os.geteuid() != 0:
            return options
        # What the test has put there since the last command becomes the user's.
        subprocess.run(["chown", "-Rhf", "--from=0", f"{NOBODY}:{NOBODY}", self.root])
        return {**options, "user": NOBODY, "group": NOBODY, "extra_groups": []}

    def install(self, tarball):
        shutil.copy(tarball, self.home)
        self.shell("sh", "-ec", documented("mkdir -p ~/.local"), cwd=self.home)

    def put_on_path(self):
        self.env["PATH"] = f"{self.prefix}/bin:{self.env['PATH']}"


def run_main_job(ferry, example):
    """Runs the README's commands in a copy of the climate example, with the `ferry` on PATH."""
    folder = shutil.copytree(example, ferry.work / "climate")
    ferry.shell("ferry", "run", "climate.R", "--each", "year=1980..2017", cwd=folder)
    logs = ferry.shell("ferry", "logs", "last", "--task", "17", cwd=folder)
    assert logs.out.startswith("1996: mean 6.89 C")
    assert len(list(folder.glob("results/*.csv"))) == 38


def install_r_package(ferry, source):
    """Installs into a library in the sandbox's home, which its later sessions use."""
    ferry.env["R_LIBS_USER"] = str(ferry.folder(ferry.home / "R"))
    ferry.shell("R", "CMD", "INSTALL", source)


def squares_from_r(ferry, **options):
    code = "cat(unlist(ferry::ferry_lapply(1:3, function(i) i^2)))"
    return ferry.shell("Rscript", "-e", code, **options).out
