"""The test cluster as a site with rules, a scratch space and an administrator."""
import shutil

from .client import toml_lines
from .laptop import RemoteProbe
from .waiting import until


def profile(**keys):
    return "\n".join(toml_lines({"format": 1, **keys})) + "\n"


class Site:
    """What it changes is undone when the account is closed."""

    def __init__(self, account):
        self.account = account
        self.slurm = account.slurm
        self.scratch = self.slurm.folder(self.slurm.state / "spool/site-scratch")  # not Grid Engine's
        account.undo.callback(shutil.rmtree, self.scratch, ignore_errors=True)
        self._log = self.slurm.state / "log/slurm/slurmctld.log"
        self._log_start = self._log.stat().st_size

    def enforce(self, *rules):
        """See tests/cluster/README.md."""
        self.account.undo.callback(self.slurm.testbed, "rules")
        self.account.undo.callback(self.slurm.reset)
        self.slurm.testbed("rules", *rules)

    def refusals(self):
        lines = self._log.read_bytes()[self._log_start:].decode(errors="replace").splitlines()
        return [line.partition("site rule: ")[2] for line in lines if "site rule: " in line]

    def install_profile(self, name, text):
        """As the administrator would, in the cluster's own /etc."""
        draft = self.slurm.state / "spool/profile"
        draft.write_text(text)
        self.account.undo.callback(self.slurm.admin, "rm", "-f", f"/etc/ferry/sites/{name}.toml")
        self.slurm.admin("install", "-D", "-m", "644", draft, f"/etc/ferry/sites/{name}.toml")

    def probe(self, ferry, body=":", name="probe"):
        """Its record is in scratch, and so is $outside, where the body may keep what outlasts a run."""
        outside = self.slurm.folder(self.scratch / "probes")
        return RemoteProbe(ferry, outside, name, f"outside={outside}\n{body}")

    def await_no_jobs(self):
        until(lambda: not self.slurm.live_jobs(), "every job to end", 90)
