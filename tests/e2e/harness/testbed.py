"""The test cluster as Slurm's own commands show it, and a sandbox on its login node."""
import contextlib
import os
import random
import shutil
import socket
import subprocess
from collections import namedtuple
from pathlib import Path

from .client import PROGRAM, PROJECT, Ferry
from .waiting import until

TESTBED = PROJECT / "tests/cluster/testbed"
NODES = ["node1", "node2", "node3", "node4"]

Job = namedtuple("Job", "id array state reason account memory time_limit cpus queue name")
JOB_FORMAT = "%i|%F|%T|%r|%a|%m|%l|%C|%P|%j"

WRAPPER = """#!/bin/bash
real() { /usr/bin/@NAME@ "$@"; }
[[ " $* " != *" --test-only "* ]] || exec /usr/bin/@NAME@ "$@"
echo >>"$HOME/@NAME@.calls"
call=$(wc -l <"$HOME/@NAME@.calls")
@BODY@
exec /usr/bin/@NAME@ "$@"
"""


def free_port_pair():
    """The first of two free neighbours, below the ports that the kernel gives to clients."""
    while True:
        port = random.SystemRandom().randrange(23000, 32000, 2)
        with contextlib.suppress(OSError), socket.socket() as first, socket.socket() as second:
            first.bind(("127.0.0.1", port))
            second.bind(("127.0.0.1", port + 1))
            return port


class Slurm:
    def __init__(self, state):
        self.state = state
        self.ssh = state / "spool/ssh"
        self.key_port = None
        self.env = {"PATH": os.environ["PATH"], "TESTBED_DIR": str(state)}
        self.home = state / "home/alice"
        self.program = self.home / "ferry"  # alice may not be able to reach the build folder
        self._last_old_job = 0

    def testbed(self, *args, check=True):
        done = subprocess.run([TESTBED, *map(str, args)], env=self.env, stdin=subprocess.DEVNULL,
                              capture_output=True, text=True, errors="replace", timeout=180)
        assert done.returncode == 0 or not check, done.stderr
        return done.stdout

    def up(self):
        self.testbed("up", "slurm")
        self.admin("sed", "-i", "1i AcceptEnv LANG LC_*", "/etc/ssh/sshd_config")  # as most servers do
        self.key_port = free_port_pair()
        self.env["TESTBED_SSH_PORT"] = str(self.key_port)
        self.testbed("up", "ssh")
        shutil.copyfile(PROGRAM, self.program)
        self.program.chmod(0o755)

    def new_box(self):
        """A name for a sandbox."""
        return self.home / f"box{len(list(self.home.glob('box*')))}"

    def give(self, path):
        """Makes it alice's."""
        owner = self.home.stat()
        os.chown(path, owner.st_uid, owner.st_gid)

    def folder(self, path):
        """What is missing of it is made as alice's."""
        if not path.exists():
            self.folder(path.parent)
            path.mkdir()
            self.give(path)
        return path

    def alice(self, *command, check=True):
        return self.testbed("run", *command, check=check)

    def admin(self, *command, check=True):
        return self.testbed("run", "-u", "root", *command, check=check)

    def first_process(self):
        return int((self.state / "init.pid").read_text())

    def loopback_bytes(self):
        """All that ssh has carried, and a little of Slurm's own talk."""
        return int(Path(f"/proc/{self.first_process()}/net/dev").read_text().split(" lo:")[1].split()[0])

    def _list(self, *options):
        lines = self.alice("squeue", "--noheader", "--array", "--format", JOB_FORMAT, *options).splitlines()
        return [Job(*line.split("|", len(Job._fields) - 1)) for line in lines]

    def live_jobs(self):
        return self._list()

    def all_jobs(self):
        """This test's jobs, ended ones too, which Slurm remembers for five minutes."""
        return [job for job in self._list("--states=all") if int(job.array) > self._last_old_job]

    def submit(self, *options):
        """Submits a job that is not ferry's."""
        return self.alice("sbatch", "--parsable", "--output=/dev/null", *options).strip()

    def hurry_delayed_jobs(self):
        """Slurm delays a requeued job two minutes. A test whose job must wait holds it instead."""
        for job in self.live_jobs():
            if (job.state, job.reason) == ("PENDING", "BeginTime"):
                self.admin("scontrol", "update", f"JobId={job.id}", "StartTime=now", check=False)

    def controller_is_up(self):
        return "UP" in self.admin("scontrol", "ping", check=False)

    def stop_controller(self):
        pid = self.admin("cat", "/run/slurmctld.pid").strip()
        self.admin("kill", pid)
        until(lambda: not self.admin("ps", "-o", "pid=", "-p", pid, check=False), "slurmctld to stop")

    def start_controller(self):
        self.admin("slurmctld")
        until(self.controller_is_up, "slurmctld to start")

    def set_nodes(self, nodes, state):
        self.admin("scontrol", "update", f"NodeName={nodes}", f"State={state}", "Reason=test")

    def fail_node(self, node):
        self.set_nodes(node, "drain")  # or it would return to service as soon as it answered
        self.set_nodes(node, "down")

    def mails_to(self, address):
        return [line for line in (self.state / "log/mail.txt").read_text().splitlines() if address in line]

    def _busy_nodes(self):
        listing = self.admin("sinfo", "--noheader", "--Node", "--format=%N %t")
        return {node: state for node, state in map(str.split, listing.splitlines()) if state != "idle"}

    def reset(self):
        """Undoes a test's faults and jobs, so that the next test finds an idle cluster."""
        def idle():
            self.admin("scancel", "--user=alice", check=False)
            busy = self._busy_nodes()
            for node, state in busy.items():
                if state.startswith(("down", "drain", "drng")):
                    self.admin("scontrol", "update", f"NodeName={node}", "State=resume", check=False)
            return not busy and not self.live_jobs()

        if not self.admin("pgrep", "-x", "slurmctld", check=False):
            self.start_controller()
        until(idle, "an idle cluster", 120)
        self._last_old_job = max([self._last_old_job] + [int(job.array) for job in self.all_jobs()])


class FerryOnSlurm(Ferry):
    """The sandbox as alice. Its files are visible from outside; process ids are the cluster's."""

    patience = 180

    def __init__(self, slurm, root):
        self.slurm = slurm
        super().__init__(root, slurm.program)
        self.env["USER"] = "alice"

    def folder(self, path):
        return self.slurm.folder(path)

    def launch_options(self, command, cwd=None, env=None):
        inner = super().launch_options(command, cwd, env)
        variables = [f"{key}={value}" for key, value in inner["env"].items()]
        return {"args": [TESTBED, "run", "env", "-i", "-C", inner["cwd"], *variables, *inner["args"]],
                "env": self.slurm.env}

    def until(self, condition, what):
        def check():
            self.slurm.hurry_delayed_jobs()
            return condition()

        return super().until(check, what)

    def await_idle(self):
        self.until(lambda: not self.slurm.live_jobs(), "every job to end")
        super().await_idle()

    def wrap(self, name, body=":"):
        """Runs `body` before each use of a Slurm command, in jobs too. It sees $call (1, 2...) and `real`."""
        self.write(self.bin / name, WRAPPER.replace("@NAME@", name).replace("@BODY@", body), executable=True)

    def calls(self, name):
        path = self.home / f"{name}.calls"
        return path.stat().st_size if path.exists() else 0
