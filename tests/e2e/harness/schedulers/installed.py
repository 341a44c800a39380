"""A scheduler that this machine is a client of, used as an ordinary user who may have other work there."""
import getpass
import os
import re
import shlex
import shutil
import tempfile
from pathlib import Path

from ..waiting import until
from .base import Site
from .commands import COMMANDS, whole
from .here import Sandbox

CONFIGURATION = ("SLURM_CONF", "SGE_", "PBS_", "LSF_", "LSB_", "LD_LIBRARY_PATH")


def setting(name, otherwise=None):
    return os.environ.get(f"FERRY_TEST_{name}") or otherwise


def hours(name):
    return setting(name) and int(setting(name))


class LoginSandbox(Sandbox):
    def processes(self):
        """PBS Pro's qsub stays in the background for a minute, to serve the next."""
        return {pid: line for pid, line in super().processes().items() if not re.match(r"\S*/qsub ", line)}


class Installed(Site):
    """It sees, and so cancels, only the jobs that were submitted from its own sandbox."""

    def __init__(self, name):
        folder = Path(setting("FOLDER", Path.home() / "ferry-conformance")).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        ferry = LoginSandbox(Path(tempfile.mkdtemp(prefix="box", dir=folder)))
        ferry.patience = int(setting("PATIENCE", 180))
        ferry.env.update({key: value for key, value in os.environ.items() if key.startswith(CONFIGURATION)},
                         USER=getpass.getuser(), PATH=f"{ferry.bin}:{os.environ['PATH']}")
        super().__init__(name, ferry)
        self.commands = COMMANDS[name](ferry.shell, account=setting("ACCOUNT"))
        self.configure(account=setting("ACCOUNT"), workspace=str(ferry.home / ".ferry"))
        self.gpus = int(setting("GPUS", 0))
        self.long_job, self.too_long_job = hours("LONG_HOURS"), hours("TOO_LONG_HOURS")
        self.address = f"{getpass.getuser()}@localhost"
        self._mailbox = setting("MAILBOX") and Path(setting("MAILBOX"))
        self._old_mail = len(self._read_mailbox())
        self._submitted = set()
        self._lines = ferry.root / "submissions"
        self._lines.touch()
        for command in self.commands.submitters:
            if shutil.which(command):
                self.wrap(command, "")
        self.undo.callback(until, self.cancel_all, "this test's jobs to go", ferry.patience)

    def __str__(self):
        return f"an installed {self.name}"

    def wrap(self, command, body):
        super().wrap(command, f'printf "%s\\n" "$*" >>{shlex.quote(str(self._lines))}\n{body}')

    def submit(self, *args, **options):
        job = super().submit(*args, **options)
        self._submitted.add(whole(job))
        return job

    def live_jobs(self):
        jobs = super().live_jobs()
        tags = set(re.findall(r"\.ferry-\w+-", self._lines.read_text(errors="replace")))
        return [job for job in jobs if whole(job.id) in self._submitted
                or any(tag in job.name for tag in tags)]

    def cancel(self, *jobs):
        ours = self.live_numbers()
        if chosen := [job for job in jobs if whole(job) in ours]:
            super().cancel(*chosen)

    def doom(self, how):
        if how != "memory" or self.name == "gridengine":
            return super().doom(how)
        if not setting("350M"):
            self.cannot("end a job for its memory without FERRY_TEST_350M")
        pattern, form = self.commands.memory_limit
        self.rewrite(pattern, form.format(setting("350M")))
        return lambda job: None

    def _read_mailbox(self):
        return self._mailbox.read_bytes() if self._mailbox and self._mailbox.exists() else b""

    def mails(self):
        if not self._mailbox:
            self.cannot("show its mail without FERRY_TEST_MAILBOX")
        text = self._read_mailbox()[self._old_mail:].decode(errors="replace")
        return [mail for mail in re.split(r"(?m)^To: ", text)[1:] if self.address in mail.partition("\n")[0]]
