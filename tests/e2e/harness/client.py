"""A sandbox with its own home and work folder, and ferry's commands in it."""
import contextlib
import json
import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from . import processes
from .probe import Probe
from .waiting import until

PROJECT = Path(__file__).resolve().parents[3]
PROGRAM = Path(os.environ.get("FERRY_BIN", PROJECT / "build/ferry")).resolve()
POSIX_TWIN = PROGRAM.with_name("ferry_posix")

# For a cluster. A 20-minute task fills a job of the shortest length, so --workers decides how many there are.
SMALL_JOBS = {"mem": "100M", "time": "20m", "poll_interval": "2s"}

# Keeps the mail, so that no test can reach a real mail system.
SENDMAIL = '#!/bin/sh\n{ echo "$*"; cat; } >"$HOME/mail.$$" && mv "$HOME/mail.$$" "$HOME/mail/$$"\n'


@dataclass
class Result:
    code: int
    raw_out: bytes
    raw_err: bytes

    @property
    def out(self):
        return self.raw_out.decode(errors="replace")

    @property
    def err(self):
        return self.raw_err.decode(errors="replace")


@dataclass
class Background:
    process: subprocess.Popen
    output: Path
    patience: int

    def text(self):
        """Standard output and error so far."""
        return self.output.read_text(errors="replace")

    def await_text(self, word):
        until(lambda: word in self.text(), f"{word!r} in {self.output}", self.patience)

    def finish(self):
        """It may do the work of several commands, so it gets twice as long."""
        return self.process.wait(2 * self.patience)


def counts(**nonzero):
    """The "tasks" object of a status."""
    states = {"waiting": 0, "running": 0, "done": 0, "failed": 0, "cancelled": 0, **nonzero}
    return {"total": sum(states.values()), **states}


def toml_lines(table):
    return [f"{key} = {json.dumps(value)}" for key, value in table.items() if value is not None]


class Ferry:
    """Calling it runs one command, and checks the exit status against `code`: one value, or a tuple."""

    patience = 90  # seconds for one command or wait

    def __init__(self, root, program=PROGRAM):
        self.root = root
        self.program = program
        self.home = self.folder(root / "home")
        self.work = self.folder(root / "work")
        self.bin = self.folder(root / "bin")
        self.folder(self.home / "mail")
        self.env = {
            "HOME": str(self.home),
            "USER": os.environ.get("USER", "tester"),
            "PATH": f"{self.bin}:/usr/local/bin:/usr/bin:/bin",
            "XDG_CONFIG_HOME": str(self.home / "config"),
            "XDG_STATE_HOME": str(self.home / "state"),
            "LANG": "C.UTF-8",
            "TERM": "xterm",
            processes.MARK: str(root),
        }
        self.user_settings = self.folder(self.home / "config/ferry") / "config.toml"
        self._settings = {None: {}}
        self._background = []
        self.write(self.bin / "sendmail", SENDMAIL, executable=True)
        # So that no test can reach a real repository.
        self.configure(mirror="/nowhere/cran", bioc_mirror="/nowhere/bioc")

    # Setting the scene

    def folder(self, path):
        path.mkdir(parents=True, exist_ok=True)
        return path

    def write(self, name, content, executable=False):
        """Writes a file, relative to the work folder, and returns the name it was given."""
        path = self.work / name
        self.folder(path.parent)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        path.chmod(0o755 if executable else 0o644)
        return name

    def read(self, name):
        return (self.work / name).read_text()

    def configure(self, cluster=None, **settings):
        """Changes the user's settings, or their [cluster.NAME] table. None removes a key."""
        self._settings.setdefault(cluster, {}).update(settings)
        lines = []
        for name, table in self._settings.items():
            lines += ([f"[cluster.{name}]"] if name else []) + toml_lines(table)
        self.user_settings.write_text("\n".join(lines) + "\n")

    def probe(self, body=":", name="probe"):
        return Probe(self.work, name, body, self.patience)

    def copy_example(self, name):
        target = self.folder(self.work / name)
        for source in (PROJECT / "examples" / name).iterdir():
            if source.is_file():
                shutil.copy(source, target)
        return target

    # Running commands

    def launch_options(self, command, cwd=None, env=None):
        """Arguments for subprocess that run a command in the sandbox. None in `env` unsets a variable."""
        merged = {key: value for key, value in {**self.env, **(env or {})}.items() if value is not None}
        return {"args": [str(word) for word in command], "cwd": cwd or self.work, "env": merged}

    def shell(self, *command, code=0, stdin=b"", cwd=None, env=None):
        done = subprocess.run(**self.launch_options(command, cwd, env), input=stdin, capture_output=True,
                              timeout=self.patience, start_new_session=True)
        result = Result(done.returncode, done.stdout, done.stderr)
        if result.code not in (code if isinstance(code, tuple) else (code,)):
            raise AssertionError(f"{' '.join(map(str, command))}\nexited {result.code}, not {code}\n"
                                 f"stdout: {result.out[-2000:]}\nstderr: {result.err[-4000:]}")
        return result

    def __call__(self, *args, **options):
        return self.shell(self.program, *args, **options)

    def json(self, command, *args, **options):
        return json.loads(self(command, "--json", *args, **options).raw_out)

    def spawn(self, *command, cwd=None, env=None):
        output = self.root / f"background.{len(self._background)}"
        with output.open("wb") as file:
            process = subprocess.Popen(**self.launch_options(command, cwd, env), stdin=subprocess.DEVNULL,
                                       stdout=file, stderr=file, start_new_session=True)
        self._background.append(process)
        return Background(process, output, self.patience)

    def background(self, *args):
        return self.spawn(self.program, *args)

    def run(self, *args, **options):
        return self.json("run", *args, **options)

    def detach(self, *args, **options):
        return self.run("--detach", *args, **options)["id"]

    def status(self, run="last"):
        return self.json("status", run)

    def tasks(self, run="last"):
        return self.json("tasks", run)

    def column(self, key, run="last"):
        return [task[key] for task in self.tasks(run)]

    def logs(self, run="last", *args):
        return self("logs", run, *args).out

    def await_status(self, run, condition, what):
        return until(lambda: condition(status := self.status(run)) and status, what, self.patience)

    # Watching without a ferry command, since any command would also repair the run

    def unattended(self, *args):
        return self.run("--detach", "--notify", 'echo "$FERRY_STATE" >>"ended.$FERRY_RUN"', *args)

    def await_end(self, run):
        """Returns the state in which an unattended run ended, once nothing of it is left."""
        marker = self.work / f"ended.{run['id']}"
        self.until(lambda: marker.exists() and marker.read_text(), "the run to end by itself")
        self.await_idle()
        return marker.read_text().strip()

    def until(self, condition, what):
        return until(condition, what, self.patience)

    def processes(self):
        return processes.marked(self.root)

    def await_idle(self):
        self.until(lambda: not self.processes(), "every process to end")

    def kill(self, pid, signal="KILL"):
        self.shell("kill", "-s", signal, pid)

    def mails(self):
        return [path.read_text() for path in (self.home / "mail").iterdir()]

    def assert_no_run(self):
        assert self.json("status") == []
        assert list(self.home.rglob("spec.json")) == []

    def close(self):
        with contextlib.suppress(OSError, subprocess.TimeoutExpired):
            subprocess.run(**self.launch_options([self.program, "cancel", "--all", "--yes"]), timeout=30,
                           stdin=subprocess.DEVNULL, capture_output=True)
        until(lambda: processes.kill_marked(self.root), "the sandbox's processes to die")
        for process in self._background:
            process.kill()
            process.wait()
