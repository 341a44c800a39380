"""What a test may see and do behind the scheduler's back."""
from .jobs import Job
from .site import HOUR, STRANGER


class Controls:
    def __init__(self, scheduler):
        self.scheduler = scheduler

    def jobs(self, live):
        return [self._describe(task) for task in self.scheduler.tasks(*["waiting", "running"] * live)
                if task.job.owner == self.scheduler.site.user and task.job.argv]

    def _describe(self, task):
        scheduler, job = self.scheduler, task.job
        held = task.state == "waiting" and (task.held or task.in_error)
        shared = ("queue", "cores", "memory", "memory_limit", "seconds", "gpus", "argv")
        return {"name": task.name or job.name, "id": scheduler.task_id(task),
                "parent": scheduler.job_id(job), "runs": task.runs,
                "state": "held" if held else task.state, **{key: getattr(job, key) for key in shared}}

    def mails(self):
        return self.scheduler.mails

    def end(self, job, how):
        assert how in ("time", "memory", "node"), how
        chosen = [task for task in self.scheduler.running
                  if job in (self.scheduler.task_id(task), self.scheduler.job_id(task.job))]
        assert chosen, f"{job} is not running"
        for task in chosen:
            self.scheduler.stop(task, how)

    def hold_in_error(self, count):
        self.scheduler.failing_starts += count

    def add_spoiler(self):
        scheduler, site = self.scheduler, self.scheduler.site
        # It imitates the record of the first job that a test is likely to have submitted.
        decoy = scheduler.decoy(next(iter(scheduler.jobs), scheduler.first_number + 2))
        env = {"QUOTES": "a,b \"c\" 'd' \\ <e> &f;", "LATIN": "caf\udce9", "DIGITS": "005",
               "BASH_FUNC_f%%": "() {  echo \"$1\"\n}", "LISTING": decoy}
        ids = []
        for owner in (STRANGER, site.user):
            job = Job("caf\udce9\udcff", owner, site.home, list(site.queues)[2], env=env, script=decoy,
                      seconds=HOUR)
            ids.append(scheduler.job_id(scheduler.add(job, held=True)))
        return ids
