"""A sandbox on this machine that reaches the test cluster by ssh alone, and alice's account there."""
import contextlib
import json
import os
import random
import re
import shlex
import shutil
import signal
from pathlib import Path

from . import processes
from .client import SMALL_JOBS, Ferry
from .probe import Probe
from .waiting import until

# Every name leads to the test cluster, so no test can reach a real one.
SSH_CONFIG = """
Host cluster-otp
  Port {otp_port}
Host *
  HostName 127.0.0.1
  Port {key_port}
  User alice
  IdentityFile "{key}"
  IdentitiesOnly yes
  HostKeyAlias testbed
  UserKnownHostsFile "{known_hosts}"
  SendEnv LANG LC_*
"""

SSH = '#!/bin/sh\nprintf "%s\\n" "$*" >>{log}\nexec /usr/bin/ssh -F {config} "$@"\n'
ASKPASS = '#!/bin/sh\necho "$1" >>{log}\n{answer}\n'
MIB = 1 << 20
SOCKET = re.compile(r"/tmp/ferry-\d+/[\w.-]+")


def quoted(path):
    return shlex.quote(str(path))


def noise(size, seed=0):
    """Bytes that do not compress."""
    return random.Random(seed).randbytes(size)


def remove(path):
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def files_under(folder):
    """The sorted relative names of all files and links."""
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*")
                  if path.is_symlink() or not path.is_dir())


