"""The test cluster's Slurm and Grid Engine as sites."""
from ..testbed import FerryOnSlurm
from ..waiting import until
from .base import AtSite, Site, link_programs


class OnTestbed(Site):
    gpus = 2

    def __init__(self, name, ferry):
        super().__init__(name, ferry)
        self.testbed = ferry.slurm

    def __str__(self):
        return f"the test cluster's {self.name}"

    def mails(self):
        return self.testbed.mails_to(self.address)


class SlurmSite(OnTestbed):
    long_job, too_long_job = 10, 48

    def __init__(self, testbed):
        super().__init__("slurm", FerryOnSlurm(testbed, testbed.new_box()))
        self.configure(account="def-alice")
        self.undo.callback(testbed.reset)

    def doom(self, how):
        if how != "node":
            self.cannot(f"end a job for its {how} at once (slurm/ waits for that)")
        return lambda job: self.testbed.fail_node(self.ferry.shell("squeue", "-hj", job, "-o%N").out.strip())

    def set_rules(self, max_jobs=None, **rules):
        if rules:
            super().set_rules(**rules)

        def limit(count):
            self.testbed.admin("sacctmgr", "-i", "modify", "user", "alice", "set", f"MaxSubmitJobs={count}")

        self.undo.callback(limit, 1000)
        limit(max_jobs)


class GridEngineSandbox(AtSite, FerryOnSlurm):
    def until(self, condition, what):
        return until(condition, what, self.patience)


class GridEngineSite(OnTestbed):
    """Slurm is hidden from PATH, or ferry would prefer it."""

    too_long_job = 48

    def __init__(self, testbed):
        testbed.testbed("up", "gridengine")
        super().__init__("gridengine", GridEngineSandbox(testbed, testbed.new_box()))
        programs = link_programs(testbed.state / "spool/without-slurm", but=["sbatch"])
        self.ferry.env["PATH"] = f"{self.ferry.bin}:/usr/local/bin:{programs}"
        self.undo.callback(until, self.cancel_all, "an idle cluster")

    def doom(self, how):
        if how != "node":
            return super().doom(how)

        def lose_node(job):
            self.undo.callback(self.testbed.testbed, "node5", "start")
            self.testbed.testbed("node5", "stop")
            self.testbed.admin("qmod", "-e", "all.q@login1")

        self.undo.callback(self.testbed.admin, "qmod", "-e", "all.q@login1", check=False)
        self.testbed.admin("qmod", "-d", "all.q@login1")
        return lose_node

    def set_rules(self, max_jobs=None, **rules):
        if rules:
            super().set_rules(**rules)

        def limit(count):
            self.testbed.admin("env", "EDITOR=/etc/gridengine/edit", f"SET=max_u_jobs {count}",
                               "qconf", "-mconf")

        self.undo.callback(limit, 0)
        limit(max_jobs)
