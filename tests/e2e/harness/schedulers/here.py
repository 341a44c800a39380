"""The sites that need only this machine: ferry's own scheduler, and the stand-ins."""
import re

from ..client import Ferry
from ..stand_ins import StandIn
from .base import AtSite, Site
from .commands import Allocation, Job

# With these out of sight, no test can reach a scheduler that this machine really has.
SUBMITTERS = ["sbatch", "qsub", "qstat", "qconf", "bsub"]


class Sandbox(AtSite, Ferry):
    pass


class Local(Site):
    """It has no jobs but ferry's, and those are processes."""

    gpus = 2

    def __init__(self, root, programs):
        super().__init__("local", Sandbox(root))
        self.ferry.env["PATH"] = f"{self.ferry.bin}:/usr/local/bin:{programs}"
        self.configure(cores=4, memory="8G", node_gpus=self.gpus)

    def live_jobs(self):
        return []

    def mails(self):
        return self.ferry.mails()


class StoodIn(Site):
    gpus = 2
    long_job, too_long_job = 10, 48

    def __init__(self, name, root, programs):
        super().__init__(name, Sandbox(root))
        self._bin = self.ferry.folder(root / "site-bin")
        self.ferry.env["PATH"] = f"{self.ferry.bin}:{self._bin}:/usr/local/bin:{programs}"
        self._start()
        self.undo.callback(lambda: self.stand_in.close())

    def __str__(self):
        return f"the stand-in for {self.name}"

    def _start(self, folder="site", **rules):
        root = self.ferry.root / folder
        self.stand_in = StandIn(self.name, root, self._bin, self.ferry.env, grace=2, **rules)
        self.ferry.env.update(self.stand_in.variables)

    def set_rules(self, **rules):
        self.stand_in.close()
        self._start("ruled-site", **rules)

    def _jobs(self):
        return {re.sub(r"\..*", "", job.id): job for job in self.stand_in.jobs(live=True)}

    def live_jobs(self):
        return [Job(key, job.name, job.state.replace("held", "waiting")) for key, job in self._jobs().items()]

    def allocation(self, job):
        job = self._jobs()[job]
        return Allocation(job.queue, job.cores, job.memory, job.seconds, job.gpus, job.memory_limit)

    def mails(self):
        return ["\n".join(mail) for mail in self.stand_in.mails() if self.address in mail.to]

    def doom(self, how):
        return lambda job: self.stand_in.end(self._jobs()[job], how)

    def hold_in_error(self, count=1):
        self.stand_in.hold_in_error(count)

    def add_spoiler(self):
        return self.stand_in.add_spoiler()[1]