class Account:
    """alice's real home and login shell on the cluster. close() undoes what was done to them."""

    def __init__(self, slurm):
        self.slurm = slurm
        self.home = slurm.home
        self.workspace = self.home / ".ferry"
        self.undo = contextlib.ExitStack()
        self._had = {*self.home.iterdir(), self.workspace}
        self._submitted_before = self._submissions()

    def folder(self, name):
        return self.slurm.folder(self.home / name)

    def write(self, name, content, executable=False):
        """Writes a file, relative to the home folder, and returns its path."""
        path = self.home / name
        self.folder(path.parent)
        if path.exists():
            self.undo.callback(path.write_bytes, path.read_bytes())
        else:
            self.undo.callback(path.unlink, missing_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        path.chmod(0o755 if executable else 0o644)
        self.slurm.give(path)
        return path

    def prepend(self, name, line):
        path = self.home / name
        self.write(name, line + "\n" + (path.read_text() if path.exists() else ""))

    def on_login(self, line):
        """Has bash run a line for `ssh HOST COMMAND`, and in a login shell."""
        self.prepend(".bashrc", line)  # .profile reads it too

    def wrap(self, name, script):
        """Puts a program at the front of PATH on the cluster."""
        if not (self.home / "wrappers").exists():
            self.on_login('export PATH="$HOME/wrappers:$PATH"')
        return self.write(f"wrappers/{name}", script, executable=True)

    def set_shell(self, shell):
        self.undo.callback(self.slurm.admin, "usermod", "--shell", "/bin/bash", "alice")
        self.slurm.admin("usermod", "--shell", shell, "alice")

    def set_host_name(self, name):
        self.undo.callback(self.slurm.admin, "hostname", "login1")
        self.slurm.admin("hostname", name)

    def enable_modules(self):
        self.undo.callback(self.slurm.admin, "rm", "/etc/profile.d/lmod.sh")
        self.slurm.admin("cp", "/etc/lmod/lmod.sh", "/etc/profile.d/")

    def ferry(self, *args, cwd=None):
        """Runs the copy that `cluster add` left on the login node, and returns all that it printed."""
        return self.slurm.alice("sh", "-c", 'cd "$0" && exec "$@" 2>&1', cwd or self.home,
                                self.workspace / "bin/ferry", *args)

    def bytes_stored(self):
        """In the workspace, as `du` counts them, without the program."""
        files = (path.lstat() for path in self.workspace.rglob("*") if path.parent != self.workspace / "bin")
        return sum({file.st_ino: file.st_size for file in files}.values())

    def _submissions(self):
        return (self.slurm.state / "log/slurm/slurmctld.log").read_bytes().count(b"submit_batch_job")

    def _kill_processes(self):
        """Ends what alice runs in this testbed's own PID namespace. Returns whether there was nothing."""
        namespace = os.readlink(f"/proc/{self.slurm.first_process()}/ns/pid")
        owner = f"\nUid:\t{self.home.stat().st_uid}\t"
        none = True
        for entry in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if os.readlink(entry / "ns/pid") == namespace and owner in (entry / "status").read_text():
                    os.kill(int(entry.name), signal.SIGKILL)
                    none = False
        return none

    def close(self):
        self.undo.close()
        if self._submissions() != self._submitted_before:  # most tests use no Slurm, and a reset is slow
            self.slurm.reset()
        until(self._kill_processes, "alice's processes to die")
        for path in {*self.home.iterdir(), *self.workspace.glob("*")} - {*self._had, self.workspace / "bin"}:
            remove(path)


class RemoteProbe(Probe):
    """Its script is in the laptop's project, but its record and gates are on the cluster, outside any run."""

    def __init__(self, ferry, outside, name, body):
        super().__init__(outside, name, body, ferry.patience)
        text = (outside / self.script).read_text()
        for suffix in ".events", ".gate":
            text = text.replace(name + suffix, f"{outside / name}{suffix}")
        ferry.write(self.script, text, executable=True)


class Laptop(Ferry):
    """alice cannot read its files, so whatever a task sees has really travelled."""

    def __init__(self, account, root):
        super().__init__(root)
        root.chmod(0o700)
        self.account = account
        self.slurm = account.slurm
        self.ssh_config = root / "ssh_config"
        self.known_hosts = root / "known_hosts"
        self._ssh_log = root / "ssh.log"
        self._askpass_log = root / "askpass.log"
        self._ssh_log.touch()
        self._askpass_log.touch()
        shutil.copy(self.slurm.ssh / "known_hosts", self.known_hosts)
        self.ssh_config.write_text(SSH_CONFIG.format(
            key_port=self.slurm.key_port, otp_port=self.slurm.key_port + 1, key=self.slurm.ssh / "key",
            known_hosts=self.known_hosts))
        # ssh ignores $HOME, so the wrapper makes this the user's usual configuration. A later -F wins.
        self.write(self.bin / "ssh", SSH.format(log=quoted(self._ssh_log), config=quoted(self.ssh_config)),
                   executable=True)
        self.configure(status_timeout="1m")  # or a slow machine would show what was last known
        self.answer_codes()
        self.env.update(SSH_ASKPASS=str(self.bin / "askpass"), SSH_ASKPASS_REQUIRE="force")

    # Setting the scene

    def add(self, name="hpc", host="cluster", *options, scheduler="none", default=True, **settings):
        """Adds a cluster with these settings, and returns what was found. scheduler=None finds Slurm."""
        usual = {"cores": 4, "memory": "8G"} if scheduler == "none" else SMALL_JOBS
        self.configure(name, **{**usual, **settings})
        options = [*options, *(["--scheduler", scheduler] if scheduler else [])]
        found = self.json("cluster", "add", name, host, "--ssh-config", self.ssh_config, *options)
        if default:
            self.configure(default_cluster=name)
        return found

    def json(self, command, *args, **options):
        if command == "cluster":  # the subcommand must come first
            return json.loads(self(command, *args, "--json", **options).raw_out)
        return super().json(command, *args, **options)

    def ssh_options(self, host, **options):
        """These outrank the options that are already in the ssh configuration."""
        lines = [f"Host {host}", *(f"  {key} {value}" for key, value in options.items())]
        self.ssh_config.write_text("\n".join(lines) + "\n" + self.ssh_config.read_text())

    def answer_codes(self, answer=None):
        """Has askpass give this answer, or by default the right code."""
        command = f"echo {answer}" if answer else f'exec {quoted(self.slurm.ssh / "askpass")} "$1"'
        self.write(self.bin / "askpass", ASKPASS.format(log=quoted(self._askpass_log), answer=command),
                   executable=True)

    def remove_askpass(self):
        del self.env["SSH_ASKPASS"], self.env["SSH_ASKPASS_REQUIRE"]

    def wrap_rsync(self, *options):
        """Adds options to each rsync that starts from now on."""
        self.write(self.bin / "rsync", f'#!/bin/sh\nexec /usr/bin/rsync {shlex.join(options)} "$@"\n',
                   executable=True)

    def probe(self, body=":", name="probe"):
        return RemoteProbe(self, self.account.folder("probes"), name, body)

    # Looking

    def files(self):
        return files_under(self.work)

    def copy_of(self, run="last"):
        """The run's copy of the project on the cluster."""
        return Path(self.status(run)["directory"]) / "project"

    def codes_asked(self):
        return len(self._askpass_log.read_text().splitlines())

    def ssh_calls(self):
        return self._ssh_log.read_text(errors="replace")

    def traffic(self):
        """Returns a function that gives the bytes carried since now, in both directions."""
        start = self.slurm.loopback_bytes()
        return lambda: self.slurm.loopback_bytes() - start

    def logged_in(self, name="hpc"):
        return self.json("cluster", "show", name)["logged_in"]

    # The connection

    def sockets(self):
        return set(SOCKET.findall(self.ssh_calls()))

    def masters(self):
        """The ids of this sandbox's ssh masters."""
        return {pid for pid, command in self.processes().items() if re.search(r"^\S*ssh .* -M ", command)}

    def kill_connection(self):
        """Ends every connection without a goodbye, which leaves its socket behind."""
        masters = self.masters()
        assert masters, "no connection is open"
        for pid in masters:
            os.kill(pid, signal.SIGKILL)
        until(lambda: not masters & self.masters(), "the connection to end")

    @contextlib.contextmanager
    def hung(self, masters):
        """These connections stay open but carry nothing, as after a change of network."""
        for pid in masters:
            os.kill(pid, signal.SIGSTOP)
        try:
            yield
        finally:
            for pid in masters & self.masters():
                os.kill(pid, signal.SIGCONT)

    def close(self):
        until(lambda: processes.kill_marked(self.root), "the sandbox's processes to die")
        for process in self._background:
            process.wait()
        for socket in self.sockets():
            for path in Path(socket).parent.glob(Path(socket).name + "*"):
                remove(path)
